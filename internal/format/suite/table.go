package suite

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/scenario"
)

// A table is a CSV file as one separator splits it.
type table struct {
	separator rune
	rows      []row // those that are not empty
	header    int   // an index into rows
	missing   []string
}

type row struct {
	line   int
	cells  []string
	quoted []bool // for each cell
	err    error
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r row) countFilled() int {
	return len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return !filled(cell) }))
}

// names reads a row as a header. A needed name that no cell spells exactly may be there in another case.
func (r row) names(needed []string) []string {
	var names []string
	for _, cell := range r.cells {
		name, _ := columnName(cell)
		names = append(names, name)
	}
	for _, name := range needed {
		inOtherCase := func(cell string) bool { return strings.EqualFold(cell, name) && !slices.Contains(needed, cell) }
		if i := slices.IndexFunc(names, inOtherCase); i >= 0 && !slices.Contains(names, name) {
			names[i] = name
		}
	}
	return names
}

// splitTable takes for the header the first row that has the most of the needed names.
func splitTable(data []byte, separator rune, padded bool, needed []string) table {
	t := table{separator: separator, missing: needed}
	lines := bytes.Split(data, []byte("\n"))
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = padded && separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return t
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			t.rows = append(t.rows, row{line: broken.StartLine, err: broken.Err})
			continue
		}
		r := row{cells: cells}
		r.line, _ = reader.FieldPos(0)
		if r.countFilled() == 0 {
			continue
		}
		for i, cell := range cells {
			line, column := reader.FieldPos(i)
			quoted := bytes.HasPrefix(lines[line-1][column-1:], []byte(`"`))
			r.quoted = append(r.quoted, quoted)
			if padded && !quoted {
				cells[i] = strings.TrimSpace(cell)
			}
		}
		names := r.names(needed)
		missing := slices.DeleteFunc(slices.Clone(needed), func(name string) bool { return slices.Contains(names, name) })
		if len(missing) < len(t.missing) {
			t.header = len(t.rows)
			t.missing = missing
		}
		t.rows = append(t.rows, r)
	}
}

// findTable lets the names that a scenario needs settle the separator and the
// header. Spaces around cells are padding only if the header has them too.
func findTable(data []byte, needed []string) table {
	var best table
	for _, padded := range []bool{false, true} {
		for _, separator := range ",;\t|" {
			t := splitTable(data, separator, padded, needed)
			if len(t.missing) == 0 && (padded || !t.isPadded()) {
				return t
			}
			if best.separator == 0 || len(t.missing) < len(best.missing) {
				best = t
			}
		}
	}
	return best
}

func (t *table) isPadded() bool {
	return slices.ContainsFunc(t.rows[t.header].cells, func(cell string) bool { return cell != strings.TrimSpace(cell) })
}

// tableCases reads a CSV file whose header has the needed names.
func (l *loader) tableCases(path string, data []byte, needed []string) []testCase {
	t := findTable(data, needed)
	if len(t.rows) == 0 {
		return nil
	}
	if line, f := t.headerFault(needed); f != nil {
		l.problemAt(scenario.Place{File: path, Line: line}, f.message, f.hint)
		return nil
	}
	if t.hasUnits() {
		l.problemAt(scenario.Place{File: path, Line: t.rows[t.header+1].line}, "this row could hold units or a case",
			"remove it, or move it down if it is a case")
	}
	var cases []testCase
	for _, r := range t.rows[t.header+1:] {
		if slices.Equal(r.cells, t.rows[t.header].cells) { // where files were joined
			continue
		}
		place := scenario.Place{File: path, Line: r.line}
		values, f := t.values(r, needed)
		if f != nil {
			l.problemAt(place, f.message, f.hint)
			continue
		}
		cases = append(cases, testCase{place, values})
	}
	if last := t.rows[len(t.rows)-1]; len(cases) > 1 && last.isTotal(t.rows[t.header]) {
		l.problemAt(scenario.Place{File: path, Line: last.line}, "this row could be a total or a case",
			"remove it, or move it up if it is a case")
	}
	return cases
}

