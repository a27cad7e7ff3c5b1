package report

import (
	"github.com/mcprove/mcprove/internal/text"
	"github.com/mcprove/mcprove/result"
)

// promptLayout is what the rows of prompt scenarios share.
type promptLayout struct{}

func (t *terminal) layoutPrompts(*result.Run) {}

// promptHeading returns a prompt scenario's line, after its mark.
func (t *terminal) promptHeading(s *result.Scenario) string { return text.Line(s.Name) }

// promptDetails prints what stands under that line. It also serves Details,
// where there is no layout.
func (t *terminal) promptDetails(s *result.Scenario) {
	for _, f := range s.Failures {
		t.failure(f)
	}
	t.warnings(s)
}

// promptFooter prints footnotes, tables and costs before the summary.
func (t *terminal) promptFooter(*result.Run) {}
