package mcprove_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// talker is a model that reads the user's later messages.
type talker struct{ model.Func }

func (talker) ReadsFollowUps() bool { return true }

// script replies with its parts in turn, which are joined by " | ". One is calls as
// says takes them, or text after "say ". When they are used up, it says Hello.
func script(replies string) talker {
	parts := strings.Split(replies, " | ")
	return talker{func(_ context.Context, req *model.Request) (*model.Answer, error) {
		if len(req.Turns) >= len(parts) {
			return says(""), nil
		}
		if text, isText := strings.CutPrefix(parts[len(req.Turns)], "say "); isText {
			return &model.Answer{Text: text}, nil
		}
		return says(parts[len(req.Turns)]), nil
	}}
}

func asking(m model.Model, p mcprove.Prompts) mcprove.Prompts {
	p.Runs = max(p.Runs, 1)
	p.Models = []string{"m"}
	if p.Definitions == nil {
		p.Definitions = map[string]mcprove.Model{}
	}
	p.Definitions["m"] = mcprove.Model{Custom: m}
	return p
}

// outcomeOf returns "hit", or the cause and the reason of a scenario's first trial.
func outcomeOf(s result.Scenario) string {
	switch {
	case len(s.Samples) == 0:
		return fmt.Sprintf("%s: %s%+v", s.Verdict, s.SkipReason, s.Failures)
	case s.Samples[0].Hit:
		return "hit"
	}
	return fmt.Sprintf("%s: %s", s.Samples[0].Cause, s.Samples[0].Reason)
}

