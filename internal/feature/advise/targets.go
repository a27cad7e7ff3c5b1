package advise

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/internal/format/wording"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// findTargets uses the sequential test, as a few runs miss too many failures.
func (f *Fixer) findTargets(ctx context.Context, among []*scenario.Scenario) (targets []*wording.Target, err error) {
	var scenarios []*scenario.Scenario
	for _, sc := range among {
		scenarios = append(scenarios, sized(sc, sc.Prompts, scenario.AutoRuns))
	}
	results, err := f.Measure(ctx, []trial.Variant{{Catalog: f.Catalog}}, scenarios)
	if err != nil {
		return nil, err
	}
	for i, sc := range among {
		baseline := &results[0][i]
		if baseline.Verdict != result.Fail {
			continue
		}
		// Among many sound phrasings, the cure of one that never hits would not show.
		missed := neverHit(sc, baseline)
		if missed != nil && 2*len(missed) < len(sc.Prompts) && soundOtherwise(baseline) {
			sc = sized(sc, missed, scenario.AutoRuns)
			again, err := f.Measure(ctx, []trial.Variant{{Catalog: f.Catalog}}, []*scenario.Scenario{sc})
			if err != nil {
				return nil, err
			}
			baseline = &again[0][0]
			baseline.Name = nameOfPart(sc.Name, missed)
		}
		targets = append(targets, &wording.Target{Baseline: baseline, Shown: sc.Prompts, Scenario: sc})
	}
	return targets, nil
}

// nameOfPart names some of a scenario's phrasings.
func nameOfPart(name string, phrasings []string) string {
	return name + ": " + secret.Clip(strings.Join(phrasings, "; "), 40)
}

// stillFailing measures a group again if wording that has been accepted since concerns its tools.
func (f *Fixer) stillFailing(
	ctx context.Context, group []*wording.Target, accepted wording.Set,
) ([]*wording.Target, error) {
	tools := f.toolsOf(group)
	if !slices.ContainsFunc(accepted, func(c wording.Change) bool { return slices.Contains(tools, c.Tool) }) {
		return group, nil
	}
	f.Progress("measuring the accepted wording")
	var scenarios []*scenario.Scenario
	for _, t := range group {
		scenarios = append(scenarios, t.Scenario)
	}
	return f.findTargets(ctx, scenarios)
}

// toolsOf returns the tools that some targets expect, and those that were chosen instead.
func (f *Fixer) toolsOf(targets []*wording.Target) []string {
	var failures []*result.Scenario
	for _, t := range targets {
		failures = append(failures, t.Baseline)
	}
	return involved(f.Catalog, failures...)
}

// neverHit returns the phrasings of a scenario that missed in every trial.
func neverHit(sc *scenario.Scenario, measured *result.Scenario) (prompts []string) {
	for i, p := range measured.Phrasings {
		if p.Hits == 0 && p.Trials > 0 && len(sc.Prompts) > 1 {
			prompts = append(prompts, sc.Prompts[i])
		}
	}
	return prompts
}

// soundOtherwise reports whether the phrasings that ever hit reach the threshold.
func soundOtherwise(measured *result.Scenario) bool {
	var rest stats.Count
	for _, p := range measured.Phrasings {
		if p.Hits > 0 {
			rest = rest.Plus(stats.Count{Hits: p.Hits, Trials: p.Trials})
		}
	}
	return rest.Reaches(measured.Threshold)
}

// holdBack keeps every second phrasing from the advisor, but shows the worst.
func (f *Fixer) holdBack(ctx context.Context, a *wording.Attempt) (err error) {
	if f.Advisor == nil {
		return nil
	}
	for _, t := range a.Targets {
		if len(t.Shown) == 1 {
			f.Progress("asking for more phrasings")
			t.Held, err = f.Advisor.phrasings(ctx, t.Scenario)
			if err != nil {
				return err
			}
			t.Written = true
			continue
		}
		rates := map[string]float64{}
		for i, p := range t.Baseline.Phrasings {
			rates[t.Scenario.Prompts[i]] = stats.Count{Hits: p.Hits, Trials: p.Trials}.Rate()
		}
		worstFirst := slices.SortedStableFunc(slices.Values(t.Shown), func(a, b string) int {
			return cmp.Compare(rates[a], rates[b])
		})
		t.Shown = nil
		for pair := range slices.Chunk(worstFirst, 2) {
			t.Shown = append(t.Shown, pair[0])
			t.Held = append(t.Held, pair[1:]...)
		}
	}
	return nil
}

// shownPart returns the baseline without the trials of held phrasings.
func shownPart(t *wording.Target) *result.Scenario {
	part := *t.Baseline
	part.Samples = slices.DeleteFunc(slices.Clone(part.Samples), func(trial result.Trial) bool {
		return !slices.Contains(t.Shown, t.Scenario.Prompts[trial.Phrasing])
	})
	return &part
}
