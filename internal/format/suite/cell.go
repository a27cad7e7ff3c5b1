package suite

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// What one cell of a table stands for.

// textColumn ends the header of a column whose cells are all text.
const textColumn = ":text"

// columnName reads a cell of the header.
func columnName(cell string) (name string, isText bool) {
	cell = strings.TrimSpace(cell)
	if at := len(cell) - len(textColumn); at >= 0 && strings.EqualFold(cell[at:], textColumn) {
		return cell[:at], true
	}
	return cell, false
}

// readCell returns the value in a column of a row, unless it could be meant in more than one way.
func (t *table) readCell(r row, column int, name string) (any, *fault) {
	cell, quoted := r.cells[column], r.quoted[column]
	trimmed := strings.TrimSpace(cell)
	_, isText := columnName(t.rows[t.header].cells[column])
	keepsSpaces := quoted && cell != trimmed
	var value any = cell
	if !isText && !keepsSpaces {
		value = cellValue(cell)
	}

	asText := "for text, name the column " + name + textColumn
	switch kind := jsonval.Type(value); {
	case !isText && t.isLocalNumber(trimmed):
		return nil, &fault{
			message: fmt.Sprintf("%q in the column %q can be read in more than one way", cell, name),
			hint:    "write a number as 1234.5, in a file with commas between its cells; " + asText,
		}
	case kind == "string" && !quoted && cell != trimmed:
		return nil, &fault{
			message: fmt.Sprintf("the spaces around the cell in the column %q could be padding or text", name),
			hint:    "remove them, or put the cell in double quotes to keep them",
		}
	case kind == "number" && quoted && !r.isAllQuoted(): // some programs quote text, and only text
		return nil, &fault{
			message: fmt.Sprintf("the cell in the column %q could be text or a number, as others have no quotes", name),
			hint:    "for a number, remove the quotes; " + asText,
		}
	}
	return value, nil
}

func (r row) isAllQuoted() bool {
	for i, cell := range r.cells {
		if filled(cell) && !r.quoted[i] {
			return false
		}
	}
	return true
}

var (
	// localNumber matches a decimal comma, and digits in groups.
	localNumber = regexp.MustCompile(`^-?(\d+,\d+|[1-9]\d{0,2}([,'’\p{Zs}]\d{3})+([.,]\d+)?|[1-9]\d{0,2}(\.\d{3})+,\d+)$`)
	// pointedThousands is how the countries that separate by semicolons may write a whole number.
	pointedThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}(\.\d{3})+$`)
)

func (t *table) isLocalNumber(cell string) bool {
	return localNumber.MatchString(cell) || t.separator == ';' && pointedThousands.MatchString(cell)
}

// cellValue reads a cell as JSON if it is that, and no JSON string. Spreadsheets write TRUE and FALSE.
func cellValue(cell string) any {
	written := strings.TrimSpace(cell)
	if strings.EqualFold(written, "true") || strings.EqualFold(written, "false") {
		written = strings.ToLower(written)
	}
	v, ok := jsonval.ParseText(written)
	if !ok || jsonval.Type(v) == "string" {
		return cell
	}
	return v
}
