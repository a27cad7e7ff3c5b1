package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/scenario"
)

// This file is the one definition of a valid scenario. Each rule takes a part
// of a scenario as a value. The loader applies it to each part that it has
// decoded, and Validate to scenarios that were built in Go.

// The keys of a scenario, by the kind that they belong to.
var (
	commonKeys = []string{"name", "description", "tags", "skip", "knownFailure", "cases", "$schema"}
	stateKeys  = []string{"mayWrite", "setup", "teardown", "isolate"}
	callKeys   = []string{"tools", "mockOverride", "golden", "headers"}
	promptKeys = []string{"prompt", "expect", "system", "runs", "threshold", "maxTurns", "replies", "offer", "turns", "verify"}
	allKeys    = slices.Concat(commonKeys, callKeys, stateKeys, promptKeys)
)

// matchModes are the values of "match".
var matchModes = []string{"first", "any", "only"}

// fault is a broken rule. In a file it points at a key of the part, at that
// key's value, or with neither at the part as a whole.
type fault struct {
	key, value    string
	message, hint string
}

// Validate returns what keeps a scenario from being run or from proving anything.
func Validate(s *scenario.Scenario) source.Problems {
	var problems source.Problems
	add := func(place scenario.Place, faults []fault) {
		for _, f := range faults {
			problems = append(problems, source.Problem{Place: cmp.Or(place, s.Place), Message: f.message, Hint: f.hint})
		}
	}
	keys := keysOf(s)
	add(s.Place, kindFaults(keys))
	add(s.Place, headerFaults(s.Headers))
	for _, step := range slices.Concat(s.Setup, s.Teardown) {
		add(step.Place, choreFaults(&step))
	}
	for _, step := range s.Verify {
		add(step.Place, verifyFaults(&step))
	}
	for _, step := range AllSteps(s) {
		add(step.Place, stepFaults(&step))
		add(step.Place, localStepFaults(&step))
		for _, save := range step.Save {
			add(save.Place, saveFaults(save))
		}
		for _, assertion := range step.Assertions {
			add(assertion.Place, assertionFaults(assertion))
		}
	}
	if len(s.Steps) > 0 || !s.IsPrompt() {
		return problems
	}
	add(s.Place, promptFaults(s))
	if !expectsAnything(s) {
		add(s.Expect.Place, []fault{emptyExpect})
	}
	for _, e := range Expectations(s) {
		if isSet(e) {
			add(e.Place, expectFaults(e))
		}
		for _, call := range slices.Concat(e.Calls, e.NeverCalls) {
			add(call.Place, callFaults(call))
		}
		for _, param := range paramsOf(e) {
			add(param.Place, paramFaults(param.Name))
			add(param.Place, matcherFaults(param.Matcher))
		}
		if e.Answer != nil {
			add(e.Answer.Place, answerFaults(e.Answer))
		}
	}
	return problems
}

// keysOf returns the keys that a file would need for a scenario's kind and settings.
func keysOf(s *scenario.Scenario) []string {
	var keys []string
	add := func(key string, needed bool) {
		if needed {
			keys = append(keys, key)
		}
	}
	add("tools", len(s.Steps) > 0)
	add("mockOverride", len(s.Overrides) > 0)
	add("headers", len(s.Headers) > 0)
	add("setup", len(s.Setup) > 0)
	add("teardown", len(s.Teardown) > 0)
	add("isolate", s.Isolate != nil)
	add("prompt", s.IsPrompt())
	add("expect", isSet(&s.Expect) || len(s.FollowUps) > 0)
	add("system", s.System != "")
	add("runs", s.Runs != 0)
	add("threshold", s.Threshold != nil)
	add("maxTurns", s.MaxTurns != 0)
	add("replies", len(s.Replies) > 0)
	add("offer", len(s.Offer) > 0)
	add("verify", len(s.Verify) > 0)
	return keys
}

// kindFaults holds a scenario with these keys to one kind, as what belongs to
// the other would be ignored.
func kindFaults(keys []string) []fault {
	misplaced := func(foreign []string, kind string) []fault {
		var faults []fault
		for _, key := range foreign {
			if slices.Contains(keys, key) {
				message := fmt.Sprintf("%q has no meaning in %s", key, kind)
				faults = append(faults, fault{key: key, message: message, hint: "remove it, or split the scenario in two"})
			}
		}
		return faults
	}
	switch {
	case slices.Contains(keys, "tools"):
		return misplaced(promptKeys, `a call scenario (it has "tools")`)
	case slices.Contains(keys, "prompt") || slices.Contains(keys, "turns"):
		return misplaced(callKeys, "a prompt scenario")
	case slices.Contains(keys, "expect"):
		return append(misplaced(callKeys, "a prompt scenario"), needsPrompt)
	}
	return []fault{{message: `the scenario needs "tools", to call them, or "prompt", to ask a model`}}
}

