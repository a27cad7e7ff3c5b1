package trial

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Scoring says how the trials of prompt scenarios are scored.
type Scoring struct {
	// ToolOnly counts the choice of tool, and no argument, answer or step of verify.
	ToolOnly bool
	// Judge holds statements against transcripts. Nil is the model under test.
	Judge *provider.Handle
}

// Prompt returns the case of a prepared prompt scenario. The host answers the
// model's calls.
func Prompt(s *scenario.Scenario, secrets secret.Scope, host *session.Host, scoring Scoring) Case {
	p := &prompt{scenario: s, host: host, secrets: secrets, scoring: scoring}
	c := Case{
		Phrasings: s.Prompts,
		Expected:  expectedTools(&s.Expect),
		ToolOnly:  scoring.ToolOnly,
		InOrder:   suite.HasState(s) && !host.HasOwnServer(s),
		Place:     cmp.Or(s.Expect.Place, s.Place),
		Try:       p.try,
		Warnings:  p.remarks.warnings,
	}
	if isChoice := wantsCalls(&s.Expect) || s.Expect.NoTool; !isChoice || expectsMore(s) {
		c.Expected = allExpectedTools(s)
		c.Goal = goal(s, scoring.ToolOnly)
	}
	return c
}

// expectsMore reports whether a scenario expects more than one choice of tool.
func expectsMore(s *scenario.Scenario) bool {
	return len(s.Expect.Calls)+len(s.FollowUps)+len(s.Verify) > 0 || s.Expect.Answer != nil
}

// termsOf returns the terms of a scenario's conversations, less what answers their calls.
func termsOf(s *scenario.Scenario) terms {
	return terms{
		system:     s.System,
		offer:      s.Offer,
		maxReplies: suite.TurnLimit(s),
		followUps:  len(s.FollowUps) > 0,
		whole:      expectsMore(s) || len(s.Expect.Never)+len(s.Expect.NeverCalls) > 0,
	}
}

func allExpectedTools(s *scenario.Scenario) []string {
	var names []string
	for _, e := range suite.Expectations(s) {
		for _, name := range suite.ExpectedTools(e) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// goal says in a few words what a conversation should come to.
func goal(s *scenario.Scenario, toolOnly bool) string {
	var turns []string
	for _, e := range suite.Expectations(s) {
		parts := callsInWords(e)
		if e.Answer != nil && !toolOnly {
			parts = append(parts, "the right answer")
		}
		if parts != nil {
			turns = append(turns, strings.Join(parts, ", "))
		}
	}
	if len(s.Verify) > 0 && !toolOnly {
		turns = append(turns, "the verified state")
	}
	return text.Clip(strings.Join(turns, "; then "), 300)
}

func callsInWords(e *scenario.Expect) []string {
	switch {
	case e.NoTool:
		return []string{"no tool"}
	case len(expectedTools(e)) > 0:
		return []string{strings.Join(expectedTools(e), " or ")}
	case len(e.Calls) == 0 && suite.ConcernsTools(e):
		return []string{"no forbidden call"}
	}
	var parts []string
	for _, call := range e.Calls {
		parts = append(parts, strings.Join(call.Tools, " or "))
	}
	return parts
}

// prompt is what the trials of one scenario on one model share.
type prompt struct {
	scenario *scenario.Scenario
	host     *session.Host
	secrets  secret.Scope
	scoring  Scoring

	remarks remarks
	// halted holds the error after which no further trial is to touch the server.
	halted atomic.Pointer[error]
}

// try holds one conversation with the model and scores it.
func (p *prompt) try(ctx context.Context, at Slot) (result.Trial, error) {
	if len(p.scenario.FollowUps) > 0 && !at.Model.ReadsFollowUps {
		return result.Trial{}, &UnjudgedError{result.Failure{
			Message: fmt.Sprintf("the model %s cannot see a second message of the user", at.Model.Name),
			Hint:    "make it read model.Turn.FollowUp, and implement model.Conversational",
		}}
	}
	a := &attempt{prompt: p, at: at, written: p.scenario, toolOnly: p.scoring.ToolOnly || at.Model.Baseline}
	if suite.HasState(p.scenario) {
		return a.runWithState(ctx)
	}
	return a.run(ctx)
}

// pretend answers the calls of a model that reads no results, and whose calls lack their arguments.
func pretend(context.Context, model.Call) (*model.Result, error) {
	return &model.Result{Text: "(not executed)"}, nil
}
