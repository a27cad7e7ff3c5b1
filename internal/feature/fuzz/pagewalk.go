package fuzz

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/scenario"
)

// paging is how a read is asked for its pages.
type paging struct {
	kind     string // "cursor", "offset" or "page"
	position *field
	size     *field // nil if the server sets it
}

// page marks a step as one of a walk through the pages. The step before it is the last of its after.
type page struct {
	*paging
	number int // from 0
	size   int // 0 if it is not known
}

func pagingOf(w *way) *paging {
	var p paging
	for _, f := range w.fields {
		_, isNumber := f.Value.(json.Number)
		switch {
		case len(f.Path) > 1 || !w.tool.reads:
		case isNumber && hasWord(f.Name, "limit", "size", "per", "count", "max", "top", "first", "take"):
			p.size = cmp.Or(p.size, f)
		case hasWord(f.Name, "cursor", "token", "continuation", "marker", "next") ||
			slices.Contains([]string{"after", "after_id", "afterId", "starting_after", "start_after"}, f.Name):
			p.kind, p.position = "cursor", f
		case isNumber && p.kind == "" && hasWord(f.Name, "offset", "skip", "start"):
			p.kind, p.position = "offset", f
		case isNumber && p.kind == "" && hasWord(f.Name, "page"):
			p.kind, p.position = "page", f
		}
	}
	if p.position == nil {
		return nil
	}
	return &p
}

// maxPages is how far a walk goes.
const maxPages = 8

// turnPages makes some things and reads them page by page. With disturb, it deletes one on the way.
func (ep *episode) turnPages(w *way, pattern *step, things, size int, disturb bool) {
	p, in := w.paging, scope{}
	var made []*step
	if fillers := ep.fillers(w); len(fillers) > 0 {
		for range things {
			if e := ep.call(fillers[0].step, in); e != nil && e.status >= unclear {
				made = append(made, e.step)
			}
		}
	}
	bare := pattern.copy()
	bare.after = nil
	s := ep.prepare(bare, in)
	if s == nil {
		return
	}
	if p.size != nil && p.size.Accepts(number(size)) {
		s = s.with(p.size.Path, number(size))
	} else if p.size != nil {
		s = s.with(p.size.Path, p.size.Value)
		size, _ = strconv.Atoi(jsonval.String(p.size.Value))
	} else {
		size = 0
	}
	if !p.position.Required {
		s = s.without(p.position.Path)
	}
	s.page = &page{paging: p, size: size}
	for ep.do(s) != nil && s.page.number < maxPages {
		e := ep.of[s]
		for _, thing := range made {
			if disturb && s.page.number == 0 && e.showsThing(ep.of[thing]) != "" {
				ep.remove(thing)
			}
		}
		s = ep.nextPage(e)
	}
}

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }

var (
	saysMore = text.Pattern(`(?i)more\W{1,4}(true|yes)|\bmore (results?|available|pages?)|\d more\b|` +
		`next.?(cursor|page|offset|token)\w*\W{1,4}[^nf\W]`)
	saysEnd = text.Pattern(`(?i)(more|has.?next\w*)\W{1,4}(false|no\b)|no more|` +
		`(done|last.?page|is.?last)\W{1,4}true`)
	cursorKey   = text.Pattern(`(?i)next|cursor|continuation|page.?token|marker|^after$`)
	aboutPaging = text.Pattern(`(?i)cursor|token|offset|page|next|more|showing`)
	notNext     = text.Pattern(`(?i)prev|start|before|current|has|url`)
)

const cursorGroup = `([\w=+/:-]+)`

