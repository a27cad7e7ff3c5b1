package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/internal/format/wording"
	"github.com/mcprove/mcprove/result"
)

// Fix writes what fix found, as far as it got, and what that cost.
func Fix(w io.Writer, o *wording.Outcome, spending []result.Model, options Options) error {
	t := newTerminal(options)
	for i, a := range o.Attempts {
		if len(o.Attempts) > 1 {
			t.gap()
			t.printf("%s\n", t.paint(bold, fmt.Sprintf("Group %d", i+1)))
		}
		for _, target := range a.Targets {
			t.target(target)
		}
		t.candidates(a.Candidates)
		if a.Proof != nil {
			t.proof(a.Proof)
		}
		if cutShort := !o.Finished && i == len(o.Attempts)-1 && a.Proof == nil; !cutShort {
			t.conclusion(a)
		}
	}
	t.gap()
	for _, m := range spending {
		t.model(m)
	}
	if o.Finished && o.Failed == 0 {
		t.printf("%s no prompt scenario fails.\n", t.paint(green, "Nothing needs fixing:"))
	}
	return t.flush(w)
}

// StillFailing returns the last line of fix, or "" if no scenario was found to fail.
func StillFailing(o *wording.Outcome) string {
	if o.Failed == 0 {
		return ""
	}
	verb := "fail"
	if o.Failing == 1 {
		verb = "fails"
	}
	return fmt.Sprintf("\n%d of %s still %s; %d did before.\n", o.Failing, text.Count(o.Chosen, "scenario"), verb, o.Failed)
}

func (t *terminal) conclusion(a *wording.Attempt) {
	t.gap()
	switch {
	case a.Proof == nil:
		t.printf("%s there was no rewrite to test.\n", t.paint(red, "Nothing helped:"))
	case a.Proof.Accepted:
		t.printf("%s %s.\n", t.paint(green, "Accepted:"), text.Line(a.Proof.Reason))
	default:
		t.printf("%s %s.\n", t.paint(red, "Nothing helped:"), text.Line(a.Proof.Reason))
	}
}

func (t *terminal) target(target *wording.Target) {
	t.gap()
	t.printf("%s %s\n", t.mark(result.Fail), t.promptHeading(target.Baseline))
	t.outcomes(target.Baseline)
	t.phrasings(target.Baseline)
	switch {
	case target.Written && target.Held == nil:
		t.lines(indent, "The advisor wrote no further phrasing, so none is held back. Give the prompt a list of two or more.")
	case target.Written:
		t.lines(indent, "Written by the advisor, and held back when it rewrote:")
	case target.Held != nil:
		t.lines(indent, "Held back from the advisor:")
	}
	for _, phrasing := range target.Held {
		t.lines(indent+"  ", `"`+text.Line(phrasing)+`"`)
	}
	if len(target.Findings) == 0 {
		return
	}
	t.lines(indent, "What moves the hit rate, from "+score(target.Findings[0].Before)+":")
	var rows [][]string
	for _, f := range target.Findings {
		what := text.Line(text.Clip(f.What, 140))
		rows = append(rows, []string{points(f.Pair), fraction(f.After.Hits, f.After.Trials), direction(f.Change), what})
	}
	t.columns(indent+"  ", ">><<", rows)
}

func (t *terminal) candidates(list []wording.Candidate) {
	if len(list) == 0 || len(list) == 1 && list[0].Refused == "" {
		return
	}
	t.gap()
	t.printf("Rewrites:\n")
	for i, c := range list {
		switch {
		case c.Refused != "":
			t.lines(indent, text.Line(fmt.Sprintf("%d. refused: %s", i+1, c.Refused)))
		case c.Screened.Trials > 0:
			t.lines(indent, fmt.Sprintf("%d. %s in the screening", i+1, fraction(c.Screened.Hits, c.Screened.Trials)))
		default:
			t.lines(indent, fmt.Sprintf("%d. not screened", i+1))
		}
		for _, change := range c.Wording {
			t.lines(indent+"   ", text.Line(text.Clip(change.Subject()+": "+change.Text, t.Width-len(indent)-4)))
		}
	}
}

func (t *terminal) proof(p *wording.Proof) {
	t.gap()
	t.printf("The wording under test (about %+d tokens in each request):\n", p.Tokens)
	side := func(colour style, sign, words string) {
		wrapped := text.Wrap(text.Safe(words), t.Width-len(indent)-len(sign))
		t.printf("%s\n", t.paint(colour, text.Indent(wrapped, indent+sign)))
	}
	for i, change := range p.Wording {
		t.lines(indent, text.Line(change.Subject()))
		side(red, "  - ", p.Replaced[i])
		side(green, "  + ", change.Text)
	}
	rows := [][]string{{"On fresh trials", "before", "after", ""}}
	for i, row := range slices.Concat(p.Targets, p.Others) {
		words := direction(row.Change)
		if row.Short {
			words += ", still below its threshold"
		}
		rows = append(rows, []string{text.Line(row.Name), score(row.Before), score(row.After), words})
		if i == len(p.Targets)-1 && p.Held.After.Trials > 0 {
			rows = append(rows, []string{"  of those, on held-back phrasings", score(p.Held.Before), score(p.Held.After)})
		}
	}
	t.gap()
	t.columns("", "<", rows)
	if p.Screened > 0 {
		t.printf("%s showed no sign of harm in the screening.\n", text.Count(p.Screened, "other scenario"))
	}
}

func points(p stats.Pair) string { return fmt.Sprintf("%+.0f", 100*(p.After.Rate()-p.Before.Rate())) }
