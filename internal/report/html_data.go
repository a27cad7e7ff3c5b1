package report

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/result"
)

// pageData is the run, and all that the formats work out from it, so that the page's script only draws.
// In these types a field hides the embedded one that has its name in JSON.
type pageData struct {
	*result.Run
	Scenarios []pageScenario `json:"scenarios"`
	Gate      *pageGate      `json:"gate,omitempty"`
	Fuzz      *pageFuzz      `json:"fuzz,omitempty"`
	Command   string         `json:"command,omitempty"`

	Counts     string              `json:"counts"`
	Next       []nextStep          `json:"next,omitempty"`
	Gaps       []gap               `json:"gaps,omitempty"`
	Large      bool                `json:"large,omitempty"`
	Causes     []pageCause         `json:"causes,omitempty"`
	WrongCalls []hitrate.WrongCall `json:"wrongCalls,omitempty"`
	Tools      []hitrate.Part      `json:"tools,omitempty"`
	Tags       []hitrate.Part      `json:"tags,omitempty"`
	Shared     []pageWarning       `json:"sharedWarnings,omitempty"`
	// Table has for each line of the table of models the indexes of its scenarios, or -1.
	Table [][]int `json:"table,omitempty"`
}

type pageScenario struct {
	*result.Scenario
	Steps    []pageStep    `json:"steps,omitempty"`
	Failures []pageFailure `json:"failures"`

	// ID names the scenario in a link, in this run and in the next.
	ID       string   `json:"id"`
	About    []string `json:"about,omitempty"` // the tools
	Standing string   `json:"standing,omitempty"`
	Blame    []int    `json:"blame,omitempty"` // indexes into the gate's edits
	IsCase   bool     `json:"isCase,omitempty"`
}

type pageStep struct {
	*result.Step
	// Arguments is text, because a browser's JSON would round large numbers and reorder keys.
	Arguments string `json:"arguments,omitempty"`
}

type pageFailure struct {
	*result.Failure
	Want marked    `json:"want,omitempty"`
	Got  marked    `json:"got,omitempty"`
	Diff *pageDiff `json:"diff,omitempty"`
}

type pageDiff struct {
	*result.Diff
	Changes []pageChange `json:"changes"`
}

type pageChange struct {
	Path  string   `json:"path"`
	Lines []marked `json:"lines"`
}

type pageCause struct {
	Title     string `json:"title"`
	WrongTool bool   `json:"wrongTool,omitempty"`
	Scenarios []int  `json:"scenarios"` // indexes
}

type pageWarning struct {
	Text      string `json:"text"`
	Scenarios []int  `json:"scenarios"` // indexes
}

type pageFuzz struct {
	*result.Fuzz
	Seed uint64 `json:"seed,string"` // which a browser would round
}

type pageGate struct {
	Baseline string     `json:"baseline"`
	Facts    []gateFact `json:"facts"`
	Edits    []pageEdit `json:"edits,omitempty"`

	indexes map[result.Edit]int
}

type pageEdit struct {
	Subject string `json:"subject"`
	Before  marked `json:"before,omitempty"`
	After   marked `json:"after,omitempty"`
}

