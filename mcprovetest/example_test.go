package mcprovetest_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove"
	"github.com/mcprove/mcprove/mcprovetest"
	"github.com/mcprove/mcprove/scenario"
)

// t stands for a test function's parameter.
var t *testing.T

type search struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"`
}

type found struct {
	Names []string `json:"names"`
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "users"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search_users", Description: "Find users by name."},
		func(_ context.Context, _ *mcp.CallToolRequest, in search) (*mcp.CallToolResult, found, error) {
			if in.Query == "" {
				return nil, found{}, errors.New("the query is empty")
			}
			return nil, found{Names: []string{in.Query + " Example"}}, nil
		})
	return server
}

func Example() {
	bench := mcprovetest.New(t, mcprove.Config{Server: mcprove.InProcess(newServer())})

	bench.Prompt("user wants to search by name", "find all users named John",
		scenario.CalledTool("search_users"), scenario.ToolParam("query", scenario.Contains("John")))
	bench.Files("testdata/scenarios")
}

// The server can be any program, and answers can be recorded so that later runs need no key.
func ExampleNew() {
	bench := mcprovetest.New(t, mcprove.Config{
		Server:  mcprove.Server{Command: []string{"python", "server.py"}},
		Prompts: mcprove.Prompts{Answers: "testdata/answers.jsonl"},
	})
	bench.Files("testdata/scenarios")
}

func ExampleBench_Prompt() {
	bench := mcprovetest.New(t, mcprove.Config{Server: mcprove.InProcess(newServer())})

	bench.Prompt("the query is a bare name", "is there anyone called John?",
		scenario.Phrasings("look up John", "do we know a John?"),
		scenario.CalledTool("search_users"),
		scenario.Check(func(in search) error {
			if strings.Contains(in.Query, " ") {
				return errors.New("the query holds more than the name")
			}
			return nil
		}),
		scenario.Runs(scenario.AutoRuns))
}

func ExampleBench_Call() {
	bench := mcprovetest.New(t, mcprove.Config{Server: mcprove.InProcess(newServer())})

	var got found
	bench.Call("search_users", search{Query: "John"}).Decode(&got)
	if len(got.Names) != 1 {
		t.Errorf("found %v, want one name", got.Names)
	}
}

func ExampleBench_Golden() {
	bench := mcprovetest.New(t, mcprove.Config{Server: mcprove.InProcess(newServer())})

	bench.Golden("search for John", "search_users", map[string]any{"query": "John"})
}

func ExampleBench_With() {
	bench := mcprovetest.New(t, mcprove.Config{Server: mcprove.InProcess(newServer())})

	for _, name := range []string{"John", "Johanna"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if reply := bench.With(t).Call("search_users", search{Query: name}); reply.IsError {
				t.Error(reply.Text)
			}
		})
	}
}
