package engine

import (
	"slices"

	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// evidence is what the findings of a call scenario show. Its verdict cannot tell,
// as there any failure outranks the lack of a verdict.
type evidence struct {
	// faulty says that the server did something wrong.
	faulty bool
	// incomplete says that something could not be sent or checked.
	incomplete bool
}

// note takes a finding that counts towards the verdict. A warning of a strict run
// and a missing golden file are no evidence: they outlast the cure of a fault.
func (e *evidence) note(f session.Finding) {
	lacksGolden := f.Record && f.Diff == nil
	switch f.Effect {
	case session.Fails:
		e.faulty = e.faulty || !lacksGolden
	case session.Unjudged, session.LacksSavedValue:
		e.incomplete = true
	case session.Warns:
	}
}

// applyKnownFailure gives a call scenario with "knownFailure" its verdict.
func (a *attempt) applyKnownFailure(mock bool) {
	out := &a.out
	if out.KnownFailure == "" || out.Verdict == result.Error || out.Verdict == result.Skipped {
		return
	}
	for i := range out.Failures {
		out.Failures[i].Record = false // recording leaves this scenario's golden files alone
	}
	inChore := func(f result.Failure) bool {
		return f.Step > 0 && f.Step <= len(out.Steps) && out.Steps[f.Step-1].Phase != ""
	}
	switch {
	case slices.ContainsFunc(out.Failures, inChore): // a failed teardown is not the bug, and may harm other scenarios
	case a.evidence.incomplete:
		out.Verdict = result.Error
	case a.evidence.faulty:
		out.Verdict = result.KnownFailure
	case mock && out.Verdict == result.Pass && slices.ContainsFunc(a.scenario.Steps, isTimed):
		*out = skipped(a.scenario, "a mock run does not time the server, so it cannot tell if the known failure is gone")
	default:
		failAsCured(out)
	}
}

func isTimed(step scenario.Step) bool {
	return slices.ContainsFunc(step.Assertions, func(a scenario.Assertion) bool { return a.Type == expect.MaxDuration })
}

// missesAsKnown reports whether a prompt scenario with "knownFailure" still misses on one model.
func missesAsKnown(m trial.Measurement, s *scenario.Scenario) bool {
	missed := m.Verdict == result.Fail && m.Err == nil // with an error there is no hit rate
	noBetter := m.Verdict == result.Pass && m.Gate != nil && m.Gate.KnownMiss
	return s.KnownFailure != "" && (missed || noBetter)
}

// failCuredPrompt fails a prompt scenario with "knownFailure" if it passes on every model.
func failCuredPrompt(byModel []result.Scenario) {
	uncured := func(s result.Scenario) bool {
		// By a baseline, a pass says only that it is no worse.
		return s.KnownFailure == "" || s.Verdict != result.Pass || hitrate.ByBaseline(&s)
	}
	if slices.ContainsFunc(byModel, uncured) {
		return
	}
	for i := range byModel {
		failAsCured(&byModel[i])
	}
}

func failAsCured(out *result.Scenario) {
	out.Verdict = result.Fail
	out.Failures = slices.Insert(out.Failures, 0, result.Failure{
		Message: "the known failure is gone: " + out.KnownFailure,
		Place:   out.Place,
		Hint:    `remove "knownFailure"`,
	})
}
