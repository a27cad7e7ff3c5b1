package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/scenario"
)

// The check that what was written can be read.

// thing returns the step that made what a write is about: the write itself, if it creates.
func (s *step) thing() *step {
	if s.tool.Role == plan.Creates || s.subject() == nil {
		return s
	}
	return s.subject()
}

// isGetterOf reports whether a read asks for the very thing that a write has made or changed.
func (e *event) isGetterOf(write *event) bool {
	return e.way != nil && e.way.isGetter && len(e.odd) == 0 && e.subject() == write.thing()
}

// isBare reports whether a read has no option, which could filter, and no odd value.
func (e *event) isBare() bool {
	return e.way != nil && len(e.odd) == 0 && e.page == nil && e.sent.Len() == e.way.args.Len() && !e.varied
}

// mayAlter reports whether a later write is free to change what an earlier one put at a place.
func mayAlter(later, write *event, g *given) bool {
	thing := write.thing()
	switch {
	case later.status == refused:
		return false
	case later.tool.Role == plan.Creates && later.subject() != thing && later.subject() != write.step:
		// It may replace what has the same key, and any value but a new name could be that.
		return later.tool == thing.tool && (len(later.odd) > 0 && later.odd[0].field.Required && !keepsName(later) ||
			!later.hasNames() || later.repeats || sharesName(later, write))
	case later.subject() == nil || isByPosition(later.step):
		return true
	case later.subject() == thing && later.updates() && !later.tool.replaces && g != nil && write.step == thing:
		key, _ := g.at[0].(string)
		mentions := func(other string) bool { return strings.Contains(strings.ToLower(other), strings.ToLower(key)) }
		renames := hasWord(later.tool.Name, "rename") || later.way == nil
		return renames || slices.ContainsFunc(later.sent.Keys(), mentions) ||
			!later.tool.InputSchema().Obj("properties").Has(key)
	}
	related := slices.Concat([]*step{thing}, thing.sources())
	return slices.ContainsFunc(later.links, func(l link) bool {
		// A call about a sibling names the parent too, and may not touch the other children.
		return slices.Contains(related, l.maker()) && (l.maker() == thing || l.maker() == later.subject())
	})
}

func keepsName(e *event) bool {
	return !slices.ContainsFunc(e.odd, func(o oddValue) bool {
		v, _ := sample.Get(e.sent, o.at)
		s, _ := v.(string)
		return nameIn(s) == ""
	})
}

func sharesName(a, b *event) bool {
	return slices.ContainsFunc(a.given, func(g given) bool {
		return !g.linked && slices.ContainsFunc(b.given, func(other given) bool { return other.name == g.name })
	})
}

// stands returns the writes between two events, and whether what the first put at a place must still be there.
func (t *trace) stands(write, read *event, g *given) (since []*event, ok bool) {
	since = writesAmong(t.events[write.index+1 : read.index])
	return since, !slices.ContainsFunc(since, func(later *event) bool { return mayAlter(later, write, g) })
}

var hiding = text.Pattern(`(?i)ttl|expir|dry|preview|simulat|validat|archiv|` +
	`hidden|draft|privat|delet|visib|tempor|secret`)

// mayHide reports whether a write has an option after which its thing need not be readable.
func mayHide(e *event) bool {
	return slices.ContainsFunc(e.sent.Keys(), func(key string) bool {
		isOption := e.way == nil || !e.way.args.Has(key) || len(e.odd) > 0 || e.varied
		value, _ := e.sent.Get(key).(string)
		return isOption && hiding().MatchString(key) || nameIn(value) == "" && hiding().MatchString(value)
	})
}

// isRemoved reports whether a thing, or one that holds it, was no longer to be counted on when a write was made.
func (t *trace) isRemoved(write *event) bool {
	related := write.sources()
	return slices.ContainsFunc(t.events[:write.index], func(e *event) bool {
		return e.tool.Role == plan.Removes && e.status != refused && slices.Contains(related, e.subject())
	})
}