func pageDataOf(run *result.Run, o Options) pageData {
	groups := groupByCause(run)
	d := digestOf(run, groups)
	data := pageData{
		Run:        run,
		Scenarios:  []pageScenario{},
		Gate:       pageGateOf(run),
		Command:    text.Shell(run.Command...),
		Counts:     Counts(run),
		Next:       nextSteps(run, o.RunFile),
		Gaps:       coverageGaps(run),
		Large:      isLarge(run),
		WrongCalls: d.WrongCalls,
		Tools:      d.Tools,
		Tags:       d.Tags,
	}
	if run.Fuzz != nil {
		data.Fuzz = &pageFuzz{run.Fuzz, run.Fuzz.Seed}
	}
	indexOf := map[*result.Scenario]int{nil: -1}
	cases := casesByPlace(run)
	ids := linkNames{}
	for i := range run.Scenarios {
		s := &run.Scenarios[i]
		indexOf[s] = i
		out := pageScenarioOf(s)
		out.ID = ids.next(s, d.several)
		out.IsCase = cases[s.Place.String()] != nil
		if s.Gate != nil && data.Gate != nil {
			out.Blame = data.Gate.add(s.Gate.Blame)
		}
		data.Scenarios = append(data.Scenarios, out)
	}
	indexes := func(list []*result.Scenario) (at []int) {
		for _, s := range list {
			at = append(at, indexOf[s])
		}
		return at
	}
	for _, g := range groups {
		data.Causes = append(data.Causes, pageCause{g.Title, g.wrongTool, indexes(g.Scenarios)})
	}
	for _, w := range shareWarnings(run) {
		data.Shared = append(data.Shared, pageWarning{w.Text, indexes(w.Scenarios)})
	}
	if models, lines := hitrate.SideBySide(run); len(models) > 1 {
		for _, line := range lines {
			data.Table = append(data.Table, indexes(line.ByModel))
		}
	}
	return data
}

func pageScenarioOf(s *result.Scenario) pageScenario {
	out := pageScenario{Scenario: s, Failures: []pageFailure{}, About: hitrate.ToolsOf(s), Standing: standingOf(s)}
	for n := range s.Steps {
		step := pageStep{Step: &s.Steps[n]}
		if step.Step.Arguments != nil {
			step.Arguments = jsonval.String(jsonval.Of(step.Step.Arguments))
		}
		out.Steps = append(out.Steps, step)
	}
	for n := range s.Failures {
		out.Failures = append(out.Failures, pageFailureOf(&s.Failures[n]))
	}
	return out
}

func pageFailureOf(f *result.Failure) pageFailure {
	out := pageFailure{Failure: f}
	want, got := markFailure(*f)
	if f.Want != "" {
		out.Want = want
	}
	if f.Got != "" {
		out.Got = got
	}
	if f.Diff != nil {
		out.Diff = &pageDiff{Diff: f.Diff, Changes: []pageChange{}}
		for _, change := range f.Diff.Changes {
			out.Diff.Changes = append(out.Diff.Changes, pageChange{text.Visible(change.Path), markLines(change.Lines)})
		}
	}
	return out
}

func pageGateOf(run *result.Run) *pageGate {
	if run.Gate == nil {
		return nil
	}
	g := &pageGate{Baseline: run.Gate.Baseline, Facts: gateFacts(run), indexes: map[result.Edit]int{}}
	g.add(run.Gate.Edits)
	return g
}

// add returns the indexes of some edits, and lists those that are new.
func (g *pageGate) add(edits []result.Edit) (at []int) {
	for _, e := range edits {
		if _, known := g.indexes[e]; !known {
			g.indexes[e] = len(g.Edits)
			g.Edits = append(g.Edits, pageEditOf(e))
		}
		at = append(at, g.indexes[e])
	}
	return at
}

func pageEditOf(e result.Edit) pageEdit {
	out := pageEdit{Subject: subject(e)}
	switch {
	case e.Before != "" && e.After != "":
		out.Before, out.After = markChanges(e.Before, e.After)
	case e.Before != "":
		out.Before = marked{e.Before}
	case e.After != "":
		out.After = marked{e.After}
	}
	return out
}

// linkNames holds the names that links have so far, and how often each was wanted.
type linkNames map[string]int

// next returns a scenario's name as a part of an address. A name that is taken gets a number.
func (taken linkNames) next(s *result.Scenario, withModel bool) string {
	name := s.Name
	if withModel {
		name = title(s)
	}
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	id := strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
	taken[id]++
	if taken[id] > 1 || id == "" {
		return id + "." + strconv.Itoa(taken[id]) // no name keeps a dot
	}
	return id
}
