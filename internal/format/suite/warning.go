package suite

import (
	"cmp"

	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/scenario"
)

// Warnings returns the checks of a valid scenario that can never fail, or that
// take a matcher for a literal. Such a scenario still loads and runs.
func Warnings(s *scenario.Scenario) source.Problems {
	var warnings source.Problems
	add := func(place scenario.Place, message string) {
		warnings = append(warnings, source.Problem{Place: cmp.Or(place, s.Place), Message: message})
	}
	for _, step := range AllSteps(s) {
		for _, assertion := range step.Assertions {
			if check, err := expect.Compile(assertion); err == nil && check.Warning() != "" {
				add(assertion.Place, check.Warning())
			}
		}
	}
	for _, param := range allParams(s) {
		for _, message := range expect.ParamWarnings(param) {
			add(param.Place, message)
		}
	}
	if s.Threshold != nil && *s.Threshold == 0 {
		add(s.Place, `threshold 0 passes at any hit rate; raise it, or say under "knownFailure" why the scenario misses`)
	}
	return warnings
}
