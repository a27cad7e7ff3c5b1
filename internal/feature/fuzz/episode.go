package fuzz

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/mcprove/mcprove/internal/run/plan"
)

// episode is a short sequence that makes what it needs, and takes it away again.
type episode struct {
	*fuzzer
	*trace
	ctx context.Context
	// removed holds the steps whose things a later step has been told to remove.
	removed map[*step]bool
}

// scope holds, for each tool, the step whose thing the next call is to be about.
type scope map[*tool]*step

// scopeOf returns a scope with a thing and all that it was made from.
func scopeOf(thing *step) scope {
	in := scope{}
	if thing == nil {
		return in
	}
	for _, s := range slices.Backward(thing.sources()) {
		in[s.tool] = s
	}
	in[thing.tool] = thing
	return in
}

// isOver reports whether no more calls may be made.
func (ep *episode) isOver() bool { return ep.isBroken() || ep.isSpent(ep.ctx) }

func (f *fuzzer) isSpent(ctx context.Context) bool {
	overLimit := f.server.calls >= f.MaxCalls || time.Now().After(f.deadline)
	return ctx.Err() != nil || f.server.err != nil || overLimit && f.stage != replaying
}

// do sends a step. It returns nil if that was not possible.
func (ep *episode) do(s *step) *event {
	if s == nil || ep.isOver() {
		return nil
	}
	ep.report(s.tool.Name)
	e := ep.send(ep.ctx, ep.trace, s, false)
	if e == nil {
		return nil
	}
	if ep.stage == replaying {
		return e
	}
	s.tool.calls++
	if e.status == worked {
		s.tool.worked++
		if s.tool.worked == 1 || e.reply.Duration < s.tool.quickest {
			s.tool.quickest = e.reply.Duration
		}
	} else if s.tool.refusal == "" && len(s.odd) == 0 {
		s.tool.refusal = e.reply.Summary()
	}
	if e.status != refused && s.subject() != nil && s.removes(s.subject()) {
		ep.removed[s.subject()] = true
	}
	return e
}

// prepare returns a step for a pattern, on the things of a scope. What the scope lacks is made and added to it.
// It returns nil if that fails.
func (ep *episode) prepare(pattern *step, in scope) *step {
	return ep.instantiate(pattern, in, map[*step]*step{})
}

func (ep *episode) instantiate(pattern *step, in scope, live map[*step]*step) *step {
	s := pattern.copy()
	s.args = pattern.args.MapStrings(ep.names.fill)
	s.links = slices.Clone(pattern.links)
	s.after = nil
	for _, earlier := range pattern.after {
		before := ep.provide(earlier, in, live)
		if before == nil {
			return nil
		}
		s.after = append(s.after, before)
	}
	for i := range s.links {
		s.links[i].from = ep.provide(s.links[i].from, in, live)
		if s.links[i].from == nil {
			return nil
		}
	}
	return s
}

// provide returns the step that stands for a pattern's prerequisite.
func (ep *episode) provide(pattern *step, in scope, live map[*step]*step) *step {
	if live[pattern] != nil {
		return live[pattern]
	}
	// Two patterns of one tool are two things, and a lookup is made anew for each thing.
	known := in[pattern.tool]
	isLookup := pattern.tool.reads && len(pattern.after) > 0
	isStale := known != nil && known.subject() != nil && in[known.subject().tool] != known.subject()
	if known == nil || isLookup || isStale || slices.Contains(slices.Collect(maps.Values(live)), known) {
		known = ep.instantiate(pattern, in, live)
		if known == nil {
			return nil
		}
		known.sure = ep.isUntouched(known)
		if e := ep.do(known); e == nil || e.status < unclear {
			return nil
		}
		if in[pattern.tool] == nil {
			in[pattern.tool] = known
		}
	}
	live[pattern] = known
	return known
}

// isUntouched reports whether all that a step is about is as plain calls have made it.
func (ep *episode) isUntouched(s *step) bool {
	sources := s.sources()
	for pending := slices.Clone(s.after); len(pending) > 0; pending = pending[1:] {
		sources = append(sources, pending[0])
		pending = append(pending, pending[0].after...)
	}
	if slices.ContainsFunc(sources, func(source *step) bool { return len(source.odd) > 0 || source.varied }) {
		return false
	}
	return !slices.ContainsFunc(ep.events, func(e *event) bool {
		takesPart := slices.ContainsFunc(e.links, func(l link) bool {
			return l.Own && slices.Contains(sources, l.maker())
		})
		return !e.tool.reads && e.status != refused && !slices.Contains(sources, e.step) &&
			(takesPart || e.tool == s.tool && !e.hasNames())
	})
}

// call prepares a pattern and sends it.
func (ep *episode) call(pattern *step, in scope) *event {
	s := ep.prepare(pattern, in)
	if s != nil && pattern.way != nil && pattern == pattern.way.step {
		s.sure = ep.isUntouched(s)
	}
	return ep.do(s)
}

// takesOnly reports whether a way needs nothing made but what a scope has.
func (w *way) takesOnly(in scope) bool {
	return !slices.ContainsFunc(w.sources(), func(s *step) bool { return !s.tool.reads && in[s.tool] == nil })
}

