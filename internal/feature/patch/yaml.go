package patch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
)

// scanYAML returns the string values of a YAML file, or none if it does not parse.
func scanYAML(src string) []literal {
	body := strings.TrimPrefix(src, "\uFEFF")
	docs, _ := source.Parse("source.yaml", []byte(strings.ReplaceAll(body, "\r\n", "\n")))
	lineStarts := []int{len(src) - len(body)}
	for line := range strings.Lines(body) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	var literals []literal
	seen := map[int]bool{} // an alias leads to a value again
	var visit func(n *source.Node, r role)
	visit = func(n *source.Node, r role) {
		for _, item := range n.Items {
			visit(item, role{owners: r.owners})
		}
		if name := n.Get("name"); !name.IsNull() && name.Kind == source.Scalar {
			r.owners = append([]owner{{name.Text, statedName}}, r.owners...)
		}
		for _, f := range n.Fields {
			if f.Value.Kind == source.Scalar {
				visit(f.Value, role{describes: descriptionKey.MatchString(f.Key.Text), owners: r.owners})
			} else {
				visit(f.Value, role{owners: append([]owner{{f.Key.Text, keyName}}, r.owners...)})
			}
		}
		value, ok := n.Value.(string)
		place := n.Place()
		if !ok || place.Line < 1 || place.Line >= len(lineStarts) {
			return
		}
		start := lineStarts[place.Line-1]
		start += columnOffset(src[start:], place.Column)
		start += len(properties.FindString(src[start:]))
		if lit, ok := scalar(src, start, value); ok && !seen[start] {
			lit.role = r
			literals = append(literals, lit)
			seen[start] = true
		}
	}
	for _, doc := range docs {
		visit(doc, role{})
	}
	slices.SortFunc(literals, func(a, b literal) int { return a.start - b.start })
	return literals
}

// columnOffset turns a column, which counts characters from 1, into bytes from 0.
func columnOffset(line string, column int) int {
	for offset := range line {
		column--
		if column == 0 {
			return offset
		}
	}
	return 0
}

var (
	properties  = regexp.MustCompile(`^([&!]\S*\s+)*`) // an anchor and a tag
	quoted      = regexp.MustCompile(`^("(\\(?s:.)|[^"\\])*"|'(''|[^'])*')`)
	blockHeader = regexp.MustCompile(`^[|>][-+\d]*([^\r\n]*)\r?\n(?:[ \t]*\r?\n)*( *)`)
	// Two words or more, so that it cannot read as a boolean, a number or null.
	plain    = text.Pattern(`^\pL[\pL\d.()/'_;-]*( [\pL\d.()/'_;-]+)+$`)
	foldable = regexp.MustCompile(`^\S+( \S+)*$`)
)

// scalar finds the end of the scalar that starts at src[start], and how to write another there.
func scalar(src string, start int, value string) (literal, bool) {
	lit := literal{start: start, value: value}
	if q := quoted.FindString(src[start:]); q != "" {
		lit.end = start + len(q)
		lit.write = doubleQuoted
		return lit, true
	}
	words := strings.Fields(value)
	header := blockHeader.FindStringSubmatch(src[start:])
	if header == nil {
		end, ok := skipWords(src, start, words)
		lit.end = end
		lit.write = plainOrQuoted
		return lit, ok
	}
	end, ok := skipWords(src, start+len(header[0]), words)
	lit.end = end + len(indentOf(src[end:]))
	lit.write = block{folded: header[0][0] == '>', comment: header[1], indent: header[2]}.write
	return lit, ok
}

func doubleQuoted(s string) string { return enclose(s, `"`) }

func plainOrQuoted(s string) string {
	if plain().MatchString(s) {
		return s
	}
	return doubleQuoted(s)
}

// A block is the style of a | or > scalar.
type block struct {
	folded  bool
	comment string // the rest of the header's line
	indent  string
}

// write keeps the style as far as it can hold s exactly.
func (b block) write(s string) string {
	body, endsInNewline := strings.CutSuffix(s, "\n")
	if body == "" || body != strings.TrimSpace(body) || strings.ContainsFunc(body, invisible) {
		return doubleQuoted(s) + b.comment
	}
	indicator := "|"
	if b.folded && foldable.MatchString(body) {
		indicator = ">"
		body = strings.Join(cut(body, " ", max(40, 80-len(b.indent))), "\n")
	}
	if !endsInNewline {
		indicator += "-"
	}
	return indicator + b.comment + indentRest("\n"+body, b.indent)
}
