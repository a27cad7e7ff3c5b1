package advise

import (
	"context"

	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/internal/format/wording"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/scenario"
)

const (
	// proofTrials a side find a move of 50 points nearly always.
	proofTrials = 30
	// Many targets share proofTotal, down to leastProofTrials each: their gains add up.
	proofTotal       = 90
	leastProofTrials = 8
	// From so many targets on, half of the trials suffice if the gain is earlyFactor times clearer than need be.
	manyTargets = 3
	earlyFactor = 10
)

func trialsAmong(targets int) int { return min(max(proofTotal/targets, leastProofTrials), proofTrials) }

// targetGain is the fresh trials of one target, in the old wording and the new.
type targetGain struct {
	*wording.Target
	// all includes those on held phrasings.
	all, held stats.Pair
}

type gains []targetGain

// confirm runs the targets on the two sides.
func (f *Fixer) confirm(ctx context.Context, sides []trial.Variant, targets []*wording.Target) (gains, error) {
	g := make(gains, len(targets))
	for i, t := range targets {
		g[i].Target = t
	}
	trials := trialsAmong(len(targets))
	half := max(trials/2, leastProofTrials)
	if len(targets) >= manyTargets && trials-half >= 2 {
		err := f.addTrials(ctx, sides, g, half)
		if err != nil || g.shortcoming(g.compare(earlyFactor)) == "" {
			return g, err
		}
		trials -= half
	}
	return g, f.addTrials(ctx, sides, g, trials)
}

// addTrials gives each target so many a side, half of them on held phrasings if it has any.
func (f *Fixer) addTrials(ctx context.Context, sides []trial.Variant, g gains, trials int) error {
	var scenarios []*scenario.Scenario
	for _, t := range g {
		if t.Held == nil {
			scenarios = append(scenarios, sized(t.Scenario, t.Shown, trials))
		} else {
			scenarios = append(scenarios, sized(t.Scenario, t.Shown, trials/2), sized(t.Scenario, t.Held, trials-trials/2))
		}
	}
	counts, err := f.count(ctx, sides, scenarios)
	if err != nil {
		return err
	}
	at := 0
	for i := range g {
		t := &g[i]
		t.all = t.all.Plus(stats.Pair{Before: counts[0][at], After: counts[1][at]})
		at++
		if t.Held != nil {
			unseen := stats.Pair{Before: counts[0][at], After: counts[1][at]}
			t.all, t.held = t.all.Plus(unseen), t.held.Plus(unseen)
			at++
		}
	}
	return nil
}

// compare tests the targets, asking for factor times the usual evidence.
func (g gains) compare(factor int) stats.Comparison {
	var pairs []stats.Pair
	for _, t := range g {
		pairs = append(pairs, t.all)
	}
	return stats.CompareAmong(pairs, factor)
}

// shortcoming says why the trials do not speak for the new wording, or returns "".
func (g gains) shortcoming(c stats.Comparison) string {
	switch {
	case c.Has(stats.Worse):
		return loss(g.rows())
	case !c.Has(stats.Better):
		return "no clear gain"
	case !g.heldUp(c):
		return "the gain does not reach the phrasings that were held back"
	}
	return ""
}

// heldUp reports whether the held phrasings gain too, or those of a target that gained have no need to.
func (g gains) heldUp(c stats.Comparison) bool {
	var held []stats.Pair
	for i, t := range g {
		gained := c.Each[i].Direction == stats.Better
		switch {
		case t.Held == nil && gained: // it can vouch only for itself
			return true
		case t.Held == nil:
		case (gained || c.Suite.Direction == stats.Better) && t.held.After.Reaches(t.Baseline.Threshold):
			return true
		default:
			held = append(held, t.held)
		}
	}
	return held == nil || stats.Compare(held).Has(stats.Better)
}

func (g gains) rows() (rows []wording.Row) {
	changes := g.compare(1).Each
	for i, t := range g {
		short := !t.all.After.Reaches(t.Baseline.Threshold)
		rows = append(rows, wording.Row{Name: t.Baseline.Name, Pair: t.all, Change: changes[i], Short: short})
	}
	return rows
}

func (g gains) held() (sum stats.Pair) {
	for _, t := range g {
		sum = sum.Plus(t.held)
	}
	return sum
}
