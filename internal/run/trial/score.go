package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// These stand for the tool that decided a trial, where none did.
const (
	brokenCall  = "(broken call)" // a call that the provider could not read
	missingCall = "(missing call)"
	finalAnswer = "(answer)"
	verifyStep  = "(verify)"
)

// score is how a turn or a trial stands. One without a cause is a hit.
type score struct {
	tool   string
	cause  result.Cause
	reason string
	// place is that of the expectation that is not met, if it has one of its own.
	place scenario.Place
}

// otherTool is the miss that a call of this tool decides.
func otherTool(tool, reason string) score {
	return score{tool: tool, cause: result.OtherTool, reason: reason}
}

func (s score) isHit() bool { return s.cause == "" }

// scorer scores the calls that follow one message of the user, reply by reply.
type scorer struct {
	view *View
	want *scenario.Expect
	// secrets are those that a recorded answer has had redacted.
	secrets *secret.Set
	// toolOnly leaves the arguments of expected calls unchecked.
	toolOnly bool
	// oneReply is set if the model may reply only once.
	oneReply bool

	// score is the result if no further reply comes. With final, none could change it.
	score
	final bool

	calls    []*scoredCall
	recorded bool
	// said is the text of the latest reply.
	said string
	// matched is the expected call, once it has been made rightly.
	matched *scoredCall
	// progress is how much of the expected sequence has been called.
	progress int
}

type scoredCall struct {
	modelCall
	// candidate is set for a call to which the expectation's params apply.
	candidate bool
	// faults holds what is wrong with its arguments, for each expected call that it has been held to.
	faults map[int]string
}

// expectedTools returns the tools to which an expectation's params apply.
func expectedTools(e *scenario.Expect) []string {
	if len(e.Tools) == 0 && len(e.Sequence) > 0 {
		return e.Sequence[len(e.Sequence)-1:]
	}
	return e.Tools
}

// wantsCalls reports whether a turn without a call is a miss.
func wantsCalls(e *scenario.Expect) bool { return len(expectedTools(e))+len(e.Calls) > 0 }

// begin sets the score of a turn in which nothing has been called.
func (s *scorer) begin() {
	s.score = score{tool: result.NoTool}
	if wantsCalls(s.want) {
		s.cause = result.NoCall
	}
}

// add scores a reply.
func (s *scorer) add(reply modelReply) {
	s.recorded = s.recorded || reply.recorded
	s.said = reply.text
	var calls []*scoredCall
	for _, call := range reply.calls {
		calls = append(calls, &scoredCall{modelCall: call, faults: map[int]string{}})
	}
	s.calls = append(s.calls, calls...)
	switch {
	case len(calls) == 0 || s.callsForbidden(calls):
	case s.want.NoTool:
		s.fail(otherTool(calls[0].Name, ""))
	case len(s.want.Calls) > 0:
		s.findListed()
	case wantsCalls(s.want):
		s.findExpected(calls)
	default:
		s.tool = calls[len(calls)-1].Name
	}
}

// fail records a miss that no later call can make up for.
func (s *scorer) fail(miss score) {
	s.score = miss
	s.final = true
}

// callsForbidden looks for a call that fails the turn whatever else is called. It
// also follows the expected sequence.
func (s *scorer) callsForbidden(calls []*scoredCall) bool {
	for _, call := range calls {
		if wire.IsBroken(call.Call) {
			reason := "the model wrote a call that could not be read: " + call.Arguments
			s.fail(score{tool: brokenCall, cause: result.NoCall, reason: reason})
			return true
		}
	}
	sequence := s.want.Sequence
	for _, call := range calls {
		atLastPlace := len(s.want.Tools) > 0 || s.progress >= len(sequence)-1
		call.candidate = !call.unloaded && atLastPlace && slices.Contains(expectedTools(s.want), call.Name)
		never := s.forbids(call)
		switch {
		case never != nil:
			reason := "it must never be called" + withArguments(never.Params)
			s.fail(score{call.Name, result.OtherTool, reason, never.Place})
			return true
		case call.unloaded:
		case s.progress < len(sequence) && call.Name == sequence[s.progress]:
			s.progress++
		case slices.Index(sequence, call.Name) > s.progress:
			s.fail(otherTool(call.Name, "called before "+sequence[s.progress]))
			return true
		}
	}
	return false
}

