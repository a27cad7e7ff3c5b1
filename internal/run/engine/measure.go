package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// PromptSuite is a server's prompt scenarios, prepared for a caller that plans
// its own measurements. Its methods are for one goroutine.
type PromptSuite struct {
	// Server is the server's own tool list, and Catalog is that in the run's wording.
	Server, Catalog *catalog.Catalog
	// Scenarios are those that are not skipped, ready to run.
	Scenarios []*scenario.Scenario

	engine      *Engine
	viewOptions trial.ViewOptions
	views       map[*catalog.Catalog]*trial.View
	secrets     map[scenarioID]secret.Scope
	scoring     trial.Scoring
	rounds      int
}

// scenarioID is the same for a scenario and for its copies with other phrasings or runs.
type scenarioID struct {
	name  string
	place scenario.Place
}

func identify(s *scenario.Scenario) scenarioID { return scenarioID{s.Name, s.Place} }

// PromptSuite lists the server's tools and checks the scenarios. It asks no model.
func (e *Engine) PromptSuite(ctx context.Context, scenarios []scenario.Scenario) (*PromptSuite, error) {
	scenarios = slices.DeleteFunc(slices.Clone(scenarios), func(s scenario.Scenario) bool {
		return !s.IsPrompt() || e.host.SkipReason(&s) != "" || e.settings.Prompts.whyUnscored(&s, false) != ""
	})
	if err := e.host.Connect(ctx, scenarios...); err != nil {
		return nil, err
	}
	tools, err := e.host.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	shown, err := e.views.get(ctx, &e.settings.Prompts, tools)
	if err != nil {
		return nil, err
	}
	if err := checkNames(scenarios, shown.view); err != nil {
		return nil, err
	}
	p := &PromptSuite{
		Server:      tools,
		Catalog:     shown.reworded,
		engine:      e,
		secrets:     map[scenarioID]secret.Scope{},
		viewOptions: shown.options,
		views:       map[*catalog.Catalog]*trial.View{shown.reworded: shown.view},
	}
	for i := range scenarios {
		secrets := e.host.SecretsOf(&scenarios[i])
		s, err := trial.Prepare(&scenarios[i], shown.view, secrets)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(s.Place.String(), s.Name), err)
		}
		p.Scenarios = append(p.Scenarios, s)
		p.secrets[identify(s)] = secrets
	}
	return p, nil
}

// Plan returns the series that a run would measure. Its models have only their names.
func (p *PromptSuite) Plan() trial.Plan {
	groups := make([][]trial.Series, len(p.Scenarios))
	for i, s := range p.Scenarios {
		for _, name := range p.engine.settings.Prompts.Models {
			groups[i] = append(groups[i], p.series(s, p.Catalog, &provider.Handle{Name: name}))
		}
	}
	return p.engine.plan(&shownTools{reworded: p.Catalog, options: p.viewOptions, view: p.viewOf(p.Catalog)}, groups)
}

func (p *PromptSuite) series(s *scenario.Scenario, tools *catalog.Catalog, subject *provider.Handle) trial.Series {
	return p.engine.series(s, p.secrets[identify(s)], p.viewOf(tools), subject, p.scoring)
}

// OpenJudge must come before the measurements, whose judge it books to the account.
func (p *PromptSuite) OpenJudge(account *provider.Account) (err error) {
	var scenarios []scenario.Scenario
	for _, s := range p.Scenarios {
		scenarios = append(scenarios, *s)
	}
	p.scoring, err = p.engine.settings.Prompts.scoring(scenarios, account.Open)
	return err
}

// Quotes are two estimates for one model: Likely if every trial hits in the fewest
// replies, and Most if each scenario takes all its trials and turns.
type Quotes struct{ Likely, Most *provider.Quote }

// Estimate adds up what a model and its judge, which may be the same, would be asked,
// given a demand for each scenario.
func (p *PromptSuite) Estimate(demands []trial.Demand, subject, judge Quotes) {
	settings := &p.engine.settings.Prompts
	for n, s := range p.Scenarios {
		fewest, longest := demands[n].Likely, demands[n].Most
		leastReplies, mostReplies := trial.Replies(s, settings.ToolSearch)
		for i := range longest {
			req, continues := demands[n].Slot(i, len(s.Prompts)).Opening(s)
			add := func(subject, judge *provider.Quote, replies int) {
				if subject.Add(req, continues, replies) {
					judge.Add(trial.TypicalJudging(), false, settings.statements(s))
				}
			}
			add(subject.Most, judge.Most, mostReplies)
			if i < fewest {
				add(subject.Likely, judge.Likely, leastReplies)
			}
		}
	}
}

// Measure runs fresh trials of each scenario under each variant, side by side,
// and returns the results by variant.
func (p *PromptSuite) Measure(
	ctx context.Context, subject *provider.Handle, variants []trial.Variant, scenarios []*scenario.Scenario,
) ([][]result.Scenario, error) {
	groups := make([][]trial.Series, len(scenarios))
	results := make([][]result.Scenario, len(variants))
	round := p.round(variants)
	for v, variant := range variants {
		results[v] = make([]result.Scenario, len(scenarios))
		renamed := trial.Renamed(subject, variant.Names)
		for i, s := range scenarios {
			series := p.series(s, variant.Catalog, renamed)
			series.Round = round
			series.RateOnly = s.Runs != scenario.AutoRuns
			groups[i] = append(groups[i], series)
		}
	}

	errs := make([]error, len(scenarios))
	p.engine.loop().Run(ctx, groups, func(i int, measurements []trial.Measurement) {
		for v, m := range measurements {
			results[v][i] = measured(scenarios[i], m)
			errs[i] = cmp.Or(errs[i], m.Err)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, fmt.Errorf("model %s: %w", subject.Name, err)
	}
	p.rounds++
	p.engine.host.Secrets().Scrub(&results)
	return results, nil
}

// round returns that of the next measurement. The first shares the recorded answers
// of a plain run. A later one has those only of the same step on the same variants.
func (p *PromptSuite) round(variants []trial.Variant) int {
	if p.rounds == 0 {
		return 0
	}
	var views []*trial.View
	for _, variant := range variants {
		views = append(views, p.viewOf(variant.Catalog))
	}
	return trial.RoundOf(-p.rounds, views...) // the gate's steps count upwards
}

// Compare asks whether a new wording harms some scenarios, by the gate's test. touched
// says whether the change concerns a scenario that expects the given tools.
func (p *PromptSuite) Compare(
	ctx context.Context, subject *provider.Handle, before, after *catalog.Catalog,
	scenarios []*scenario.Scenario, touched func(expected []string) bool,
) (trial.Compared, error) {
	c := trial.Comparison{Before: p.viewOf(before)}
	for _, s := range scenarios {
		series := p.series(s, after, subject)
		c.Subjects = append(c.Subjects, trial.Subject{Series: series, Touched: touched(series.Case.Expected)})
	}
	found := p.engine.loop().Compare(ctx, c)
	if err := found.Err(); err != nil {
		return found, fmt.Errorf("model %s: %w", subject.Name, err)
	}
	return found, nil
}

func (p *PromptSuite) viewOf(tools *catalog.Catalog) *trial.View {
	if p.views[tools] == nil {
		p.views[tools] = trial.NewView(tools, p.viewOptions)
	}
	return p.views[tools]
}
