package trial

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"

	"github.com/mcprove/mcprove/internal/check/stats"
)

// Confirmation is what a paired test came to.
type Confirmation struct {
	// Before and After hold a measurement for each series.
	Before, After []Measurement
	Confirmed     bool
	// Err is what cut the test short.
	Err error
}

// Totals returns the trials of all the series together.
func (c Confirmation) Totals() (total stats.Pair) {
	for i := range c.Before {
		total = total.Plus(stats.Pair{Before: c.Before[i].Count(), After: c.After[i].Count()})
	}
	return total
}

// Count returns the hits and trials.
func (m Measurement) Count() stats.Count { return stats.Count{Hits: m.Hits, Trials: m.Trials} }

// confirm runs pairs of trials, one in a series' own view and one in the view
// before, until the test has decided. The series take turns, and their rules
// play no part. Their round must be one that nothing else has used. Among tests
// that run at once, those of a lower rank go first.
func (l Loop) confirm(ctx context.Context, series []Series, before *View, test stats.PairedTest, rank int) Confirmation {
	// In the order of a suite, the test could give up before it met the tools that suffered.
	turns := rand.New(rand.NewPCG(0, 0)).Perm(len(series))
	sides := make([]pairedMeters, len(series))
	for i, after := range series {
		old := after
		old.View = before
		// One side of a batch goes after the other, as a local model is slow to change its tool list.
		sides[i].before = l.newMeter(old, func(int) int { return rank << 32 })
		sides[i].after = l.newMeter(after, func(int) int { return rank<<32 + 1 })
	}

	var c Confirmation
	var pairs stats.Pairs
	for c.Err == nil {
		var more int
		more, c.Confirmed = test.Decide(pairs)
		if more == 0 {
			break
		}
		shares := make([]int, min(more, len(series)))
		for n := range more {
			shares[n%len(shares)]++
		}
		start := pairs.Count
		whose := func(n int) *pairedMeters { return &sides[turns[(start+n)%len(series)]] }
		inOrder := func(n int) bool { return whose(n).after.Case.InOrder }
		l.each(len(shares), inOrder, func(n int) { whose(n).run(ctx, shares[n]) })
		for n := range shares {
			pairs = whose(n).addNew(pairs)
			c.Err = cmp.Or(c.Err, whose(n).afterErr, whose(n).beforeErr)
		}
	}
	for _, p := range sides {
		c.Before = append(c.Before, p.before.measurement(p.beforeErr))
		c.After = append(c.After, p.after.measurement(cmp.Or(p.afterErr, p.beforeErr)))
	}
	return c
}

// pairedMeters are the two sides of one series. Their n-th trials have the same phrasing and order of tools.
type pairedMeters struct {
	before, after       *meter
	beforeErr, afterErr error
	counted             int
}

func (p *pairedMeters) run(ctx context.Context, pairs int) {
	var wg sync.WaitGroup
	wg.Go(func() { p.beforeErr = p.before.batch(ctx, p.before.nextPhrasings(pairs), false) })
	if p.after.Case.InOrder {
		wg.Wait()
	}
	p.afterErr = p.after.batch(ctx, p.after.nextPhrasings(pairs), false)
	wg.Wait()
}

// addNew adds the pairs that have not been counted.
func (p *pairedMeters) addNew(pairs stats.Pairs) stats.Pairs {
	for ; p.counted < min(len(p.before.samples), len(p.after.samples)); p.counted++ {
		pairs = pairs.Add(p.before.samples[p.counted].Hit, p.after.samples[p.counted].Hit)
	}
	return pairs
}
