package hitrate

import (
	"github.com/mcprove/mcprove/result"
)

// Finish fills in what follows from a run's scenarios. It is the one place where
// the verdict of a run is made, also for a run that is merged from shards.
func Finish(run *result.Run) {
	run.Summary = summary(run)
	run.Coverage = coverage(run)
	summarizeModels(run)
	run.Version = version(run)
}

func summary(run *result.Run) result.Summary {
	count := map[result.Verdict]int{}
	for i := range run.Scenarios {
		count[run.Scenarios[i].Verdict]++
	}
	s := result.Summary{
		Passed:  count[result.Pass],
		Failed:  count[result.Fail],
		Errors:  count[result.Error],
		Skipped: count[result.Skipped],

		KnownFailures: count[result.KnownFailure],
	}
	// A failure stands even if the run was cut short, but a pass needs the whole run.
	switch {
	case s.Failed > 0:
		s.Verdict = result.Fail
	case s.Errors > 0 || run.Error != "" || run.Interrupted:
		s.Verdict = result.Error
	case s.Passed > 0 || s.KnownFailures > 0:
		s.Verdict = result.Pass
	default:
		s.Verdict = result.Skipped
	}
	return s
}