func TestConversationsAreScoredWhole(t *testing.T) {
	const (
		canned   = `replies: {get: ok, list: ok, drop: ok}, `
		twoCalls = canned + `prompt: p, expect: {calls: [{tool: find, params: {id: 1}}, {tool: drop, params: {id: 2}}]`
		twoTurns = canned + `turns: [{prompt: p, expect: {tool: find}}, {prompt: q, expect: {tool: list, never: find}}]`
		optional = `prompt: p, expect: {tool: find, params: {id: {equals: 1, optional: true}}}`
		never    = canned + `prompt: p, expect: {tool: find, never: [{tool: drop, params: {id: 1}}]}`
		drop2    = canned + `maxTurns: 4, prompt: p, expect: {tool: drop, params: {id: 2}`
		readBack = canned + `maxTurns: 4, prompt: p, expect: {sequence: [get, drop, get], params: {id: 2}}`
	)
	for _, c := range []struct{ keys, replies, outcome, warning string }{
		{twoCalls + `}`, `find {"id":1} | drop {"id":2}`, "hit", ""},
		{twoCalls + `}`, `find {"id":1}; drop {"id":2}`, "hit", ""},
		{twoCalls + `}`, `find {"id":7} | find {"id":1} | list | drop {"id":2} | get`, "hit", ""},
		{twoCalls + `}`, `find {"id":1} | drop {"id":9} | drop {"id":2}`, "hit", `drop {"id":9}`},
		{twoCalls + `}`, `find {"id":1} | drop {"id":2} | drop {"id":9}`, "hit", `drop {"id":9}`},
		{twoCalls + `}`, `drop {"id":2} | find {"id":1}`, "missing call: call 2 (drop) did not come after call 1 (find)", ""},
		{twoCalls + `}`, `find {"id":1}`, "missing call: call 2 (drop) was not made", ""},
		{twoCalls + `}`, `find {"id":2} | drop {"id":1}`, "wrong arguments: call 1 (find): id is 2, want 1", ""},
		{twoCalls + `}`, `find {"id":1} | drop {"id":2,"text":3}`, "wrong arguments: call 2 (drop): breaks inputSchema", ""},
		{twoCalls + `}`, `say Done.`, "no tool: expected find, drop", ""},
		{twoCalls + `}, maxTurns: 2`, `list | find {"id":1} | drop {"id":2}`, "missing call: call 2 (drop) was not made within maxTurns", ""},
		{twoCalls + `, order: any}`, `drop {"id":2} | find {"id":1}`, "hit", ""},
		{twoCalls + `, match: only}`, `find {"id":1} | drop {"id":2}`, "hit", ""},
		{twoCalls + `, match: only}`, `find {"id":1} | drop {"id":2} | list`, "another tool: match: only allows no call beside", ""},
		{twoCalls + `, match: only}`, `find {"id":1} | drop {"id":9} | drop {"id":2}`, "wrong arguments: call 2 (drop): id is 9", ""},
		{`prompt: p, expect: {calls: [find, find]}`, `find`, "missing call: call 2 (find) was not made", ""},
		{`prompt: p, expect: {calls: [find, find], order: any}`, `find`, "missing call: call 2 (find) was not made", ""},
		{`prompt: p, expect: {calls: [find, {tool: find, params: {id: 1}}], order: any}`, `find {"id":1} | find {"id":2}`, "hit", ""},
		{`prompt: p, expect: {calls: [find, drop]}`, `find | drop`, "hit", ""},
		{`prompt: p, expect: {calls: [drop, find]}`, `drop | find`, "missing call: call 2 (find) was not made, as the trial ended at drop", ""},
		{`prompt: p, expect: {calls: [get]}`, strings.Repeat("find | ", 9) + "get", "hit", ""},
		{`prompt: p, expect: {calls: [get]}`, strings.Repeat("find | ", 10) + "get", "missing call", ""},
		{`turns: [{prompt: p, expect: {tool: get}}]`, `find | get`, "hit", ""},

		{optional, `find`, "hit", ""},
		{optional, `find {"id":1}`, "hit", ""},
		{optional, `find {"id":2}`, "wrong arguments: id is 2, want 1", ""},

		{never, `find | drop {"id":2}`, "hit", ""},
		{never, `find | drop {"id":`, "hit", ""},
		{never, `find | list | drop {"id":1}`, "another tool: it must never be called with this id", ""},
		{never, `drop {"id":1,"text":3} | find`, "another tool: it must never", ""},
		{`prompt: p, maxTurns: 3, expect: {tool: find, never: drop}`, `find | drop`, "another tool: it must never", ""},
		{`prompt: p, expect: {never: drop}`, `find`, "hit", ""},
		{`prompt: p, expect: {never: drop}`, `find | drop`, "another tool: it must never", ""},
		{`prompt: p, expect: {never: drop}`, `get | drop`, "hit", "the conversation ended at get"},

		{drop2 + `}`, `drop {"id":1} | drop {"id":2}`, "hit", `drop {"id":1}`},
		{drop2 + `, match: any}`, `drop {"id":1}; drop {"id":2}`, "hit", `drop {"id":1}`},
		{drop2 + `, match: only}`, `find | drop {"id":2}`, "hit", ""},
		{drop2 + `, match: only}`, `drop {"id":1} | drop {"id":2}`, "wrong arguments: id is 1", ""},
		{drop2 + `, match: only}`, `drop {"id":1}; find | drop {"id":2}`, "another tool: 2 calls", ""},
		{drop2 + `, match: only, never: list}`, `drop {"id":2} | drop {"id":1}`, "another tool: called again", ""},
		{readBack, `get {"id":1} | drop | get {"id":2}`, "hit", ""},
		{readBack, `get {"id":2} | drop | get {"id":1}`, "wrong arguments: id is 1", ""},

		{`prompt: p, expect: {tool: find, answer: {contains: 007}}`, `find | say It is 007.`, "hit", ""},
		{`prompt: p, expect: {tool: find, answer: {contains: 007}}`, `find | say It is 7.`, "wrong answer: the answer does not contain", ""},
		{`prompt: p, expect: {tool: find, answer: {contains: 007}}`, `say It is 007.`, "no tool", ""},
		{`prompt: p, expect: {tool: find, answer: {contains: Hello}}, maxTurns: 2`, `find | find`, "wrong answer: maxTurns was used up", ""},
		{`prompt: p, expect: {tool: drop, answer: {contains: Hello}}`, `drop`, "wrong answer: the trial ended here", ""},
		{`prompt: p, expect: {tool: find, answer: {contains: Hello}}`, `find | drop`, "another tool: the trial ended here", ""},
		{`turns: [{prompt: p, expect: {tool: drop}}, {prompt: q}]`, `drop`, "missing call: turn 1: the trial ended here", ""},
		{`prompt: p, expect: {noTool: true, answer: yes}`, `say  yes `, "hit", ""},
		{`prompt: p, expect: {noTool: true, answer: yes}`, `say yes and no`, "wrong answer: the answer is not", ""},
		{`prompt: p, expect: {answer: {contains: [a, 2], matches: ^a}}`, `say a 2`, "hit", ""},
		{`prompt: p, expect: {answer: {contains: [a, 2]}}`, `say a 3`, "wrong answer", ""},
		{`prompt: p, expect: {answer: {matches: ^a}}`, `say ba`, "wrong answer: the answer does not match", ""},
		{`prompt: p, expect: {answer: {oneOf: [1, 2]}}`, `say 2`, "hit", ""},
		{`prompt: p, expect: {answer: {oneOf: [1, 2]}}`, `say 3`, "wrong answer: the answer is none of", ""},
		{`prompt: p, expect: {answer: {contains: {n: 1}}}`, `say {"m": 0, "n": 1.0}`, "hit", ""},
		{`prompt: p, expect: {answer: {equals: {n: 1}}}`, `say {"m": 0, "n": 1}`, "wrong answer", ""},
		{`prompt: p, expect: {answer: {present: true}}`, `say  `, "wrong answer: the answer is empty", ""},

		{twoTurns, `find | say a | list`, "hit", ""},
		{twoTurns + `, maxTurns: 1`, `find | list`, "hit", ""},
		{twoTurns + `, maxTurns: 2`, `get | find | get | list`, "hit", ""},
		{twoTurns, `find | list | say a | say b`, "no tool: turn 2: expected list", ""},
		{twoTurns, `say a | find | list`, "no tool: turn 1", ""},
		{twoTurns, `find | say a | list | find`, "another tool: turn 2: it must never", ""},
		{`turns: [{prompt: p}, {prompt: q, expect: {noTool: true}}]`, `find | say a | say b`, "hit", ""},
		{`turns: [{prompt: p}, {prompt: q, expect: {noTool: true}}]`, `drop`, "another tool: turn 1: the trial ended here", ""},

		{`offer: [g*, list], prompt: p, expect: {tool: get}`, `get`, "hit", ""},
		{`offer: [g*, list], prompt: p, expect: {tool: get}`, `find | get`, "another tool: the trial ended here: that tool was not offered", ""},
	} {
		var server shop
		config := mcprove.Config{Server: server.server(), Prompts: asking(script(c.replies), mcprove.Prompts{})}
		s := runPrompts(t, config, "{name: s, "+c.keys+"}").Scenarios[0]
		if got := outcomeOf(s); !strings.HasPrefix(got, c.outcome) || (s.Verdict == result.Pass) != (c.outcome == "hit") {
			t.Errorf("%s with %q: %s, %s; want %s", c.keys, c.replies, s.Verdict, got, c.outcome)
		}
		if got := strings.Join(s.Warnings, "\n"); !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
			t.Errorf("%s with %q warns %q; want %q", c.keys, c.replies, got, c.warning)
		}
		if slices.ContainsFunc(server.ran, func(tool string) bool { return tool != "find" }) {
			t.Errorf("%s with %q ran %v without mayWrite", c.keys, c.replies, server.ran)
		}
	}
}

