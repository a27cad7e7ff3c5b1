package suite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/scenario"
)

// The largest values that a file may ask for.
const (
	maxRuns  = 100_000
	maxTurns = 50
)

// ParseRuns reads a number of trials, or auto, as a flag or a variable gives it.
func ParseRuns(s string) (int, error) {
	if s == "auto" {
		return scenario.AutoRuns, nil
	}
	runs, err := strconv.Atoi(s)
	if err != nil || runs < 1 || runs > maxRuns {
		return 0, fmt.Errorf("it takes auto, or a whole number from 1 to %d", maxRuns)
	}
	return runs, nil
}

func (l *loader) prompt(n *source.Node, s *scenario.Scenario, keysKnown bool) {
	before := len(l.Problems)
	s.Prompts = l.Strings(n.Get("prompt"))
	s.Offer = l.offer(n)
	s.System = l.String(n.Get("system"))
	s.Runs = l.runs(n.Get("runs"))
	s.MaxTurns = l.Int(n.Get("maxTurns"), 1, maxTurns)
	if threshold := n.Get("threshold"); !threshold.IsNull() {
		s.Threshold = new(l.Float(threshold, 0, 1))
	}
	for _, f := range l.Entries(n.Get("replies")) {
		if s.Replies == nil {
			s.Replies = map[string]json.RawMessage{}
		}
		s.Replies[f.Key.Text] = l.toolResult(f.Value)
	}
	settingsSound := len(l.Problems) == before
	if keysKnown && n.Get("prompt") != nil && !s.IsPrompt() {
		l.addFaults(n, []fault{needsPrompt})
	}
	l.trialSteps(n, s)

	switch e := n.Get("expect"); {
	case n.Get("turns") != nil:
		l.turns(n, s)
	case !e.IsNull():
		s.Expect = l.expect(e)
	}
	if settingsSound {
		l.addFaults(n, promptFaults(s))
	}
	if keysKnown && len(l.Problems) == before && !expectsAnything(s) {
		l.addFaults(n, []fault{needsExpect})
	}
}

func (l *loader) runs(n *source.Node) int {
	switch {
	case n != nil && n.Value == "auto":
		return scenario.AutoRuns
	case n != nil && jsonval.Type(n.Value) == "string":
		l.Want(n, "a number or auto")
		return 0
	}
	return l.Int(n, 1, maxRuns)
}

func (l *loader) expect(n *source.Node) scenario.Expect {
	p, ok := l.open(n, "expect", "tool", "noTool", "params", "never", "match", "sequence", "calls", "order", "answer")
	if !ok {
		return scenario.Expect{}
	}
	e := scenario.Expect{
		Tools:    l.Strings(n.Get("tool")),
		NoTool:   l.Bool(n.Get("noTool")),
		Params:   l.params(n.Get("params")),
		Calls:    l.calls(n.Get("calls")),
		AnyOrder: l.OneOf(n.Get("order"), "order", "listed", "any") == "any",
		Answer:   l.answer(n.Get("answer")),
		Match:    l.String(n.Get("match")),
		Sequence: l.Strings(n.Get("sequence")),
		Place:    n.Place(),
	}
	for _, item := range n.Get("never").Each() {
		if item.Kind == source.Map {
			e.NeverCalls = append(e.NeverCalls, l.modelCall(item))
		} else {
			e.Never = append(e.Never, l.toolName(item))
		}
	}
	faults := expectFaults(&e)
	if !p.sound() {
		faults = specific(faults)
	}
	l.addFaults(n, faults)
	return e
}

func (l *loader) params(n *source.Node) []scenario.Param {
	var params []scenario.Param
	for _, f := range l.Entries(n) {
		l.addFaults(n, paramFaults(f.Key.Text))
		params = append(params, scenario.Param{Name: f.Key.Text, Matcher: l.matcher(f.Value), Place: f.Key.Place()})
	}
	return params
}

// conditionKeys are those of a condition on a value.
var conditionKeys = []string{"equals", "contains", "matches", "oneOf", "present", "absent"}

func (l *loader) matcher(n *source.Node) scenario.Matcher {
	if n.Kind != source.Map {
		return scenario.Matcher{Equals: source.Raw(n)}
	}
	p, _ := l.open(n, "a parameter's condition", slices.Concat(conditionKeys, []string{"optional"})...)
	m := l.conditions(n)
	m.Optional = l.Bool(n.Get("optional"))
	faults := matcherFaults(m)
	if !p.sound() {
		faults = specific(faults)
	}
	l.addFaults(n, faults)
	return m
}

func (l *loader) conditions(n *source.Node) scenario.Matcher {
	m := scenario.Matcher{
		Equals:   source.Raw(n.Get("equals")),
		Contains: source.Raw(n.Get("contains")),
		Matches:  l.String(n.Get("matches")),
	}
	for _, item := range n.Get("oneOf").Each() {
		m.OneOf = append(m.OneOf, source.Raw(item))
	}
	if flag := n.Get("present"); !flag.IsNull() {
		m.Present = l.Bool(flag)
		m.Absent = !m.Present
	}
	if flag := n.Get("absent"); !flag.IsNull() {
		absent := l.Bool(flag)
		m.Absent = m.Absent || absent
		m.Present = m.Present || !absent
	}
	return m
}
