package bridge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Case returns the function's trials. s is its scenario, prepared and perhaps with other
// phrasings. Each prompt of the function is held and scored by a case that build makes.
func (f *Function) Case(s *scenario.Scenario, build func(*scenario.Scenario) trial.Case) trial.Case {
	c := build(s)
	// Baselines hold this, so it is frozen.
	c.Fingerprint = fmt.Sprintf("%.6x", sha256.Sum256([]byte(c.Fingerprint+" "+f.code)))
	cases := &promptCases{build: build, byKey: map[string]trial.Case{}}
	c.Warnings = cases.warnings
	c.Try = func(ctx context.Context, at trial.Slot) (result.Trial, error) {
		t := &openTrial{function: f, scenario: s, at: at, toolOnly: c.ToolOnly, repeats: map[string]int{}}
		t.hold = func(asked *scenario.Scenario, at trial.Slot) (result.Trial, error) {
			return cases.of(asked).Try(ctx, at)
		}
		return t.run(ctx)
	}
	return c
}

// openTrial is one call of a function, during which it asks the model.
type openTrial struct {
	function *Function
	scenario *scenario.Scenario
	at       trial.Slot
	toolOnly bool // failed checks do not count
	hold     func(*scenario.Scenario, trial.Slot) (result.Trial, error)

	mu      sync.Mutex
	repeats map[string]int // by prompt
	answers []result.Trial
	err     error // of the first prompt that got no answer
}

// ending is how a function ended.
type ending struct {
	Answer      *int // the one that decides the trial
	Miss, Error *fault
}

func (t *openTrial) run(ctx context.Context) (result.Trial, error) {
	b := t.function.bridge
	view, err := b.show(ctx, t.at)
	if err != nil {
		return result.Trial{}, err
	}
	number := b.lastTrial.Add(1)
	b.trials.Store(number, t)
	defer b.trials.Delete(number)
	var end ending
	err = b.request(ctx, "trial", map[string]any{"scenario": t.function.index, "trial": number, "view": view}, &end)

	t.mu.Lock()
	defer t.mu.Unlock()
	if err := cmp.Or(t.err, err); err != nil { // whatever the function made of an outage, it is no verdict
		return result.Trial{}, err
	}
	return t.score(end)
}

func (t *openTrial) score(end ending) (result.Trial, error) {
	score := result.Trial{Tool: result.NoTool}
	answered := end.Answer != nil && *end.Answer >= 0 && *end.Answer < len(t.answers)
	if answered {
		score = t.answers[*end.Answer]
	}
	broken := &trial.UnjudgedError{}
	switch {
	case end.Error != nil:
		broken.Message = secret.Clip(end.Error.Message, 1000)
		broken.Place = fromHere(end.Error.Place)
		broken.Detail = secret.Clip(end.Error.Detail, maxDetail)
		return score, broken
	case end.Miss != nil && (!t.toolOnly || !answered):
		place := fromHere(end.Miss.Place)
		reason := strings.TrimPrefix(place.String()+": "+end.Miss.Message, ": ")
		if score.Reason != "" {
			reason += "; " + score.Reason
		}
		score.Hit = false
		score.Cause = cmp.Or(score.Cause, result.FailedCheck)
		score.Reason = secret.Clip(reason, 400)
	case !answered:
		broken.Message = "the function asked no model"
		broken.Hint = "a scenario awaits bench.run(prompt)"
		return score, broken
	}
	return score, nil
}

// show sends the tools of a trial's view, once, and returns the view's number.
func (b *Bridge) show(ctx context.Context, at trial.Slot) (int, error) {
	b.viewsMu.Lock()
	defer b.viewsMu.Unlock()
	if number, ok := b.views[at.View]; ok {
		return number, nil
	}
	tools := []map[string]any{}
	for _, tool := range at.View.Catalog.Tools {
		schema := jsonval.Marshal(tool.InputSchema())
		tools = append(tools, map[string]any{"name": tool.Name, "description": tool.Description, "input_schema": schema})
	}
	number := len(b.views)
	if err := b.request(ctx, "view", map[string]any{"view": number, "tools": tools}, new(any)); err != nil {
		return 0, err
	}
	b.views[at.View] = number
	return number, nil
}

type question struct {
	Trial            int64
	Prompt, Expected string
}

type answer struct {
	Answer       int           `json:"answer"`
	Calls        []result.Call `json:"calls"`
	Text         string        `json:"text"`
	HasArguments bool          `json:"hasArguments"`
}

func (b *Bridge) ask(params json.RawMessage) (*answer, error) {
	b.asking.Add(1)
	defer b.asking.Add(-1)
	var q question
	if err := json.Unmarshal(params, &q); err != nil {
		return nil, err
	}
	t, ok := b.trials.Load(q.Trial)
	if !ok {
		return nil, errors.New("the trial has ended")
	}
	return t.(*openTrial).ask(q)
}

// trialsPerRepeat keeps a prompt that a function repeats apart from its other trials,
// whose recorded answers it would otherwise get.
const trialsPerRepeat = 1 << 14

func (t *openTrial) ask(q question) (*answer, error) {
	asked := &scenario.Scenario{Name: t.scenario.Name, Place: t.scenario.Place, Prompts: []string{q.Prompt}}
	asked.Expect = expectation(q.Expected, asked.Place)
	at := t.at
	if q.Prompt == t.function.prompt { // fix tries other phrasings of it
		asked.Prompts = t.scenario.Prompts
	} else {
		at.Phrasing = 0
	}
	t.mu.Lock()
	at.N += t.repeats[q.Prompt] * trialsPerRepeat
	t.repeats[q.Prompt]++
	t.mu.Unlock()

	// A score holds only the start of long arguments, and checks need them whole.
	var last *model.Answer
	at.Model = at.Model.Through(model.Func(func(ctx context.Context, req *model.Request) (reply *model.Answer, err error) {
		last, err = t.at.Model.Ask(ctx, req)
		return last, err
	}))
	var score result.Trial
	err := checkExpected(asked, at.View)
	if err == nil {
		score, err = t.hold(asked, at)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.err = cmp.Or(t.err, err)
		return nil, err
	}
	out := &answer{Answer: len(t.answers), Calls: []result.Call{}, Text: last.Text}
	out.HasArguments = !at.Model.Baseline && !t.toolOnly
	for _, call := range last.Calls {
		tool := at.View.OwnName(call.Name)
		if slices.ContainsFunc(score.Calls, func(scored result.Call) bool { return scored.Tool == tool }) {
			out.Calls = append(out.Calls, result.Call{Tool: tool, Arguments: cmp.Or(call.Arguments, "{}")})
		}
	}
	t.answers = append(t.answers, score)
	return out, nil
}

// checkExpected refuses a tool that the server lacks, as the engine does for the prompt that it knows of.
func checkExpected(asked *scenario.Scenario, view *trial.View) error {
	problems := suite.Check([]scenario.Scenario{*asked}, view.Catalog)
	if len(problems) == 0 {
		return nil
	}
	return &trial.UnjudgedError{Failure: result.Failure{Message: problems[0].Message, Hint: problems[0].Hint}}
}
