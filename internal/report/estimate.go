package report

import (
	"fmt"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

// Assumption says what the first figure of a dry run rests on, and leads to the second.
type Assumption string

// The assumptions.
const (
	AllHit    Assumption = "every trial hits at once; at most"
	NoneWorse Assumption = "nothing has got worse; each loss takes about 40 trials more, and all at most"
	AllFail   Assumption = "they all fail, and each rewrite is tested in full; if none fails,"
)

// Estimate returns the text of a dry run. priceAdvice says how to give a model its prices.
func Estimate(
	scenarios int, likely, otherwise []result.Model, assumed Assumption, priceAdvice func(model string) string,
) string {
	var b strings.Builder
	count := text.Count(scenarios, "prompt scenario")
	fmt.Fprintf(&b, "Dry run of %s: no tool was called, and no model asked.\n", count)
	for i, m := range likely {
		if m.Baseline {
			fmt.Fprintf(&b, "\n%s: no language model, and no cost\n", m.Name)
			continue
		}
		fmt.Fprintf(&b, "\n%s: about %s\n", m.Name, spendingOf(m))
		if otherwise[i].Requests != m.Requests {
			fmt.Fprintf(&b, "%sthat is if %s %s\n", indent, assumed, spendingOf(otherwise[i]))
		}
		if m.Reused > 0 {
			fmt.Fprintf(&b, "%s%s would be reused\n", indent, text.Count(m.Reused, "recorded answer"))
		}
		if m.Cost == nil && m.Requests > 0 {
			fmt.Fprintln(&b, text.Indent("its prices are unknown; "+priceAdvice(m.Name), indent))
		}
	}
	return b.String()
}
