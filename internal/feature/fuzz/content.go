package fuzz

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
)

// content is a reply, taken apart so that two can be compared.
type content struct {
	value  any
	isJSON bool
	root   string // the JSONPath of value in the reply
	lower  string // all its text
	leaves []leaf // filled by leavesOf
}

// leaf is a scalar of JSON, or one number or the words of a line of prose.
type leaf struct {
	id    string // tells it from all others of its reply
	label string // the same for its like in each item of a list
	key   string // the word for it
	value any

	at     jsonval.Path // in JSON
	line   string       // in prose
	number int          // which of the line's numbers it is, from 1; 0 for the words
}

func (e *event) read() *content {
	if e.content != nil {
		return e.content
	}
	c := &content{value: expect.Payload(e.reply), root: "$", lower: strings.ToLower(e.text)}
	if whole := jsonval.AsObject(e.reply.Structured()); whole.Len() == 1 && whole.Has("result") {
		c.root = "$.result"
	}
	switch c.value.(type) {
	case *jsonval.Object, []any:
		c.isJSON = true
	}
	if blocks := e.reply.Texts(); e.reply.Structured() == nil && len(blocks) > 1 {
		c.isJSON = false // the value would be that of the first block alone
	} else if c.isJSON && e.reply.Structured() != nil && !strings.ContainsAny(e.text[:min(len(e.text), 1)], "{[") {
		c.lower = strings.ToLower(jsonval.String(c.value))
	}
	e.content = c
	return c
}

// shows reports whether a read has a name in its answer, and does not merely repeat its question.
func (e *event) shows(name string) bool {
	if e.status < unclear {
		return false
	}
	asked := slices.ContainsFunc(e.given, func(g given) bool { return g.name == name })
	if asked && !e.tool.silent && (e.way == nil || !e.way.isGetter) {
		return strings.Count(e.read().lower, name) > 1
	}
	return strings.Contains(e.read().lower, name)
}

// numbered matches a word with a digit in it.
var numbered = text.Pattern(`[\w.:+-]*\d(?:[\w.:+-]*\w)?`)

func (e *event) leaves() []leaf {
	c := e.read()
	if c.leaves != nil {
		return c.leaves
	}
	c.leaves = []leaf{}
	if c.isJSON {
		eachLeaf(c.value, nil, func(at jsonval.Path, v any) {
			label := labelOf(at)
			key := strings.TrimSuffix(label[strings.LastIndex(label, ".")+1:], "[]")
			c.leaves = append(c.leaves, leaf{id: idOf(at), label: label, key: key, value: v, at: slices.Clone(at)})
		})
		return c.leaves
	}
	seen := map[string]int{}
	for line := range strings.Lines(e.text) {
		line = strings.TrimSpace(line)
		if line != "" {
			c.leaves = append(c.leaves, leavesOfLine(line, seen)...)
		}
	}
	return c.leaves
}

func idOf(at jsonval.Path) string {
	var b strings.Builder
	for _, part := range at {
		if key, ok := part.(string); ok {
			b.WriteString("." + key)
		} else {
			b.WriteString("[" + strconv.Itoa(part.(int)) + "]")
		}
	}
	return b.String()
}

// leavesOfLine knows a line by its words, and by how many lines before it have the same.
func leavesOfLine(line string, seen map[string]int) []leaf {
	var spans [][]int
	if strings.ContainsAny(line, "0123456789") {
		spans = numbered().FindAllStringIndex(line, -1)
	}
	words, from := "", 0
	for _, span := range spans {
		words += line[from:span[0]] + "0"
		from = span[1]
	}
	words += line[from:]
	seen[words]++
	id := words + "\x00" + strconv.Itoa(seen[words])
	leaves := []leaf{{id: id, label: "line", key: words, value: words, line: line}}
	label := skeleton(words, nil)
	for i, span := range spans {
		around := line[max(span[0]-20, 0):min(span[1]+12, len(line))]
		n := strconv.Itoa(i + 1)
		leaves = append(leaves, leaf{
			id: id + "#" + n, label: label + "#" + n, key: around, value: line[span[0]:span[1]], line: line,
			number: i + 1,
		})
	}
	return leaves
}

// difference is a leaf that two replies do not share. One side is nil if only the other has it.
type difference struct{ before, after *leaf }

