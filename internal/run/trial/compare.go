package trial

import (
	"context"
	"slices"

	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/result"
)

// Comparison asks whether a change of wording has made anything worse on one model.
type Comparison struct {
	// Before is the old wording. The series have the new one.
	Before   *View
	Subjects []Subject
	Budget   stats.Budget
}

// Subject is a series of a comparison, and what is known of it in the old wording.
type Subject struct {
	Series
	// Stored has a count for each phrasing. Where it is nil, the old wording is tried as far as need be.
	Stored []stats.Count
	// Touched is set if the change concerns the case's own tools.
	Touched bool
}

// Screen returns the rule for the subject's first trials.
func (s Subject) Screen() stats.Screen {
	return stats.Screen{Stored: stats.Sum(s.Stored), Touched: s.Touched, Phrasings: len(s.Case.Phrasings)}
}

// Compared is what a comparison came to.
type Compared struct {
	Findings []Finding // by subject
	// Suite is the test of all subjects together. It is nil if the screening gave no reason for one.
	Suite *Confirmation
}

// Err returns the first error that cut any part of the comparison short.
func (c Compared) Err() error {
	for _, f := range c.Findings {
		if f.Err != nil {
			return f.Err
		}
	}
	if c.Suite != nil {
		return c.Suite.Err
	}
	return nil
}

// Finding is what became of one subject.
type Finding struct {
	// Measurement holds the trials in the new wording: those of the paired test
	// if there was one, and otherwise those of the screening. Its verdict says only
	// whether they could be made.
	Measurement
	// Before holds the paired test's trials in the old wording, or is nil.
	Before *Measurement
	// Phrasings is set if the paired test used only some.
	Phrasings []string
	// Direction is the move that the paired test confirmed.
	Direction stats.Direction
	// Drifted is set if no loss was confirmed, and the old wording fell too.
	Drifted bool
}

// Compare screens every subject in the new wording, settles each suspect by
// pairs of fresh trials, and then does the same for the suite as a whole.
func (l Loop) Compare(ctx context.Context, c Comparison) Compared {
	screenings := make([]screening, len(c.Subjects))
	inOrder := func(i int) bool { return c.Subjects[i].Case.InOrder }
	l.each(len(screenings), inOrder, func(i int) { screenings[i] = l.screen(ctx, c, i) })

	out := Compared{Findings: make([]Finding, len(screenings))}
	var suspects []int
	peers := map[stats.Direction]int{}
	for i, s := range screenings {
		out.Findings[i].Measurement = s.Measurement
		if s.suspected != stats.Unclear {
			suspects = append(suspects, i)
			peers[s.suspected]++
		}
	}
	suspectInOrder := func(n int) bool { return inOrder(suspects[n]) }
	l.each(len(suspects), suspectInOrder, func(n int) {
		i := suspects[n]
		suspected := screenings[i].suspected
		out.Findings[i] = l.settle(ctx, c, i, screenings[i], c.Budget.ScenarioTest(suspected, peers[suspected]))
	})
	c.markDrift(screenings, out.Findings)
	out.Suite = l.confirmSuite(ctx, c, screenings, out.Findings)
	return out
}

// settle runs the paired test of a suspect.
func (l Loop) settle(ctx context.Context, c Comparison, i int, s screening, test stats.PairedTest) Finding {
	subject := c.Subjects[i]
	series := subject.in(c.round(subject, confirming))
	var f Finding
	if s.phrasings != nil {
		series.Case = series.Case.only(s.phrasings)
		f.Phrasings = series.Case.Phrasings
	}
	found := l.confirm(ctx, []Series{series}, c.Before, test, i)
	f.Measurement = found.After[0]
	f.Warnings = s.Warnings // later ones may be about the old wording
	f.Duration += s.Duration
	f.Before = &found.Before[0]
	if found.Confirmed {
		f.Direction = test.Direction
	}
	return f
}

// markDrift marks the suspects that are no worse in the new wording, as they fell in the old one too.
func (c Comparison) markDrift(screenings []screening, findings []Finding) {
	var cleared []*Finding
	var counts []stats.Drift
	for i := range findings {
		f := &findings[i]
		if f.Before == nil || f.Direction != stats.Unclear || f.Err != nil {
			continue
		}
		stored := c.Subjects[i].Stored
		if only := screenings[i].phrasings; only != nil {
			stored = pick(stored, only)
		}
		cleared = append(cleared, f)
		fresh := stats.Pair{Before: f.Before.Count(), After: f.Count()}
		counts = append(counts, stats.Drift{Stored: stats.Sum(stored), Fresh: fresh})
	}
	for i, drifted := range stats.Drifted(counts, len(findings)*max(c.Budget.Shards, 1)) {
		cleared[i].Drifted = drifted
	}
}

// confirmSuite tests the subjects together, less those whose fall is already explained.
func (l Loop) confirmSuite(ctx context.Context, c Comparison, screenings []screening, findings []Finding) *Confirmation {
	var series []Series
	var shortfall stats.Shortfall
	for i, subject := range c.Subjects {
		if f := findings[i]; f.Err != nil || f.Direction == stats.Worse || f.Drifted {
			continue
		}
		series = append(series, subject.in(c.round(subject, confirmingSuite)))
		if subject.Stored != nil {
			shortfall.Add(stats.Sum(subject.Stored), screenings[i].first)
		} else {
			shortfall.AddUnknown(screenings[i].glance, screenings[i].first)
		}
	}
	if !shortfall.Suspect() {
		return nil
	}
	return new(l.confirm(ctx, series, c.Before, c.Budget.SuiteTest(len(series), shortfall.Mean()), 0))
}

// stage is a part of a comparison. None may reuse the answers of another.
type stage int

const (
	screeningStage stage = iota
	confirming
	confirmingSuite
)

func (c Comparison) round(s Subject, at stage) int { return RoundOf(int(at), c.Before, s.View) }

func (s Subject) in(round int) Series {
	s.Round = round
	return s.Series
}

// only returns the case with some of its phrasings.
func (c Case) only(phrasings []int) Case {
	try := c.Try
	c.Phrasings = pick(c.Phrasings, phrasings)
	c.Try = func(ctx context.Context, at Slot) (result.Trial, error) {
		at.Phrasing = phrasings[at.Phrasing]
		return try(ctx, at)
	}
	return c
}

// pick returns the items at the given indexes.
func pick[T any](items []T, indexes []int) (picked []T) {
	for i, item := range items {
		if slices.Contains(indexes, i) {
			picked = append(picked, item)
		}
	}
	return picked
}