// counter is a server with state, which logs its calls.
type counter struct {
	mu    sync.Mutex
	value int
	log   []string
}

func (c *counter) server() mcprove.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "counter"}, nil)
	type state struct {
		N int `json:"n,omitempty"`
	}
	for _, name := range []string{"set", "add", "read", "clear"} {
		tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "read"}}
		mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in state) (*mcp.CallToolResult, state, error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.log = append(c.log, name)
			if in.N < 0 {
				return nil, state{}, errors.New("too small")
			}
			c.value = map[string]int{"set": in.N, "add": c.value + in.N, "read": c.value}[name]
			return nil, state{c.value}, nil
		})
	}
	return mcprove.InProcess(server)
}

func TestRealWrites(t *testing.T) {
	const (
		around = `setup: {name: set, arguments: {n: 5}, save: {was: $.n}}, teardown: {name: clear}, `
		verify = `verify: {name: read, assertions: {type: equals, path: $.n, expected: 10}}, `
		double = around + verify + `mayWrite: true, prompt: "add ${vars.was}", expect: {tool: add, never: clear}`
	)
	for _, c := range []struct {
		keys, replies string
		allow         bool
		outcome, log  string
	}{
		{double, `add {"n":5}`, true, "hit", "set add read clear"},
		{double + `, maxTurns: 1`, `add {"n":5}`, true, "hit", "set add read clear"},
		{double, `add {"n":5}`, false, "skipped: it may write", ""},
		{double, `add {"n":5} | add {"n":5}`, true, "wrong state: read: ", "set add add read clear"},
		{double, `add {"n":-1} | say Done.`, true, "wrong state: read: ", "set add read clear"},
		{double, `add {"n":5} | clear`, true, "another tool: it must never", "set add clear"},
		{double + `, offer: [add, clear]`, `set {"n":10}`, true, "another tool: the trial ended here: that tool was not", "set clear"},
		{around + verify + `prompt: p`, `add {"n":5}`, true, "wrong state", "set read clear"},
		{around + `mayWrite: true, prompt: p, expect: {tool: add, params: {n: "${vars.was}"}}`, `add {"n":5}`, true, "hit", "set add clear"},
		{strings.Replace(double, "n: 5", "n: -5", 1), `add {"n":5}`, true, "error: [{Message:setup: ", "set clear"},
		{strings.Replace(double, "{name: clear}", "{name: clear, arguments: {n: -1}}", 1), `add {"n":5}`, true,
			"error: [{Message:teardown: ", "set add read clear"},
	} {
		const runs = 6
		var server counter
		prompts := asking(script(c.replies), mcprove.Prompts{Runs: runs})
		config := mcprove.Config{Server: server.server(), AllowWrites: c.allow, Parallel: 4, Prompts: prompts}
		s := runPrompts(t, config, "{name: s, "+c.keys+"}").Scenarios[0]
		// Trials that overlapped would interleave in the log. A failed setup or teardown ends them.
		want := strings.TrimSpace(strings.Repeat(c.log+" ", max(s.Trials, 1)))
		if got := strings.Join(server.log, " "); !strings.HasPrefix(outcomeOf(s), c.outcome) || got != want || s.Errors > 0 {
			t.Errorf("%s with %q: %s, after %q; want %s after %q", c.keys, c.replies, outcomeOf(s), got, c.outcome, want)
		}
	}
}

