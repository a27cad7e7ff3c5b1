//go:build interop

package interop

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/result"
)

// passes runs a suite strictly, and returns its run file.
func passes(t *testing.T, suite, server string, flags ...string) (run result.Run) {
	t.Helper()
	out := mcprove(t, "", 0, append([]string{"run", suite, "--server", server, "--strict", "--format", "json"}, flags...)...)
	if err := json.Unmarshal([]byte(out), &run); err != nil {
		t.Fatal(err)
	}
	return run
}

func suiteFor(server string) string { return testdata(filepath.Join("suites", server+".yaml")) }

func TestEverythingOnEveryTransport(t *testing.T) {
	for name, server := range map[string]func(*testing.T) string{
		"stdio":      func(*testing.T) string { return node("everything") },
		"streamable": func(t *testing.T) string { return "http://" + serveEverything(t, "streamableHttp") + "/mcp" },
		"sse":        func(t *testing.T) string { return "sse://" + serveEverything(t, "sse") + "/sse" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := passes(t, suiteFor("everything"), server(t))
			if notices := strings.Join(run.Scenarios[3].Steps[0].Notices, "\n"); run.Summary.Passed != 8 || !strings.Contains(notices, "progress 1/2") {
				t.Errorf("%+v, notifications: %s", run.Summary, notices)
			}
		})
	}
}

func TestFallbackToSSE(t *testing.T) {
	passes(t, suiteFor("everything"), "http://"+serveEverything(t, "sse")+"/sse", "--tag", "plain")
}

func TestPythonServers(t *testing.T) {
	passes(t, suiteFor("time"), python("-m", "mcp_server_time"))
	web := "http://" + serve(t, venv("python"), testdata("fastmcp_server.py"), "{port}") + "/mcp"
	for _, server := range []string{python(testdata("fastmcp_server.py")), web} {
		if got := passes(t, suiteFor("fastmcp"), server).Server.Protocol; got != "2026-07-28" {
			t.Errorf("%s speaks %s", server, got)
		}
		passes(t, suiteFor("fastmcp"), server, "--protocol", "2025-06-18")
	}
}

// Golden files from the newest revision hold on the older ones.
func TestGoExampleOnEveryRevision(t *testing.T) {
	golden := t.TempDir()
	mcprove(t, "..", 0, "record", "examples/users", "--golden", golden)
	for _, revision := range []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"} {
		if out := mcprove(t, "..", 0, "run", "examples/users", "--golden", golden, "--protocol", revision, "--format", "json"); !strings.Contains(out, `"protocol":"`+revision) {
			t.Errorf("it did not speak %s", revision)
		}
	}
}

func TestInputRequiredRound(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "asker"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, func(_ context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		answer, ok := req.Params.InputResponses["who"].(*mcp.ElicitResult)
		if !ok {
			form := map[string]any{"type": "object", "properties": map[string]any{"name": map[string]any{"type": "string"}}}
			return &mcp.CallToolResult{RequestState: "Hello", InputRequests: mcp.InputRequestMap{"who": &mcp.ElicitParams{Message: "Who?", RequestedSchema: form}}}, nil, nil
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: req.Params.RequestState + " " + answer.Content["name"].(string)}}}, nil, nil
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	defer web.Close()
	suite := write(t, t.TempDir(), "s.yaml", "{name: round, tools: [{name: greet, elicit: {name: World}, assertions: [{type: equals, expected: Hello World}]}]}")
	passes(t, suite, web.URL, "--protocol", "2026-07-28")
}