func differences(a, b *event) []difference {
	if a.text == b.text && a.reply.Structured() == nil {
		return nil
	}
	earlier, later := a.leaves(), b.leaves()
	unmatched := make(map[string]*leaf, len(later))
	for i := range later {
		unmatched[later[i].id] = &later[i]
	}
	var found []difference
	for i := range earlier {
		before := &earlier[i]
		after := unmatched[before.id]
		delete(unmatched, before.id)
		if after == nil && before.number == 0 || after != nil && after.value != before.value {
			found = append(found, difference{before, after})
		}
	}
	for i := range later {
		if unmatched[later[i].id] != nil && later[i].number == 0 {
			found = append(found, difference{nil, &later[i]})
		}
	}
	return found
}

func (d difference) leaf() *leaf { return cmp.Or(d.before, d.after) }

func (l *leaf) text() string {
	if l == nil {
		return ""
	}
	if s, ok := l.value.(string); ok {
		return s
	}
	return jsonval.String(l.value)
}

// isOfNumbers reports whether both sides hold a digit, and no name.
func (d difference) isOfNumbers() bool {
	hasDigit := func(l *leaf) bool { return strings.ContainsAny(l.text(), "0123456789") && nameIn(l.text()) == "" }
	return hasDigit(d.before) && hasDigit(d.after)
}

// isLoss reports whether a name of ours is gone from its place.
func (d difference) isLoss() bool { return nameIn(d.before.text()) != "" && d.after == nil }

var (
	timeOfDay = text.Pattern(`\d:\d\d|^1\d{9}(\d{3})?(\.\d+)?$|\d ?(ms|µs|s|sec|seconds?)\b|\bago\b|just now`)
	// bookkeeping matches the words for what a healthy server counts and times as it goes.
	bookkeeping = text.Pattern(`(?i)view|read(s|.?count)|hits?\b|hit.?count|call|request|\breq|access|visit|` +
		`seq|served|uptime|\bticks?\b|rev(ision)?\b|version|etag|elapsed|duration|took|latency|time|_at\b|` +
		`(?-i:[a-z]At\b)|last|\bage|cache|trace|nonce|lookup|quer(y|ies)|fetch|operation|\bops?\b|writes|` +
		`error|fail|refus|reject|attempt|quota|cursor|token`)
	underWay = text.Pattern(`(?i)pending|queued|running|processing|starting`)
)

// isTime reports whether a difference is one of two times.
func (d difference) isTime() bool {
	return timeOfDay().MatchString(d.before.text()) && timeOfDay().MatchString(d.after.text())
}

// lastingDifferences returns those that are not the tool's times and counters.
func lastingDifferences(a, b *event) []difference {
	return slices.DeleteFunc(differences(a, b), func(d difference) bool {
		return a.tool.volatile[d.leaf().label] && nameIn(d.leaf().text()) == "" || d.isTime()
	})
}

// mirror returns the only leaf of a read that has the key of a place in a write's arguments, or nil.
func (e *event) mirror(at jsonval.Path) *leaf {
	key, _ := at[len(at)-1].(string)
	if len(at) > 1 || !e.read().isJSON {
		return nil
	}
	var found *leaf
	leaves := e.leaves()
	for i := range leaves {
		if l := &leaves[i]; l.key == key && !strings.Contains(l.label, "[]") {
			if found != nil {
				return nil
			}
			found = l
		}
	}
	return found
}

func (c *content) path(at jsonval.Path) string { return c.root + strings.TrimPrefix(at.String(), "$") }

func numberOf(v any) (float64, bool) {
	if s, ok := v.(string); ok {
		v = json.Number(s)
	}
	n, _ := v.(json.Number)
	x, err := n.Float64()
	return x, err == nil
}

// isShort reports whether a reply has fewer entries than any list would stop at.
func (e *event) isShort() bool {
	const entries, lines = 4, 8
	if !e.read().isJSON {
		isBreak := func(r rune) bool { return r == '\n' }
		return len(strings.FieldsFunc(e.text, isBreak)) <= lines && len(namesIn(e.text)) <= entries
	}
	return !slices.ContainsFunc(e.leaves(), func(l leaf) bool { return slices.Contains(l.at, any(entries)) })
}

// texts returns the strings of a reply in JSON, or else its text.
func (e *event) texts() []string {
	if !e.read().isJSON {
		return []string{e.text}
	}
	var texts []string
	eachLeaf(e.read().value, nil, func(_ jsonval.Path, v any) {
		if s, ok := v.(string); ok {
			texts = append(texts, s)
		}
	})
	return texts
}
