package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// attempt is one trial of a prompt scenario.
type attempt struct {
	*prompt
	at Slot
	// written is the scenario with this trial's values in it.
	written  *scenario.Scenario
	toolOnly bool
	// session is set if the trial has state. Otherwise each look-up waits for its turn on the shared server.
	session *session.Session

	conversation *conversation
	calls        []modelCall
	judgements   []result.Judgement
	verified     []result.Message
	noticed      []remark
}

// run holds the conversation until a turn misses, and then verifies.
func (a *attempt) run(ctx context.Context) (result.Trial, error) {
	s := a.written
	a.conversation = newConversation(a.at, a.terms())
	first := scenario.Turn{Prompt: s.Prompts[a.at.Phrasing], Expect: s.Expect}
	turns := append([]scenario.Turn{first}, s.FollowUps...)

	outcome := score{tool: result.NoTool}
	for n, turn := range turns {
		scored, err := a.turn(ctx, &turn, n == len(turns)-1)
		if err != nil {
			return result.Trial{}, err
		}
		if !scored.isHit() {
			scored.place = cmp.Or(scored.place, turn.Expect.Place)
			if scored.reason == "" && expectsMore(s) { // the scenario's goal does not say which part failed
				scored.reason = "expected " + strings.Join(callsInWords(&turn.Expect), ", ")
			}
			if len(turns) > 1 {
				scored.reason = fmt.Sprintf("turn %d: %s", n+1, scored.reason)
			}
			return a.conclude(scored), nil
		}
		if scored.tool != result.NoTool {
			outcome = scored
		}
	}
	outcome, err := a.verify(ctx, outcome)
	if err != nil {
		return result.Trial{}, err
	}
	return a.conclude(outcome), nil
}

func (a *attempt) terms() terms {
	terms := termsOf(a.written)
	terms.secrets = a.secrets
	terms.scratch = a.host.Scratch()
	if a.session != nil {
		terms.scratch = a.session.Scratch()
	}
	terms.answer = a.answerCall
	if a.at.Model.Baseline && suite.IsConversation(a.written) {
		terms.answer = pretend
	}
	return terms
}

// turn sends one message of the user, and scores what the model does about it.
func (a *attempt) turn(ctx context.Context, turn *scenario.Turn, isLast bool) (score, error) {
	c := a.conversation
	s := &scorer{
		view:     a.at.View,
		want:     &turn.Expect,
		secrets:  a.secrets.All,
		toolOnly: a.toolOnly,
		oneReply: c.terms.maxReplies == 1,
	}
	s.begin()
	end, err := c.turn(ctx, turn.Prompt, func(reply modelReply) bool {
		a.calls = append(a.calls, reply.calls...)
		s.add(reply)
		return s.final || s.isHit() && !c.terms.whole
	})
	if a.lacksOnlyLaterReplies(s, err) {
		a.notice(remark{text: recordEndsAtHit})
		err = nil
	}
	if err != nil {
		return score{}, err
	}
	if !s.isHit() {
		return a.explainMiss(s, end), nil
	}

	// The last reply's calls are answered only where something depends on them.
	if !isLast || a.session != nil {
		if _, err := c.answerCalls(ctx); err != nil {
			return score{}, err
		}
	}
	a.noticeWrongCalls(s)
	wantsAnswer := turn.Expect.Answer != nil && !a.toolOnly
	switch {
	case end == outOfSearches:
		return score{tool: result.NoTool, cause: result.NoCall, reason: endlessSearch}, nil
	case c.unanswered != "" && (wantsAnswer || !isLast):
		return a.endedEarly(s, wantsAnswer), nil
	case c.unanswered != "" && suite.IsConversation(a.written) && len(s.want.Never)+len(s.want.NeverCalls) > 0:
		ended := fmt.Sprintf("the conversation ended at %s, so no later call was checked against never", c.unanswered)
		a.notice(remark{text: ended + ": " + a.whyUnanswered(s)})
	case wantsAnswer:
		return a.checkAnswer(ctx, s, end)
	}
	return s.score, nil
}

// endedEarly is the miss of a turn whose calls were right, but of which one could not be answered.
func (a *attempt) endedEarly(s *scorer, wantsAnswer bool) score {
	miss := otherTool(a.conversation.unanswered, "the trial ended here: "+a.whyUnanswered(s))
	switch {
	case !slices.Contains(suite.ExpectedTools(s.want), miss.tool):
	case wantsAnswer:
		miss.cause = result.WrongAnswer
	default:
		miss.cause = result.MissingCall
	}
	return miss
}

const recordEndsAtHit = "the recorded answers end at the expected call, so what the model calls after it was not " +
	"checked against never; run once with the model to record the rest"

// lacksOnlyLaterReplies reports whether a trial that has hit was recorded when trials ended at their hit.
func (a *attempt) lacksOnlyLaterReplies(s *scorer, err error) bool {
	failure, ok := errors.AsType[*wire.Error](err)
	return ok && failure.NeverAsked && s.isHit() && len(s.calls) > 0 && !suite.IsConversation(a.written)
}

