package report

import (
	"cmp"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

// Changes returns the lines that say how a wording differs from its baseline.
func Changes(g *result.Gate) string {
	t := newTerminal(Options{})
	t.gateFacts(g, changeFacts(g))
	return text.Inert(t.out.String())
}

func (t *terminal) gate(run *result.Run) {
	if run.Gate != nil {
		t.gap()
		t.gateFacts(run.Gate, gateFacts(run))
	}
}

func (t *terminal) gateFacts(g *result.Gate, facts []gateFact) {
	const labels = 13
	t.printf("%s\n", t.paint(bold, text.Line("Against "+g.Baseline+":")))
	hanging := indent + strings.Repeat(" ", labels)
	for _, f := range facts {
		words := text.Wrap(text.Line(strings.TrimSpace(f.Ours+" "+f.Theirs)), max(t.Width-len(hanging), 30))
		t.printf("%s%s%s\n", indent, text.Pad(f.Label, labels), strings.TrimPrefix(text.Indent(words, hanging), hanging))
	}
}

func (t *terminal) standing(s *result.Scenario) string {
	colours := map[result.Status]style{result.StatusWorse: red, result.StatusBetter: green, result.StatusDrifted: yellow}
	return t.paint(cmp.Or(colours[s.Gate.Status], dim), text.Line(standingOf(s)))
}

// blame prints the edits that may have caused a loss.
func (t *terminal) blame(g *result.Standing) {
	if g == nil {
		return
	}
	for _, phrasing := range g.Phrasings {
		t.lines(indent, `on the phrasing "`+text.Line(text.Clip(phrasing, 100))+`"`)
	}
	label := "most likely to blame: "
	for _, e := range g.Blame {
		named := label + text.Line(subject(e))
		label = "or: "
		if t.prompts.blamed[e] {
			t.lines(indent, named+", as above")
			continue
		}
		if t.prompts.blamed != nil {
			t.prompts.blamed[e] = true
		}
		t.lines(indent, named)
		before, after := excerpts(e)
		t.editSide(red, "  - ", before)
		t.editSide(green, "  + ", after)
	}
}

func (t *terminal) editSide(colour style, sign, words string) {
	if words != "" {
		wrapped := text.Wrap(text.Line(words), max(t.Width-len(indent)-len(sign), 30))
		t.printf("%s\n", t.paint(colour, text.Indent(wrapped, indent+sign)))
	}
}

func (m *markdown) gate(run *result.Run) {
	if run.Gate == nil {
		return
	}
	m.printf("Against %s:\n\n", code(run.Gate.Baseline))
	for _, f := range gateFacts(run) {
		m.printf("- **%s**: %s\n", f.Label, strings.TrimSpace(f.Ours+" "+code(f.Theirs)))
	}
	m.printf("\n")
}
