package fuzz

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/scenario"
)

// checkDeleted suspects a read that says of a deleted thing just what it said before.
func checkDeleted(t *trace, e *event) *suspicion {
	before, between := t.previous(e)
	if before == nil || e.status < unclear || e.tool.logs || len(e.odd) > 0 || e.way == nil ||
		e.sent.Len() > e.way.args.Len() {
		return nil
	}
	for i, removal := range between {
		if removal.status != worked || removal.tool.Role != plan.Removes || !isPlain(removal) ||
			isByPosition(removal.step) {
			continue
		}
		maker, name := t.removedThing(removal, before, e)
		if name == "" {
			maker, name = t.removedPart(removal, before, e)
		}
		isRevival := func(later *event) bool { return later.status != refused && later.tool.Role != plan.Removes }
		if name == "" || slices.ContainsFunc(writesAmong(between[i+1:]), isRevival) {
			continue
		}
		return &suspicion{
			check: deleted,
			tool:  removal.tool,
			key:   deleted + removal.tool.Name + e.tool.Name,
			title: "leaves the thing readable",
			sentence: fmt.Sprintf("After %s has worked, %s shows the thing just as before.", removal.tool.Name,
				e.tool.Name),
			involved:   []*event{maker, before, removal},
			assertions: []scenario.Assertion{not(assertion("matches", unmarked(recordIn(e, name), e)))},
		}
	}
	return nil
}

// removedThing returns the name of the thing that a removal was about, with its maker, if two reads of it are alike.
func (t *trace) removedThing(removal, before, after *event) (maker *event, name string) {
	maker = t.of[removal.subject()]
	if maker == nil || !removal.removes(maker.step) {
		return nil, ""
	}
	at := slices.IndexFunc(maker.given, func(g given) bool {
		return !g.linked && before.shows(g.name) && after.shows(g.name)
	})
	isAbout := after.isGetterOf(maker) || after.tool.lists && after.tool.IsAbout(maker.tool.Tool)
	if at < 0 || !isAbout || !readsAsBefore(before, after, maker.given[at].name) {
		return nil, ""
	}
	return maker, maker.given[at].name
}

// removedPart is removedThing for a part of a thing, such as a tag or a link. The part may live on
// elsewhere, so the read must be of its owner or show all that the removal named, and must not have changed at all.
func (t *trace) removedPart(removal, before, after *event) (maker *event, name string) {
	if len(lastingDifferences(before, after)) > 0 {
		return nil, ""
	}
	names := namesIn(jsonval.String(removal.sent))
	showsAll := len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return !after.shows(name) })
	for _, write := range writesAmong(t.events[:before.index]) {
		owner := cmp.Or(write.subject(), write.step)
		if write.status != worked || !joins(write, removal) || !showsAll && after.subject() != owner {
			continue
		}
		for _, g := range removal.given {
			isPart := overlaps(text.Words(labelOf(g.at)), removal.tool.words)
			madeIt := func(own given) bool { return own.name == g.name && !own.linked }
			if isPart && slices.ContainsFunc(write.given, madeIt) && after.shows(g.name) {
				return write, g.name
			}
		}
	}
	return nil, ""
}

// joins reports whether a write has brought together all that a removal names.
func joins(write, removal *event) bool {
	known := append(write.sources(), write.step)
	isOther := func(s *step) bool { return !slices.Contains(known, s) }
	isUnsent := func(g given) bool {
		return !slices.ContainsFunc(write.given, func(own given) bool { return own.name == g.name })
	}
	return !slices.ContainsFunc(removal.sources(), isOther) && !slices.ContainsFunc(removal.given, isUnsent)
}

// isPlain reports whether a call has no odd value, and no option that could make it a mere rehearsal.
func isPlain(e *event) bool {
	return len(e.odd) == 0 && (e.way == nil ||
		jsonval.Equal(e.args.Without(linkedKeys(e)...), e.way.args.Without(linkedKeys(e)...)) ||
		e.sure)
}

func linkedKeys(e *event) []string {
	var keys []string
	for _, l := range e.links {
		keys = append(keys, l.at[0].(string))
	}
	return keys
}

func readsAsBefore(before, after *event, name string) bool {
	if after.way.isGetter {
		return len(lastingDifferences(before, after)) == 0
	}
	return recordIn(before, name) == recordIn(after, name) && before.wording == after.wording &&
		!slices.ContainsFunc(lastingDifferences(before, after), func(d difference) bool { return d.before == nil })
}

// recordIn returns the part of a reply's text that is about the thing with a name.
func recordIn(e *event, name string) string {
	at := strings.Index(e.text, name)
	if e.way.isGetter || at < 0 {
		return e.text
	}
	if e.read().isJSON {
		return e.text[max(strings.LastIndex(e.text[:at], "{"), 0) : at+strings.Index(e.text[at:], "}")+1]
	}
	rest, _, _ := strings.Cut(e.text[at:], "\n")
	return e.text[strings.LastIndex(e.text[:at], "\n")+1:at] + rest
}

var deletionFlag = text.Pattern(`(?i)(delet|archiv|trash|remov|activ|alive)\w*\W{1,4}[01]\b`)

// unmarked returns a pattern for a record as it reads while nothing marks it as deleted.
func unmarked(record string, e *event) string {
	var b strings.Builder
	from := 0
	for _, span := range deletionFlag().FindAllStringIndex(record, -1) {
		b.WriteString(like(record[from:span[0]]) + quote(record[span[0]:span[1]]))
		from = span[1]
	}
	written := b.String() + like(record[from:])
	for _, other := range e.links { // an id need not have a digit
		if v, _ := e.sent.Get(other.at[0].(string)).(string); len(v) > 3 && nameIn(v) == "" {
			written = strings.ReplaceAll(written, quote(v), `[\w.:+-]+`)
		}
	}
	switch {
	case e.way.isGetter:
		return "^" + written + "$"
	case e.read().isJSON:
		return written
	}
	return "(?m)^" + written + "$"
}