// takes reports whether a way is given the thing that a tool makes.
func (w *way) takes(maker *tool) bool {
	return slices.ContainsFunc(w.links, func(l link) bool { return l.Own && l.maker().tool == maker })
}

// The most reads that look at one thing, and at the server as a whole.
const (
	maxOwnReads   = 6
	maxOtherReads = 4
)

// readers returns reads that may show the things of a scope: first those that are given one, and then lists.
func (ep *episode) readers(in scope, lists bool) []*way {
	var own, related, others []*way
	for _, w := range ep.ways {
		switch {
		case !w.tool.reads || w.tool.penalty >= toolPenalty || !w.takesOnly(in) || w.tool.isIdle():
		case w.subject() != nil:
			own = append(own, w)
		case !lists || slices.ContainsFunc(slices.Concat(related, others),
			func(other *way) bool { return other.tool == w.tool }):
		case ep.hasShown(w.tool, in):
			related = append(related, w)
		case !w.steady || w.tool.changes:
			others = append(others, w)
		}
	}
	ep.shuffle(own)
	ep.shuffle(related)
	ep.shuffle(others)
	slices.SortStableFunc(own, func(a, b *way) int { return rank(a) - rank(b) })
	related = append(related, others...)
	return slices.Concat(own[:min(len(own), maxOwnReads)], related[:min(len(related), maxOtherReads)])
}

// rank puts the getter of the innermost thing first.
func rank(w *way) int {
	depth := 2 * len(w.subject().sources())
	if w.isGetter {
		depth++
	}
	return -depth
}

func (ep *episode) shuffle(ways []*way) {
	ep.rand.Shuffle(len(ways), func(i, j int) { ways[i], ways[j] = ways[j], ways[i] })
}

func (ep *episode) hasShown(reader *tool, in scope) bool {
	for seen := range ep.known.shown {
		if seen.reader == reader && in[seen.tool] != nil {
			return true
		}
	}
	return false
}

// look makes a read of what is there. It makes nothing for it, beside the lookups that give it its values.
func (ep *episode) look(pattern *step, in scope) *step {
	bare := pattern.copy()
	bare.after = slices.DeleteFunc(slices.Clone(pattern.after), func(s *step) bool {
		return s.tool.Role == plan.Creates
	})
	s := ep.prepare(bare, in)
	if ep.do(s) == nil {
		return nil
	}
	if w := s.way; !w.steady {
		ep.do(s.copy())
		ep.do(s.copy())
		w.steady = ep.last().status >= unclear
	}
	return s
}

// observe looks at the things of a scope with all the reads that may show them.
func (ep *episode) observe(in scope) []*step {
	var reads []*step
	for _, w := range ep.readers(in, true) {
		if s := ep.look(w.step, in); s != nil {
			reads = append(reads, s)
		}
	}
	return reads
}

// again makes the same reads once more.
func (ep *episode) again(reads []*step) {
	for _, s := range reads {
		ep.do(s.copy())
	}
}

// observeOwn looks at one thing with the reads that are given it.
func (ep *episode) observeOwn(thing *step) []*step {
	var reads []*step
	in := scopeOf(thing)
	for _, w := range ep.readers(in, false) {
		if w.takes(thing.tool) {
			if s := ep.look(w.step, in); s != nil {
				reads = append(reads, s)
			}
		}
	}
	return reads
}

// observeVaried looks with some of the reads' options and choices.
func (ep *episode) observeVaried(in scope, most int) {
	var variants []*step
	for _, w := range ep.readers(in, true) {
		variants = append(variants, w.variants...)
	}
	for _, i := range ep.rand.Perm(len(variants))[:min(len(variants), most)] {
		ep.look(variants[i], in)
	}
}

// removal returns the way that removes what a tool makes, or nil.
func (f *fuzzer) removal(maker *tool) *way {
	for _, w := range f.ways {
		if subject := w.subject(); subject != nil && subject.tool == maker && w.removes(subject) &&
			w.tool.penalty < toolPenalty {
			return w
		}
	}
	return nil
}

// remove deletes a thing, if some tool does that.
func (ep *episode) remove(thing *step) *event {
	w := ep.removal(thing.tool)
	if w == nil || !w.takesOnly(scopeOf(thing)) {
		return nil
	}
	return ep.call(w.step, scopeOf(thing))
}

// removeByForce is remove, and then tries the options, as a thing that holds others may need one such as force.
func (ep *episode) removeByForce(thing *step) *event {
	e := ep.remove(thing)
	if e == nil || e.way == nil {
		return e
	}
	for _, variant := range e.way.variants {
		if e == nil || e.status != refused {
			break
		}
		e = ep.call(variant, scopeOf(thing))
	}
	return e
}

// tidy removes what the episode has made, so that lists stay short and little is left behind.
func (ep *episode) tidy() {
	for _, e := range slices.Backward(slices.Clone(ep.events)) {
		if e.tool.Role == plan.Creates && e.status >= unclear && !ep.removed[e.step] {
			ep.remove(e.step)
		}
	}
}
