package trial

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/result"
)

// The steps around a trial that has a session of its own.

// UnjudgedError is the error of a trial that could not be held or scored, and that
// another try would not mend. It ends the series without a verdict.
type UnjudgedError struct{ result.Failure }

func (e *UnjudgedError) Error() string { return e.Message }

// endsSeries reports whether an error is the server's or the scenario's, and so no outage.
func endsSeries(err error) bool {
	_, broke := errors.AsType[*ServerError](err)
	_, unjudged := errors.AsType[*UnjudgedError](err)
	return broke || unjudged
}

// runWithState is run between a setup and a teardown, on a server that no other trial uses meanwhile.
func (a *attempt) runWithState(ctx context.Context) (result.Trial, error) {
	if unfit := a.host.UnfitForTrials(a.scenario); unfit != nil {
		return result.Trial{}, &UnjudgedError{*unfit}
	}
	ticket, err := a.host.Queue(ctx, !a.host.HasOwnServer(a.scenario))
	if err != nil {
		return result.Trial{}, err
	}
	defer ticket.Return()
	if earlier := a.halted.Load(); earlier != nil {
		return result.Trial{}, *earlier
	}
	a.session = a.host.OpenTrial(a.scenario, a.secrets)
	defer a.session.Close()

	trial, err := a.setUpAndRun(ctx)
	tearDownErr := a.tearDown(ctx)
	if tearDownErr != nil && !endsSeries(err) { // the next trial would meet what this one has left
		err = tearDownErr
	}
	if endsSeries(err) || wire.ClassOf(err) == wire.Fatal {
		a.halted.CompareAndSwap(nil, &err)
	}
	return trial, err
}

func (a *attempt) setUpAndRun(ctx context.Context) (result.Trial, error) {
	for _, chore := range a.session.Chores(session.Setup) {
		if f := a.firstFault(a.session.TryChore(ctx, chore)); f != nil {
			return result.Trial{}, cmp.Or(ctx.Err(), error(&UnjudgedError{f.Failure}))
		}
	}
	sub := a.session.Substitution()
	a.written = substituted(a.scenario, sub)
	if sub.Err != nil {
		return result.Trial{}, &UnjudgedError{result.Failure{Message: sub.Err.Error()}}
	}
	return a.run(ctx)
}

// tearDown runs every step of the teardown, even if ctx has ended.
func (a *attempt) tearDown(ctx context.Context) (err error) {
	a.session.TearDown(ctx, func(seen session.Seen, findings []session.Finding) {
		if f := a.firstFault(seen, findings); f != nil && err == nil {
			err = &UnjudgedError{f.Failure}
		}
	})
	return err
}

// firstFault returns the first finding of a step that is more than a warning, or nil.
func (a *attempt) firstFault(seen session.Seen, findings []session.Finding) *session.Finding {
	for _, f := range findings {
		if f.Effect != session.Warns {
			f.Place = cmp.Or(f.Place, seen.Step.Place)
			return &f
		}
		a.remarks.addOnce(f.Message)
	}
	return nil
}

// verify runs the steps after a conversation that has hit, until one fails.
func (a *attempt) verify(ctx context.Context, hit score) (score, error) {
	if a.toolOnly {
		return hit, nil
	}
	for i := range a.scenario.Verify {
		seen, findings := a.session.Try(ctx, &a.scenario.Verify[i])
		f := a.firstFault(seen, findings)
		switch {
		case ctx.Err() != nil:
			return score{}, ctx.Err()
		case f == nil:
			a.verified = append(a.verified, verifyMessage(seen))
			continue
		case f.Effect != session.Fails:
			f.Message = "verify: " + f.Message
			return score{}, &UnjudgedError{f.Failure}
		case !seen.Judgeable():
			return score{}, &ServerError{Message: "verify: " + f.Message, Detail: f.Detail}
		}
		a.verified = append(a.verified, verifyMessage(seen))
		return score{verifyStep, result.WrongState, a.whyUnverified(seen, f), f.Place}, nil
	}
	return hit, nil
}

func (a *attempt) whyUnverified(seen session.Seen, f *session.Finding) string {
	reason := seen.Name() + ": " + strings.TrimPrefix(f.Message, seen.Name()+" ")
	if f.Want != "" {
		reason += "; want " + f.Want
	}
	if tool := a.conversation.unanswered; tool != "" {
		reason += "; the model's call of " + tool + " was not executed"
	}
	return reason
}

func verifyMessage(seen session.Seen) result.Message {
	m := result.Message{
		Role:    result.RoleVerify,
		Tool:    seen.Name(),
		Text:    seen.Reply.Summary(),
		IsError: seen.Reply.IsError(),
	}
	if arguments := seen.Request.Params.Obj("arguments"); arguments.Len() > 0 {
		m.Arguments = jsonval.String(arguments)
	}
	return clipped(m)
}
