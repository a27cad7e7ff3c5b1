package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/result"
)

// The words that all formats share. They may hold a user's text, which each format makes safe in its own way.

// Counts returns the verdicts in words, such as "3 passed, 1 failed".
func Counts(run *result.Run) string {
	s := run.Summary
	notRun := countNotRun(run)
	parts := []string{fmt.Sprintf("%d passed", s.Passed)}
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(s.Failed, "failed")
	add(s.Errors-notRun, "without a verdict")
	add(notRun, "not run")
	add(s.Skipped, "skipped")
	if s.KnownFailures > 0 {
		parts = append(parts, text.Count(s.KnownFailures, "known failure"))
	}
	if run.Fuzz != nil {
		parts = []string{fuzzCounts(run.Fuzz)}
	}
	if run.Interrupted {
		parts[0] = "Interrupted: " + parts[0]
	}
	return strings.Join(parts, ", ")
}

func faulty(s *result.Scenario) bool { return s.Verdict == result.Fail || s.Verdict == result.Error }

// stoppedByRun reports whether the run's error is all there is to say of s.
func stoppedByRun(s *result.Scenario) bool { return s.NotRun && s.Verdict == result.Error }

func countNotRun(run *result.Run) int {
	n := 0
	for i := range run.Scenarios {
		if stoppedByRun(&run.Scenarios[i]) {
			n++
		}
	}
	return n
}

// unfinished returns a stand-in for the outcomes that a broken run lacks, or nil.
// A format that lists only scenarios could otherwise show that run as clean.
func unfinished(run *result.Run) *result.Scenario {
	if run.Error == "" && !run.Interrupted {
		return nil
	}
	why := result.Failure{Message: cmp.Or(run.Error, "the run was interrupted")}
	return &result.Scenario{Name: "the run finishes", Verdict: result.Error, Failures: []result.Failure{why}}
}

// cause returns in one line why a scenario did not pass, or "" if it did.
func cause(s *result.Scenario) string {
	if s.Verdict == result.KnownFailure {
		return "known failure: " + s.KnownFailure
	}
	if s.Finding != nil && !s.Finding.Flaky {
		return s.Description
	}
	if len(s.Failures) > 0 {
		return s.Failures[0].Message + commonestMiss(s)
	}
	return s.SkipReason
}

// title tells apart the outcomes of one scenario under several models.
func title(s *result.Scenario) string {
	if s.Model == "" {
		return s.Name
	}
	return s.Name + " [" + s.Model + "]"
}

// Score returns a hit rate in words, or "" if there is none.
func Score(s *result.Scenario) string {
	if s.Trials == 0 {
		return ""
	}
	parts := []string{fraction(s.Hits, s.Trials), hitPercent(s) + " " + interval(s.Interval)}
	if s.Gate != nil {
		parts = append(parts, standingOf(s))
	}
	if s.Borderline {
		parts = append(parts, "borderline")
	}
	if s.Errors > 0 {
		parts = append(parts, text.Count(s.Errors, "provider error"))
	}
	if s.Unchecked {
		parts = append(parts, "arguments unchecked")
	}
	if judged := judgedBy(s); judged != "" {
		parts = append(parts, judged)
	}
	return strings.Join(parts, ", ")
}

// gap is some tools that are not covered, and the reason. An old run file may give none.
type gap struct {
	Why   string   `json:"why"`
	Tools []string `json:"tools"`
}

// coverageGaps sorts the tools that are not covered by the reason.
func coverageGaps(run *result.Run) []gap {
	c := &run.Coverage
	missing := "no scenario"
	if isFiltered(run) {
		missing = "no scenario in this run"
	}
	var gaps []gap
	explained := map[string]bool{}
	for _, g := range []gap{
		{"scenario failed", c.Failed},
		{"scenario has no verdict", c.NoVerdict},
		{"scenario skipped", c.Skipped},
		{"gave only errors", c.OnlyErrors},
		{missing, c.NoScenario},
	} {
		if len(g.Tools) > 0 {
			gaps = append(gaps, g)
		}
		for _, tool := range g.Tools {
			explained[tool] = true
		}
	}
	var rest gap
	for _, tool := range c.Neither {
		if !explained[tool] {
			rest.Tools = append(rest.Tools, tool)
		}
	}
	if rest.Tools != nil {
		gaps = append(gaps, rest)
	}
	return gaps
}

// notCovered names up to limit tools for each reason, or returns "".
func notCovered(run *result.Run, limit int) string {
	var parts []string
	for _, g := range coverageGaps(run) {
		parts = append(parts, strings.TrimSuffix(text.List(g.Tools, limit)+" ("+g.Why+")", " ()"))
	}
	return strings.Join(parts, "; ")
}

// covered counts the covered tools, or returns "" if the run knows of no tool.
func covered(run *result.Run) string {
	total := len(run.Server.Tools)
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %s covered", total-len(run.Coverage.Neither), text.Count(total, "tool"))
}

// isFiltered reports whether the suite may have scenarios that the run left out.
func isFiltered(run *result.Run) bool { return len(run.Paths) == 0 || run.Shard != nil }

func fraction(hits, trials int) string { return fmt.Sprintf("%d/%d", hits, trials) }

func hitPercent(s *result.Scenario) string { return hitrate.Percent(hitrate.Count(s).Rate()) }

func interval(bounds []float64) string {
	if len(bounds) != 2 {
		return ""
	}
	return "[" + hitrate.Percent(bounds[0]) + ", " + hitrate.Percent(bounds[1]) + "]"
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func duration(ms float64) string {
	d := time.Duration(ms * float64(time.Millisecond))
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1fms", ms)
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	}
	return d.Round(100 * time.Millisecond).String()
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return line
}
