package fuzz

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/scenario"
)

// checkPages suspects pages that repeat, that never end, or that leave something out.
func checkPages(t *trace, e *event) *suspicion {
	if e.page == nil || e.status < unclear {
		return nil
	}
	walk := []*event{e}
	for walk[0].page.number > 0 {
		if len(walk[0].after) == 0 || t.of[walk[0].after[0]] == nil {
			return nil
		}
		walk = slices.Insert(walk, 0, t.of[walk[0].after[0]])
	}
	earlier := walk[:len(walk)-1]
	s := &suspicion{check: pages, tool: e.tool, key: pages + e.tool.Name, involved: slices.Clone(t.events[:e.index])}
	if repeats(t, earlier, e, s) || standsStill(t, walk, s) || neverEnds(t, walk, s) || leavesOut(t, walk, s) {
		return s
	}
	return nil
}

func (t *trace) unseen(walk []*event) []*event {
	return slices.DeleteFunc(t.things(walk[0]), func(thing *event) bool {
		return slices.ContainsFunc(walk, func(page *event) bool { return page.showsThing(thing) != "" })
	})
}

func repeats(t *trace, earlier []*event, e *event, s *suspicion) bool {
	if len(earlier) == 0 {
		return false
	}
	// Past its end, a list may give the last page again. And the first page may be 0 or 1.
	previous := earlier[len(earlier)-1]
	promised := previous.cursor() != nil || saysMore().MatchString(previous.text)
	same := slices.EqualFunc(t.entries(previous), t.entries(e), func(a, b entry) bool { return a.key == b.key })
	if e.page.kind == "page" && same &&
		(!promised && len(t.unseen(earlier)) == 0 || e.sent.Get(e.page.position.Name) == number(1)) {
		return false
	}
	for _, now := range t.entries(e) {
		isRemoved := func(write *event) bool {
			thing := t.of[write.subject()]
			return thing != nil && write.removes(thing.step) &&
				strings.Contains(thing.text+jsonval.String(thing.sent), now.key)
		}
		if slices.ContainsFunc(t.events[:e.index], isRemoved) {
			continue
		}
		for _, page := range earlier {
			entries := t.entries(page)
			at := slices.IndexFunc(entries, func(before entry) bool { return before.key == now.key })
			if at < 0 {
				continue
			}
			s.title = "repeats entries on its pages"
			s.sentence = fmt.Sprintf("Page %d of %s has %s, which page %d had too.", e.page.number+1, e.tool.Name,
				now.key, page.page.number+1)
			s.assertions = []scenario.Assertion{not(assertion("matches", "(?i)"+now.key))}
			if now.at != nil {
				s.saves = map[*event]scenario.Save{page: {Name: "seen", Path: page.read().path(entries[at].at)}}
				all := e.read().path(now.at[:len(now.at)-2]) + "[*].id"
				s.assertions = []scenario.Assertion{not(under(all,
					assertion("contains", []any{vars.Reference("seen")})))}
			}
			return true
		}
	}
	return false
}

// standsStill looks for a page with entries that gives the very cursor that it was asked with.
func standsStill(t *trace, walk []*event, s *suspicion) bool {
	last := walk[len(walk)-1]
	cursor := last.cursor()
	if len(walk) < 2 || cursor == nil || walk[len(walk)-2].cursor() == nil || len(t.entries(last)) == 0 ||
		saysEnd().MatchString(last.text) {
		return false
	}
	given := func(value string) string {
		if cursor.Match != "" {
			return strings.Replace(cursor.Match, cursorGroup, value+`([^\w=+/:-]|$)`, 1)
		}
		return `"` + quote(cursor.Path[strings.LastIndex(cursor.Path, ".")+1:]) + `":\s*"?` + value + `["\s,}]`
	}
	asked := strings.Trim(jsonval.String(last.sent.Get(last.page.position.Name)), `"`)
	if strings.Contains(asked, "+") || !regexp.MustCompile(given(quote(asked))).MatchString(last.text) {
		return false
	}
	save := *walk[len(walk)-2].cursor()
	save.Name = "asked"
	s.title = "has pages that never end"
	s.sentence = fmt.Sprintf("%s gives the cursor that it was asked with as that of the next page.", last.tool.Name)
	s.saves = map[*event]scenario.Save{walk[len(walk)-2]: save}
	s.assertions = []scenario.Assertion{not(assertion("matches", given(vars.Reference(save.Name))))}
	return true
}

