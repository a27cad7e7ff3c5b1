package main

import (
	"testing"

	"github.com/mcprove/mcprove"
	"github.com/mcprove/mcprove/mcprovetest"
	"github.com/mcprove/mcprove/scenario"
)

// This model's answers are recorded, so the tests need no key. To try another:
//
//	MCPROVE_MODEL=claude-sonnet-5-5 go test
var recorded = mcprove.Prompts{Models: []string{"compat/granite-4.0-350m"}, Answers: "answers.jsonl"}

func newBench(t *testing.T) *mcprovetest.Bench {
	return mcprovetest.New(t, mcprove.Config{Server: mcprove.InProcess(newServer()), Prompts: recorded})
}

// Does the server answer correctly?
func TestCalls(t *testing.T) {
	bench := newBench(t)

	var created user
	bench.Call("create_user", createArgs{Name: "New Example"}).Decode(&created)
	if created.ID != 43 {
		t.Errorf("the new user has the id %d, want 43", created.ID)
	}

	if reply := bench.Call("create_user", createArgs{}); !reply.IsError {
		t.Errorf("a user without a name was created: %s", reply.Text)
	}

	// MCPROVE_UPDATE=1 go test writes the golden file.
	bench.Golden("search for Johanna", "search_users", searchArgs{Query: "Johanna"})
}

// Does a model use it correctly?
func TestPrompts(t *testing.T) {
	bench := newBench(t)

	bench.Prompt("user wants to search by name", "find all users named John",
		scenario.CalledTool("search_users"), scenario.ToolParam("query", scenario.Contains("John")))

	bench.Prompt("small talk needs no tool", "hello there!", scenario.NoTool())
}

// The files that "mcprove run" reads work here too.
func TestFiles(t *testing.T) {
	newBench(t).Files("scenarios")
}
