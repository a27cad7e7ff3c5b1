// Package trial measures how often a model does what is expected. A trial is a
// function, and one loop owns the batches, outages, stopping and counting. The
// loop knows nothing of scenarios: Prompt makes a Case of one.
package trial

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Func runs one trial and scores it. An error is no verdict, and never a miss.
// It is called from many goroutines at once.
type Func func(ctx context.Context, at Slot) (result.Trial, error)

// Slot is the place of one trial in its series.
type Slot struct {
	View  *View
	Model *provider.Handle
	// Phrasing is an index into the case's phrasings, and N counts that phrasing's trials.
	Phrasing, N int
	Round       int
}

// trialsPerRound is more than any series gives one phrasing.
const trialsPerRound = 1 << 20

// number tells the trial from all others of its phrasing, in any round.
func (at Slot) number() int { return at.Round*trialsPerRound + at.N }

// Request returns the first request of the trial.
func (at Slot) Request(system, prompt string) *model.Request {
	return &model.Request{
		System: at.View.systemPrompt(system),
		Tools:  at.View.order(at),
		Prompt: prompt,
		Trial:  at.number(),
	}
}

// Case is something that a model should get right.
type Case struct {
	// Name and Fingerprint identify it in a baseline. The fingerprint changes with
	// what is asked and with what counts as a hit, and never with the file or the line.
	Name, Fingerprint string
	// Phrasings are the wordings of one request. The trials use them in turn.
	Phrasings []string
	// Expected are the tools whose call is a hit. With none, a hit is no call.
	Expected []string
	// Goal, if set, says what a hit is, where that is more than a choice among Expected.
	Goal string
	// ToolOnly is set if nothing but the choice of tool is scored.
	ToolOnly bool
	// InOrder is set if its trials may change what later ones meet. They then run one at
	// a time and always in the same order, or no replay would fit its recorded answers.
	InOrder bool
	// Place is where a failure points.
	Place scenario.Place
	Try   Func
	// Warnings, if set, returns what the trials so far have shown beside their scores.
	Warnings func() []string
}

// ServerError is the error of a trial during which the server broke. Unlike
// any other error, it fails the series.
type ServerError struct{ Message, Detail string }

func (e *ServerError) Error() string { return e.Message }

// Series is the trials of one case, on one model that is shown one view.
type Series struct {
	Case  Case
	View  *View
	Model *provider.Handle
	Rule  stats.Rule
	// Threshold is the rate that Rule tests for.
	Threshold float64
	// Round keeps measurements apart: a new one never reuses a recorded answer.
	Round int
	// RateOnly leaves out the extra trials that test each phrasing and the order of the tools.
	RateOnly bool

	// Offer holds patterns for the server's tools that the case shows, or is nil for all.
	Offer []string
	// Judged is set if a model judges its trials.
	Judged bool
}

// Loop runs series.
type Loop struct {
	// Concurrency is how many groups are under way at once. Each has a request
	// open or waiting, so the models' own limit is enough to keep them busy.
	Concurrency int
	// Strict fails a series that ends too close to its threshold to tell.
	Strict bool
}

// Run runs groups of series, and hands each group's measurements to done, which
// may be called from several goroutines. The series of a group take turns trial
// by trial, so that a provider's drift falls on all alike. Earlier groups go
// first, so that a budget is not spread over all of them. A group whose case is
// InOrder runs alone, one series after the other.
func (l Loop) Run(ctx context.Context, groups [][]Series, done func(group int, measured []Measurement)) {
	inOrder := func(g int) bool { return len(groups[g]) > 0 && groups[g][0].Case.InOrder }
	l.each(len(groups), inOrder, func(g int) { done(g, l.measureGroup(ctx, g, groups[g])) })
}

func (l Loop) measureGroup(ctx context.Context, g int, group []Series) []Measurement {
	measured := make([]Measurement, len(group))
	var wg sync.WaitGroup
	for i, series := range group {
		m := l.newMeter(series, func(trial int) int { return g<<32 + trial*len(group) + i })
		wg.Go(func() { measured[i] = m.measure(ctx) })
		if series.Case.InOrder {
			wg.Wait()
		}
	}
	wg.Wait()
	return measured
}

// each calls f with the numbers up to n, in their order and several at once, but for those that must run alone.
func (l Loop) each(n int, alone func(i int) bool, f func(i int)) {
	var running errgroup.Group
	running.SetLimit(l.Concurrency)
	for i := range n {
		if alone(i) {
			_ = running.Wait()
			f(i)
			continue
		}
		running.Go(func() error {
			f(i)
			return nil
		})
	}
	_ = running.Wait()
}
