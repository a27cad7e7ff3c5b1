package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/format/wording"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Prompts are the settings for prompt scenarios, with the defaults filled in.
type Prompts struct {
	trial.Policy
	Models      []string
	Concurrency int
	// Advisor, if set, is asked after the trials, and so must be available before them.
	Advisor string

	// Wording is shown to models in place of the server's own.
	Wording wording.Set
	// Rivals are servers whose tools models see too. RivalTimeout bounds their start.
	Rivals       []address.Server
	RivalTimeout time.Duration
	Shuffle      bool
	Seed         uint64
	// System is a client's system prompt.
	System     string
	ToolSearch bool

	// ToolOnly scores the choice of tool alone.
	ToolOnly bool
	// Judge names the model that judges answers. Without one, each model judges its own.
	Judge string

	// MakeCase, if set, returns the case of a prepared scenario. build makes an ordinary one.
	MakeCase func(s *scenario.Scenario, build func(*scenario.Scenario) trial.Case) trial.Case
}

func (e *Engine) loop() trial.Loop {
	return trial.Loop{Concurrency: e.settings.Prompts.Concurrency, Strict: e.settings.Strict}
}

func (e *Engine) plan(shown *shownTools, groups [][]trial.Series) trial.Plan {
	return trial.Plan{Loop: e.loop(), View: shown.view, Own: shown.reworded, Options: shown.options, Groups: groups}
}

// series returns the trials of a prepared scenario on one model.
func (e *Engine) series(
	s *scenario.Scenario, secrets secret.Scope, view *trial.View, subject *provider.Handle, scoring trial.Scoring,
) trial.Series {
	rule, threshold := e.settings.Prompts.Rule(s)
	build := func(s *scenario.Scenario) trial.Case {
		c := trial.Prompt(s, secrets, e.host, scoring)
		c.Name = s.Name
		c.Fingerprint = trial.Fingerprint(s, secrets.Own)
		return c
	}
	var c trial.Case
	if makeCase := e.settings.Prompts.MakeCase; makeCase != nil {
		c = makeCase(s, build)
	} else {
		c = build(s)
	}
	return trial.Series{
		Case: c, View: view, Model: subject, Rule: rule, Threshold: threshold,
		Offer: s.Offer, Judged: e.settings.Prompts.statements(s) > 0,
	}
}

// preparePrompts returns what the models are shown, and the models.
func (r *run) preparePrompts(
	ctx context.Context, indexes []int, tools *catalog.Catalog,
) (*shownTools, []*provider.Handle, error) {
	settings := &r.settings.Prompts
	shown, err := r.views.get(ctx, settings, tools)
	if err != nil {
		return nil, nil, err
	}
	if err := checkNames(r.at(indexes), shown.view); err != nil {
		return nil, nil, err
	}
	var models []*provider.Handle
	for _, name := range settings.Models {
		subject, err := r.open(name)
		if _, unavailable := errors.AsType[*provider.UnavailableError](err); unavailable {
			return nil, nil, fmt.Errorf("%w; or try the scenarios without a language model, with --model keyword", err)
		}
		if err != nil {
			return nil, nil, err
		}
		models = append(models, subject)
	}
	r.scoring, err = settings.scoring(r.at(indexes), r.open)
	if err != nil {
		return nil, nil, err
	}
	if settings.Advisor != "" && r.mode.Trials == nil {
		if err := r.account.Check(settings.Advisor); err != nil {
			return nil, nil, fmt.Errorf("--advisor: %w", err)
		}
	}
	r.out.Notes = slices.Concat(r.out.Notes, shown.view.Notes, settings.notes(), r.writeNotes(indexes))
	if settings.Wording != nil {
		r.out.Notes = append(r.out.Notes, "Models saw the wording of "+settings.Wording[0].Place.File+", not the server's own.")
	}
	return &shown, models, nil
}

// writeNotes tells of the scenarios whose trials may hit on the strength of an earlier one's writes.
func (r *run) writeNotes(indexes []int) []string {
	var names []string
	for _, s := range r.at(indexes) {
		if r.host.KeepsWrites(&s) {
			names = append(names, strconv.Quote(s.Name))
		}
	}
	if names == nil {
		return nil
	}
	return []string{"Each trial of " + text.List(names, 3) + " meets what earlier ones have written; " +
		"add a teardown, or isolate: true."}
}

func (r *run) open(model string) (*provider.Handle, error) {
	if r.mode.Trials != nil {
		return r.account.OpenIfAvailable(model)
	}
	return r.account.Open(model)
}

// runPrompts runs each of the prompt scenarios at the given indexes on every model.
func (r *run) runPrompts(ctx context.Context, indexes []int, shown *shownTools, models []*provider.Handle) {
	view := shown.view
	r.out.Shown = view.Catalog
	var ready []int // the index of each group's scenario
	var groups [][]trial.Series
	for _, i := range indexes {
		s, err := trial.Prepare(&r.scenarios[i], view, r.secrets[i])
		if err != nil {
			r.refusePrompt(i, models, err)
			continue
		}
		var group []trial.Series
		for _, subject := range models {
			if why := r.settings.Prompts.whyUnscored(s, subject.Baseline); why != "" {
				out := skipped(s, why)
				out.Model = subject.Name
				r.finish(i, out)
				continue
			}
			group = append(group, r.series(s, r.secrets[i], view, subject, r.scoring))
		}
		ready = append(ready, i)
		groups = append(groups, group)
	}

	runTrials := r.mode.Trials
	if runTrials == nil {
		runTrials = trial.ByThreshold
	}
	runTrials(ctx, r.plan(shown, groups), func(group int, measurements []trial.Measurement) {
		i := ready[group]
		var results []result.Scenario
		for _, m := range measurements {
			interrupted := m.Verdict == result.Error && ctx.Err() != nil
			if interrupted {
				continue
			}
			out := measured(&r.scenarios[i], m)
			if missesAsKnown(m, &r.scenarios[i]) {
				out.Verdict = result.KnownFailure
			}
			results = append(results, out)
		}
		if len(results) == len(measurements) {
			failCuredPrompt(results)
		}
		for n := range results {
			results[n] = r.enforceWarnings(results[n])
		}
		r.finish(i, results...)
	})
}

func (r *run) refusePrompt(i int, models []*provider.Handle, why error) {
	for _, subject := range models {
		out := errored(&r.scenarios[i], result.Failure{Message: why.Error()})
		out.Model = subject.Name
		r.finish(i, out)
	}
}

// enforceWarnings turns the warnings of a strict run into failures.
func (r *run) enforceWarnings(out result.Scenario) result.Scenario {
	if !r.settings.Strict || out.Verdict == result.Error || out.Verdict == result.KnownFailure {
		return out
	}
	for _, warning := range out.Warnings {
		out.Verdict = result.Fail
		out.Failures = append(out.Failures, result.Failure{
			Message: warning,
			Place:   out.Place,
			Hint:    "--strict turns warnings into failures",
		})
	}
	out.Warnings = nil
	return out
}