var needsPrompt = fault{message: `the scenario needs a "prompt": what a user would ask`}
var needsExpect = fault{message: `the scenario needs "expect"`, hint: "such as expect: {tool: get_user}"}
var emptyExpect = fault{message: `expect needs "tool", "calls", "sequence", "never", "answer" or "noTool: true"`}

func stepFaults(s *scenario.Step) []fault {
	var faults []fault
	targets := slices.DeleteFunc([]string{s.Tool, s.Resource, s.Prompt, s.List, s.File}, func(t string) bool { return t == "" })
	if s.Restart {
		targets = append(targets, "restart")
	}
	if len(targets) != 1 {
		faults = append(faults, fault{
			message: `a step needs exactly one of "name" (a tool), "resource", "getPrompt", "list", "file" and "restart: true"`,
		})
	}
	if s.List != "" && reply.ListMethods[s.List] == "" {
		lists := slices.Sorted(maps.Keys(reply.ListMethods))
		faults = append(faults, fault{value: "list", message: fmt.Sprintf("unknown list %q", s.List), hint: text.Suggest(s.List, lists)})
	}
	if s.MayRefuse && s.Tool == "" {
		faults = append(faults, fault{key: "mayRefuse", message: `"mayRefuse" is for the call of a tool`, hint: "remove it"})
	}
	faults = append(faults, metaFaults(s)...)
	if s.Arguments == nil {
		return faults
	}
	value, err := jsonval.Parse(s.Arguments)
	arguments := jsonval.AsObject(value)
	switch {
	case err != nil || value != nil && arguments == nil:
		faults = append(faults, fault{value: "arguments", message: "the arguments must be a JSON object"})
	case s.Resource != "" && arguments.Len() > 0:
		faults = append(faults, fault{value: "arguments", message: "a resource takes no arguments", hint: "put the values into its URI"})
	case s.List != "" && arguments.Len() > 0:
		faults = append(faults, fault{value: "arguments", message: "a list takes no arguments", hint: "remove them; all pages are fetched"})
	}
	return faults
}

// ownMeta are the keys of _meta on which the connection depends.
var ownMeta = []string{
	"progressToken",
	"io.modelcontextprotocol/protocolVersion",
	"io.modelcontextprotocol/clientInfo",
	"io.modelcontextprotocol/clientCapabilities",
}

func metaFaults(s *scenario.Step) []fault {
	if s.Meta == nil {
		return nil
	}
	meta := jsonval.AsObject(jsonval.Of(s.Meta))
	if meta == nil {
		return []fault{{value: "meta", message: `"meta" must be a JSON object`}}
	}
	var faults []fault
	for _, key := range ownMeta {
		if meta.Has(key) {
			faults = append(faults, fault{value: "meta", message: fmt.Sprintf("mcprove sets %q itself", key), hint: "remove it"})
		}
	}
	return faults
}

func headerFaults(headers map[string]*string) []fault {
	var faults []fault
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		switch value := headers[name]; {
		case !text.IsHeaderName(name):
			faults = append(faults, fault{key: name, message: fmt.Sprintf("%q cannot name a header", name), hint: "use letters, digits and -"})
		case seen[strings.ToLower(name)]:
			faults = append(faults, fault{key: name, message: fmt.Sprintf("the header %s is there twice", name), hint: "remove one"})
		case value != nil && len(vars.Names(*value)) > 0:
			faults = append(faults, fault{
				value:   name,
				message: "a header cannot use a saved value, as it is sent before the first step",
				hint:    "take it from the environment, as ${env.NAME}",
			})
		}
		seen[strings.ToLower(name)] = true
	}
	return faults
}

func saveFaults(save scenario.Save) []fault {
	var faults []fault
	if !slices.Equal(vars.Names(vars.Reference(save.Name)), []string{save.Name}) {
		message := fmt.Sprintf("%q cannot name a variable", save.Name)
		faults = append(faults, fault{key: save.Name, message: message, hint: "use letters, digits, _ and -"})
	}
	var err error
	switch {
	case save.Path != "" && save.Match != "":
		err = errors.New("a saved value has a path or a match, and not both")
	case vars.Has(save.Path + save.Match): // checked once the value is known
	case save.Match != "":
		_, err = SavePattern(save.Match)
	default:
		_, err = jsonval.ParseQuery(save.Path)
	}
	if err != nil {
		faults = append(faults, fault{value: save.Name, message: err.Error()})
	}
	return faults
}

