package suite

import (
	"slices"

	"github.com/mcprove/mcprove/scenario"
)

// What the expectations of a prompt scenario amount to.

// conversationTurns is the default of maxTurns in a conversation.
const conversationTurns = 10

// Expectations returns that of each of the user's messages, in order. They point into s.
func Expectations(s *scenario.Scenario) []*scenario.Expect {
	list := []*scenario.Expect{&s.Expect}
	for i := range s.FollowUps {
		list = append(list, &s.FollowUps[i].Expect)
	}
	return list
}

// isSet reports whether an expectation says anything.
func isSet(e *scenario.Expect) bool {
	return ConcernsTools(e) || e.Answer != nil || e.AnyOrder || e.Match != "" || len(e.Params)+len(e.Checks) > 0
}

// ConcernsTools reports whether an expectation says which tools to call, or not to call.
func ConcernsTools(e *scenario.Expect) bool {
	return e.NoTool || len(ExpectedTools(e))+len(e.Never)+len(e.NeverCalls) > 0
}

func expectsAnything(s *scenario.Scenario) bool {
	return len(s.Verify) > 0 || slices.ContainsFunc(Expectations(s), isSet)
}

// IsConversation reports whether a prompt scenario is more than a choice of tool
// among all that the server has. No scenario of the first release is one.
func IsConversation(s *scenario.Scenario) bool {
	e := &s.Expect
	choosesTool := e.NoTool || len(e.Tools)+len(e.Sequence) > 0
	optional := slices.ContainsFunc(e.Params, func(p scenario.Param) bool { return p.Matcher.Optional })
	return !choosesTool || optional || e.Answer != nil || len(e.NeverCalls) > 0 ||
		HasState(s) || len(s.Offer)+len(s.FollowUps) > 0
}

// TurnLimit returns how often the model may reply to each message of the user.
func TurnLimit(s *scenario.Scenario) int {
	switch {
	case s.MaxTurns > 0:
		return s.MaxTurns
	case IsConversation(s):
		return conversationTurns
	}
	return 1
}

// ExpectedTools returns the tools that an expectation wants called, or accepts.
func ExpectedTools(e *scenario.Expect) []string {
	names := slices.Concat(e.Tools, e.Sequence)
	for _, call := range e.Calls {
		names = append(names, call.Tools...)
	}
	return names
}

// NamedTools returns the tools that a scenario expects or forbids.
func NamedTools(s *scenario.Scenario) []string {
	var names []string
	for _, e := range Expectations(s) {
		names = slices.Concat(names, ExpectedTools(e), e.Never)
		for _, call := range e.NeverCalls {
			names = append(names, call.Tools...)
		}
	}
	return names
}

// neverCalled returns the tools that are forbidden whatever their arguments.
func neverCalled(e *scenario.Expect) []string {
	names := slices.Clone(e.Never)
	for _, call := range e.NeverCalls {
		if len(call.Params) == 0 {
			names = append(names, call.Tools...)
		}
	}
	return names
}

// allParams returns every condition on an argument.
func allParams(s *scenario.Scenario) []scenario.Param {
	var params []scenario.Param
	for _, e := range Expectations(s) {
		params = append(params, paramsOf(e)...)
	}
	return params
}

func paramsOf(e *scenario.Expect) []scenario.Param {
	params := slices.Clone(e.Params)
	for _, call := range slices.Concat(e.Calls, e.NeverCalls) {
		params = append(params, call.Params...)
	}
	return params
}
