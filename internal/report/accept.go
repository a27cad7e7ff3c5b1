package report

import (
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/format/runfile"
	"github.com/mcprove/mcprove/result"
)

// recordFlags are the flags of run that record needs too, to meet the same replies.
var recordFlags = []string{
	"--allow-writes", "--inherit-env", "--tag", "--start", "--max-timeout", "--isolate", "--fixture", "--max-memory",
	"--server", "--golden", "--scenarios", "--config", "--env", "--header", "--transport", "--protocol", "--timeout",
}

func wantsRecording(s *result.Scenario) bool {
	return s.KnownFailure == "" && slices.ContainsFunc(s.Failures, func(f result.Failure) bool { return f.Record })
}

// acceptCommand returns the one command that makes a run's changed replies its golden
// files, or "" if there are none. It has no --only, which would leave out the
// scenarios whose state the changed ones need.
func acceptCommand(run *result.Run) string {
	var patterns []string
	for i := range run.Scenarios {
		if s := &run.Scenarios[i]; wantsRecording(s) {
			patterns = append(patterns, runfile.NamePattern(s.Name))
		}
	}
	if len(run.Command) < 2 || len(patterns) == 0 {
		return ""
	}
	words := []string{run.Command[0], "record"}
	flag := ""
	for _, word := range run.Command[2:] { // paths come first
		if strings.HasPrefix(word, "--") {
			flag, _, _ = strings.Cut(word, "=")
		}
		if flag == "" || slices.Contains(recordFlags, flag) {
			words = append(words, word)
		}
	}
	// A filtered run has not shown what else a plain recording would accept.
	switch {
	case len(patterns) == 1:
		words = append(words, "--accept", "^"+patterns[0]+"$")
	case len(patterns) <= mostNamed || isFiltered(run):
		words = append(words, "--accept", "^("+strings.Join(patterns, "|")+")$")
	}
	return text.Shell(words...)
}

// evidence returns what the terminal says under a scenario's name, with the run's
// acceptCommand if that covers the scenario. A long command is left to the other reports.
func evidence(s *result.Scenario, accept string) string {
	const longest = 2000
	if accept == "" || len(accept) > longest || !wantsRecording(s) {
		return Details(s)
	}
	return Details(s) + "\naccept: " + text.Line(accept)
}
