package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/internal/check/stats"
	"github.com/mcprove/mcprove/result"
)

// needs says what a scenario's hit rate is held to.
func needs(s *result.Scenario) string {
	if hitrate.ByBaseline(s) {
		return "no loss"
	}
	return hitrate.Percent(s.Threshold)
}

func counted(c result.Count) string { return fraction(c.Hits, c.Trials) }

// standingOf says in a few words how a scenario stands beside the baseline, or returns "".
func standingOf(s *result.Scenario) string {
	g := s.Gate
	if g == nil {
		return ""
	}
	var words string
	switch g.Status {
	case result.StatusNew, result.StatusEdited:
		return string(g.Status) + ", so judged by its threshold"
	case result.StatusWorse:
		return "worse, from " + counted(g.Before)
	case result.StatusBetter:
		return "better, from " + counted(g.Before)
	case result.StatusStored:
		words = "stored " + g.Measured
	case result.StatusCleared:
		words = "no clear change from " + counted(g.Before)
	case result.StatusDrifted:
		words = "drift, baseline " + counted(g.Stored)
	default:
		words = "baseline " + counted(g.Stored)
	}
	if g.KnownMiss {
		words += ", known miss"
	}
	return words
}

// subject names what an edit changed.
func subject(e result.Edit) string {
	switch e.Kind {
	case result.ToolAdded:
		return "the new tool " + e.Tool
	case result.ToolRemoved:
		return "the removal of " + e.Tool
	case result.DescriptionEdited:
		return "the description of " + e.Tool
	case result.ParametersEdited:
		if e.Param != "" {
			return "the parameter " + e.Param + " of " + e.Tool
		}
		return "the parameters of " + e.Tool
	case result.LoadingEdited:
		return "the loading of " + e.Tool
	case result.ToolsReordered:
		return "the order of the tools"
	case result.SystemEdited:
		return "the system prompt"
	}
	return "the instructions"
}

// shownEdit is how many characters of each side of an edit are shown.
const shownEdit = 300

// excerpts returns the two sides of an edit, less most of what they begin and end with alike.
func excerpts(e result.Edit) (before, after string) {
	const context = 40
	flat := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	if flat(e.Before) != flat(e.After) {
		e.Before, e.After = flat(e.Before), flat(e.After)
	}
	a, b := []rune(e.Before), []rune(e.After)
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	cut := func(side []rune) string {
		if len(a) <= shownEdit && len(b) <= shownEdit {
			return string(side)
		}
		from, to := max(head-context, 0), min(len(side)-tail+context, len(side))
		words := string(side[from:to])
		if from > 0 {
			words = "…" + words
		}
		if to < len(side) {
			words += "…"
		}
		return text.Clip(words, shownEdit)
	}
	return cut(a), cut(b)
}

// gateFact is one line of a gate's summary. Ours are our own words, and theirs may hold a user's.
type gateFact struct{ Label, Ours, Theirs string }

// gateFacts says what changed, what came of it, and what the run would have caught.
func gateFacts(run *result.Run) []gateFact {
	facts := changeFacts(run.Gate)
	add := func(label, ours, theirs string) {
		if ours != "" {
			facts = append(facts, gateFact{label, ours, theirs})
		}
	}
	add("Scenarios", tally(run.Scenarios), "")
	var gains []string
	for i := range run.Scenarios {
		if s := &run.Scenarios[i]; s.Gate != nil && s.Gate.Status == result.StatusBetter {
			gains = append(gains, fmt.Sprintf("%s (%s to %s)", s.Name, counted(s.Gate.Before), counted(s.Gate.After)))
		}
	}
	if gains != nil {
		facts = append(facts, gateFact{Label: "Better", Theirs: text.List(gains, 5)})
	}
	checks := checksByModel(run.Gate.Checks)
	for _, c := range checks {
		model := ""
		if len(checks) > 1 {
			model = "on " + c.Model
		}
		add("As a whole", wholeSuite(c), model)
		add("Would catch", catches(c.Catches), model)
	}
	worse := func(s result.Scenario) bool { return s.Gate != nil && s.Gate.Status == result.StatusWorse }
	lost := func(c result.GateCheck) bool { return c.Lost }
	if slices.ContainsFunc(run.Scenarios, worse) || slices.ContainsFunc(checks, lost) {
		add("Next", `undo the edit, or accept the loss with "mcprove baseline"`, "")
	}
	return facts
}