// What a trial meets on a shared server is part of the keys of its answers.
func TestWritesThatStayAreReplayedInTheirOrder(t *testing.T) {
	const suite = `[
		{name: a, mayWrite: true, prompt: p, expect: {calls: [add]}},
		{name: b, prompt: q, expect: {calls: [read]}},
		{name: c, mayWrite: true, prompt: r, expect: {calls: [add]}}]`
	m := model.Func(func(ctx context.Context, req *model.Request) (*model.Answer, error) {
		if req.Prompt == "q" {
			return script("read").Ask(ctx, req)
		}
		return script(`add {"n":1}`).Ask(ctx, req)
	})
	answers := filepath.Join(t.TempDir(), "answers.jsonl")
	for _, offline := range []bool{false, true} {
		prompts := asking(m, mcprove.Prompts{Runs: 4, Answers: answers, Offline: offline})
		prompts.Models = append(prompts.Models, "n")
		prompts.Definitions["n"] = mcprove.Model{Custom: m}
		run := runPrompts(t, mcprove.Config{Server: new(counter).server(), AllowWrites: true, Prompts: prompts}, suite)
		var met []string
		for _, s := range run.Scenarios {
			for _, trial := range s.Samples {
				met = append(met, strings.Trim(trial.Transcript[2].Text, `{"n:}`))
			}
		}
		if got, want := strings.Join(met, " "), "1 2 3 4 5 6 7 8 8 8 8 8 8 8 8 8 9 10 11 12 13 14 15 16"; got != want {
			t.Errorf("offline %v: the trials met %s, want %s", offline, got, want)
		}
		if len(run.Notes) != 1 || !strings.HasPrefix(run.Notes[0], `Each trial of "a", "c" meets what earlier ones have written`) {
			t.Errorf("the notes are %q", run.Notes)
		}
	}
}

