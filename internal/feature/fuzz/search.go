package fuzz

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/result"
)

const (
	// toolPenalty is the penalty at which a tool is left alone.
	toolPenalty = 6
	// serverLife is how many calls a server gets that is written to. It bounds what a replay has to repeat.
	serverLife = 600
	// maxCandidates bounds what is kept of a server on which everything fails.
	maxCandidates = 200
	// slowCall is so long that a deterministic server is seldom near it, as the seed must decide the calls.
	slowCall = time.Second
)

// move is the plan of one episode.
type move func(*episode)

// candidate is a suspicion that has not been replayed yet.
type candidate struct {
	*suspicion
	trace   *trace
	journal []*step // all that the server had been sent, up to the end of the trace
	hits    int
}

// search plays episodes until the calls or the time are spent. The agenda has the moves that each
// tool gets once. They take turns with the odd values, and what is left goes to chance.
func (f *fuzzer) search(ctx context.Context) {
	f.stage = "fuzzing"
	f.renew()
	f.planMoves()
	var onAgenda, onProbes, idle int
	for !f.isSpent(ctx) && idle < 100 {
		before := f.server.calls
		early := choose(f.rand, f.ways, func(w *way) float64 {
			return w.weight() * float64(count(w.hasEarly(f.rand) && !w.tool.isSlow()))
		})
		if len(f.agenda) > 0 && (f.basics > 0 || early == nil || onAgenda <= onProbes) {
			next := f.agenda[0]
			f.agenda = f.agenda[1:]
			f.play(ctx, next)
			onAgenda += (f.server.calls - before) * count(f.basics == 0)
			f.basics = max(f.basics-1, 0)
			continue
		}
		f.play(ctx, f.chooseMove(early))
		onProbes += f.server.calls - before
		idle = (idle + 1) * count(f.server.calls == before)
	}
}

// weight says how much of the search a way deserves.
func (w *way) weight() float64 {
	t := w.tool
	switch {
	case t.penalty >= toolPenalty:
		return 0
	case t.isSlow():
		return 0.002
	case t.isIdle(), t.worked > 0 && !w.worked && t.calls > 10:
		return 0.1 * t.energy
	case len(w.fields) == 0:
		return 0.2
	}
	return t.energy / float64(1+t.penalty)
}

// isIdle reports whether a tool has had several calls, of which none worked.
func (t *tool) isIdle() bool { return t.worked == 0 && t.calls > 5 }

// isSlow reports whether a tool takes long whenever it works. It would use up the time of the others.
func (t *tool) isSlow() bool { return t.quickest > slowCall }

func (f *fuzzer) chooseMove(early *way) move {
	if early != nil {
		return func(ep *episode) { ep.probe(early) }
	}
	w := choose(f.rand, f.ways, (*way).weight)
	if w == nil {
		return func(*episode) {}
	}
	w.tool.energy = max(w.tool.energy*0.9, 1)
	pattern := w.varied(f.rand)
	hasProbes := slices.ContainsFunc(w.fields, func(f *field) bool { return f.laterWeight() > 0 })
	switch dice := f.rand.IntN(20); {
	case dice < 11 && hasProbes:
		return func(ep *episode) { ep.probe(w) }
	case dice < 14 && w.paging != nil:
		return func(ep *episode) {
			ep.turnPages(w, pattern, 2+ep.rand.IntN(4), 1+ep.rand.IntN(3), ep.rand.IntN(3) == 0)
		}
	case dice < 13 && !w.tool.reads:
		return func(ep *episode) { ep.repeat(w, pattern) }
	case dice == 13 && !w.tool.reads:
		return func(ep *episode) { ep.follow(w, pattern) }
	}
	return func(ep *episode) { ep.walk(w) }
}

