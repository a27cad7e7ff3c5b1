package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/result"
)

// unsureMark points from a hit rate to its footnote.
const unsureMark = "(1)"

func isUnsure(s result.Scenario) bool { return s.Unsure }

// promptFooter prints footnotes, tables and costs before the summary.
func (t *terminal) promptFooter(run *result.Run) {
	t.sideBySide(run)
	if !isLarge(run) { // whose digest ranks them
		for _, m := range run.Models {
			t.confusion(m)
		}
	}
	if strings.Contains(t.out.String(), t.paint(dim, unsureMark)) && slices.ContainsFunc(run.Scenarios, isUnsure) {
		t.gap()
		t.printf("%s\n", t.paint(dim, unsureMark+" Too few runs to be sure. Use --runs auto."))
	}
	t.diagnoses(run)
	t.gate(run)
	if len(run.Models) > 0 {
		t.gap()
	}
	for _, m := range run.Models {
		t.model(m)
	}
}

// model prints a model's overall rate, where its answers came from, and the bill.
func (t *terminal) model(m result.Model) {
	var lines []string
	if m.Scenarios > 1 {
		rate := hitrate.Percent(m.Rate) + " " + interval(m.Interval)
		lines = append(lines, fmt.Sprintf("%s over %d scenarios", rate, m.Scenarios))
	}
	if m.Baseline {
		lines = append(lines, "no language model: it matches words, and arguments are unchecked")
	}
	if days := len(m.Recorded); days > 0 {
		when := "on " + m.Recorded[0]
		if days > 1 {
			when = "from " + m.Recorded[0] + " to " + m.Recorded[days-1]
		}
		lines = append(lines, text.Count(m.Reused, "answer")+" recorded "+when)
	}
	if m.Requests > 0 {
		lines = append(lines, spendingOf(m))
	}
	if lines != nil {
		t.printf("%s\n", text.Line(m.Name+": "+strings.Join(lines, "; ")+"."))
	}
}

// spendingOf returns a model's requests, tokens and cost in words.
func spendingOf(m result.Model) string {
	words := text.Count(m.Requests, "request")
	if m.FailedRequests > 0 {
		words += fmt.Sprintf(" (%d failed)", m.FailedRequests)
	}
	if m.Tokens.Input == 0 {
		return words
	}
	words += fmt.Sprintf(", %s tokens in (%s cached), %s out",
		thousands(m.Tokens.Input), thousands(m.Tokens.CacheRead), thousands(m.Tokens.Output))
	switch {
	case m.Cost == nil:
		return words
	case *m.Cost < 0.1:
		words += fmt.Sprintf(", $%.4f", *m.Cost)
	default:
		words += fmt.Sprintf(", $%.2f", *m.Cost)
	}
	if m.PricesDate != "" {
		words += " at prices of " + m.PricesDate
	}
	return words
}

// shownDifferences is how many rows the table of models has in a large run.
const shownDifferences = 10

// sideBySide prints the table of scenarios by model, the clear differences first. A large run has only those.
func (t *terminal) sideBySide(run *result.Run) {
	models, table := hitrate.SideBySide(run)
	if len(models) < 2 {
		return
	}
	differing := 0
	for differing < len(table) && table[differing].Differs() {
		differing++
	}
	hidden := 0
	if !t.Verbose && (isLarge(run) || t.FailuresOnly) {
		table = table[:min(differing, shownDifferences)]
		hidden = differing - len(table)
	}
	head, overall := []string{""}, []string{"overall"}
	languageModels := 0
	for _, m := range models {
		head = append(head, text.Line(m.Name))
		overall = append(overall, withRank(hitrate.Percent(m.Rate), m.BetterThan, nil))
		if !m.Baseline {
			languageModels++
		}
	}
	rows := [][]string{head}
	for _, line := range table {
		row := []string{text.Line(line.Name)}
		for _, s := range line.ByModel {
			row = append(row, rankedScore(s))
		}
		rows = append(rows, row)
	}
	t.gap()
	t.columns("", "<>", append(rows, overall))
	t.more("", hidden)
	switch {
	case differing > 0 || slices.ContainsFunc(models, func(m *result.Model) bool { return len(m.BetterThan) > 0 }):
		t.aside("", "▲ clearly better than another model, ▼ clearly worse. Other differences may be chance.")
	case languageModels > 1:
		t.aside("", "No clear difference between the language models.")
	}
}

func rankedScore(s *result.Scenario) string {
	if s == nil || !hitrate.Scored(s) {
		return "no verdict"
	}
	return withRank(fmt.Sprintf("%s %4s", fraction(s.Hits, s.Trials), hitPercent(s)), s.BetterThan, s.WorseThan)
}

func withRank(cell string, betterThan, worseThan []string) string {
	if len(worseThan) > 0 {
		cell = "▼ " + cell
	}
	if len(betterThan) > 0 {
		cell = "▲ " + cell
	}
	return cell
}

// confusion prints the matrix of expected and called tools, if it says more than
// one scenario does. One that is too wide becomes a list, the commonest first.
func (t *terminal) confusion(m result.Model) {
	wrong := hitrate.WrongCalls([]result.Model{m})
	if len(m.Confusion) < 2 || wrong == nil {
		return
	}
	t.gap()
	t.printf("Confusion of %s:\n", text.Line(m.Name))
	matrix := t.blank()
	matrix.columns(indent, "<>", confusionMatrix(m))
	if header, _, _ := strings.Cut(matrix.out.String(), "\n"); text.Width(header) <= t.Width {
		t.out.WriteString(matrix.out.String())
		return
	}
	var rows [][]string
	for _, w := range wrong {
		rows = append(rows, []string{text.Line(w.Expected), "→", text.Line(w.Called), strconv.Itoa(w.Trials)})
	}
	t.columns(indent, "<<<>", rows)
}

func confusionMatrix(m result.Model) [][]string {
	var called []string
	for _, counts := range m.Confusion {
		called = slices.AppendSeq(called, maps.Keys(counts))
	}
	slices.Sort(called)
	called = slices.Compact(called)
	rows := [][]string{{"expected \\ called"}}
	for _, got := range called {
		rows[0] = append(rows[0], text.Line(got))
	}
	for _, want := range slices.Sorted(maps.Keys(m.Confusion)) {
		row := []string{text.Line(want)}
		for _, got := range called {
			cell := "·"
			if n := m.Confusion[want][got]; n > 0 {
				cell = strconv.Itoa(n)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}