// cursor returns how to save the position of the next page from a reply, or nil.
func (e *event) cursor() *scenario.Save {
	p, c := e.page, e.read()
	_, wantsNumber := p.position.Value.(json.Number)
	if !c.isJSON {
		for _, lead := range []string{`next[ _-]?(?:page[ _-]?)?(?:cursor|token|offset)`, quote(p.position.Name)} {
			expr := `(?i)\b` + lead + "[*\"']*\\s*[:=]?[\\s*\"'`]+" + cursorGroup
			m := regexp.MustCompile(expr).FindStringSubmatch(e.text)
			if m != nil && p.kind == "cursor" && !slices.Contains([]string{"none", "null"}, strings.ToLower(m[1])) {
				return &scenario.Save{Name: "cursor", Match: expr, Number: wantsNumber}
			}
			expr = `(?i)\b` + lead + "=[\"'`]?" + cursorGroup
			if p.kind == "cursor" && regexp.MustCompile(expr).MatchString(e.text) {
				return &scenario.Save{Name: "cursor", Match: expr, Number: wantsNumber}
			}
		}
		return nil
	}
	var best *leaf
	for _, l := range e.leaves() {
		fits := cursorKey().MatchString(l.key) && !notNext().MatchString(l.key) && !strings.Contains(l.label, "[]")
		isNext := strings.Contains(strings.ToLower(l.key), "next")
		if fits && (isNext || best == nil && p.kind == "cursor") {
			best = &l
		}
	}
	if best == nil || best.value == "" || !slices.Contains([]string{"string", "number"}, jsonval.Type(best.value)) {
		return nil
	}
	return &scenario.Save{Name: "cursor", Path: c.path(best.at)}
}

// nextPage returns the step that asks for the page after e, or nil if that was the last.
func (ep *episode) nextPage(e *event) *step {
	p := e.page
	if e.status < unclear || saysEnd().MatchString(e.text) || checkPages(ep.trace, e) != nil {
		return nil
	}
	var next *step
	entries := len(ep.entries(e))
	if cursor := e.cursor(); cursor != nil {
		next = e.with(p.position.Path, p.position.Value)
		next.links = append(next.links, link{at: p.position.Path, from: e.step, Source: plan.Source{Save: cursor}})
	} else if p.kind == "cursor" || entries < max(p.size, 1) && !saysMore().MatchString(e.text) {
		return nil
	} else if p.kind == "offset" && p.size > 0 {
		next = e.with(p.position.Path, number(p.first()+(p.number+1)*p.size))
	} else if p.kind == "page" {
		next = e.with(p.position.Path, number(p.first()+p.number+1))
	} else {
		return nil
	}
	next.page = &page{paging: p.paging, number: p.number + 1, size: p.size}
	next.after = []*step{e.step}
	return next
}

var countsFromZero = text.Pattern(`(?i)(zero|0).(based|indexed)|(from|at|default\W*) ?0`)

// first returns the position of the first page.
func (p *paging) first() int {
	fromZero := p.position.Accepts(number(0)) &&
		(p.kind == "offset" || countsFromZero().MatchString(p.position.Description) ||
			!p.position.Accepts(number(-1)) && p.position.Value == number(0))
	return count(!fromZero)
}

// entry is something on a page, known by a name of ours or else by its id.
type entry struct {
	key string
	at  jsonval.Path // of the id
}

// showsThing returns the first name of a thing that a page has, or "".
func (e *event) showsThing(thing *event) string {
	for _, g := range thing.given {
		if !g.linked && e.shows(g.name) {
			return g.name
		}
	}
	return ""
}

// entries returns what is on a page.
func (t *trace) entries(e *event) []entry {
	var entries []entry
	var list jsonval.Path
	for _, l := range e.leaves() {
		depth := len(l.at) - 2
		isRecordID := l.key == "id" && strings.Count(l.label, "[]") == 1 && strings.HasSuffix(l.label, "[].id")
		if isRecordID && (list == nil || slices.Equal(list, l.at[:depth])) {
			list = l.at[:depth]
			entries = append(entries, entry{key: l.text(), at: l.at})
		}
	}
	if len(entries) > 0 {
		return entries
	}
	for _, thing := range t.things(e) {
		if name := e.showsThing(thing); name != "" {
			entries = append(entries, entry{key: name})
		}
	}
	return entries
}

// things returns the creations before a page that no other is about, as each entry may name its parent.
func (t *trace) things(page *event) []*event {
	return slices.DeleteFunc(slices.Clone(t.events[:page.index]), func(e *event) bool {
		isUsed := func(other *event) bool {
			return other.tool.Role != plan.Removes && other.page == nil && slices.Contains(other.sources(), e.step)
		}
		return e.tool.Role != plan.Creates || e.status != worked || slices.Contains(page.sources(), e.step) ||
			slices.ContainsFunc(t.events, isUsed)
	})
}
