package mcprove_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

func runOn(t *testing.T, server mcprove.Server, m mcprove.Model, prompts mcprove.Prompts, s scenario.Scenario) *result.Run {
	t.Helper()
	prompts.Models, prompts.Definitions, prompts.Retries = []string{"m"}, map[string]mcprove.Model{"m": m}, -1
	runner, err := mcprove.New(mcprove.Config{Server: server, Prompts: prompts})
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	run, _ := runner.Run(t.Context(), s)
	return run
}

func TestAnEmptyReplyIsNoChoiceToCallNothing(t *testing.T) {
	for _, c := range [][2]string{
		{"chat", `{"choices":[{"message":{}}]}`}, {"chat", `{"choices":[{"message":{"content":"I"},"finish_reason":"abort"}]}`},
		{"anthropic", `{"content":[],"stop_reason":null}`}, {"responses", `{"output":[]}`},
	} {
		provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, c[1])
		}))
		run := runOn(t, mcprove.Server{Address: "rogue"}, mcprove.Model{API: c[0], ID: "m", URL: provider.URL}, mcprove.Prompts{}, scenario.Prompt("s", "hello", scenario.NoTool()))
		if provider.Close(); len(run.Scenarios) != 1 || run.Scenarios[0].Errors == 0 || run.Summary.Verdict != result.Error {
			t.Errorf("%s: %+v %s", c[1], run.Summary, run.Error)
		}
	}
}

func TestABudgetHoldsWithoutUsage(t *testing.T) {
	silent := model.Func(func(context.Context, *model.Request) (*model.Answer, error) { return &model.Answer{Text: "hi"}, nil })
	run := runOn(t, mcprove.Server{Address: "rogue"}, mcprove.Model{Custom: silent, Prices: &mcprove.Prices{Input: 100, Output: 100}},
		mcprove.Prompts{Runs: 50, MaxCost: 0.2}, scenario.Prompt("s", "hello", scenario.NoTool()))
	if asked := run.Models[0].Requests; run.Summary.Verdict != result.Error || asked == 0 || asked > 10 {
		t.Errorf("%s after %d requests", run.Summary.Verdict, asked)
	}
}

func TestAnUnreachableServerIsNoMiss(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	for _, name := range []string{"look", "act"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, nil)
	}
	web := httptest.NewUnstartedServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	web.Config.SetKeepAlivesEnabled(false)
	web.Start()
	looks := model.Func(func(context.Context, *model.Request) (*model.Answer, error) {
		web.Close()
		return &model.Answer{Calls: []model.Call{{Name: "look", Arguments: "{}"}}}, nil
	})
	s := scenario.Prompt("s", "hello", scenario.CalledTool("act"))
	s.MaxTurns = 2
	got := runOn(t, mcprove.Server{Address: web.URL}, mcprove.Model{Custom: looks}, mcprove.Prompts{Runs: 1}, s).Scenarios[0]
	if got.Verdict != result.Error || got.Trials != 0 || !strings.Contains(fmt.Sprint(got.Failures), "cannot connect") {
		t.Errorf("%+v", got)
	}
}
