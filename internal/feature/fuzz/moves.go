package fuzz

import (
	"maps"
	"slices"

	"github.com/mcprove/mcprove/internal/run/plan"
)

// Each move is the shape of an episode. It only makes calls, and leaves all judging to the checks.

// readEmpty makes each read that needs nothing, before anything has been made.
func (ep *episode) readEmpty(w *way) {
	for _, pattern := range slices.Concat([]*step{w.step}, w.variants) {
		ep.look(pattern, scope{})
	}
}

// learnWay makes the plain call, and asks about something that does not exist.
func (ep *episode) learnWay(w *way) {
	in := scope{}
	e := ep.call(w.step, in)
	for _, detour := range w.detours {
		if e == nil || e.status != refused {
			break
		}
		in = scope{}
		e = ep.do(ep.prepare(detour, in))
		if e != nil && e.status != refused {
			w.step, w.full = detour, detour
			e = ep.call(w.step, scope{})
		}
	}
	if e == nil {
		return
	}
	if !w.tool.reads && e.status >= unclear {
		ep.observe(scopeOf(e.thing()))
	}
	for _, f := range w.fields {
		if !f.linked || f.option != nil {
			continue
		}
		f.probes(ep.rand)
		for _, p := range f.unknownValue() {
			pattern := p.apply(w.step)
			if unknown := ep.call(pattern, in); unknown != nil {
				ep.learnUnknown(unknown)
				ep.noteRefusal(unknown, p)
			}
		}
	}
}

// tryOptions makes the call with all options, and then with each option and each choice.
func (ep *episode) tryOptions(w *way) {
	in := scope{}
	for i, pattern := range slices.Concat([]*step{w.full}, w.variants) {
		e := ep.call(pattern, in)
		if e == nil || w.tool.reads || e.status < unclear {
			continue
		}
		ep.observeOwn(e.thing())
		if i == 0 {
			ep.observe(scopeOf(e.thing()))
		}
		if w.tool.Role != plan.Creates {
			in = ep.renewed(in, e)
		}
	}
	if !w.tool.reads {
		ep.observe(in)
	}
}

// readBack looks at what a write has stored, and returns the scope for the next write of its kind.
func (ep *episode) readBack(write *event, in scope) scope {
	ep.observeOwn(write.thing())
	if write.tool.Role == plan.Creates {
		return in
	}
	return ep.renewed(in, write)
}

// readAround makes the reads, such as lists and exports, that show a write's thing among those stored before it.
func (ep *episode) readAround(write *event) {
	around := scopeOf(write.thing())
	ep.observe(around)
	ep.observeVaried(around, 5)
}

// renewed returns a scope without the thing that a write has changed, so that the next gets another.
func (ep *episode) renewed(in scope, write *event) scope {
	in = maps.Clone(in)
	if subject := write.subject(); subject != nil {
		maps.DeleteFunc(in, func(_ *tool, s *step) bool {
			return s == subject || slices.Contains(s.sources(), subject)
		})
	}
	return in
}

