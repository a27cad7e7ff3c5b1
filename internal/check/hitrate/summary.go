// Package hitrate sums up finished runs, and compares their hit rates.
package hitrate

import (
	"math"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/result"
)

// longestStreak is the largest k for which pass^k is reported.
const longestStreak = 8

// Count returns the hits and trials of a scenario.
func Count(s *result.Scenario) stats.Count { return stats.Count{Hits: s.Hits, Trials: s.Trials} }

// Scored reports whether s is a prompt scenario with a hit rate to go by.
func Scored(s *result.Scenario) bool {
	return s.Kind == result.KindPrompt && s.Trials > 0 && Judged(s)
}

// Judged reports whether s ran to a verdict.
func Judged(s *result.Scenario) bool {
	return s.Verdict == result.Pass || s.Verdict == result.Fail || s.Verdict == result.KnownFailure
}

// ByBaseline reports whether s was judged by its stored count, and not by its threshold.
func ByBaseline(s *result.Scenario) bool { return s.Gate != nil && s.Gate.Stored.Trials > 0 }

// PassK returns the mean pass^k of some scenarios, as far as all have trials.
func PassK(counts ...stats.Count) []float64 {
	var chances []float64
	for k := 1; k <= longestStreak && len(counts) > 0; k++ {
		mean := 0.0
		for _, c := range counts {
			if c.Trials < k {
				return chances
			}
			mean += c.PassK(k) / float64(len(counts))
		}
		chances = append(chances, round(mean))
	}
	return chances
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// summarizeModels works out run.Models from the scenarios, and marks where models
// differ. Entries of one name, as from several shards, become one whose
// spending is their sum.
func summarizeModels(run *result.Run) {
	var models []result.Model
	for _, m := range run.Models {
		i := slices.IndexFunc(models, func(known result.Model) bool { return known.Name == m.Name })
		if i < 0 {
			i = len(models)
			models = append(models, result.Model{Name: m.Name, Baseline: m.Baseline, PricesDate: m.PricesDate})
		}
		addSpending(&models[i], m)
	}
	for i := range models {
		score(&models[i], ofModel(run, models[i].Name))
	}
	run.Models = models
	markDifferences(run)
}

// addSpending leaves the cost nil, which means unknown, until an entry has one.
func addSpending(sum *result.Model, m result.Model) {
	sum.Requests += m.Requests
	sum.FailedRequests += m.FailedRequests
	sum.Tokens = sum.Tokens.Plus(m.Tokens)
	if m.Cost != nil {
		if sum.Cost == nil {
			sum.Cost = new(0.0)
		}
		*sum.Cost += *m.Cost
	}
}

// ofModel returns the prompt scenarios of one model.
func ofModel(run *result.Run, model string) []*result.Scenario {
	var list []*result.Scenario
	for i := range run.Scenarios {
		if s := &run.Scenarios[i]; s.Kind == result.KindPrompt && s.Model == model {
			list = append(list, s)
		}
	}
	return list
}

// score fills in a model's rates and confusions. Its counts must start at zero.
func score(m *result.Model, scenarios []*result.Scenario) {
	var counts []stats.Count
	m.Confusion = map[string]map[string]int{}
	for _, s := range scenarios {
		for _, trial := range s.Samples {
			if trial.Recorded != "" {
				m.Reused++
				m.Recorded = append(m.Recorded, trial.Recorded)
			}
		}
		if !Scored(s) {
			continue
		}
		counts = append(counts, unbiasedCount(s))
		if s.Goal != "" {
			continue // it is no single choice
		}
		expected := strings.Join(s.Expected, " or ")
		if m.Confusion[expected] == nil {
			m.Confusion[expected] = map[string]int{}
		}
		for tool, n := range s.Called {
			m.Confusion[expected][tool] += n
		}
	}
	slices.Sort(m.Recorded)
	m.Recorded = slices.Compact(m.Recorded)
	m.Scenarios = len(counts)
	if m.Scenarios > 0 {
		rate, interval := stats.Overall(counts)
		m.Rate = round(rate)
		m.Interval = interval[:]
		m.PassK = PassK(counts...)
	}
}

// unbiasedCount is Count, but of a screening only the first trial: the others were made because it missed.
func unbiasedCount(s *result.Scenario) stats.Count {
	if s.Gate == nil || s.Gate.Status != result.StatusScreened || s.Gate.Touched || len(s.Samples) == 0 {
		return Count(s)
	}
	if s.Samples[0].Hit {
		return stats.Count{Hits: 1, Trials: 1}
	}
	return stats.Count{Trials: 1}
}

// markDifferences compares each two models. The baseline is left out: its
// trials are copies of each other, and its arguments are not checked.
func markDifferences(run *result.Run) {
	var models []*result.Model
	for i := range run.Models {
		if m := &run.Models[i]; !m.Baseline && m.Scenarios > 0 {
			models = append(models, m)
		}
	}
	for i := range run.Scenarios {
		run.Scenarios[i].BetterThan, run.Scenarios[i].WorseThan = nil, nil
	}
	comparisons := len(models) * (len(models) - 1) / 2
	for i, a := range models {
		for _, b := range models[:i] {
			rows, _, _ := match(ofModel(run, a.Name), ofModel(run, b.Name), byName)
			found := stats.CompareAmong(pairs(rows), comparisons)
			for j, row := range rows {
				if better, worse, ok := ranked(found.Each[j], row.Old, row.New); ok {
					better.BetterThan = append(better.BetterThan, worse.Model)
					worse.WorseThan = append(worse.WorseThan, better.Model)
				}
			}
			if better, worse, ok := ranked(found.Suite, a, b); ok {
				better.BetterThan = append(better.BetterThan, worse.Name)
			}
		}
	}
}

// ranked orders the two sides of a change. ok is false if neither is clearly better.
func ranked[T any](change stats.Change, before, after T) (better, worse T, ok bool) {
	if change.Direction == stats.Better {
		return after, before, true
	}
	return before, after, change.Direction == stats.Worse
}
