package trial_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/result"
)

// series returns a series of a fixed number of trials, for a case that needs no model.
func series(runs int, phrasings []string, try trial.Func) trial.Series {
	return trial.Series{
		Case:      trial.Case{Phrasings: phrasings, Expected: []string{"get"}, Try: try},
		View:      trial.NewView(&catalog.Catalog{}, trial.ViewOptions{}),
		Model:     &provider.Handle{Name: "m"},
		Rule:      stats.Fixed{Runs: runs, Threshold: 0.5},
		Threshold: 0.5,
	}
}

func measure(ctx context.Context, s trial.Series) (m trial.Measurement) {
	trial.Loop{Concurrency: 1}.Run(ctx, [][]trial.Series{{s}}, func(_ int, measured []trial.Measurement) { m = measured[0] })
	return m
}

var one = []string{"a"}

func TestAFailedTrialIsRunAgainInItsPlace(t *testing.T) {
	var failed atomic.Bool
	m := measure(t.Context(), series(4, one, func(_ context.Context, at trial.Slot) (result.Trial, error) {
		if at.N == 1 && !failed.Swap(true) {
			return result.Trial{}, errors.New("out of order")
		}
		return result.Trial{Hit: true, Text: fmt.Sprint(at.N)}, nil
	}))
	var order string
	for _, sample := range m.Samples {
		order += sample.Text
	}
	if m.Verdict != result.Pass || m.Hits != 4 || m.Errors != 1 || order != "0123" {
		t.Errorf("%s: %d hits, %d errors, in the order %s", m.Verdict, m.Hits, m.Errors, order)
	}
}

func TestAnErrorIsNeverAMiss(t *testing.T) {
	for name, c := range map[string]struct {
		err     error
		verdict result.Verdict
		errors  int
	}{
		"an outage":       {errors.New("down"), result.Error, 8},
		"a fatal error":   {wire.Errorf(wire.Fatal, "bad key"), result.Error, 2},
		"a broken server": {&trial.ServerError{Message: "it crashed"}, result.Fail, 0},
		"a failed setup":  {&trial.UnjudgedError{}, result.Error, 0},
	} {
		m := measure(t.Context(), series(2, one, func(context.Context, trial.Slot) (result.Trial, error) { return result.Trial{}, c.err }))
		if m.Verdict != c.verdict || m.Trials != 0 || m.Errors != c.errors || !errors.Is(m.Err, c.err) {
			t.Errorf("%s: %s after %d trials and %d errors", name, m.Verdict, m.Trials, m.Errors)
		}
	}
}

func TestASequentialSeriesStartsNoTrialInVain(t *testing.T) {
	var tried atomic.Int64
	s := series(0, one, func(context.Context, trial.Slot) (result.Trial, error) {
		tried.Add(1)
		return result.Trial{Hit: true}, nil
	})
	s.Rule = stats.Sequential{Threshold: 0.8, Margin: 0.1, Cap: 100}
	if m := measure(t.Context(), s); m.Trials != 12 || tried.Load() != 12 || !m.Sequential {
		t.Errorf("%d trials counted, %d tried", m.Trials, tried.Load())
	}
}

func TestAPhrasingThatNeverHitsFailsASoundRate(t *testing.T) {
	s := series(3, []string{"a", "b", "dead"}, func(_ context.Context, at trial.Slot) (result.Trial, error) {
		return result.Trial{Hit: at.Phrasing != 2}, nil
	})
	m := measure(t.Context(), s)
	if m.Verdict != result.Fail || m.Trials != 3 || m.Failures[0].Message != `the phrasing "dead" missed all its 5 trials` {
		t.Errorf("%s after %d trials: %v", m.Verdict, m.Trials, m.Failures)
	}
	s.RateOnly = true
	if m := measure(t.Context(), s); m.Verdict != result.Pass || len(m.Samples) != 3 {
		t.Errorf("for the rate only: %s after %d samples", m.Verdict, len(m.Samples))
	}
}

func TestTheSeriesOfAGroupTakeTurns(t *testing.T) {
	var mu sync.Mutex
	byRank := map[int]string{}
	named := func(name string) trial.Series {
		return series(2, one, func(ctx context.Context, at trial.Slot) (result.Trial, error) {
			mu.Lock()
			defer mu.Unlock()
			byRank[wire.HintsOf(ctx).Rank] = fmt.Sprint(name, at.N)
			return result.Trial{Hit: true}, nil
		})
	}
	groups := [][]trial.Series{{named("a"), named("b")}, {named("c")}}
	trial.Loop{Concurrency: 2}.Run(t.Context(), groups, func(int, []trial.Measurement) {})
	var order []string
	for _, rank := range slices.Sorted(maps.Keys(byRank)) {
		order = append(order, byRank[rank])
	}
	if got := strings.Join(order, " "); got != "a0 b0 a1 b1 c0 c1" {
		t.Errorf("got %s", got)
	}
}

func TestAComparisonRunsCasesWithStateOneAtATime(t *testing.T) {
	before := trial.NewView(&catalog.Catalog{Instructions: "old"}, trial.ViewOptions{})
	var running, overlaps atomic.Int64
	try := func(_ context.Context, at trial.Slot) (result.Trial, error) {
		if running.Add(1) > 1 {
			overlaps.Add(1)
		}
		defer running.Add(-1)
		time.Sleep(time.Millisecond)
		return result.Trial{Hit: at.View == before}, nil
	}
	c := trial.Comparison{Before: before}
	for range 3 {
		s := series(0, one, try)
		s.Case.InOrder = true
		c.Subjects = append(c.Subjects, trial.Subject{Series: s, Stored: []stats.Count{{Hits: 20, Trials: 20}}})
	}
	for _, f := range (trial.Loop{Concurrency: 8}).Compare(t.Context(), c).Findings {
		if f.Direction != stats.Worse {
			t.Errorf("no loss was confirmed: %+v", f.Count())
		}
	}
	if n := overlaps.Load(); n > 0 {
		t.Errorf("%d trials began during another", n)
	}
}

func TestANewRoundAsksOtherTrials(t *testing.T) {
	view := trial.NewView(&catalog.Catalog{Instructions: "Be brief."}, trial.ViewOptions{})
	first := trial.Slot{View: view, N: 3}.Request("You help.", "hello")
	second := trial.Slot{View: view, N: 3, Round: 1}.Request("", "hello")
	if first.Trial != 3 || second.Trial != 1<<20+3 || first.System != "You help.\n\nBe brief." || second.System != "Be brief." {
		t.Errorf("got %+v and %+v", first, second)
	}
}
