package report

import (
	"cmp"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

var csvHeader = []string{
	"name", "kind", "model", "verdict", "hits", "trials", "errors", "rate", "low", "high", "threshold",
	"duration_ms", "file", "line", "tags", "message",
}

// writeCSV writes a row for each scenario and model.
func writeCSV(w io.Writer, run *result.Run, _ Options) error {
	rows := [][]string{csvHeader}
	for i := range run.Scenarios {
		rows = append(rows, csvRow(&run.Scenarios[i]))
	}
	if why := unfinished(run); why != nil {
		rows = append(rows, csvRow(why))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func csvRow(s *result.Scenario) []string {
	var hits, trials, errors, rate, low, high, threshold, line string
	if s.Kind == result.KindPrompt && s.Verdict != result.Skipped && !s.NotRun {
		hits, trials, errors = strconv.Itoa(s.Hits), strconv.Itoa(s.Trials), strconv.Itoa(s.Errors)
		threshold = decimal(s.Threshold)
	}
	if s.Trials > 0 && len(s.Interval) == 2 {
		rate, low, high = decimal(float64(s.Hits)/float64(s.Trials)), decimal(s.Interval[0]), decimal(s.Interval[1])
	}
	if s.Place.Line > 0 {
		line = strconv.Itoa(s.Place.Line)
	}
	return []string{
		cell(s.Name), string(s.Kind), cell(s.Model), string(s.Verdict), hits, trials, errors, rate, low, high, threshold,
		decimal(s.DurationMs), cell(s.Place.File), line, cell(strings.Join(s.Tags, ",")),
		cell(cmp.Or(cause(s), standingOf(s))),
	}
}

func decimal(x float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', 4, 64), "0"), ".")
}

// formula matches where a spreadsheet would start to calculate: at the start of
// a cell, which in many locales is also after a semicolon or a tab.
var formula = text.Pattern(`((?:^|[;\t])[\s\p{Z}"]*)([-=+@＝＋－＠])`)

// cell keeps text from being run as a formula.
func cell(s string) string { return formula().ReplaceAllString(text.Inert(text.Line(s)), "$1'$2") }
