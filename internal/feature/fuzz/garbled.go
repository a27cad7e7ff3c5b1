package fuzz

import (
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/scenario"
)

// The checks that hold what a read shows to the very value that was written.

// occurrences returns each text of a reply that has a name, from the name on.
func (e *event) occurrences(name string) []string {
	var found []string
	add := func(s string) {
		for {
			at := strings.Index(s, name)
			if at < 0 {
				at = strings.Index(s, strings.ToUpper(name))
			}
			if at < 0 {
				return
			}
			found = append(found, s[at:])
			s = s[at+len(name):]
		}
	}
	for _, s := range e.texts() {
		add(s)
	}
	return found
}

// middle returns what stands between the name and the Ending of a text of ours.
func middle(s string) (_ string, whole bool) {
	rest := s[min(len(s), nameLength):]
	end := strings.Index(rest, sample.Ending)
	if end < 0 {
		end = strings.Index(rest, strings.ToUpper(sample.Ending))
	}
	if end < 0 || nameIn(rest[:end]) != "" && nameIn(rest[:end]) != nameIn(s) {
		return rest, false
	}
	return rest[:end], true
}

// middle returns what stands between the name and the Ending of a text that was sent, or "" if it has no Ending.
func (g *given) middle() string {
	if inner, whole := middle(g.text[strings.Index(strings.ToLower(g.text), g.name):]); whole {
		return inner
	}
	return ""
}

// folded returns a text as it is after the trimming and lower-casing of a healthy server.
func folded(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl) || r&0xfffe == 0xfffe ||
			r == '\u0307' {
			return -1
		}
		return r
	}, norm.NFKC.String(cases.Fold().String(s)))
}

var escapeSequence = text.Pattern(`\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U[0-9a-fA-F]{8}|[nrt0])|<br ?/?>|\n\s*>|[↵⏎]`)