// forbids returns the entry of never that a call meets, or nil. Arguments count
// even where only the tool is scored, as the call must not be executed.
func (s *scorer) forbids(call *scoredCall) *scenario.Call {
	if slices.Contains(s.want.Never, call.Name) {
		return &scenario.Call{}
	}
	arguments, _ := parseArguments(call.Arguments)
	unmet := func(param scenario.Param) bool {
		return arguments == nil || expect.ParamFault(param, arguments, s.secrets) != ""
	}
	for i, never := range s.want.NeverCalls {
		if slices.Contains(never.Tools, call.Name) && !slices.ContainsFunc(never.Params, unmet) {
			return &s.want.NeverCalls[i]
		}
	}
	return nil
}

func withArguments(params []scenario.Param) string {
	var names []string
	for _, param := range params {
		names = append(names, param.Name)
	}
	if names == nil {
		return ""
	}
	return " with this " + strings.Join(names, " and ")
}

func isCandidate(call *scoredCall) bool { return call.candidate }

// findExpected looks for the expected call among those of a reply.
func (s *scorer) findExpected(calls []*scoredCall) {
	want := s.want
	if want.Match == "only" && s.breaksOnly(calls) || s.isHit() {
		return
	}
	// A wrong call of the right tool says more than a later look-up does.
	if s.cause != result.WrongArguments {
		s.score = otherTool(calls[0].Name, s.whyOtherTool(calls))
	}
	if want.Match == "first" || want.Match == "" && s.oneReply && len(want.Sequence) == 0 {
		calls = calls[:1]
	}
	for _, call := range calls {
		if s.matched != nil || !call.candidate {
			continue
		}
		if fault := s.argumentFault(call, 0, want.Params); fault != "" {
			s.score = score{tool: call.Name, cause: result.WrongArguments, reason: fault}
			s.final = want.Match == "only"
		} else {
			s.matched = call
		}
	}
	switch {
	case s.matched == nil:
	case s.progress < len(want.Sequence):
		lacking := strings.Join(want.Sequence[s.progress:], ", ")
		s.score = otherTool(s.matched.Name, "the sequence lacks "+lacking)
	default:
		s.score = score{tool: s.matched.Name}
	}
}

// breaksOnly records a reply that cannot hit under match: only, by which the
// expected tool is called once, and alone in its reply.
func (s *scorer) breaksOnly(calls []*scoredCall) bool {
	hasExpected := slices.ContainsFunc(calls, isCandidate)
	switch {
	case hasExpected && s.matched != nil:
		s.fail(otherTool(s.matched.Name, "called again, where match: only allows one call"))
	case len(calls) > 1 && (hasExpected || s.matched == nil):
		tool := calls[0].Name
		if i := slices.IndexFunc(calls, func(call *scoredCall) bool { return !call.candidate }); i >= 0 {
			tool = calls[i].Name
		}
		s.score = otherTool(tool, fmt.Sprintf("%d calls, where match: only allows one", len(calls)))
		s.final = hasExpected
	default:
		return false
	}
	return true
}

// whyOtherTool adds to "another tool" what its name alone does not say.
func (s *scorer) whyOtherTool(calls []*scoredCall) string {
	switch first := calls[0]; {
	case first.unknown:
		return s.whyUnknown(first.Name)
	case first.unloaded:
		return "called before it was loaded"
	case s.view.IsRival(first.Name):
		return "a rival's tool"
	case !s.oneReply && !slices.ContainsFunc(calls, isCandidate):
		return "the expected call did not follow"
	case slices.ContainsFunc(calls[1:], isCandidate):
		return "the expected tool came later in the reply; match: any accepts that"
	}
	return ""
}

func (s *scorer) whyUnknown(tool string) string {
	if s.view.Catalog.Tool(tool) == nil {
		return "there is no such tool"
	}
	return "that tool was not offered"
}
