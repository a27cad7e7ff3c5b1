package hitrate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
)

func prompt(name, model string, hits, trials int) result.Scenario {
	return result.Scenario{Name: name, Kind: result.KindPrompt, Verdict: result.Pass, HitRate: result.HitRate{
		Model: model, Expected: []string{"get"}, Hits: hits, Trials: trials, Called: map[string]int{"get": hits, "list": trials - hits},
	}}
}

func TestFinishMergesShardsAndRepeats(t *testing.T) {
	outage := prompt("c", "m", 0, 1)
	outage.Verdict = result.Error
	account := result.Model{Name: "m", Requests: 5, Tokens: model.Usage{Input: 10}, Cost: new(0.5), Rate: 0.1}
	run := &result.Run{Models: []result.Model{account, account}, Scenarios: []result.Scenario{prompt("a", "m", 100, 100), prompt("b", "m", 1, 2), outage}}
	want := []result.Model{{
		Name: "m", Requests: 10, Tokens: model.Usage{Input: 20}, Cost: new(1.0), Scenarios: 2, Rate: 0.75,
		Interval: []float64{0.1979, 0.9733}, PassK: []float64{0.75, 0.5}, Confusion: map[string]map[string]int{"get": {"get": 101, "list": 1}},
	}}
	for range 2 {
		if hitrate.Finish(run); !cmp.Equal(want, run.Models) {
			t.Fatal(cmp.Diff(want, run.Models))
		}
	}
}

func TestCompareMatchesScenarios(t *testing.T) {
	run := func(scenarios ...result.Scenario) *result.Run { return &result.Run{Scenarios: scenarios} }
	call := func(verdict result.Verdict) result.Scenario {
		return result.Scenario{Name: "call", Kind: result.KindCall, Verdict: verdict}
	}
	good, bad := prompt("a", "m", 30, 30), prompt("a", "m", 10, 30)
	outage := bad
	outage.Verdict = result.Error
	for want, runs := range map[string][2]*result.Run{
		"1 rows, 0 and 0 apart, regressed true":  {run(good), run(prompt("a", "other", 10, 30))},
		"1 rows, 0 and 0 apart, regressed false": {run(bad), run(good)},
		"1 rows, 1 and 1 apart, regressed false": {run(good, prompt("a", "x", 30, 30)), run(good, prompt("a", "y", 0, 30))},
		"2 rows, 0 and 0 apart, regressed false": {run(good, bad), run(good, bad)},
		"1 rows, 1 and 0 apart, regressed true":  {run(good, good, call(result.Pass)), run(good, call(result.Fail))},
		"the two runs share no prompt scenario":  {run(good), run(outage)},
	} {
		c, err := hitrate.Compare(runs[0], runs[1])
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d rows, %d and %d apart, regressed %v", len(c.Rows), len(c.OnlyOld), len(c.OnlyNew), c.Regressed())
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPercentNeverRoundsToCertainty(t *testing.T) {
	if got := fmt.Sprint(hitrate.Percent(0), hitrate.Percent(0.001), hitrate.Percent(0.999), hitrate.Percent(1)); got != "0%1%99%100%" {
		t.Errorf("got %s", got)
	}
}

// A sequential run stops on a streak, so the same counts are weaker evidence.
func TestCompareAllowsForSequentialRuns(t *testing.T) {
	for _, c := range []struct{ oldSequential, newSequential, regressed bool }{
		{false, false, true},
		{true, false, false},
		{false, true, false},
	} {
		before, after := prompt("a", "m", 12, 12), prompt("a", "m", 7, 12)
		before.Sequential, after.Sequential = c.oldSequential, c.newSequential
		got, err := hitrate.Compare(&result.Run{Scenarios: []result.Scenario{before}}, &result.Run{Scenarios: []result.Scenario{after}})
		if err != nil || got.Regressed() != c.regressed {
			t.Errorf("%+v: regressed is %v, %v", c, got.Regressed(), err)
		}
	}
}