// fillers returns the ways that make what a read shows.
func (ep *episode) fillers(read *way) []*way {
	var ways []*way
	for _, w := range ep.ways {
		if w.tool.Role != plan.Creates || !w.worked {
			continue
		}
		isChild := read.subject() != nil && w.takes(read.subject().tool)
		if isChild || ep.hasShown(read.tool, scope{w.tool: w.step}) && !read.isGetter ||
			read.subject() == nil && read.tool.changes && !read.tool.lists {
			ways = append(ways, w)
		}
	}
	// Among equals, what the tool is named for comes first.
	ep.shuffle(ways)
	slices.SortStableFunc(ways, func(a, b *way) int {
		return count(read.tool.IsAbout(b.tool.Tool)) - count(read.tool.IsAbout(a.tool.Tool))
	})
	return ways[:min(len(ways), 2)]
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// populate gives a read some things to show, with and without their optional fields.
func (ep *episode) populate(read *way, in scope, n int) {
	for _, w := range slices.Backward(ep.fillers(read)) {
		for i := range n {
			pattern := []*step{w.full, w.step, w.varied(ep.rand)}[min(i, 2)]
			if e := ep.call(pattern, in); e != nil && e.status >= unclear && in[w.tool] == nil {
				in[w.tool] = e.step
			}
		}
	}
}

// readFilled makes a read in all its variants between two looks at the same things.
func (ep *episode) readFilled(w *way) {
	in := scope{}
	ep.populate(w, in, 3)
	if ep.prepare(w.step, in) == nil {
		return
	}
	reads := ep.observe(in)
	// Two calls may undo each other, so the first gets a look of its own.
	reads = slices.DeleteFunc(reads, func(s *step) bool { return s.tool == w.tool && len(reads) > 1 && !w.isGetter })
	ep.call(w.step, in)
	ep.again(reads)
	for _, pattern := range w.variants {
		ep.call(pattern, in)
	}
	if len(w.variants) > 0 {
		ep.call(w.full, in)
		ep.again(reads)
	}
}

// maxPairs bounds the pairs of options that one episode tries.
const maxPairs = 24

// tryPairs gives a call two of its options or choices at a time.
func (ep *episode) tryPairs(w *way) {
	var pairs []*step
	for i, first := range w.variants {
		for _, second := range w.variants[:i] {
			if both := first.merged(second); both != nil {
				pairs = append(pairs, both)
			}
		}
	}
	in := scope{}
	if w.tool.reads && len(pairs) > 0 {
		ep.populate(w, in, 2)
	}
	most := maxPairs * (1 + count(w.tool.reads))
	for _, i := range ep.rand.Perm(len(pairs))[:min(len(pairs), most)] {
		if e := ep.call(pairs[i], in); e != nil && !w.tool.reads && e.status >= unclear {
			in = ep.readBack(e, in)
		}
	}
}

// repeat makes the same write twice, and looks after each.
func (ep *episode) repeat(w *way, pattern *step) {
	in := ep.fullThings(w)
	s := ep.prepare(pattern, in)
	if s == nil {
		return
	}
	if s.subject() != nil {
		ep.observeOwn(s.subject())
	}
	if e := ep.do(s); e == nil || e.status < unclear {
		return
	}
	reads := ep.observe(scopeOf(s.thing()))
	second := s.copy()
	second.repeats = true
	ep.do(second)
	ep.again(reads)
}

// fullThings returns a scope in which the thing that a way is about has all its optional fields.
func (ep *episode) fullThings(w *way) scope {
	if subject := w.subject(); subject != nil {
		for _, maker := range ep.ways {
			if maker.tool != subject.tool || maker.full == maker.step {
				continue
			}
			if e := ep.call(maker.full, scope{}); e != nil && e.status == worked {
				return scopeOf(e.step)
			}
		}
	}
	return scope{}
}

// changeOne gives an update one option at a time, on a thing that has them all.
func (ep *episode) changeOne(w *way) {
	for i := range w.options[:min(len(w.options), 6)] {
		if e := ep.call(w.adding(&w.options[i]), ep.fullThings(w)); e != nil && e.status >= unclear {
			ep.observeOwn(e.thing())
		}
	}
}

// useDeleted deletes a thing beside another, gives its id to each tool that takes one, and makes a third.
func (ep *episode) useDeleted(w *way) {
	in := scope{}
	first := ep.call(w.step, in)
	if first == nil || first.status < unclear {
		return
	}
	sibling := ep.call(w.step, in)
	reads := ep.observe(scopeOf(first.step))
	if ep.remove(first.step) == nil {
		return
	}
	ep.again(reads)
	if sibling != nil {
		ep.observeOwn(sibling.step)
	}
	ep.useAll(first.step)
	ep.again(reads)
	ep.call(w.step, in)
	if sibling != nil {
		ep.observe(scopeOf(sibling.step))
	}
}

// useAll gives a thing to each tool that takes it, the reads first.
func (ep *episode) useAll(thing *step) {
	for _, reads := range []bool{true, false} {
		for _, other := range ep.ways {
			if other.tool.reads == reads && other.takes(thing.tool) && other.tool.penalty < toolPenalty {
				ep.call(other.step, scopeOf(thing))
			}
		}
	}
}

// orphan makes a call, deletes one of the things that it was about, and goes on with the others.
func (ep *episode) orphan(w *way, source int) {
	e := ep.call(w.step, scope{})
	if e == nil || e.status < unclear || source >= len(e.links) {
		return
	}
	gone := e.links[source].maker()
	if ep.removeByForce(gone) == nil {
		return
	}
	things := slices.DeleteFunc(slices.Concat([]*step{e.step}, e.sources()), func(s *step) bool {
		return s == gone || s.tool.Role != plan.Creates
	})
	ep.observe(scopeOf(e.step))
	for _, thing := range things {
		ep.useAll(thing)
	}
}

// empty deletes the only child of a thing, and then uses the thing.
func (ep *episode) empty(w *way) {
	e := ep.call(w.step, scope{})
	if e == nil || e.status < unclear || e.subject() == nil || ep.remove(e.step) == nil {
		return
	}
	ep.observeVaried(scopeOf(e.subject()), 6)
	ep.useAll(e.subject())
}

// circle relates two things of one kind in both directions, and one to itself.
func (ep *episode) circle(w *way) {
	s := ep.prepare(w.full, scope{})
	if s == nil {
		return
	}
	for i, a := range s.links {
		for j, b := range s.links[:i] {
			if a.from == b.from || a.from.tool != b.from.tool || !a.Own || !b.Own {
				continue
			}
			back, self := s.copy(), s.copy()
			back.links, self.links = slices.Clone(s.links), slices.Clone(s.links)
			back.links[i].from, back.links[j].from = b.from, a.from
			self.links[i].from = b.from
			for _, next := range []*step{s, back, self} {
				ep.do(next)
				ep.observe(scopeOf(b.from))
			}
			ep.useAll(b.from)
			return
		}
	}
}

// walk makes calls at random, mostly on the things that it has made so far, whether or not they are still there.
func (ep *episode) walk(first *way) {
	var things []*step
	w := first
	for range 6 + ep.rand.IntN(12) {
		in := scope{}
		fitting := slices.DeleteFunc(slices.Clone(things), func(s *step) bool { return !w.takes(s.tool) })
		if len(fitting) > 0 && ep.rand.IntN(8) > 0 {
			in = scopeOf(fitting[len(fitting)-1-ep.rand.IntN(min(len(fitting), 2))])
		}
		pattern := w.step
		if ep.rand.IntN(3) > 0 {
			pattern = w.varied(ep.rand)
		}
		if ep.rand.IntN(4) == 0 {
			pattern = w.withRandomProbe(ep.rand, pattern)
		}
		e := ep.call(pattern, in)
		things = things[:0]
		for _, made := range ep.events {
			if made.tool.Role == plan.Creates && made.status >= unclear {
				things = append(things, made.step)
			}
		}
		if e != nil && !w.tool.reads && ep.rand.IntN(2) == 0 {
			ep.observeOwn(e.thing())
		}
		w = choose(ep.rand, ep.ways, func(next *way) float64 {
			related := slices.ContainsFunc(things, func(s *step) bool { return next.takes(s.tool) })
			return next.weight() * float64(1+5*count(related))
		})
		if w == nil || ep.isOver() {
			return
		}
	}
	if len(things) > 0 {
		ep.observe(scopeOf(things[len(things)-1]))
	}
}

// follow makes one write and then each other that takes the same thing, on a thing of its own.
func (ep *episode) follow(w *way, pattern *step) {
	for _, next := range ep.ways {
		if next == w || next.tool.reads || w.subject() == nil || !next.takes(w.subject().tool) ||
			next.tool.penalty >= toolPenalty {
			continue
		}
		first := ep.call(pattern, scope{})
		if first == nil || first.status < unclear {
			return
		}
		in := scopeOf(first.subject())
		s := ep.prepare(next.step, in)
		reads := ep.observeOwn(first.subject())
		if e := ep.do(s); e != nil && e.status == refused {
			ep.again(reads)
		} else {
			ep.observe(in)
		}
	}
}

// crowd makes more things than fit on a usual page, or have ids of one digit.
func (ep *episode) crowd(w *way) {
	in := scope{}
	var first, last *event
	for range 12 {
		last = ep.call(w.step, in)
		if first == nil {
			first = last
		}
	}
	if first != nil && last != nil {
		ep.observe(scopeOf(last.step))
		ep.observeVaried(scopeOf(last.step), 6)
		ep.observeOwn(first.step)
	}
}

// outlast finds out whether what the run makes is still there on a new server, or in a new session.
func (ep *episode) outlast(w *way) {
	made := ep.call(w.step, scope{})
	if made == nil || made.status != worked {
		return
	}
	for _, s := range ep.observe(scopeOf(made.step)) {
		before := ep.of[s]
		name := before.showsThing(made)
		if name == "" || ep.isOver() {
			continue
		}
		ep.renew()
		after := ep.do(&step{tool: s.tool, way: s.way, args: before.sent})
		if after == nil {
			return
		}
		ep.server.remembers = after.shows(name)
		ep.events = ep.events[:after.index] // no check may take its answer for a change
		if !ep.server.remembers {
			*ep.trace = *newTrace()
		}
		return
	}
}
