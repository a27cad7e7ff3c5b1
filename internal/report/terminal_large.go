package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/result"
)

// How much a large run shows without --verbose. The digest and the summary share one screen.
const (
	shownOfGroup    = 20
	shownWrongCalls = 5
	shownCauses     = 3
	shownTools      = 5
	shownTagRows    = 8
)

// byCause prints a line for each pass, and then the failures in groups.
func (t *terminal) byCause(run *result.Run, groups []group) {
	for i := range run.Scenarios {
		if s := &run.Scenarios[i]; s.Verdict == result.Pass && !t.FailuresOnly {
			t.heading(s)
		}
	}
	for i := range run.Scenarios {
		if s := &run.Scenarios[i]; s.Verdict == result.KnownFailure {
			t.scenario(s)
		}
	}
	t.gap()
	for _, g := range groups {
		t.group(g)
	}
	t.spaced = groups != nil
}

func (t *terminal) group(g group) {
	clear(t.prompts.repeats) // a group has no "above"
	first := g.Scenarios[0]
	hasOwnDiagnosis := func(s *result.Scenario) bool { return s.Diagnosis != nil && !t.prompts.diagnosesApart }
	if g.plainMisses && !slices.ContainsFunc(g.Scenarios, hasOwnDiagnosis) {
		if t.spaced {
			t.gap()
		}
		count := text.Count(len(g.Scenarios), "scenario")
		t.printf("%s %s  %s\n", t.mark(result.Fail), t.paint(bold, text.Line(g.Title)), t.paint(dim, count))
		t.members(g.Scenarios)
		t.spaced = false
		return
	}
	t.gap()
	t.scenario(first)
	if rest := g.Scenarios[1:]; len(rest) > 0 {
		t.printf("%s%s\n", indent, t.paint(bold, fmt.Sprintf("%d more with this cause:", len(rest))))
		t.members(rest, first)
	}
	t.spaced = true
}

// members prints a line for each scenario of a group, with what sets it apart from those shown in full.
func (t *terminal) members(list []*result.Scenario, shown ...*result.Scenario) {
	told := map[string]bool{}
	for _, s := range shown {
		told[particulars(s)] = true
	}
	for _, s := range list[:min(len(list), shownOfGroup)] {
		t.member(s)
		if own := particulars(s); own != "" && !told[own] {
			t.printf("%s%s%s\n", indent, indent, text.Line(text.Visible(own)))
		}
	}
	t.more(indent, len(list)-shownOfGroup)
}

// member prints a scenario's score, name, prompt and place. In a window that is too narrow, the prompt stands below.
func (t *terminal) member(s *result.Scenario) {
	name := text.Line(s.Name)
	if s.Trials > 0 {
		name = fmt.Sprintf("%*s  %s", t.prompts.score, fraction(s.Hits, s.Trials), name)
	}
	if hitrate.ByBaseline(s) {
		name += "  (" + text.Line(standingOf(s)) + ")"
	}
	place := s.Place
	if len(s.Failures) > 0 {
		place = cmp.Or(s.Failures[0].Place, place)
	}
	place.Column = 0
	where := text.Line(place.String())
	prompt := ""
	if worst := worstPrompt(s); worst != "" && worst != s.Name && s.Trials > 0 {
		prompt = `  "` + text.Line(text.Clip(worst, shownPrompt)) + `"`
	}
	if t.wraps && text.Width(indent+name+prompt+"  "+where) > t.Width && prompt != "" {
		t.printf("%s%s  %s\n", indent, name, t.paint(dim, where))
		t.lines(indent+indent, text.Wrap(prompt, t.Width-2*len(indent)))
		return
	}
	t.printf("%s\n", strings.TrimRight(indent+name+prompt+"  "+t.paint(dim, where), " "))
}

// worstPrompt returns the phrasing that missed most often.
func worstPrompt(s *result.Scenario) string {
	if len(s.Phrasings) == 0 {
		return ""
	}
	byMisses := func(a, b result.Phrasing) int { return (a.Trials - a.Hits) - (b.Trials - b.Hits) }
	return slices.MaxFunc(s.Phrasings, byMisses).Prompt
}

// particulars returns in one line the evidence that the scenarios of a group may not share.
func particulars(s *result.Scenario) string {
	const longest = 160
	var parts []string
	misses := slices.DeleteFunc(hitrate.Outcomes(s.Samples), func(o hitrate.Outcome) bool { return o.Hit })
	for _, o := range misses[:min(len(misses), 3)] {
		if why := o.Why(); why != "" || len(misses) > 1 {
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%d× %s, %s", o.Count, o.Tool, text.Clip(why, longest)), ", "))
		}
	}
	for _, f := range s.Failures {
		switch {
		case f.Want != "":
			parts = append(parts, "want "+text.Clip(f.Want, longest)+", got "+text.Clip(f.Got, longest))
		case f.Got != "":
			parts = append(parts, "got "+text.Clip(f.Got, longest))
		}
	}
	return strings.Join(parts, "; ")
}

func (t *terminal) digest(d digest) {
	t.gap()
	var rows [][]string
	for _, w := range d.WrongCalls {
		rows = append(rows, []string{strconv.Itoa(w.Trials), text.Line(d.label(w.Expected+" → "+w.Called, w.Model))})
	}
	t.ranking("Commonest confusions", "in trials", "><", rows, shownWrongCalls)

	rows = nil
	for _, g := range d.Causes {
		rows = append(rows, []string{strconv.Itoa(len(g.Scenarios)), text.Line(g.Title)})
	}
	t.ranking("Commonest causes", "in scenarios", "><", rows, shownCauses)

	rows = nil
	for _, p := range d.Tools {
		failed := fmt.Sprintf("%d of %d failed", p.Failed, p.Scenarios)
		rows = append(rows, []string{hitrate.Percent(p.Rate), failed, text.Line(d.label(p.Name, p.Model))})
	}
	t.ranking("Worst tools", "with their rates", ">><", rows, shownTools)
	t.tags(d)
}

// ranking prints the first rows of a list.
func (t *terminal) ranking(heading, unit, align string, rows [][]string, usual int) {
	if rows == nil {
		return
	}
	shown := t.limit(len(rows), usual)
	if shown < len(rows) {
		unit += fmt.Sprintf("; %d of %d", shown, len(rows))
	}
	t.printf("%s %s\n", t.paint(bold, heading), t.paint(dim, "("+unit+")"))
	t.columns(indent, align, rows[:shown])
}

// tags prints the rate of each tag, in as many columns as fit.
func (t *terminal) tags(d digest) {
	if len(d.Tags) == 0 {
		return
	}
	var cells []string
	widest := 0
	for _, p := range d.Tags {
		cell := fmt.Sprintf("%4s %s (%d)", hitrate.Percent(p.Rate), text.Line(d.label(p.Name, p.Model)), p.Scenarios)
		cells = append(cells, cell)
		widest = max(widest, text.Width(cell))
	}
	perRow := max((t.Width-len(indent)+2)/(widest+2), 1)
	shown := t.limit(len(cells), perRow*shownTagRows)
	t.printf("%s %s\n", t.paint(bold, "Rate of each tag"), t.paint(dim, "(with its scenarios)"))
	t.columns(indent, "<", slices.Collect(slices.Chunk(cells[:shown], perRow)))
	t.more(indent, len(cells)-shown)
}