var totalLabel = regexp.MustCompile(`(?i)^\s*((grand |sub)?totals?|sum):?\s*$`)

// isTotal reports whether a row looks like the sums that a spreadsheet puts under a table.
func (r row) isTotal(header row) bool {
	first := slices.IndexFunc(r.cells, filled)
	return first >= 0 && totalLabel.MatchString(r.cells[first]) && r.countFilled() < header.countFilled()
}

// hasUnits reports whether the row under the header holds nothing but words, each above a column of numbers.
func (t *table) hasUnits() bool {
	header, body := t.rows[t.header], t.rows[t.header+1:]
	if len(body) < 2 || body[0].err != nil {
		return false
	}
	for i, cell := range body[0].cells {
		isText := false
		if i < len(header.cells) {
			_, isText = columnName(header.cells[i])
		}
		if filled(cell) && (isText || !unitLabel.MatchString(cell) || !isColumnOfNumbers(body[1:], i)) {
			return false
		}
	}
	return true
}

// unitLabel matches kg, $ and m/s2, and no number in any spelling.
var unitLabel = regexp.MustCompile(`^[^\d]*[\pL\p{Sc}%°]`)

func isColumnOfNumbers(rows []row, column int) bool {
	found := false
	for _, r := range rows {
		if column >= len(r.cells) || !filled(r.cells[column]) {
			continue
		}
		if jsonval.Type(cellValue(r.cells[column])) != "number" {
			return false
		}
		found = true
	}
	return found
}

func (t *table) headerFault(needed []string) (line int, _ *fault) {
	header := t.rows[t.header]
	names := header.names(needed)
	if len(t.missing) > 0 {
		f := &fault{
			message: fmt.Sprintf("the header has no column %q, which the scenario uses", t.missing[0]),
			hint:    "name the columns in a row above the cases",
		}
		if text.Nearest(t.missing[0], names) != "" {
			f.hint = text.Suggest(t.missing[0], names)
		}
		return header.line, f
	}
	for i, name := range names {
		if slices.Contains(needed, name) && slices.Index(names, name) < i {
			return header.line, &fault{message: fmt.Sprintf("the column %q is there twice", name), hint: "remove or rename one"}
		}
	}
	for _, r := range t.rows[:t.header] {
		isTitle := r.countFilled() < max(header.countFilled(), 2) || strings.HasPrefix(r.cells[0], "#")
		if !isTitle {
			return r.line, &fault{
				message: fmt.Sprintf("this row stands above the header on line %d, and could be a title or a case", header.line),
				hint:    "remove it, or move it below the header",
			}
		}
	}
	return 0, nil
}

// values returns the cells of a row that the scenario needs, by name.
func (t *table) values(r row, needed []string) (*source.Node, *fault) {
	const quoting = `put a cell in double quotes if it holds the separator or a quote, and write that quote as ""`
	header := t.rows[t.header]
	names := header.names(needed)
	if r.err != nil {
		return nil, &fault{message: "not valid CSV: " + r.err.Error(), hint: quoting}
	}
	width := len(names)
	for names[width-1] == "" {
		width--
	}
	counts := fmt.Sprintf("this row has %s, and the header has %d", text.Count(len(r.cells), "cell"), width)
	if len(r.cells) < width {
		return nil, &fault{message: counts, hint: "add the missing cells, or remove the row if it is no case"}
	}
	if len(r.cells) > len(names) && slices.ContainsFunc(r.cells[len(names):], filled) {
		return nil, &fault{message: counts, hint: quoting}
	}
	values := &source.Node{Kind: source.Map}
	for i, name := range names[:width] {
		value := source.NodeOf(r.cells[i])
		if slices.Contains(needed, name) {
			v, f := t.readCell(r, i, name)
			if f != nil {
				return nil, f
			}
			value = source.NodeOf(v)
		}
		values.Fields = append(values.Fields, source.Field{Key: source.NodeOf(name), Value: value})
	}
	return values, nil
}