func changeFacts(g *result.Gate) []gateFact {
	if len(g.Edits) == 0 {
		return []gateFact{{Label: "Changed", Ours: "nothing that the model sees, so the stored rates stand"}}
	}
	var subjects []string
	for _, e := range g.Edits {
		name := cmp.Or(e.Tool, subject(e))
		if e.Kind == result.ToolAdded || e.Kind == result.ToolRemoved {
			name += " (" + string(e.Kind) + ")"
		}
		subjects = append(subjects, name)
	}
	tokens := fmt.Sprintf("about %+d in each request, from %s to %s",
		g.TokensAfter-g.TokensBefore, thousands(g.TokensBefore), thousands(g.TokensAfter))
	if g.TokensAfter == g.TokensBefore {
		tokens = "about " + thousands(g.TokensAfter) + " in each request, as before"
	}
	return []gateFact{{Label: "Changed", Theirs: text.List(slices.Compact(subjects), 12)}, {Label: "Tokens", Ours: tokens}}
}

// tally counts the scenarios by their standing.
func tally(scenarios []result.Scenario) string {
	count := map[result.Status]int{}
	touched, knownMisses := 0, 0
	for i := range scenarios {
		g := scenarios[i].Gate
		if g == nil || scenarios[i].Verdict == result.Error {
			continue
		}
		count[g.Status]++
		if g.Touched {
			touched++
		}
		if g.KnownMiss && g.Status != result.StatusWorse && g.Status != result.StatusBetter {
			knownMisses++
		}
	}
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(count[result.StatusWorse], "worse")
	add(count[result.StatusBetter], "better")
	add(count[result.StatusDrifted], "drifted")
	add(count[result.StatusScreened]+count[result.StatusCleared], "with no clear change")
	add(count[result.StatusStored], "stored")
	add(count[result.StatusNew], "new")
	add(count[result.StatusEdited], "edited")
	standings := strings.Join(parts, ", ")
	parts = nil
	add(touched, "touched by the change")
	if knownMisses == 1 {
		add(1, "known miss")
	} else {
		add(knownMisses, "known misses")
	}
	return strings.TrimSuffix(standings+"; "+strings.Join(parts, ", "), "; ")
}

// checksByModel joins the checks of shards. A scenario is only as safe as in the
// weakest, while a loss in all of them needs only one to catch it.
func checksByModel(checks []result.GateCheck) (joined []result.GateCheck) {
	for _, c := range checks {
		i := slices.IndexFunc(joined, func(known result.GateCheck) bool { return known.Model == c.Model })
		if i < 0 {
			joined = append(joined, c)
			continue
		}
		sum := &joined[i]
		sum.Before = result.Count(stats.Count(sum.Before).Plus(stats.Count(c.Before)))
		sum.After = result.Count(stats.Count(sum.After).Plus(stats.Count(c.After)))
		sum.Lost = sum.Lost || c.Lost
		a, b := sum.Catches, c.Catches
		sum.Catches = nil
		if a != nil && b != nil {
			suite := min(cmp.Or(a.Suite, b.Suite), cmp.Or(b.Suite, a.Suite))
			sum.Catches = &result.Sensitivity{Touched: max(a.Touched, b.Touched), Other: max(a.Other, b.Other), Suite: suite}
		}
	}
	return joined
}

func wholeSuite(c result.GateCheck) string {
	if c.Before.Trials == 0 {
		return ""
	}
	verdict := "no clear loss"
	if c.Lost {
		verdict = "worse"
	}
	return fmt.Sprintf("%s, at %s in the old wording and %s in the new", verdict, counted(c.Before), counted(c.After))
}

func catches(s *result.Sensitivity) string {
	if s == nil {
		return ""
	}
	var parts []string
	add := func(loss float64, where string) {
		if loss > 0 {
			parts = append(parts, text.Count(int(math.Round(100*loss)), "point")+" "+where)
		}
	}
	add(s.Touched, "in a reliable touched scenario")
	add(s.Other, "in a reliable untouched one")
	add(s.Suite, "in all at once")
	if parts == nil {
		return "little, as no scenario is reliable enough to show a loss"
	}
	return "9 times in 10 (simulated), a loss of " + strings.Join(parts, ", or of ")
}
