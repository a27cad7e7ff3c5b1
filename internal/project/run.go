package project

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/internal/feature/advise"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/internal/run/engine"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Introduce makes a whole suite known before a part of it runs, so that a
// scenario's result does not depend on which others were chosen. The server is
// offered what they script, and their secrets are redacted.
func (p *Project) Introduce(scenarios []scenario.Scenario) {
	p.host.Offer(scenarios...)
	for i := range scenarios {
		p.host.SecretsOf(&scenarios[i])
		p.host.LearnOrigin(&scenarios[i])
	}
}

// Run runs the scenarios. The result is never nil, and holds no secrets. The
// error, which it repeats, says why the run did not start or finish; a failed
// scenario is not one.
func (p *Project) Run(ctx context.Context, scenarios []scenario.Scenario, mode engine.Mode) (*result.Run, error) {
	account := p.roster.NewAccount()
	check := p.gateCheck()
	if check != nil {
		mode.Trials = check.Run
	}
	out, err := p.engine.Run(ctx, scenarios, mode, account)
	if check != nil {
		out.Gate = check.Summary
		out.Scenarios = append(out.Scenarios, check.Outcomes...)
	}
	if out.Shown == nil {
		return out.Finish(), p.Secrets().RedactError(err)
	}

	// Diagnoses come after all trials, so that they cannot use up the trials'
	// budget or their provider's patience.
	if p.settings.Prompts.Diagnose && ctx.Err() == nil {
		p.diagnose(ctx, out, account)
	}
	var saveErr error
	out.Models, saveErr = account.Settle()
	switch {
	case ctx.Err() != nil:
		out.Interrupted = true
		err = ctx.Err()
	case saveErr != nil:
		out.Error = saveErr.Error()
		err = saveErr
	}
	return out.Finish(), p.Secrets().RedactError(err)
}

// diagnose asks about each confusion once, by its worst scenario. The worst confusion
// goes first, in case the budget does not reach to all.
func (p *Project) diagnose(ctx context.Context, out engine.Outcome, account *provider.Account) {
	var asking errgroup.Group
	asking.SetLimit(p.settings.Prompts.Concurrency)
	for rank, confusion := range hitrate.Confusions(out.Scenarios) {
		worst := confusion.Scenarios[0]
		advisor, err := p.advisor(account, worst.Model)
		asking.Go(func() error {
			var diagnosis *result.Diagnosis
			if err != nil {
				diagnosis = &result.Diagnosis{Advisor: cmp.Or(p.settings.Prompts.Advisor, worst.Model), Error: err.Error()}
			} else {
				diagnosis = advisor.Diagnose(wire.WithHints(ctx, wire.Hints{Rank: rank}), out.Shown, worst)
			}
			for _, s := range confusion.Scenarios {
				s.Diagnosis = diagnosis
			}
			return nil
		})
		if rank == 0 {
			_ = asking.Wait()
		}
	}
	_ = asking.Wait() // each diagnosis holds its own error
}

var errNoAdvisor = errors.New("keyword is no language model and cannot advise; name one with --advisor")

// advisor returns the model that is named to advise, or else the one under test.
func (p *Project) advisor(account *provider.Account, subject string) (*advise.Advisor, error) {
	h, err := account.Open(cmp.Or(p.settings.Prompts.Advisor, subject))
	if err != nil {
		return nil, err
	}
	if h.Baseline {
		return nil, errNoAdvisor
	}
	return &advise.Advisor{Name: h.Name, Model: h, Secrets: p.Secrets()}, nil
}
