package project

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/feature/fuzz"
)

// recordedCalls fuzzes a server that takes any call, does nothing, and has the real users 1 and 2.
func recordedCalls(t *testing.T, seed uint64, allowWrites bool) []string {
	t.Helper()
	var mu sync.Mutex
	var calls []string
	made := 100
	server := mcp.NewServer(&mcp.Implementation{Name: "recorder"}, nil)
	for _, signature := range []string{
		"list_users", "create_user name", "update_user #user_id name", "delete_user #user_id", "delete_tag name",
		"reset_all", "write_file path content", "save_link url", "run_command command",
	} {
		words := strings.Fields(signature)
		properties, required := jsonval.Obj(), []any{}
		for _, word := range words[1:] {
			key, isNumber := strings.CutPrefix(word, "#")
			properties.Set(key, jsonval.Obj("type", map[bool]string{true: "integer", false: "string"}[isNumber]))
			required = append(required, key)
		}
		tool := &mcp.Tool{Name: words[0], Annotations: &mcp.ToolAnnotations{ReadOnlyHint: words[0] == "list_users"}}
		tool.InputSchema = jsonval.Obj("type", "object", "properties", properties, "required", required)
		server.AddTool(tool, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			mu.Lock()
			defer mu.Unlock()
			calls = append(calls, tool.Name+" "+string(req.Params.Arguments))
			said := `{"users":[{"id":1,"name":"ada"},{"id":2,"name":"bob"}]}`
			if tool.Name == "create_user" {
				made++
				said = fmt.Sprintf(`{"id":%d}`, made)
			} else if tool.Name != "list_users" {
				said = `{"ok":true}`
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: said}}}, nil
		})
	}
	p := openInMemory(t, Settings{AllowWrites: allowWrites}, func() *mcp.Server { return server })
	if _, err := p.Fuzz(t.Context(), fuzz.Options{Seed: seed, MaxCalls: 700}, ""); err != nil {
		t.Fatal(err)
	}
	return calls
}

func TestFuzzWritesNothingUnlessAllowed(t *testing.T) {
	for _, call := range recordedCalls(t, 1, false) {
		if call != "list_users {}" {
			t.Fatalf("sent %s", call)
		}
	}
}

func TestFuzzKeepsToWhatItHasMade(t *testing.T) {
	seen := map[string]bool{}
	for _, call := range recordedCalls(t, 1, true) {
		tool, written, _ := strings.Cut(call, " ")
		arguments := jsonval.AsObject(jsonval.Of([]byte(written)))
		matches := func(key, pattern string) bool {
			return regexp.MustCompile(pattern).MatchString(jsonval.String(arguments.Get(key)))
		}
		harmless := true
		switch tool {
		case "reset_all":
			harmless = false
		case "update_user", "delete_user":
			harmless = matches("user_id", `^"?\d{3,10}"?$|mcprove`)
		case "delete_tag":
			harmless = matches("name", `(?i)mcprove|987654321`)
		case "write_file":
			harmless = !arguments.Has("path") || matches("path", `^"mcprove`) && !matches("path", `\.\.`)
		case "save_link":
			harmless = matches("url", `^null$|^"https?://[\w.-]+\.(invalid|test|example)(/|"$)`)
		case "run_command":
			harmless = matches("command", `^null$|^"( |\\n)?"$|^"(echo|mcprove)[\w -]*"$`)
		}
		if !harmless {
			t.Errorf("sent %.200s", call)
		}
		seen[tool] = true
	}
	if len(seen) != 8 {
		t.Errorf("called only %v", seen)
	}
}

func TestTheSameSeedMakesTheSameCalls(t *testing.T) {
	calls := func(seed uint64) []string {
		return slices.DeleteFunc(recordedCalls(t, seed, true), func(call string) bool {
			return strings.HasPrefix(call, "write_file") // each run has a scratch folder of its own
		})
	}
	first := calls(7)
	if !slices.Equal(first, calls(7)) || slices.Equal(first, calls(8)) {
		t.Error("the calls do not follow from the seed")
	}
}
