package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/result"
)

// promptLayout is what the rows of prompt scenarios share.
type promptLayout struct {
	name, model, score int // the widths of columns; model is 0 if there is only one
	// repeats holds the scenarios that lack a verdict for the reason just given.
	repeats map[*result.Scenario]bool
	// diagnosesApart is set if the diagnoses stand together at the end.
	diagnosesApart bool
	// blamed holds the edits that have been shown.
	blamed map[result.Edit]bool
}

// widestName keeps one long name from pushing all rows out of sight.
const widestName = 44

// shownPrompt is how much of a prompt is shown without --verbose.
const shownPrompt = 400

func (t *terminal) layoutPrompts(run *result.Run) {
	l := promptLayout{
		repeats:        map[*result.Scenario]bool{},
		diagnosesApart: severalDiagnosed(run),
		blamed:         map[result.Edit]bool{},
	}
	models := map[string]bool{}
	lastError := ""
	for i := range run.Scenarios {
		s := &run.Scenarios[i]
		if s.Kind != result.KindPrompt || s.Verdict == result.Skipped {
			continue
		}
		l.name = max(l.name, min(text.Width(text.Line(s.Name)), widestName))
		l.score = max(l.score, len(fraction(s.Hits, s.Trials)))
		if s.Verdict == result.Error && len(s.Failures) == 1 {
			l.repeats[s] = s.Failures[0].Message == lastError && len(s.Samples) == 0
			lastError = s.Failures[0].Message
		}
		if s.Model != "" {
			models[s.Model] = true
			l.model = max(l.model, text.Width(text.Line(s.Model)))
		}
	}
	if len(models) < 2 {
		l.model = 0
	}
	t.prompts = l
}

// bar is full or empty only when the rate is.
func bar(rate float64) string {
	const cells = 5
	full := min(max(int(math.Round(rate*cells)), 0), cells)
	if rate > 0 && rate < 1 {
		full = min(max(full, 1), cells-1)
	}
	return strings.Repeat("█", full) + strings.Repeat("░", cells-full)
}

// promptHeading returns a prompt scenario's line, after its mark.
func (t *terminal) promptHeading(s *result.Scenario) string {
	parts := []string{text.Pad(text.Line(s.Name), t.prompts.name) + " "}
	if t.prompts.model > 0 {
		parts = append(parts, text.Pad(text.Line(s.Model), t.prompts.model))
	}
	if s.Trials > 0 {
		parts = append(parts,
			t.paint(colourOf(s.Verdict), bar(hitrate.Count(s).Rate())),
			fmt.Sprintf("%*s %4s", t.prompts.score, fraction(s.Hits, s.Trials), hitPercent(s)),
			t.paint(dim, interval(s.Interval)))
	}
	switch {
	case t.prompts.repeats[s]:
		parts = append(parts, "no verdict, as above")
	case s.Verdict == result.Error:
		parts = append(parts, "no verdict")
	case hitrate.ByBaseline(s):
		parts = append(parts, t.standing(s))
	case s.Borderline:
		parts = append(parts, t.paint(yellow, "borderline"))
	case s.Verdict == result.Fail && s.Trials > 0 && !hitrate.Count(s).Reaches(s.Threshold):
		parts = append(parts, "below "+hitrate.Percent(s.Threshold))
	}
	if s.Gate != nil && !hitrate.ByBaseline(s) {
		parts = append(parts, t.standing(s))
	}
	if judged := judgedBy(s); judged != "" {
		parts = append(parts, t.paint(dim, judged))
	}
	if s.Unsure {
		parts = append(parts, t.paint(dim, unsureMark))
	}
	return strings.Join(parts, "  ")
}

// promptDetails prints what stands under that line. It also serves Details,
// where there is no layout.
func (t *terminal) promptDetails(s *result.Scenario) {
	if t.prompts.repeats[s] {
		return
	}
	for _, f := range s.Failures {
		f.Place.Text = "" // one line of an expectation says too little
		t.failure(f)
	}
	t.prompt(s)
	if noNews := hitrate.ByBaseline(s) && s.Verdict == result.Pass; !noNews || t.Verbose {
		t.outcomes(s)
		t.phrasings(s)
	}
	t.transcripts(s)
	t.blame(s.Gate)
	if s.Errors > 0 && s.Verdict != result.Error {
		causes := text.Line(strings.Join(s.ErrorCauses, "; "))
		t.lines(indent, text.Count(s.Errors, "provider error")+", not counted: "+causes)
	}
	t.warnings(s)
	if !t.prompts.diagnosesApart {
		t.diagnosis(s.Diagnosis)
	}
}

// prompt prints the one wording of a scenario that failed. Several stand with their scores, in phrasings.
func (t *terminal) prompt(s *result.Scenario) {
	failed := s.Verdict == result.Fail || s.Verdict == result.KnownFailure
	if len(s.Phrasings) == 1 && (failed || t.Verbose) {
		t.lines(indent, `prompt: "`+text.Line(t.clip(s.Phrasings[0].Prompt, shownPrompt))+`"`)
	}
}

// outcomes lists what was called. For a pass, only the misses are news.
func (t *terminal) outcomes(s *result.Scenario) {
	list := hitrate.Outcomes(s.Samples)
	if s.Verdict != result.Fail && !t.Verbose {
		list = slices.DeleteFunc(list, func(o hitrate.Outcome) bool { return o.Hit })
	}
	shown := t.limit(len(list), hitrate.ShownOutcomes)
	var rows [][]string
	for _, o := range list[:shown] {
		mark, why := t.paint(green, "✓"), text.Line(o.Why())
		if !o.Hit {
			mark = t.paint(red, "✗")
		}
		if !t.Verbose {
			why = text.Clip(why, 160)
		} else if len(o.Calls) > 0 && !s.Unchecked {
			why = strings.TrimSpace(why + "  " + text.Line(o.Calls[len(o.Calls)-1].Arguments))
		}
		rows = append(rows, []string{text.Line(o.Tool), fmt.Sprint(o.Count), mark + "  " + why})
	}
	t.columns(indent, "<><", rows)
	t.more(indent, len(list)-shown)
}

func (t *terminal) phrasings(s *result.Scenario) {
	missed := slices.ContainsFunc(s.Phrasings, func(p result.Phrasing) bool { return p.Hits < p.Trials })
	if len(s.Phrasings) < 2 || !missed && !t.Verbose && s.Verdict != result.Fail {
		return
	}
	var rows [][]string
	for _, p := range s.Phrasings {
		rows = append(rows, []string{fraction(p.Hits, p.Trials), `"` + text.Line(t.clip(p.Prompt, shownPrompt)) + `"`})
	}
	t.columns(indent, "><", rows)
}

func (t *terminal) diagnosis(d *result.Diagnosis) {
	if d == nil {
		return
	}
	t.labelled("Diagnosis:", d.Diagnosis)
	t.labelled("Suggestion:", d.Suggestion)
	t.labelled("No diagnosis:", d.Error)
	if d.Error == "" {
		t.aside(indent, "That is the opinion of "+d.Advisor+`; "mcprove fix" puts wording to the test.`)
	}
}

// labelled prints a paragraph, if there is one.
func (t *terminal) labelled(label, words string) {
	if words != "" {
		wrapped := text.Wrap(label+" "+text.Safe(words), t.Width-len(indent))
		t.printf("%s\n", text.Indent(t.paint(bold, label)+strings.TrimPrefix(wrapped, label), indent))
	}
}
