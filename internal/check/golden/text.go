package golden

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcprove/mcprove/internal/base/text"
)

// span is a part of a text that a placeholder stands for. The placeholder is
// made only if the span is used, as making it may count an id or a variable.
type span struct {
	start, end  int
	placeholder func() string
}

func fixedSpan(start, end int, placeholder string) span {
	return span{start, end, func() string { return placeholder }}
}

// replaceSpans prefers, of spans that overlap, the first to start, then the longest, then the first in the list.
func replaceSpans(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, at := range spans {
		if at.start >= done {
			out.WriteString(s[done:at.start])
			out.WriteString(at.placeholder())
			done = at.end
		}
	}
	out.WriteString(s[done:])
	return out.String()
}

// text masks inside a sentence.
func (m *masker) text(s string, in scope) string {
	s = m.hide(s)
	spans := slices.Concat(m.folderSpans(s), m.portSpans(s), m.variableSpans(s, in))
	if !in.exact {
		spans = append(spans, m.withoutKept(s, append(m.uuidSpans(s, in), m.timeSpans(s, in)...))...)
	}
	return replaceSpans(s, spans)
}

// withoutKept drops the spans that touch what a pattern of --keep matches.
func (m *masker) withoutKept(s string, spans []span) []span {
	for _, re := range m.kept {
		matches := re.FindAllStringIndex(s, -1)
		spans = slices.DeleteFunc(spans, func(at span) bool {
			next, _ := slices.BinarySearchFunc(matches, at.start+1, func(match []int, end int) int { return match[1] - end })
			return next < len(matches) && matches[next][0] < at.end
		})
	}
	return spans
}

func (m *masker) uuidSpans(s string, in scope) (spans []span) {
	eachUUID(s, func(start int) {
		id := s[start : start+uuidLength]
		spans = append(spans, span{start, start + uuidLength, func() string {
			if m.step.sent(id) {
				return id
			}
			if placeholder := m.asVariable(id, in, true); placeholder != "" {
				return placeholder
			}
			return m.labelled(maskUUID, id, in)
		}})
	})
	return spans
}

func (m *masker) timeSpans(s string, in scope) (spans []span) {
	if !strings.Contains(s, ":") {
		return nil
	}
	eachMoment(s, func(start int, found *moment) {
		if !found.hasClock {
			return
		}
		placeholder := maskTime
		switch sent := m.step.sentTime(found, in.key); {
		case sent == nil:
		case sent.argument == nil:
			placeholder = s[start:found.end]
		case !m.noVariables:
			placeholder = placeholderOf(sent.argument.name, asTime)
		}
		spans = append(spans, fixedSpan(start, found.end, placeholder))
	})
	return spans
}

var (
	beforeID = regexp.MustCompile(`(?i)(\bid|#)\W{0,3}$`)
	counts   = regexp.MustCompile(`^ [a-z]{3,}s\b`) // as in "10 results"
)

func (m *masker) variableSpans(s string, in scope) (spans []span) {
	index := m.step.history.byWord
	if len(index) == 0 {
		return nil
	}
	eachWord(s, func(at int, word string) {
		found := m.variables(index[word], in)
		// One that this step saves would fit any reply, so it comes last.
		if len(found) > 1 && m.step.saves(found[0]) {
			found = append(found[1:], found[0])
		}
		for _, v := range found {
			start := at - v.wordAt
			end := start + len(v.text)
			if start >= 0 && strings.HasPrefix(s[start:], v.text) && isMention(s, start, end, v.name) && !m.step.sent(v.text) {
				spans = append(spans, span{start, end, func() string { return m.use(v) }})
			}
		}
	})
	return spans
}

// isMention reports whether a part of a text that equals a variable is more than chance.
func isMention(s string, start, end int, name string) bool {
	value := s[start:end]
	switch {
	case !standsAlone(s, start, end):
		return false
	case len(value) >= distinctive:
		return true
	case !strings.ContainsAny(value, "0123456789"):
		return false
	}
	before := s[max(0, start-40):start]
	isCount := counts.MatchString(s[end:min(len(s), end+40)])
	return !isCount && (len(value) > 1 || endsInThingOf(before, name)) || beforeID.MatchString(s[max(0, start-8):start])
}

// endsInThingOf reports whether a text ends as "Task " does for the variable task_id.
func endsInThingOf(s, variable string) bool {
	named, said := text.Words(variable), text.Words(s)
	if len(named) < 2 || len(said) == 0 || named[len(named)-1] != "id" {
		return false
	}
	return strings.HasSuffix(s, " ") && said[len(said)-1] == named[len(named)-2]
}

var (
	joinedBefore = regexp.MustCompile(`([\pL\d]|\d[.:,-]|[[:xdigit:]]{4}-|\$\{\w+\.)$`)
	joinedAfter  = regexp.MustCompile(`^([\pL\d]|[.:,-]\d)`)
)

// standsAlone tells the 43 in "user 43." from those in 143, 4.43 and 12:43. A
// long value is no part of a number, so a comma beside it only ends a column.
func standsAlone(s string, start, end int) bool {
	before, after := s[max(0, start-8):start], s[end:min(len(s), end+4)]
	if end-start >= distinctive {
		before = before[strings.LastIndexByte(before, ',')+1:]
		after, _, _ = strings.Cut(after, ",")
	}
	return !joinedBefore.MatchString(before) && !joinedAfter.MatchString(after)
}

// eachWord visits the runs of letters and digits.
func eachWord(s string, visit func(start int, word string)) {
	start := -1
	for i, r := range s {
		switch inWord := unicode.IsLetter(r) || unicode.IsDigit(r); {
		case inWord && start < 0:
			start = i
		case !inWord && start >= 0:
			visit(start, s[start:i])
			start = -1
		}
	}
	if start >= 0 {
		visit(start, s[start:])
	}
}

const uuidLength = 36

func isUUID(s string) bool {
	if len(s) != uuidLength {
		return false
	}
	for i, b := range []byte(s) {
		isHex := isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f'
		if wantsDash := i == 8 || i == 13 || i == 18 || i == 23; wantsDash && b != '-' || !wantsDash && !isHex {
			return false
		}
	}
	return true
}

func eachUUID(s string, visit func(start int)) {
	for start := 0; start+uuidLength <= len(s); start++ {
		if s[start+8] == '-' && isUUID(s[start:start+uuidLength]) {
			visit(start)
			start += uuidLength - 1
		}
	}
}