// checkLost suspects a read that lacks what a write has just stored.
func (f *fuzzer) checkLost(t *trace, e *event) *suspicion {
	if !e.tool.reads || !e.isBare() || e.tool.logs || isThrottled(e) && e.status == refused {
		return nil
	}
	for _, write := range t.events[:e.index] {
		if write.tool.reads || write.status != worked || write.tool.Role == plan.Removes {
			continue
		}
		what, since, assertions := f.missing(t, write, e)
		if what == "" || mayHide(write) || t.isRemoved(write) ||
			write.thing() != write.step && mayHide(t.of[write.thing()]) {
			continue
		}
		s := &suspicion{
			check:      lost,
			tool:       write.tool,
			key:        lost + write.tool.Name + e.tool.Name,
			title:      "loses what it is given",
			sentence:   fmt.Sprintf("%s has worked, but %s %s.", write.tool.Name, e.tool.Name, what),
			involved:   append(since, write),
			assertions: assertions,
			mustWork:   true,
		}
		if len(since) > 0 {
			s.tool = since[len(since)-1].tool
			s.title = "destroys what it was not asked to change"
			s.sentence = fmt.Sprintf("After %s, %s %s, though %s had stored it.", s.tool.Name, e.tool.Name, what,
				write.tool.Name)
		}
		return s
	}
	return nil
}

// missing says what a read should have of a write and has not, or returns "".
func (f *fuzzer) missing(t *trace, write, read *event) (what string, since []*event, _ []scenario.Assertion) {
	isGetter := read.isGetterOf(write)
	if isGetter && read.status == refused && write.tool.Role == plan.Creates {
		since, ok := t.stands(write, read, nil)
		byName := slices.ContainsFunc(read.links, func(l link) bool { return l.Save == nil })
		byOddName := byName && !f.keepsNames(write)
		canRead := len(read.tool.good) > 0 || read.links[0].Certain && read.sent.Len() == 1 && read.tool.Works
		if !ok || byOddName || !canRead {
			return "", nil, nil
		}
		return "cannot read the thing: " + strings.TrimSuffix(brief(read.text), "."), since, stillShows(nil, read)
	}
	if read.status < unclear || !isGetter && !coversAll(read, write) {
		return "", nil, nil
	}
	for _, g := range write.given {
		at := place{write.tool, labelOf(g.at)}
		expected := f.known.shown[sighting{at, read.tool}]
		if isGetter && write.updates() { // it may never have worked
			expected = expected || f.known.shown[sighting{place{write.thing().tool, at.label}, read.tool}]
		}
		if g.linked || !expected || strings.Contains(read.read().lower, g.name) || isMisfit(write) ||
			strings.Contains(at.label, "[]") && len(write.odd) > 0 && !keepsName(write) {
			continue
		}
		since, ok := t.stands(write, read, &g)
		// A list may show only the first of a text or a list, and so proves a loss only if it has nothing of the thing.
		showsSome := slices.ContainsFunc(write.given, func(other given) bool {
			return !other.linked && read.shows(other.name)
		})
		if ok && (isGetter || !showsSome) {
			return "does not show its " + at.label, since, []scenario.Assertion{assertion("matches", "(?i)"+g.name)}
		}
	}
	return "", nil, nil
}

func isMisfit(e *event) bool {
	return slices.ContainsFunc(e.odd, func(o oddValue) bool { return o.misfit })
}

// keepsNames reports whether a thing goes by the very texts that it was given.
func (f *fuzzer) keepsNames(write *event) bool {
	return keepsName(write) && !slices.ContainsFunc(write.given, func(g given) bool {
		told := strings.Join(write.occurrences(g.name), "\n")
		altered := f.known.slugged[place{write.tool, labelOf(g.at)}] || told != "" && !strings.Contains(told, g.text)
		return altered && g.text != g.name
	})
}

// coversAll reports whether a list, which has shown the like before, has no reason to leave out what a write has made.
func coversAll(read, write *event) bool {
	if write.tool.Role != plan.Creates || write.varied ||
		write.way != nil && write.sent.Len() > write.way.args.Len() || !keepsName(write) {
		return false
	}
	// Any value but the id of the thing's parent could be a filter.
	filters := false
	eachLeaf(read.sent, nil, func(at jsonval.Path, _ any) { filters = filters || !read.isLinked(at) })
	if filters || len(read.given) > 0 ||
		len(read.links) > 0 && (read.subject() == nil || read.subject() != write.subject()) {
		return false
	}
	return read.isShort() && !saysMore().MatchString(read.read().lower)
}
