package replay

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
)

func object(text string) *jsonval.Object { return jsonval.AsObject(jsonval.Of([]byte(text))) }

func data(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv("MCPROVE_TESTDATA") == "" {
		t.Skip("MCPROVE_TESTDATA is not set")
	}
	return filepath.Join(os.Getenv("MCPROVE_TESTDATA"), "mcptest", name)
}

func TestHashIsThatOfJavaScript(t *testing.T) {
	args := object(`{"b":1.0,"10":1e21,"2":-0,"02":1e-7,"s":"<é\u2028\n>","big":9007199254740993}`)
	want := "{\"tool\":\"t\",\"args\":{\"2\":0,\"10\":1e+21,\"b\":1,\"02\":1e-7,\"s\":\"<é\u2028\\n>\",\"big\":9007199254740992}}"
	if got := executionHash("t", args); got != fmt.Sprintf("%x", sha256.Sum256([]byte(want))) {
		t.Errorf("hashed %s", jsonval.String(asJavaScript(args)))
	}
}

func TestLogsOfMcptest(t *testing.T) {
	for name, count := range map[string]int{"log.json": 5, "chess-coach/logs/v0.7.0.json": 24, "chess-coach/logs/v0.8.0.json": 1, "chess-coach/logs/merged.json": 1} {
		log, err := Read(data(t, name))
		if err != nil || len(log.Entries) != count {
			t.Fatalf("%s: %v", name, err)
		}
		for _, e := range log.Entries {
			if executionHash(e.Name(), e.Arguments()) != e.Str("executionHash") || !e.Reply().Partial || log.Catalog().Tool(e.Name()) == nil {
				t.Errorf("%s: %s", name, e)
			}
		}
	}
}

func sample() *Log {
	server := &catalog.Catalog{Info: object(`{"name":"s","version":"1"}`)}
	server.AddTools([]any{object(`{"name":"t","inputSchema":{"type":"object"}}`)})
	log := New(Origin{Server: server, Transport: "stdio"}, time.Unix(0, 0))
	for _, r := range []*reply.Reply{
		reply.FromResult(reply.CallTool, object(`{"content":[{"type":"image","data":"AAAA","mimeType":"a/b"},{"type":"text","text":"[1]"}],"structuredContent":{"n":9007199254740993}}`)),
		reply.FromResult(reply.CallTool, object(`{"content":[{"type":"text","text":"no"}],"isError":true}`)),
		reply.FromError(reply.CallTool, object(`{"code":-32602,"message":"bad","data":[1]}`)),
		reply.FromResult(reply.ReadResource, object(`{"contents":[]}`)),
	} {
		log.Entries = append(log.Entries, NewEntry("sc", object(`{"name":"t"}`), r, time.Unix(1, 0)))
	}
	return log
}

func TestExportFitsTheSchemaOfMcptest(t *testing.T) {
	doc, err := source.ReadValue(data(t, "execution-log-schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := schema.Compile(doc)
	if err != nil {
		t.Fatal(err)
	}
	merged := sample()
	merged.Merge(sample())
	for _, log := range []*Log{sample(), merged} {
		if violations := compiled.Validate(jsonval.Of(log.Encode())); violations != nil {
			t.Error(violations)
		}
	}
}

// These are the fields that mcpmock reads in src/commands/import.ts and src/lib/traffic-replayer.ts.
func TestWhatMcpmockReads(t *testing.T) {
	log := object(string(sample().Encode()))
	if info := log.Obj("metadata").Obj("serverInfo"); log.Str("version") == "" || info.Str("name") != "s" || info.Str("version") != "1" {
		t.Errorf("the head is %s", jsonval.String(log.Without("executions")))
	}
	var got []string
	for _, item := range log.List("executions") { // it takes each for a tool call
		e := jsonval.AsObject(item)
		got = append(got, jsonval.String([]any{e.Get("toolName"), e.Get("arguments"), e.Get("timestamp"), e.Obj("response").Without("duration")}))
	}
	const head = `["t",{},"1970-01-01T00:00:01.000Z",{"success":`
	if want := head + `true,"result":[1]}]` + head + `false,"error":{"code":"ToolExecutionError","message":"no"}}]` +
		head + `false,"error":{"code":"CallToolError","message":"MCP error -32602: bad"}}]`; strings.Join(got, "") != want {
		t.Errorf("got %s", got)
	}
	lines := bytes.Split(bytes.TrimSpace(sample().EncodeReplay()), []byte("\n"))
	for i, e := range sample().Entries {
		request, response := object(string(lines[2*i])), object(string(lines[2*i+1]))
		if request.Str("direction") != "request" || response.Str("direction") != "response" || request.Get("id") != response.Get("id") ||
			request.Str("method") != e.Method() || request.Obj("params").Len() == 0 || request.Str("timestamp") == "" ||
			!jsonval.Equal(response.Without("timestamp", "direction", "id"), e.Get("reply")) {
			t.Errorf("%s\n%s", lines[2*i], lines[2*i+1])
		}
	}
}

func TestBothFormatsReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for _, encoded := range [][]byte{sample().Encode(), sample().EncodeReplay()} {
		_ = os.WriteFile(path, encoded, 0o644)
		log, err := Read(path)
		if err != nil {
			t.Fatal(err)
		}
		if c := log.compare(sample()); len(c.Kept) != 4 || log.Catalog().Tool("t") == nil {
			t.Errorf("%+v", c)
		}
		_ = os.WriteFile(path, bytes.Replace(encoded, []byte(`"1.0.0"`), []byte(`"2.0.0"`), 1), 0o644)
		if _, err := Read(path); !strings.Contains(fmt.Sprint(err), "upgrade mcprove") {
			t.Errorf("a newer version gave %v", err)
		}
	}
}