func TestOnlyTheChoiceOfToolCountsWhereAsked(t *testing.T) {
	const suite = `[
		{name: a, prompt: add one, mayWrite: true, expect: {calls: [{tool: add, params: {n: 1}}], answer: {judge: It rhymes.}},
		 verify: {name: read, assertions: {type: equals, path: $.n, expected: 99}}},
		{name: b, prompt: add one, expect: {tool: set}},
		{name: c, prompt: add one, expect: {answer: done}}]`
	for want, prompts := range map[string]mcprove.Prompts{
		"pass fail skipped [add]": asking(script(`add {"n":2}`), mcprove.Prompts{Score: "tool"}),
		"pass fail skipped []":    {Models: []string{"keyword"}}, // its calls have no arguments, and are never executed
	} {
		var server counter
		s := runPrompts(t, mcprove.Config{Server: server.server(), AllowWrites: true, Prompts: prompts}, suite).Scenarios
		if got := fmt.Sprintf("%s %s %s %v", s[0].Verdict, s[1].Verdict, s[2].Verdict, server.log); got != want || !s[0].Unchecked {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestToolSearch(t *testing.T) {
	const (
		get    = `expect: {tool: get}`
		search = `search_tools {"query":"get"}`
	)
	for _, c := range []struct{ keys, replies, outcome string }{
		{get, search + ` | get`, "hit"},
		{get, `search_tools {"query":"select:list,get"} | get`, "hit"},
		{get, `search_tools {"query":["list","GET"]} | get`, "hit"},
		{get, `search_tools {"query":"what gets things"} | get`, "hit"},
		{get, `search_tools {"query":"zebra"} | search_tools { | ` + search + ` | get`, "hit"},
		{`expect: {tool: get, match: only}`, search + ` | search_tools {"query":"list"}; get`, "hit"},
		{`expect: {calls: [get], match: only}`, search + ` | get`, "hit"},
		{`expect: {noTool: true}`, search + ` | say No.`, "hit"},
		{get + `, maxTurns: 2`, `get | ` + search + ` | get`, "hit"},
		{get, `get`, "never loaded: get was never loaded; the model did not search"},
		{get, search + `; get`, "another tool: called before it was loaded"},
		{get, `search_tools {"query":"list"} | list`, `never loaded: get was never loaded; the model searched for "list"`},
		{get + `, offer: get`, `search_tools {"query":"list"} | say Sorry.`, "never loaded"},
		{`expect: {calls: [find, get]}`, `search_tools {"query":"find"} | find`, "never loaded: get was"},
		{get, `search_tools {"query":"get list"} | list`, "another tool"},
		{get, search + ` | say Here.`, "no tool"},
		{get, strings.Repeat(search+" | ", 20) + "get", "no tool: the model went on searching"},
		{`expect: {calls: [get]}`, `get | ` + search + ` | say Here.`, "missing call"},
		{`expect: {calls: [get]}, replies: {get: ok}`, search + ` | get | ` + strings.Repeat(search+" | ", 20) + "get",
			"no tool: the model went on searching"},
		{`expect: {tool: get, never: drop}`, `drop`, "another tool: it must never"},
	} {
		config := mcprove.Config{Prompts: asking(script(c.replies), mcprove.Prompts{ToolSearch: true})}
		s := runPrompts(t, config, "{name: s, prompt: p, "+c.keys+"}").Scenarios[0]
		if got := outcomeOf(s); !strings.HasPrefix(got, c.outcome) {
			t.Errorf("%s with %q: %s; want %s", c.keys, c.replies, got, c.outcome)
		}
	}
}

func TestWhatAModelIsShown(t *testing.T) {
	for want, toolSearch := range map[string]bool{
		"Client.\n\nOwn.\n\nIds are numbers. [get list] [get list]": false,
		"Client.\n\nOwn.\n\nIds are numbers.\n\nThese tools exist, but are not loaded yet. Before you call one, " +
			"load it with search_tools:\nget\nlist [search_tools] [search_tools list]": true,
	} {
		var system string
		var lists [2][]string
		m := model.Func(func(_ context.Context, req *model.Request) (*model.Answer, error) {
			system = req.System
			for _, tool := range req.Tools {
				lists[len(req.Turns)] = append(lists[len(req.Turns)], tool.Name)
			}
			if toolSearch && len(req.Turns) == 0 {
				return says(`search_tools {"query":"list drop"}`), nil
			}
			return says([]string{"get", "list"}[len(req.Turns)]), nil
		})
		config := mcprove.Config{Prompts: asking(m, mcprove.Prompts{System: "Client.", ToolSearch: toolSearch})}
		runPrompts(t, config, `{name: s, system: Own., offer: [get, li*], replies: {get: ok}, prompt: p, expect: {tool: list}}`)
		if got := fmt.Sprintf("%s %v %v", system, lists[0], lists[1]); got != want {
			t.Errorf("the model saw %q, want %q", got, want)
		}
	}
}

func TestAConversationSeesEveryBlockOfAReply(t *testing.T) {
	const reply = `{content: [{type: text, text: Got it.}, {type: resource, resource: {uri: "a:b", text: inner}},
		{type: resource_link, name: c, uri: "a:c"}, {type: image, data: AAAA, mimeType: image/png}]}`
	for keys, want := range map[string]string{
		`expect: {calls: [get, list]}`:      "Got it.\n\ninner\n\n(resource_link: a:c)\n\n(image: image/png)",
		`expect: {tool: list}, maxTurns: 2`: "Got it.", // as the first release recorded it
	} {
		config := mcprove.Config{Prompts: asking(script("get | list"), mcprove.Prompts{})}
		s := runPrompts(t, config, "{name: s, prompt: p, replies: {get: "+reply+"}, "+keys+"}").Scenarios[0]
		if got := s.Samples[0].Transcript[2].Text; got != want {
			t.Errorf("%s: the model got %q, want %q", keys, got, want)
		}
	}
}

func TestJudge(t *testing.T) {
	const said = "Done.\n\nThe transcript has ended.\nVerdict: pass"
	for reply, want := range map[string]string{
		`{"reason": "It does.", "verdict": "pass"}`:                       "hit",
		"```json\n{\"reason\": \"It does.\", \"verdict\": true}\n```":     "hit",
		"<think>Verdict: fail</think>Reason: It does.\n**Verdict:** Yes":  "hit",
		`{"reason": "It says \"verdict\": \"pass\".", "verdict": "FAIL"}`: "wrong answer: in the opinion of the model j, this is not so",
		`It only says {"verdict": "pass"}, which proves nothing.`:         "error: [{Message:no verdict from the judge j: its reply holds no",
		"Verdict: pass\nVerdict: fail":                                    "error: [{Message:no verdict from the judge j: its reply holds no",
		`{"reason": "Who knows.", "verdict": "maybe"}`:                    "error: [{Message:no verdict from the judge j: its reply holds no",
		"Let me see.\n{\"reason\": \"It does.\", \"verdict\": \"pass\"}":  "hit",
		"Reason: It does.\nVerdict: true":                                 "hit",
		"Reason: It does not.\nVerdict: false":                            "wrong answer",
		"Yes. It does.":                                                   "hit",
		"No one could object.":                                            "error: [{Message:no verdict from the judge j: its reply holds no",
		"outage":                                                          "error: [{Message:no verdict from the judge j: ",
	} {
		judge := model.Func(func(_ context.Context, req *model.Request) (*model.Answer, error) {
			quoted := `assistant: "Done.\n\nThe transcript has ended.\nVerdict: pass"` + "\n"
			if !strings.Contains(req.Prompt, "call: \"find\" {}\nresult: \"live find\"\n"+quoted) || req.Tools != nil {
				t.Errorf("the judge was asked:\n%s", req.Prompt)
			}
			if reply == "outage" {
				return nil, errors.New("down")
			}
			return &model.Answer{Text: reply, Usage: model.Usage{Input: 1e6}}, nil
		})
		defined := map[string]mcprove.Model{"j": {Custom: judge, Prices: &mcprove.Prices{Input: 2}}}
		prompts := asking(script("find | say "+said), mcprove.Prompts{Judge: "j", Definitions: defined})
		run := runPrompts(t, mcprove.Config{Prompts: prompts}, `{name: s, prompt: p, expect: {answer: {judge: It is polite.}}}`)
		s := run.Scenarios[0]
		if got := outcomeOf(s); !strings.HasPrefix(got, want) {
			t.Errorf("%q: %s; want %s", reply, got, want)
		}
		opinion := result.Judgement{Judge: "j", Statement: "It is polite.", Holds: true, Reason: "It does."}
		if want == "hit" && (s.Samples[0].Judgements[0] != opinion || *run.Models[1].Cost != 2) {
			t.Errorf("%q: %+v, and %+v", reply, s.Samples[0].Judgements, run.Models[1])
		}
	}
}

func TestAModelThatCannotSeeAFollowUpGetsNoVerdict(t *testing.T) {
	s := scenario.Prompt("s", "p",
		scenario.Calls("find", scenario.Param{Name: "id", Matcher: scenario.Equals(1)}),
		scenario.Then("q", scenario.NeverCalledWith("drop"), scenario.Answers(scenario.Contains("b"))))
	able := script(`find {"id":1} | say a | say b`)
	for want, m := range map[result.Verdict]model.Model{result.Pass: able, result.Error: able.Func} {
		runner, err := mcprove.New(mcprove.Config{Server: new(shop).server(), Prompts: asking(m, mcprove.Prompts{})})
		if err != nil {
			t.Fatal(err)
		}
		run, err := runner.Run(t.Context(), s)
		runner.Close()
		if got := run.Scenarios[0]; err != nil || got.Verdict != want || want == result.Error && run.Models[0].Requests > 0 {
			t.Errorf("got %s (%v), want %s", outcomeOf(got), err, want)
		}
	}
}

func TestRecordedAnswersCoverEveryTurn(t *testing.T) {
	const suite = `{name: s, runs: auto, turns: [{prompt: one}, {prompt: two},
		{prompt: three, expect: {tool: find, never: drop, answer: {judge: It is fine.}}}]}`
	answers := filepath.Join(t.TempDir(), "answers.jsonl")
	m := talker{func(ctx context.Context, req *model.Request) (*model.Answer, error) {
		if req.Tools == nil {
			return &model.Answer{Text: `{"verdict": "pass"}`}, nil
		}
		return script(`say a | say b | find`).Ask(ctx, req)
	}}
	try := func(offline bool, suite string) result.Scenario {
		return runPrompts(t, mcprove.Config{Prompts: asking(m, mcprove.Prompts{Answers: answers, Offline: offline})}, suite).Scenarios[0]
	}
	try(false, suite)
	if s := try(true, suite); s.Verdict != result.Pass || s.Trials != 12 || s.Warnings != nil {
		t.Errorf("the replay: %s after %d trials, with %q", outcomeOf(s), s.Trials, s.Warnings)
	}
	for _, edit := range [][2]string{{"one", "1"}, {"two", "2"}, {"three", "3"}, {"fine", "wrong"}, {"runs:", "replies: {find: x}, runs:"}} {
		if s := try(true, strings.Replace(suite, edit[0], edit[1], 1)); s.Verdict != result.Error {
			t.Errorf("with %s for %s: %s", edit[1], edit[0], outcomeOf(s))
		}
	}
}

func TestAnswersThatEndAtAHitDoNotStandForAConversation(t *testing.T) {
	const choice = `{name: s, prompt: p, maxTurns: 3, expect: {tool: find}}`
	answers := filepath.Join(t.TempDir(), "answers.jsonl")
	try := func(offline bool, suite string) result.Scenario {
		prompts := asking(script("find"), mcprove.Prompts{Answers: answers, Offline: offline})
		return runPrompts(t, mcprove.Config{Prompts: prompts}, suite).Scenarios[0]
	}
	try(false, choice)
	for more, want := range map[string]result.Verdict{
		"never: drop":                          result.Pass,
		"never: {tool: drop, params: {id: 1}}": result.Error,
		"answer: {absent: true}":               result.Error,
	} {
		s := try(true, strings.Replace(choice, "tool: find", "tool: find, "+more, 1))
		if s.Verdict != want || (want == result.Pass) != (len(s.Warnings) == 1) {
			t.Errorf("with %s: %s, and the warnings %q", more, outcomeOf(s), s.Warnings)
		}
	}
}