var endlessSearch = fmt.Sprintf("the model went on searching after %d searches", maxSearches)

// explainMiss adds to a scorer's miss what only the conversation knows.
func (a *attempt) explainMiss(s *scorer, end ending) score {
	miss := s.score
	if s.final || miss.cause == result.WrongArguments {
		return miss
	}
	if unloaded := a.neverLoaded(s.want); unloaded != nil {
		miss.cause = result.NeverLoaded
		miss.reason = strings.Join(unloaded, " or ") + " was never loaded; " + a.searchesInWords()
		if len(s.calls) > 0 {
			miss.tool = s.calls[0].Name
		}
		return miss
	}
	tool := a.conversation.unanswered
	switch {
	case end == outOfSearches:
		miss.reason = endlessSearch
	case end == leftUnanswered && miss.cause == result.MissingCall:
		miss.reason += fmt.Sprintf(", as the trial ended at %s: %s", tool, a.whyUnanswered(s))
	case end == leftUnanswered:
		miss.tool = tool
		miss.reason = "the trial ended here: " + a.whyUnanswered(s)
	case end == outOfReplies && miss.cause == result.MissingCall:
		miss.reason += " within maxTurns"
	}
	return miss
}

func (a *attempt) whyUnanswered(s *scorer) string {
	switch tool := a.conversation.unanswered; {
	case !a.conversation.tools.offers(tool):
		return s.whyUnknown(tool)
	case a.at.View.IsRival(tool):
		return "a rival's tool is never executed"
	}
	return "the tool has no entry under replies, and is not known to be read-only on a live server"
}

// neverLoaded returns the tools of the first expected call that the model never got to see, or nil.
func (a *attempt) neverLoaded(e *scenario.Expect) []string {
	var needed [][]string
	for _, tool := range e.Sequence {
		needed = append(needed, []string{tool})
	}
	for _, call := range e.Calls {
		needed = append(needed, call.Tools)
	}
	for _, tools := range append(needed, e.Tools) {
		if len(tools) > 0 && !a.conversation.tools.hasLoaded(tools...) {
			return tools
		}
	}
	return nil
}

func (a *attempt) searchesInWords() string {
	var queries []string
	for _, m := range a.conversation.transcript {
		if m.Role != result.RoleSearch {
			continue
		}
		if query := `"` + secret.Clip(m.Text, 100) + `"`; !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	if queries == nil {
		return "the model did not search"
	}
	return "the model searched for " + text.List(queries, 3)
}

func (a *attempt) noticeWrongCalls(s *scorer) {
	mayHarm := func(tool string) bool {
		return a.conversation.terms.whole && !s.oneReply && !a.host.OnlyReads(a.at.View.Catalog.Tool(tool))
	}
	for _, call := range s.wrongCalls(mayHarm) {
		a.notice(remark{
			text: "the model also called " + call.Name + " with the wrong arguments, " +
				"which match: only would make a miss",
			example: call.Name + " " + secret.Clip(compact(call.Arguments), 300),
		})
	}
}

func (a *attempt) notice(r remark) { a.noticed = append(a.noticed, r) }

// checkAnswer scores the last words of a turn whose calls were right.
func (a *attempt) checkAnswer(ctx context.Context, s *scorer, end ending) (score, error) {
	want := s.want.Answer
	miss := score{tool: finalAnswer, cause: result.WrongAnswer, place: want.Place}
	if end != finished {
		miss.reason = "maxTurns was used up before the model answered"
		return miss, nil
	}
	miss.reason = expect.AnswerFault(want.Matcher, s.said, a.secrets.All)
	if miss.reason != "" {
		return miss, nil
	}
	if want.Judge == "" {
		return s.score, nil
	}
	judgement, err := a.conversation.judge(ctx, cmp.Or(a.scoring.Judge, a.at.Model), want.Judge)
	if err != nil {
		return score{}, err
	}
	a.judgements = append(a.judgements, judgement)
	if judgement.Holds {
		return s.score, nil
	}
	miss.reason = "in the opinion of the model " + judgement.Judge + ", this is not so: " + judgement.Statement
	return miss, nil
}

// conclude returns the scored trial, and adds what it showed to the scenario's warnings.
func (a *attempt) conclude(outcome score) result.Trial {
	trial := a.conversation.trial()
	trial.Hit = outcome.isHit()
	trial.Tool = outcome.tool
	trial.Cause = outcome.cause
	trial.Reason = secret.Clip(outcome.reason, 400)
	trial.Judgements = a.judgements
	trial.Transcript = append(trial.Transcript, a.verified...)
	if len(a.conversation.turns) == 1 && !suite.IsConversation(a.written) {
		trial.Transcript = nil
	} else if !trial.Hit {
		trial.Unmet = outcome.place
	}
	var unnamed map[argument]bool
	if trial.Hit && !a.scoring.ToolOnly {
		unnamed = unnamedArguments(a.at.View, a.calls)
	}
	a.remarks.add(a.noticed, unnamed, trial.Hit)
	return trial
}
