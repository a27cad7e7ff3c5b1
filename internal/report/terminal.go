// Package report renders a run, one format a file. It computes no verdict.
package report

import (
	"io"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

// Options are the choices that a format may heed.
type Options struct {
	Color        bool
	Verbose      bool
	FailuresOnly bool
	Pretty       bool // indent JSON
	Width        int  // of the terminal; 100 if 0
	// RunFile names a file that holds the run, if there is one.
	RunFile string
}

// shownDiffLines is how much of each diff the terminal shows without --verbose.
const shownDiffLines = 200

// Terminal writes the report for people. Of the run's error it has only the first
// line, as a command writes that error to stderr.
func Terminal(w io.Writer, run *result.Run, o Options) error {
	t := newTerminal(o)
	if n := countNotRun(run); n > 0 {
		t.printf("%s %s did not run: %s\n", t.mark(result.Error), text.Count(n, "scenario"), text.Line(firstLine(run.Error)))
	}
	return t.write(w, run)
}

// writeText writes the terminal report for a reader who does not see stderr, and so
// begins with all of the run's error.
func writeText(w io.Writer, run *result.Run, o Options) error {
	t := newTerminal(o)
	if run.Error != "" {
		t.printf("error: %s\n", text.Safe(run.Error))
		t.spaced = len(run.Scenarios) > 0
	}
	return t.write(w, run)
}

// Details returns what the terminal report prints under a scenario's name,
// without colour or indentation, for formats that embed it.
func Details(s *result.Scenario) string {
	t := newTerminal(Options{})
	t.details(s)
	return t.unindented()
}

func (t *terminal) write(w io.Writer, run *result.Run) error {
	if run.Fuzz != nil {
		t.fuzz(run)
	} else {
		t.suite(run)
	}
	_, err := io.WriteString(w, text.Inert(t.out.String()))
	return err
}

func (t *terminal) suite(run *result.Run) {
	if !t.Verbose {
		t.diffLines = shownDiffLines
	}
	t.layoutPrompts(run)
	large := isLarge(run)
	grouped := large && !t.Verbose
	warnings := t.setWarningsApart(run, grouped)
	groups := groupByCause(run)
	if grouped {
		t.byCause(run, groups)
	} else {
		t.inOrder(run)
	}
	t.skips(run)
	t.runWarnings(run, warnings)
	t.promptFooter(run)
	for _, note := range run.Notes {
		t.gap()
		t.printf("%s\n", t.paint(dim, text.Safe(text.Wrap(note, t.Width))))
	}
	if large {
		t.digest(digestOf(run, groups))
	}
	t.summary(run)
}

func (t *terminal) inOrder(run *result.Run) {
	for i := range run.Scenarios {
		if s := &run.Scenarios[i]; !stoppedByRun(s) && !t.leavesOut(s) {
			t.scenario(s)
		}
	}
}

// leavesOut reports whether --failures-only hides a scenario.
func (o Options) leavesOut(s *result.Scenario) bool {
	return o.FailuresOnly && s.Verdict == result.Pass
}

func (t *terminal) scenario(s *result.Scenario) {
	if s.Verdict == result.Skipped {
		return
	}
	below := t.blank()
	if s.Verdict == result.KnownFailure && !t.Verbose {
		below.lines(indent, cause(s))
	} else {
		below.details(s)
	}
	if t.spaced || len(s.Failures) > 0 && s.Kind == result.KindCall {
		t.gap()
	}
	t.heading(s)
	t.out.WriteString(below.out.String())
	t.spaced = below.out.Len() > 0 && s.Verdict != result.Pass
}

func (t *terminal) heading(s *result.Scenario) {
	words := text.Line(s.Name)
	switch {
	case s.Kind == result.KindPrompt:
		words = t.promptHeading(s)
	case s.Verdict == result.Error:
		words += ": no verdict"
	}
	t.printf("%s %s\n", t.mark(s.Verdict), words)
}

func (t *terminal) details(s *result.Scenario) {
	if s.Finding != nil {
		t.finding(s)
		return
	}
	if s.Verdict == result.KnownFailure {
		t.lines(indent, cause(s))
	}
	if s.Kind == result.KindPrompt {
		t.promptDetails(s)
	} else {
		t.callDetails(s)
	}
}

// skips lists skipped scenarios by reason, as one reason may cover hundreds.
func (t *terminal) skips(run *result.Run) {
	var reasons []string
	names := map[string][]string{}
	for i := range run.Scenarios {
		s := &run.Scenarios[i]
		if s.Verdict != result.Skipped {
			continue
		}
		if names[s.SkipReason] == nil {
			reasons = append(reasons, s.SkipReason)
		}
		names[s.SkipReason] = append(names[s.SkipReason], s.Name)
	}
	if t.spaced {
		t.gap()
	}
	for _, reason := range reasons {
		list := names[reason]
		if len(list) == 1 {
			t.printf("%s %s: skipped, %s\n", t.mark(result.Skipped), text.Line(list[0]), text.Line(reason))
			continue
		}
		t.printf("%s %d skipped: %s\n", t.mark(result.Skipped), len(list), text.Line(reason))
		t.lines(indent, text.Wrap(text.List(list, t.limit(len(list), 5)), t.Width-len(indent)))
	}
}

// summary ends the report. The guard knows a report by these lines, so a new one must be named there too.
func (t *terminal) summary(run *result.Run) {
	if len(run.Scenarios) == 0 {
		return
	}
	t.gap()
	t.printf("%s in %s.", t.paint(colourOf(run.Summary.Verdict), Counts(run)), duration(run.DurationMs))
	t.coverage(run)
	t.nextSteps(run)
}

func (t *terminal) nextSteps(run *result.Run) {
	for _, step := range nextSteps(run, t.RunFile) {
		t.printf("%s: %s\n", step.Label, text.Line(step.words()))
	}
}

func (t *terminal) coverage(run *result.Run) {
	c := &run.Coverage
	if len(run.Server.Tools) == 0 {
		t.printf("\n")
		return
	}
	t.printf(" %s.\n", covered(run))
	if t.Verbose {
		t.printf("Called: %s\nPrompted: %s\n", names(c.Called), names(c.Prompted))
	}
	if len(c.Neither) > 0 && countNotRun(run) == 0 {
		t.aside("", "Not covered: "+notCovered(run, t.limit(len(c.Neither), 5)))
	}
}

func names(list []string) string {
	if len(list) == 0 {
		return "none"
	}
	return text.Line(strings.Join(list, ", "))
}
