package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/internal/format/baseline"
	"github.com/mcprove/mcprove/result"
)

// shownMoves bounds each list of scenarios whose rate has moved. A clear move is always shown.
const shownMoves = 15

// Baseline writes what measuring a baseline came to. The run tells what could not be measured.
func Baseline(w io.Writer, u *baseline.Update, run *result.Run, o Options) error {
	t := newTerminal(o)
	t.layoutPrompts(run)
	var warnings []string
	for i := range run.Scenarios {
		s := &run.Scenarios[i]
		if faulty(s) {
			t.scenario(s)
			continue
		}
		for _, warning := range s.Warnings {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
				t.printf("%s %s\n", t.paint(yellow, "warning:"), text.Line(s.Name+": "+warning))
			}
		}
	}
	t.skips(run)
	for _, note := range slices.Concat(run.Warnings, run.Notes, u.Notes) {
		t.printf("%s\n", text.Safe(text.Wrap(note, t.Width)))
	}
	if len(u.Edits) > 0 {
		t.gap()
		t.gateFacts(&u.Gate, changeFacts(&u.Gate))
	}
	t.moves(u.Rows, len(run.Models) > 1)
	t.gap()
	if len(u.Removed) > 0 {
		t.printf("%s\n", text.Line("No longer in the suite: "+text.List(u.Removed, 5)+"."))
	}
	for _, m := range run.Models {
		t.model(m)
		t.meanMove(u.Rows, m.Name)
	}
	t.saved(u)
	return t.flush(w)
}

// moves lists the scenarios whose rate fell, the greatest loss first, and then those whose rate rose.
func (t *terminal) moves(rows []baseline.Row, nameModels bool) {
	var worse, better []baseline.Row
	for _, r := range rows {
		switch {
		case r.Before.Trials == 0:
		case r.After.Rate() < r.Before.Rate():
			worse = append(worse, r)
		case r.After.Rate() > r.Before.Rate():
			better = append(better, r)
		}
	}
	slices.Reverse(better)
	t.moveTable("Got worse", worse, nameModels)
	t.moveTable("Got better", better, nameModels)
}

func (t *terminal) moveTable(heading string, rows []baseline.Row, nameModels bool) {
	if rows == nil {
		return
	}
	t.gap()
	t.printf("%s:\n", heading)
	var table [][]string
	for i, r := range rows {
		if i >= shownMoves && r.Clear == stats.Unclear {
			continue
		}
		name, words := r.Scenario, "may be chance"
		if nameModels {
			name += " [" + r.Model + "]"
		}
		if r.Clear != stats.Unclear {
			words = "beyond chance"
		}
		if r.First.Rate() > r.Before.Rate() {
			words += ", " + fraction(r.First.Hits, r.First.Trials) + " at first"
		}
		if r.TakenBy != "" && r.After.Rate() < r.Before.Rate() {
			words += ", went to " + r.TakenBy
		}
		table = append(table, []string{
			text.Line(name),
			fraction(r.Before.Hits, r.Before.Trials), "→", fraction(r.After.Hits, r.After.Trials),
			text.Line(words),
		})
	}
	t.columns(indent, "<>>><", table)
	if hidden := len(rows) - len(table); hidden > 0 {
		t.lines(indent, fmt.Sprintf("and %d more, which the file's diff shows", hidden))
	}
}

// meanMove prints how the mean rate of the scenarios that had a count has moved, now and since their first.
func (t *terminal) meanMove(rows []baseline.Row, model string) {
	var first, before, after []stats.Count
	for _, r := range rows {
		if r.Model == model && r.Before.Trials > 0 {
			first = append(first, r.First)
			before = append(before, r.Before)
			after = append(after, r.After)
		}
	}
	if len(after) < 2 || slices.Equal(before, after) {
		return
	}
	mean := func(counts []stats.Count) string {
		rate, _ := stats.Overall(counts)
		return fmt.Sprintf("%.1f%%", 100*rate)
	}
	t.lines(indent, fmt.Sprintf("The %d known scenarios went from %s to %s, and were at %s when first measured.",
		len(after), mean(before), mean(after), mean(first)))
}

// saved says what became of the file.
func (t *terminal) saved(u *baseline.Update) {
	measured, under := 0, 0
	for _, r := range u.Rows {
		if !r.Kept {
			measured++
		}
		if r.Under {
			under++
		}
	}
	path := text.Line(u.Baseline)
	counts := fmt.Sprintf("%d measured, %d kept, %d under the threshold", measured, len(u.Rows)-measured, under)
	switch {
	case u.Discarded:
		t.printf("%s is as it was, as not all could be measured. "+
			"With --answers, a second try pays only for the rest.\n", path)
	case u.Written:
		t.printf("Wrote %s: %s. Commit it.\n", path, counts)
	case len(u.Rows) > 0:
		t.printf("%s has not changed: %s.\n", path, counts)
	}
	if u.Stale > 0 {
		t.printf("%s it lacks %s, left out or failed. Runs give no verdict on those until they are measured.\n",
			t.paint(yellow, "warning:"), text.Count(u.Stale, "valid count"))
	}
}