func assertionFaults(a scenario.Assertion) []fault {
	if a.Type == "" {
		return []fault{{message: `an assertion needs a "type"`, hint: "use one of: " + strings.Join(expect.Types(), ", ")}}
	}
	_, err := expect.Compile(a)
	bad, invalid := errors.AsType[*expect.FieldError](err)
	if !invalid {
		return nil
	}
	// What holds a variable is checked once its value is known.
	written := map[string]string{"path": a.Path, "expected": string(a.Expected), "schema": string(a.Expected)}
	if vars.Has(written[bad.Key]) {
		return nil
	}
	return []fault{{value: bad.Key, message: bad.Message, hint: bad.Hint}}
}

func promptFaults(s *scenario.Scenario) []fault {
	var faults []fault
	silent := func(turn scenario.Turn) bool { return turn.Prompt == "" }
	if slices.Contains(s.Prompts, "") || slices.ContainsFunc(s.FollowUps, silent) {
		faults = append(faults, needsPrompt)
	}
	if s.Runs < scenario.AutoRuns || s.MaxTurns < 0 {
		faults = append(faults, fault{message: "runs and maxTurns cannot be negative"})
	}
	if t := s.Threshold; t != nil && !(*t >= 0 && *t <= 1) {
		faults = append(faults, fault{value: "threshold", message: "the threshold lies from 0 to 1"})
	}
	if len(s.Replies) > 0 && TurnLimit(s) < 2 && len(s.FollowUps) == 0 {
		faults = append(faults, fault{key: "replies", message: `"replies" are never used in a single turn`, hint: `add "maxTurns: 3"`})
	}
	return append(faults, offerFaults(s)...)
}

func expectFaults(e *scenario.Expect) []fault {
	var faults []fault
	wanted := slices.Concat(e.Tools, e.Sequence)
	switch {
	case e.NoTool && (len(wanted)+len(e.Params)+len(e.Checks) > 0 || e.Match != ""):
		faults = append(faults, fault{key: "noTool", message: `"noTool" cannot stand with "tool", "sequence", "params" or "match"`})
	case len(e.Calls) > 0:
		faults = append(faults, besideCallsFaults(e)...)
	case !e.NoTool && len(wanted)+len(e.Never)+len(e.NeverCalls) == 0 && e.Answer == nil:
		faults = append(faults, emptyExpect)
	case len(wanted) == 0 && (len(e.Params)+len(e.Checks) > 0 || e.Match != ""):
		faults = append(faults, fault{message: `"params" and "match" need "tool" or "sequence"`})
	}
	if e.AnyOrder && len(e.Calls) == 0 {
		faults = append(faults, fault{key: "order", message: `"order" is that of "calls", and there are none`, hint: "remove it"})
	}
	if e.Match != "" && !slices.Contains(matchModes, e.Match) {
		faults = append(faults, fault{value: "match", message: fmt.Sprintf("unknown match %q", e.Match), hint: text.Suggest(e.Match, matchModes)})
	}
	for _, tool := range neverCalled(e) {
		if slices.Contains(ExpectedTools(e), tool) {
			faults = append(faults, fault{key: "never", message: fmt.Sprintf("%q is both expected and forbidden", tool)})
		}
	}
	return faults
}

func paramFaults(name string) []fault {
	if !strings.HasPrefix(name, "$.") && !strings.HasPrefix(name, "$[") {
		return nil
	}
	if _, err := jsonval.ParseQuery(name); err != nil {
		return []fault{{key: name, message: err.Error()}}
	}
	return nil
}

func matcherFaults(m scenario.Matcher) []fault {
	if _, err := schema.Regexp(m.Matches); err != nil {
		return []fault{{value: "matches", message: "not a regular expression: " + err.Error()}}
	}
	for _, raw := range append([]json.RawMessage{m.Equals, m.Contains}, m.OneOf...) {
		if raw != nil && !json.Valid(raw) {
			return []fault{{message: fmt.Sprintf("%s is not JSON", raw), hint: "put text in double quotes"}}
		}
	}
	hasValue := m.Equals != nil || m.Contains != nil || m.Matches != "" || len(m.OneOf) > 0
	switch {
	case m.Absent && (m.Present || hasValue):
		return []fault{{message: "a parameter cannot both be absent and have a value"}}
	case m.Optional && (!hasValue || m.Present):
		return []fault{{
			message: `"optional" needs a condition on the value, and cannot stand with "present" or "absent"`,
			hint:    "such as {equals: 10, optional: true}",
		}}
	case !hasValue && !m.Absent && !m.Present:
		return []fault{{
			message: "the condition is empty, so it would prove nothing",
			hint:    "write one such as {equals: 42} or {present: true}",
		}}
	}
	return nil
}
