package project

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcprove/mcprove/internal/run/engine"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Estimate is what a run would ask of each model.
type Estimate struct {
	Scenarios int
	// Likely holds if every trial hits in one turn, and Most if each scenario
	// takes all its trials and turns.
	Likely, Most []result.Model
	// Gate is set if a baseline decides what is asked. Unjudged then says why
	// some scenarios would have no verdict, if any would.
	Gate     *result.Gate
	Unjudged string
}

// Estimate prices the prompt scenarios. It asks no model, and needs no key.
func (p *Project) Estimate(ctx context.Context, scenarios []scenario.Scenario) (*Estimate, error) {
	check := p.gateCheck()
	if check == nil {
		return p.estimate(ctx, scenarios, trial.Plan.Demands)
	}
	e, err := p.estimate(ctx, scenarios, check.Demands)
	if err == nil {
		e.Gate, e.Unjudged = check.Summary, check.Unjudged
	}
	return e, err
}

func (p *Project) estimate(
	ctx context.Context, scenarios []scenario.Scenario, demandsOf func(trial.Plan) [][]trial.Demand,
) (*Estimate, error) {
	prompts, err := p.engine.PromptSuite(ctx, scenarios)
	if err != nil {
		return nil, p.Secrets().RedactError(err)
	}
	q, err := p.newQuotes("")
	if err != nil {
		return nil, err
	}
	demands := demandsOf(prompts.Plan())
	for m, name := range p.settings.Prompts.Models {
		var ofModel []trial.Demand
		for _, byModel := range demands {
			ofModel = append(ofModel, byModel[m])
		}
		prompts.Estimate(ofModel, q.byName[name], q.judgeOf(name))
	}
	return q.estimate(len(prompts.Scenarios)), nil
}

// quotes are the estimates of all the models that some work would ask.
type quotes struct {
	names  []string
	byName map[string]engine.Quotes
	judge  string
}

// newQuotes starts those of the models under test, of the judge, and of an advisor if one is given.
func (p *Project) newQuotes(advisor string) (*quotes, error) {
	settings := &p.settings.Prompts
	q := &quotes{byName: map[string]engine.Quotes{}, judge: settings.Judge}
	for _, name := range append(slices.Clone(settings.Models), settings.Judge, advisor) {
		if name == "" || slices.Contains(q.names, name) {
			continue
		}
		likely, likelyErr := p.roster.Quote(name)
		most, mostErr := p.roster.Quote(name)
		if err := cmp.Or(likelyErr, mostErr); err != nil {
			return nil, err
		}
		q.names = append(q.names, name)
		q.byName[name] = engine.Quotes{Likely: likely, Most: most}
	}
	return q, nil
}

func (q *quotes) judgeOf(model string) engine.Quotes { return q.byName[cmp.Or(q.judge, model)] }

func (q *quotes) estimate(scenarios int) *Estimate {
	e := &Estimate{Scenarios: scenarios}
	for _, name := range q.names {
		e.Likely = append(e.Likely, q.byName[name].Likely.Model)
		e.Most = append(e.Most, q.byName[name].Most.Model)
	}
	return e
}