// neverEnds looks for three pages in a row that are empty, and that each promise another.
func neverEnds(t *trace, walk []*event, s *suspicion) bool {
	const enough = 3
	last := walk[len(walk)-1]
	if len(walk) < enough || strings.Contains(strings.ToLower(last.tool.Description), "empty") {
		return false
	}
	for _, page := range walk[len(walk)-enough:] {
		promises := page.cursor() != nil || saysMore().MatchString(page.text)
		differs := slices.ContainsFunc(lastingDifferences(page, last), func(d difference) bool {
			if page.read().isJSON {
				return strings.Contains(d.leaf().label, "[]")
			}
			return !aboutPaging().MatchString(d.leaf().line)
		})
		if !promises || differs || saysEnd().MatchString(page.text) || len(t.entries(page)) > 0 {
			return false
		}
	}
	s.title = "has pages that never end"
	s.sentence = fmt.Sprintf("%s promises another page after each of %d that have nothing new.", last.tool.Name,
		enough)
	switch cursor := last.cursor(); {
	case cursor == nil:
		s.assertions = []scenario.Assertion{not(assertion("matches", like(saysMore().FindString(last.text))))}
	case cursor.Match != "":
		s.assertions = []scenario.Assertion{not(assertion("matches", cursor.Match))}
	default:
		key := cursor.Path[strings.LastIndex(cursor.Path, ".")+1:]
		s.assertions = []scenario.Assertion{not(assertion("matches", `"`+quote(key)+`":\s*("[^"]|\d)`))}
	}
	return true
}

// leavesOut looks for a thing that no page had, though the walk has ended and has shown others like it.
func leavesOut(t *trace, walk []*event, s *suspicion) bool {
	first, last := walk[0], walk[len(walk)-1]
	ended := saysEnd().MatchString(last.text) || last.cursor() == nil && !saysMore().MatchString(last.text) &&
		(last.page.kind == "cursor" && len(walk) > 1 ||
			len(t.entries(last)) < last.page.size && last.page.size > 0 && last.isEmptyOr(len(t.entries(last))))
	unseen := t.unseen(walk)
	if !ended || len(unseen) == 0 || len(unseen) == len(t.things(first)) || first.varied || len(first.given) > 0 ||
		len(writesAmong(t.events[first.index:last.index])) > 0 ||
		last.page.kind == "page" && !last.page.position.Promises(number(1)) {
		return false
	}
	// The scenario looks for it on the page that would have it, were the things in the order that they come in.
	things := t.things(first)
	at := slices.Index(things, unseen[0])
	if first.showsThing(things[0]) == "" {
		at = len(things) - 1 - at
	}
	if last.page.size == 0 || at/last.page.size != len(walk)-1 || !unseen[0].hasNames() {
		return false
	}
	name := ""
	for _, g := range unseen[0].given {
		for _, other := range things {
			if shown := first.showsThing(other); slices.ContainsFunc(other.given,
				func(h given) bool { return h.name == shown && slices.Equal(h.at, g.at) }) {
				name = g.name
			}
		}
	}
	s.title = "leaves an entry out of its pages"
	s.sentence = fmt.Sprintf("No page of %s has %s.", last.tool.Name, name)
	s.assertions = []scenario.Assertion{assertion("matches", "(?i)"+name)}
	return name != ""
}

// isEmptyOr reports whether a page has no more than so many entries. In prose, only names of ours tell.
func (e *event) isEmptyOr(entries int) bool {
	return e.read().isJSON || e.isShort() && e.subject() != nil && len(namesIn(e.text)) <= entries+1
}
