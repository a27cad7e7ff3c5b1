package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/format/runfile"
	"github.com/mcprove/mcprove/result"
)

// mostNamed is how many scenarios a command names, where it has another way to choose them.
const mostNamed = 10

// nextStep is something to do after a run: a command to paste, or advice, or both.
type nextStep struct {
	Label   string `json:"label"`
	Command string `json:"command,omitempty"`
	Advice  string `json:"advice,omitempty"` // in our own words
}

func (s nextStep) words() string { return s.Command + s.Advice }

// nextSteps returns what to do about the failures of a run. runFile may be "".
func nextSteps(run *result.Run, runFile string) []nextStep {
	if run.Fuzz != nil && run.Fuzz.Findings > 0 && len(run.Command) > 0 { // its command needs no filter
		return []nextStep{{Label: "Rerun", Command: text.Shell(run.Command...)}}
	}
	steps := rerun(run, runFile)
	if accept := acceptCommand(run); accept != "" {
		steps = append(steps, nextStep{Label: "Accept", Command: accept})
	}
	if advice := adviceOnMisses(run); advice != "" {
		steps = append(steps, nextStep{Label: "Misses", Advice: advice})
	}
	return steps
}

// rerun returns the way to repeat what did not pass.
func rerun(run *result.Run, runFile string) []nextStep {
	names := map[string]bool{}
	var patterns []string
	for i := range run.Scenarios {
		if s := &run.Scenarios[i]; faulty(s) && !s.NotRun && s.Place.File != "" && !names[s.Name] {
			names[s.Name] = true
			patterns = append(patterns, runfile.NamePattern(s.Name))
		}
	}
	with := func(words ...string) nextStep {
		return nextStep{Label: "Rerun", Command: text.Shell(slices.Concat(run.Command, words)...)}
	}
	switch {
	case len(patterns) == 0 || len(run.Command) < 2:
		return nil
	case len(patterns) <= mostNamed:
		return []nextStep{with("--only", onlyPattern(run, patterns, names))}
	case run.Command[1] != "run": // only run has --failed
		return []nextStep{with()}
	case runFile != "":
		return []nextStep{with("--failed", runFile)}
	}
	return []nextStep{
		with("--output", "run.json"),
		{Label: "Then", Advice: "add --failed run.json to repeat only what fails"},
	}
}

// onlyPattern joins patterns, and anchors them if they would match more than the names.
func onlyPattern(run *result.Run, patterns []string, names map[string]bool) string {
	only := strings.Join(patterns, "|")
	loose, err := regexp.Compile(only)
	matchesOther := func(s result.Scenario) bool { return !names[s.Name] && loose.MatchString(s.Name) }
	if err == nil && slices.ContainsFunc(run.Scenarios, matchesOther) {
		return "^(" + only + ")$"
	}
	return only
}

// adviceOnMisses points to the commands that explain and cure a missed prompt, unless a diagnosis does.
func adviceOnMisses(run *result.Run) string {
	needsAdvisor := true
	missed := false
	for i := range run.Scenarios {
		s := &run.Scenarios[i]
		if s.Diagnosis != nil {
			return ""
		}
		if s.Verdict == result.Fail && s.KnownFailure == "" && slices.ContainsFunc(s.Samples, isMiss) {
			missed = true
			isBaseline := func(m result.Model) bool { return m.Name == s.Model && m.Baseline }
			needsAdvisor = needsAdvisor && slices.ContainsFunc(run.Models, isBaseline)
		}
	}
	switch {
	case !missed:
		return ""
	case needsAdvisor:
		return `add --diagnose --advisor MODEL to learn why; "mcprove fix" tests new wording`
	}
	return `add --diagnose to learn why; "mcprove fix" tests new wording`
}

func isMiss(t result.Trial) bool { return !t.Hit }