// isEscaped reports whether one text is another as Markdown, HTML, CSV, a URL or a quoted string would have it.
func isEscaped(shown, sent string) bool {
	bare := strings.NewReplacer(`\`, "", `""`, `"`)
	if strings.Count(shown, `\`) < strings.Count(sent, `\`) && !strings.ContainsAny(shown, "%&") {
		return false
	}
	decoded, _ := url.QueryUnescape(shown)
	parsed, _ := jsonval.Of([]byte(`"` + shown + `"`)).(string)
	forms := []string{shown, html.UnescapeString(shown), decoded, parsed, escapeSequence().ReplaceAllString(shown, "")}
	forms = append(forms, html.UnescapeString(forms[len(forms)-1]))
	return slices.ContainsFunc(forms, func(form string) bool {
		return folded(bare.Replace(form)) == folded(bare.Replace(sent))
	})
}

// isSlugged reports whether a read shows a text with several marks, or with a space, as a slug.
func isSlugged(g given, read *event) bool {
	sent := g.middle()
	isMark := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	marks := len(slices.DeleteFunc([]rune(sent), func(r rune) bool { return !isMark(r) }))
	if marks < 3 && sent != " " {
		return false
	}
	shown := read.occurrences(g.name)
	return len(shown) > 0 && !slices.ContainsFunc(shown, func(s string) bool {
		inner, whole := middle(s)
		return !whole || strings.ContainsFunc(inner, isMark)
	})
}

var (
	saysSeparated = text.Pattern(`(?i)comma|separat|delimit|per line`)
	ellipsis      = text.Pattern(`^[^\n]*(…|\.\.\.)`)
)

// checkGarbled suspects a text that comes back cut, or with other characters.
func (f *fuzzer) checkGarbled(t *trace, e *event) *suspicion {
	if !e.tool.reads || e.status < unclear || len(e.odd) > 0 {
		return nil
	}
	for _, write := range t.events[:e.index] {
		if write.tool.reads || write.status == refused || len(write.odd) == 0 {
			continue
		}
		for _, g := range write.given {
			sent := g.middle()
			if g.linked || sent == "" || !e.shows(g.name) || f.known.slugged[place{write.tool, labelOf(g.at)}] {
				continue
			}
			shown, whole, bad := garbledIn(e, write, g)
			if _, ok := t.stands(write, e, &g); !bad || !ok {
				continue
			}
			how := "garbled"
			if !whole {
				how = "cut"
			}
			return &suspicion{
				check: garbled,
				tool:  write.tool,
				key:   garbled + write.tool.Name + labelOf(g.at) + how,
				cause: labelOf(g.at) + how,
				title: fmt.Sprintf("has its %s come back %s", labelOf(g.at), how),
				sentence: fmt.Sprintf("%s is given %s as its %s, and %s shows %s.",
					write.tool.Name, sized(g.text), labelOf(g.at), e.tool.Name, sized(g.name+shown)),
				involved:   []*event{write},
				assertions: []scenario.Assertion{assertion("matches", intact(g.name, sent, e.read().isJSON))},
				mustWork:   true,
			}
		}
	}
	return nil
}

func sized(s string) string {
	if n := len([]rune(s)); n > 50 {
		return fmt.Sprintf("%d characters (%s)", n, expect.Show(text.Clip(s, 24)))
	}
	return expect.Show(s)
}

// garbledIn returns what a read has after the name of a text, whether that has its Ending, and whether it is wrong.
func garbledIn(read, write *event, g given) (shown string, whole, bad bool) {
	sent := g.middle()
	label := labelOf(g.at)
	isGetter := read.isGetterOf(write) || read.way != nil && read.way.isGetter && read.subject() == write.subject()
	var exact []string // the values that are under the same key
	if read.read().isJSON {
		key := strings.TrimSuffix(label[strings.LastIndex(label, ".")+1:], "[]")
		for _, l := range read.leaves() {
			if s, _ := l.value.(string); l.key == key && nameIn(s) == g.name {
				exact = append(exact, s[strings.Index(strings.ToLower(s), g.name):])
			}
		}
	}
	occurrences := exact
	if len(exact) == 0 {
		occurrences = read.occurrences(g.name)
	}
	if len(occurrences) == 0 || len(exact) == 0 && !isGetter ||
		strings.Contains(sent, "<") && !strings.Contains(occurrences[0], "&amp;") {
		return "", false, false
	}
	for _, occurrence := range occurrences {
		inner, hasEnding := middle(occurrence)
		if hasEnding && (folded(inner) == folded(sent) || len(exact) == 0 && isEscaped(inner, sent)) {
			return "", false, false
		}
		if hasEnding && !whole || shown == "" {
			shown, whole = inner, hasEnding
		}
	}
	field := write.way.field(label)
	described := write.tool.Description
	if field != nil {
		described = field.Description + described
		if write.tool.TakesPath(field.Field) || plan.ReachesHost(field.Field) {
			return "", false, false
		}
	}
	isList := !strings.HasSuffix(label, "]") &&
		(strings.HasSuffix(label, "s") || saysSeparated().MatchString(described))
	if isList && strings.ContainsAny(sent, ",;| \t\n") {
		return "", false, false
	}
	if whole {
		return shown + sample.Ending, true, true
	}
	if len(exact) == 0 {
		shown, _, _ = strings.Cut(shown, "\n")
	}
	told := ellipsis().MatchString(shown) || read.tool.shortens ||
		saysShortened().MatchString(described+write.text+read.text)
	return shown, false, !told && (isGetter || !write.tool.hasGetter && len(sent) < 20)
}

// intact returns a pattern for a text that has come back whole, however it is trimmed or lower-cased.
func intact(name, inner string, exactly bool) string {
	var b strings.Builder
	runes := []rune(inner)
	for i := 0; i < len(runes); {
		r, run := runes[i], 1
		for i+run < len(runes) && runes[i+run] == r {
			run++
		}
		i += run
		switch {
		case folded(string(r)) == "":
			b.WriteString(`[\s\S]{0,6}`)
			continue
		case !exactly && r < unicode.MaxASCII && !unicode.IsLetter(r) && r != ',':
			fmt.Fprintf(&b, `(\\?%s|&#?\w+;)`, quote(string(r)))
		case r > 0xffff && run > 1:
			b.WriteString("(" + string(r) + ")")
		default:
			b.WriteString(quote(string(r)))
		}
		if run > 1 {
			fmt.Fprintf(&b, "{%d}", run)
		}
	}
	return "(?i)" + name + b.String() + sample.Ending
}

// checkMirrored suspects a number, a flag or a choice that a getter shows as another.
func (f *fuzzer) checkMirrored(t *trace, e *event) *suspicion {
	if e.status < unclear || !e.isBare() || !e.way.isGetter {
		return nil
	}
	for _, write := range t.events[:e.index] {
		if write.status != worked || !e.isGetterOf(write) || write.way == nil ||
			write.tool.Role != plan.Creates && !write.updates() {
			continue
		}
		for key, v := range write.sent.All() {
			at := jsonval.Path{key}
			shown, field := e.mirror(at), write.way.field(key)
			if shown == nil || field == nil || field.linked ||
				!f.known.shown[sighting{place{write.tool, key}, e.tool}] {
				continue
			}
			if _, ok := t.stands(write, e, nil); !ok || !isAltered(field, v, shown.value) || mayHide(write) {
				continue
			}
			return &suspicion{
				check: garbled,
				tool:  write.tool,
				key:   garbled + write.tool.Name + key,
				cause: key,
				title: fmt.Sprintf("has its %s come back as another", key),
				sentence: fmt.Sprintf("%s is given %s as its %s, and %s shows %s.",
					write.tool.Name, expect.Show(v), key, e.tool.Name, expect.Show(shown.value)),
				involved: []*event{write},
				assertions: []scenario.Assertion{not(under(e.read().path(shown.at),
					assertion("equals", shown.value)))},
				mustWork: true,
			}
		}
	}
	return nil
}

// isAltered reports whether a value has come back as one that no clamping or rounding explains.
func isAltered(f *field, sent, shown any) bool {
	if jsonval.Equal(sent, shown) || !f.Accepts(sent) {
		return false
	}
	was, isNumber := numberOf(sent)
	is, _ := numberOf(shown)
	switch jsonval.Type(sent) {
	case "boolean":
		return jsonval.Type(shown) == "boolean"
	case "number":
		wraps := was > 1<<30 && was < 1<<53 && is < 0
		return isNumber && (f.Promises(sent) || wraps || was == 0 && is > 1 && !strings.Contains(f.Description, "0"))
	}
	return false
}
