package advise

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/internal/format/wording"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/run/trial"
)

const bytesPerToken = 4

// prove accepts a rewrite if it clearly helps the targets, on held phrasings too, and clearly harms nothing.
func (f *Fixer) prove(ctx context.Context, targets []*wording.Target, set wording.Set) (*wording.Proof, error) {
	reworded, err := set.Apply(f.Catalog)
	if err != nil {
		return nil, err
	}
	sides := []trial.Variant{{Catalog: f.Catalog}, {Catalog: reworded}} // before and after
	p := &wording.Proof{Wording: set}
	for _, c := range set {
		old, _ := c.Old(f.Catalog)
		p.Replaced = append(p.Replaced, old)
		p.Tokens += (len(c.Text) - len(old)) / bytesPerToken
	}
	f.Progress("confirming on fresh trials")
	gain, err := f.confirm(ctx, sides, targets)
	if err != nil {
		return nil, err
	}
	p.Targets, p.Held = gain.rows(), gain.held()
	p.Reason = gain.shortcoming(gain.compare(1))
	if p.Reason != "" {
		return p, nil
	}
	harmed, err := f.checkOthers(ctx, p, reworded, targets)
	if err != nil {
		return nil, err
	}
	if harmed {
		p.Reason = loss(p.Others)
		return p, nil
	}
	p.Accepted = true
	p.Reason = "a clear gain, and no clear loss elsewhere"
	return p, nil
}

func loss(rows []wording.Row) string {
	if i := slices.IndexFunc(rows, func(r wording.Row) bool { return r.Direction == stats.Worse }); i >= 0 {
		return fmt.Sprintf("a clear loss on %q", rows[i].Name)
	}
	return "a clear loss over several scenarios taken together"
}

// checkOthers reports whether the new wording harms the scenarios that were no targets, by the gate's test.
func (f *Fixer) checkOthers(
	ctx context.Context, p *wording.Proof, reworded *catalog.Catalog, targets []*wording.Target,
) (harmed bool, err error) {
	others := f.others(targets)
	if len(others) == 0 {
		return false, nil
	}
	f.Progress("running the other scenarios again")
	tools := contested(targets)
	for _, c := range p.Wording {
		tools = append(tools, c.Tool)
	}
	found, err := f.Compare(ctx, f.Catalog, reworded, others, func(expected []string) bool {
		concerned := func(name string) bool { return slices.Contains(tools, name) }
		return len(others) <= stats.SmallSuite || slices.ContainsFunc(expected, concerned)
	})
	for i, finding := range found.Findings {
		if finding.Before == nil {
			p.Screened++
			continue
		}
		row := wording.Row{Name: others[i].Name, Pair: stats.Pair{Before: finding.Before.Count(), After: finding.Count()}}
		if finding.Phrasings != nil {
			row.Name = nameOfPart(row.Name, finding.Phrasings)
		}
		row.Direction = finding.Direction
		p.Others = append(p.Others, row)
		harmed = harmed || row.Direction == stats.Worse
	}
	if found.Suite != nil {
		row := wording.Row{Name: "the others as a whole", Pair: found.Suite.Totals()}
		if found.Suite.Confirmed {
			row.Direction = stats.Worse
			harmed = true
		}
		p.Others = append(p.Others, row)
	}
	return harmed, err
}