// planMoves fills the agenda. It begins with the basics, from which the checks learn what is usual.
func (f *fuzzer) planMoves() {
	each := func(wanted func(*way) bool, play func(*episode, *way)) {
		for _, w := range f.ways {
			if wanted(w) {
				f.agenda = append(f.agenda, func(ep *episode) {
					if w.weight() > 0 {
						play(ep, w)
					}
				})
			}
		}
	}
	reads := func(w *way) bool { return w.tool.reads }
	writes := func(w *way) bool { return !w.tool.reads }
	creates := func(w *way) bool { return w.tool.Role == plan.Creates }
	changes := func(w *way) bool { return writes(w) && !creates(w) && w.tool.Role != plan.Removes }
	paged := func(w *way) bool { return w.paging != nil }
	pagedByServer := func(w *way) bool { return paged(w) && w.paging.size == nil }
	relates := func(w *way) bool { return writes(w) && len(w.full.links) > 1 }
	writesWithOptions := func(w *way) bool { return writes(w) && w.full != w.step }

	each(func(w *way) bool { return reads(w) && w.takesOnly(scope{}) }, (*episode).readEmpty)
	each(creates, (*episode).learnWay)
	each(func(w *way) bool { return !creates(w) }, (*episode).learnWay)
	f.agenda = append(f.agenda, func(ep *episode) {
		if at := slices.IndexFunc(f.ways, func(w *way) bool { return creates(w) && ep.hasWitness(w.tool) }); at >= 0 {
			ep.outlast(f.ways[at])
		}
	})
	f.basics = len(f.agenda)

	each(paged, func(ep *episode, w *way) { ep.turnPages(w, w.step, 2, 1, false) })
	each(paged, func(ep *episode, w *way) { ep.turnPages(w, w.step, 3, 2, false) })
	each(paged, func(ep *episode, w *way) { ep.turnPages(w, w.step, 3, 1, false) })
	each(func(w *way) bool { return len(w.variants) > 0 }, (*episode).tryOptions)
	each(func(w *way) bool { return creates(w) || changes(w) }, (*episode).storeGentle)
	each(creates, (*episode).useDeleted)
	for source := range 2 {
		buildsOnOwn := func(w *way) bool {
			return writes(w) && w.tool.Role != plan.Removes && len(w.links) > source && w.links[source].Own
		}
		each(buildsOnOwn, func(ep *episode, w *way) { ep.orphan(w, source) })
	}
	each(func(w *way) bool { return creates(w) && w.subject() != nil }, (*episode).empty)
	each(relates, (*episode).circle)
	each(func(w *way) bool { return w.updates() && len(w.options) > 0 }, (*episode).changeOne)
	each(writes, func(ep *episode, w *way) { ep.repeat(w, w.full) })
	each(reads, (*episode).readFilled)
	each(func(w *way) bool { return len(w.variants) > 1 }, (*episode).tryPairs)
	each(writesWithOptions, func(ep *episode, w *way) { ep.repeat(w, w.step) })
	each(paged, func(ep *episode, w *way) { ep.turnPages(w, w.step, 3, 1, true) })
	each(paged, func(ep *episode, w *way) {
		for _, variant := range w.variants {
			ep.agenda = append(ep.agenda, func(ep *episode) { ep.turnPages(w, variant, 3, 1, false) })
		}
	})
	each(changes, func(ep *episode, w *way) { ep.follow(w, w.step) })
	each(pagedByServer, func(ep *episode, w *way) { ep.turnPages(w, w.step, 26, 0, false) })
	each(creates, (*episode).crowd)
}

func (f *fuzzer) hasWitness(maker *tool) bool {
	for seen := range f.known.shown {
		if seen.tool == maker {
			return true
		}
	}
	return false
}

// renew gives the next call a new server.
func (f *fuzzer) renew() {
	f.server.close()
	f.journal = nil
}

// play runs one move, and keeps what the checks suspect in it.
func (f *fuzzer) play(ctx context.Context, m move) {
	ep := &episode{fuzzer: f, trace: newTrace(), ctx: ctx, removed: map[*step]bool{}}
	m(ep)
	ep.tidy()
	f.journal = append(f.journal, stepsOf(ep.events)...)
	spoiled := ep.isBroken()
	for _, s := range f.judge(ep.trace) {
		c := f.suspect(s, ep.trace)
		// What fails on a plain call may fail from now on, and would hide all else.
		isPlain := len(s.at.odd) == 0 && (s.check == exception || s.check == schema || s.check == damage)
		spoiled = spoiled || isPlain && c != nil && isPowerOfTwo(c.hits) && c.hits != 2 && c.hits != 8
	}
	for _, e := range ep.events {
		if e.sure && e.status == refused && len(e.tool.good) > 0 {
			e.tool.letdowns++
			spoiled = spoiled || isPowerOfTwo(e.tool.letdowns)
			break
		}
	}
	if last := ep.last(); ep.isBroken() && !ep.isCut || last != nil && last.exit != "" {
		penalise(last)
	}
	if spoiled || f.server.age > serverLife && f.server.made > 0 && !f.server.remembers {
		f.renew()
	} else if len(f.journal) > 2*serverLife {
		f.journal = slices.Clone(f.journal[len(f.journal)-serverLife:])
	}
}

// isPowerOfTwo spaces out the restarts for a fault that keeps coming back.
func isPowerOfTwo(n int) bool { return bits.OnesCount(uint(n)) == 1 }

// penalise makes the search spend less on what has cost it a server, and least on what has cost it a timeout.
func penalise(e *event) {
	cost := 1 + count(e.reply.Outcome == result.Timeout || e.reply.OverMemory)
	for _, odd := range e.odd {
		odd.field.penalty += cost
	}
	if len(e.odd) == 0 {
		e.tool.penalty += cost
	}
}

// suspect keeps a suspicion, unless its like is known. Of two it keeps the one with fewer odd values.
func (f *fuzzer) suspect(s *suspicion, t *trace) *candidate {
	fresh := &candidate{suspicion: s, trace: t, journal: slices.Clip(f.journal), hits: 1}
	at := slices.IndexFunc(f.candidates, func(c *candidate) bool { return c.key == s.key })
	switch {
	case at >= 0:
		known := f.candidates[at]
		known.hits++
		if known.hits < 20 && len(fresh.core()) < len(known.core()) && len(fresh.journal) < 50 {
			fresh.hits = known.hits
			*known = *fresh
		}
		return known
	case len(f.candidates) < maxCandidates:
		f.candidates = append(f.candidates, fresh)
		return fresh
	}
	return nil
}

// core returns the steps that a candidate is about, with those that they need.
func (c *candidate) core() []*step {
	return withNeeds(c.episode(), append(stepsOf(c.involved), c.at.step)...)
}

func (c *candidate) episode() []*step { return stepsOf(c.trace.events[:c.at.index+1]) }
