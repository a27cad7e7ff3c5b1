// Package engine runs a suite: it schedules the scenarios, has sessions send
// their steps and the trial loop ask their prompts, and gathers the run's result.
package engine

import (
	"context"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/version"
	"github.com/mcprove/mcprove/internal/check/golden"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Settings say how scenarios are run and judged.
type Settings struct {
	// Parallel is how many call scenarios run at once.
	Parallel int
	// Strict turns warnings into failures.
	Strict bool

	// Golden holds the golden files. With AllGolden every step has one, and
	// otherwise only those that ask for it.
	Golden    *golden.Store
	AllGolden bool

	Prompts Prompts

	// Progress, if set, gets each outcome as it is known, one at a time and without secrets.
	Progress func(result.Scenario)
}

// Engine runs scenarios on one host. Runs may overlap.
type Engine struct {
	settings Settings
	host     *session.Host
	views    viewCache

	// reporting makes Progress, Observe and recording take turns, across runs too.
	reporting sync.Mutex
}

// New returns an engine for a host, which stays the caller's to close.
func New(host *session.Host, s Settings) *Engine { return &Engine{settings: s, host: host} }

// Mode changes what one run does beside judging. Its zero value changes nothing.
type Mode struct {
	// Observe gets the replies of each call scenario, one scenario at a time.
	Observe func(s *scenario.Scenario, verdict result.Verdict, steps []Observation)
	// Record saves replies as golden files, in place of checking against them.
	Record *golden.Recording
	// NoGolden checks only the steps that ask for it against golden files.
	NoGolden bool
	// Trials runs the prompt scenarios, in place of the loop. It may need no model,
	// so one that lacks its key is an error only for the scenarios that ask it.
	Trials trial.Runner
}

// Outcome is a run that has not been summed up: its owner may still add to it,
// and must then call Finish.
type Outcome struct {
	*result.Run
	// Shown holds the tools that models were shown. It is nil if none was asked.
	Shown *catalog.Catalog

	secrets *secret.Set
}

// Finish sums the run up, removes its secrets and returns it.
func (o Outcome) Finish() *result.Run {
	o.DurationMs = milliseconds(time.Since(o.StartedAt))
	o.StartedAt = o.StartedAt.UTC().Truncate(time.Millisecond)
	hitrate.Finish(o.Run)
	o.secrets.Scrub(o.Run) // last, as any scenario may have learned one that another met
	return o.Run
}

// run is the state of one call of Run.
type run struct {
	*Engine
	mode      Mode
	account   *provider.Account
	scenarios []scenario.Scenario
	secrets   []secret.Scope      // by scenario
	results   [][]result.Scenario // by scenario, so that the order never depends on timing
	scoring   trial.Scoring
	out       Outcome
}

// Run runs the scenarios, and books what models are asked to the account. The
// error, which the outcome repeats, says why the run did not start or finish; a
// failed scenario is not one.
func (e *Engine) Run(
	ctx context.Context, scenarios []scenario.Scenario, mode Mode, account *provider.Account,
) (Outcome, error) {
	r := &run{
		Engine:    e,
		mode:      mode,
		account:   account,
		scenarios: scenarios,
		results:   make([][]result.Scenario, len(scenarios)),
	}
	r.out.Run = &result.Run{
		Version:   result.Version,
		Mcprove:   version.String(),
		StartedAt: time.Now(),
		Scenarios: []result.Scenario{},
	}

	r.out.secrets = e.host.Secrets()
	for i := range scenarios {
		r.secrets = append(r.secrets, e.host.SecretsOf(&scenarios[i]))
	}

	err := r.runAll(ctx)
	switch {
	case ctx.Err() != nil:
		r.out.Interrupted = true
		err = ctx.Err()
	case err != nil:
		r.out.Error = err.Error()
	}
	r.gatherResults()
	r.addWarnings()
	if note := e.settings.Golden.Note(); note != "" {
		r.out.Notes = append(r.out.Notes, note)
	}
	r.out.Notes = append(r.out.Notes, e.host.KeptScratch()...)
	return r.out, err
}

func (r *run) runAll(ctx context.Context) error {
	calls, prompts := r.sortScenarios()
	if len(calls)+len(prompts) == 0 {
		return nil
	}
	err := r.host.Connect(ctx, r.scenarios...)
	if err != nil && len(prompts) == 0 && r.host.CanRunRefused(r.at(calls)) {
		r.runCalls(ctx, calls)
		tools, _ := r.host.Catalog(ctx) // as an identity sees it, if one was let in
		r.describeServer(tools)
		return nil
	}
	if err != nil {
		return err
	}
	tools, listErr := r.host.Catalog(ctx)
	r.describeServer(tools)
	if listErr != nil {
		if ctx.Err() == nil {
			r.addServerFailure("the server lists its tools", listErr.Error())
		}
		for _, i := range prompts {
			r.finish(i, errored(&r.scenarios[i], result.Failure{Message: "there is no tool list to show a model"}))
		}
		prompts = nil
	}
	if len(prompts) == 0 {
		r.runCalls(ctx, calls)
		return nil
	}

	// What cannot be asked is refused before any call is made or paid for.
	shown, models, err := r.preparePrompts(ctx, prompts, tools)
	if err != nil {
		return err
	}
	r.runCalls(ctx, calls)
	if ctx.Err() == nil {
		r.runPrompts(ctx, prompts, shown, models)
	}
	return nil
}

// sortScenarios finishes the scenarios that are not to run, and returns the
// indexes of the others by kind.
func (r *run) sortScenarios() (calls, prompts []int) {
	clashes := r.goldenClashes()
	for i := range r.scenarios {
		s := &r.scenarios[i]
		skipReason := r.host.SkipReason(s)
		clash, hasClash := clashes[s]
		switch {
		case skipReason != "":
			r.finish(i, skipped(s, skipReason))
		case hasClash:
			r.finish(i, errored(s, clash))
		case s.IsPrompt():
			prompts = append(prompts, i)
		default:
			calls = append(calls, i)
		}
	}
	return calls, prompts
}

// at returns the scenarios at the given indexes.
func (r *run) at(indexes []int) []scenario.Scenario {
	scenarios := make([]scenario.Scenario, len(indexes))
	for n, i := range indexes {
		scenarios[n] = r.scenarios[i]
	}
	return scenarios
}

// finish records the outcome of the scenario at index i, or one for each model.
func (r *run) finish(i int, results ...result.Scenario) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.results[i] = append(r.results[i], results...)
	if r.settings.Progress == nil {
		return
	}
	for _, s := range results {
		r.host.Secrets().Scrub(&s)
		r.settings.Progress(s)
	}
}

// gatherResults lists the outcomes in the order of the suite, with those that the run did not reach.
func (r *run) gatherResults() {
	for i, results := range r.results {
		s := &r.scenarios[i]
		if results == nil && (r.out.Interrupted || r.out.Error != "") {
			results = []result.Scenario{notRun(s, r.out.Run)}
		}
		for _, out := range results {
			if out.Verdict != result.Pass {
				out.Tools = namedTools(s)
			}
			r.out.Scenarios = append(r.out.Scenarios, out)
		}
	}
	boundReplies(r.out.Run)
}
