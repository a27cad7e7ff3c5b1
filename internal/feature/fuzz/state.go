package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/scenario"
)

// The checks that compare two answers to the same read.

// previous returns the last time before e that the same read was answered, and the events since.
func (t *trace) previous(e *event) (before *event, between []*event) {
	if !e.tool.reads || e.page != nil {
		return nil, nil
	}
	for i := e.index - 1; i >= 0; i-- {
		if other := t.events[i]; other.isSameCall(e) && other.status >= unclear {
			return other, t.events[i+1 : e.index]
		}
	}
	return nil, nil
}

func writesAmong(events []*event) []*event {
	return slices.DeleteFunc(slices.Clone(events), func(e *event) bool { return e.tool.reads })
}

// checkChanged suspects a read that answers differently, though nothing since should have had an effect.
func (f *fuzzer) checkChanged(t *trace, e *event) *suspicion {
	before, between := t.previous(e)
	if before == nil || e.tool.logs || !e.tool.pure {
		return nil
	}
	s := f.blame(t, before, between)
	if s == nil {
		return nil
	}
	s.involved = append(s.involved, before)
	var change string
	if e.status == refused {
		if !e.reply.IsError() && before.wording == e.wording || isThrottled(e) {
			return nil
		}
		change = "is refused: " + brief(e.text)
		s.mustWork = true
		s.assertions = stillShows(before, e)
	} else {
		change = f.describeChange(s, before, e)
	}
	if change == "" {
		return nil
	}
	s.key = changed + e.tool.Name + " " + s.key
	s.sentence = fmt.Sprintf("%s, %s %s.", s.sentence, e.tool.Name, change)
	return s
}

// blame returns a suspicion of the calls since a read, or nil if one of them was free to have an effect.
func (f *fuzzer) blame(t *trace, before *event, between []*event) *suspicion {
	var refusal, repeat *event
	read := before
	for _, e := range between {
		switch {
		case e.tool.reads && e.tool.pure:
			read = e
		case e.status == refused && isWholeRefusal(e) && f.checkException(t, e) == nil:
			refusal = e
		case e.repeats && t.repeated(e, before) != nil:
			repeat = e
		default:
			return nil
		}
	}
	s := &suspicion{involved: slices.Clone(between)}
	switch {
	case repeat != nil:
		s.check = idempotent
		s.tool = repeat.tool
		s.title = "does more the second time"
		s.sentence = "After the same call of " + s.tool.Name + " is made again"
		s.involved = append(s.involved, t.repeated(repeat, before))
	case refusal != nil:
		s.check = damage
		s.tool = refusal.tool
		s.title = "changes something though it refuses"
		s.sentence = "After " + s.tool.Name + " has refused a call"
	default:
		s.check = readOnly
		s.tool = read.tool
		s.title = "changes what is read"
		s.sentence = "After " + s.tool.Name + ", which should only read"
	}
	return s
}

// repeated returns the last write before a read if e makes it again and should add nothing to it, or else nil.
func (t *trace) repeated(e, read *event) *event {
	writes := writesAmong(t.events[:read.index])
	if len(writes) == 0 {
		return nil
	}
	first := writes[len(writes)-1]
	removesWhole := e.subject() != nil && e.removes(e.subject()) && !isByPosition(e.step) &&
		e.sent.Len() == len(e.links)
	addsNothing := e.tool.idempotent || removesWhole && e.status == refused
	if !first.isSameCall(e) || first.status != worked || !addsNothing {
		return nil
	}
	return first
}

var saysPartly = text.Pattern(`(?i)\b\d+ (of|out of|succe|created|added|imported|fail|skipp)|partial|` +
	`(created|added|imported|succe\w+)\W{1,4}[1-9]`)

// isWholeRefusal reports whether a refusal is about all of a call. Of several items, a server may take some and say so.
func isWholeRefusal(e *event) bool {
	isBatch := slices.ContainsFunc(e.sent.Keys(), func(key string) bool { return len(e.sent.List(key)) > 1 })
	saysSo := saysPartly().MatchString(e.text) ||
		!e.reply.IsError() && (e.read().isJSON || strings.Contains(e.text, "\n"))
	return !isBatch || !saysSo
}

func isByPosition(s *step) bool {
	return slices.ContainsFunc(s.links, func(l link) bool { return isPosition(labelOf(l.at)) })
}

var throttled = text.Pattern(`(?i)rate.?limit|too many (requests|attempts|calls)|quota|try again|\b429\b`)

func isThrottled(e *event) bool { return throttled().MatchString(e.text) }

// stillShows returns assertions that fail on a refusal, even on one within a success.
func stillShows(good, bad *event) []scenario.Assertion {
	if bad.reply.IsError() {
		return nil
	}
	first, _, _ := strings.Cut(strings.TrimSpace(bad.text), "\n")
	if good != nil && strings.HasPrefix(good.text, first) {
		first = bad.text
	}
	return []scenario.Assertion{not(assertion("matches", "^"+like(first)))}
}

// checkLeftOver suspects a read that shows a text which only a refused call has sent.
func (f *fuzzer) checkLeftOver(t *trace, e *event) *suspicion {
	if !e.tool.reads || e.tool.logs || e.status < unclear {
		return nil
	}
	for _, write := range t.events[:e.index] {
		if write.tool.reads || write.status != refused || !isWholeRefusal(write) {
			continue
		}
		for _, g := range write.given {
			if g.linked || !e.shows(g.name) || t.sentElsewhere(g.name, write) || f.checkException(t, write) != nil ||
				strings.Contains(e.text, brief(plan.Unwrapped(write.text))) {
				continue
			}
			return &suspicion{
				check: damage,
				tool:  write.tool,
				key:   "left over " + write.tool.Name,
				title: "changes something though it refuses",
				sentence: fmt.Sprintf("%s refuses a call, and %s then shows its %s.", write.tool.Name, e.tool.Name,
					labelOf(g.at)),
				involved:   []*event{write},
				assertions: []scenario.Assertion{not(assertion("matches", "(?i)"+g.name))},
			}
		}
	}
	return nil
}

// sentElsewhere reports whether another write has sent a name, and was not refused.
func (t *trace) sentElsewhere(name string, but *event) bool {
	return slices.ContainsFunc(t.events, func(e *event) bool {
		return e != but && !e.tool.reads && e.status != refused &&
			slices.ContainsFunc(e.given, func(g given) bool { return g.name == name })
	})
}

// checkStuck suspects a plain call that is refused after another was. Whether it
// would have worked without that one is for the replay to show.
func checkStuck(t *trace, e *event) *suspicion {
	if !e.sure || e.status != refused || len(e.tool.good) == 0 || isThrottled(e) {
		return nil
	}
	var refusal *event
	for _, other := range t.events[:e.index] {
		if other.status == refused && !other.sure {
			refusal = other
		}
	}
	if refusal == nil {
		return nil
	}
	return &suspicion{
		check: damage,
		tool:  refusal.tool,
		key:   stuck + e.wording,
		title: "leaves the server unable to work when it refuses",
		sentence: fmt.Sprintf("After %s has refused a call, a plain call of %s fails: %s", refusal.tool.Name,
			e.tool.Name, brief(e.text)),
		involved:   []*event{refusal},
		assertions: stillShows(nil, e),
		mustWork:   true,
	}
}

// The starts of the keys of the suspicions that a control run must confirm.
const (
	stuck   = "stuck "
	changed = "changed "
)
