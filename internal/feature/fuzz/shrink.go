package fuzz

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/sample"
)

// shrinker holds the shortest sequence so far.
type shrinker struct {
	*replayer
	best *showing
}

// shrink takes steps, options and characters away for as long as the suspicion stays.
func (r *replayer) shrink(shown *showing) *showing {
	s := &shrinker{replayer: r, best: shown}
	s.try(withNeeds(shown.steps(), append(stepsOf(shown.involved), shown.at.step)...))
	for s.best.check == crash && s.best.at.exit == "" { // it may have been about to end anyway
		if steps := s.best.steps(); !s.try(steps[:len(steps)-1]) {
			break
		}
	}
	s.dropSteps()
	s.shareSources()
	before := len(s.best.steps())
	for i := 0; i < len(s.best.steps()); i++ {
		s.makePlain(i)
	}
	if before > 1 {
		s.dropSteps()
	}
	// A hang that has been made as short as it can be would come and go.
	for i := 0; i < len(s.best.steps()) && s.best.check != hang && s.best.check != memory; i++ {
		s.shorten(i)
	}
	return s.best
}

// try keeps a sequence if it shows the suspicion too.
func (s *shrinker) try(steps []*step) bool {
	if time.Now().After(s.until) || s.ctx.Err() != nil || len(steps) == 0 || slices.Equal(steps, s.best.steps()) {
		return false
	}
	shown := s.replay(steps)
	if shown == nil {
		return false
	}
	s.best = shown
	return true
}

// dropSteps removes runs of steps, ever shorter, each with the steps that cannot do without it.
func (s *shrinker) dropSteps() {
	for size := (len(s.best.steps()) + 1) / 2; size > 0; size /= 2 {
		for from := 0; from < len(s.best.steps()) && time.Now().Before(s.until); {
			steps := s.best.steps()
			needed := withNeeds(steps, steps[len(steps)-1])
			dropped := map[*step]bool{}
			for _, step := range steps[from:min(from+size, len(steps))] {
				dropped[step] = !slices.Contains(needed, step)
			}
			kept := slices.DeleteFunc(slices.Clone(steps), func(candidate *step) bool {
				lacks := slices.ContainsFunc(candidate.needs(), func(need *step) bool { return dropped[need] })
				dropped[candidate] = dropped[candidate] || lacks
				return dropped[candidate]
			})
			if !s.try(kept) {
				from += size
			}
		}
	}
}

// shareSources lets the steps that are about two things of one kind be about the first.
func (s *shrinker) shareSources() {
	for i := len(s.best.steps()) - 2; i > 0; i-- {
		steps := s.best.steps()
		i = min(i, len(steps)-1)
		second := steps[i]
		first := steps[slices.IndexFunc(steps, func(other *step) bool { return other.tool == second.tool })]
		isUsed := slices.ContainsFunc(steps, func(other *step) bool {
			return slices.Contains(other.sources(), second)
		})
		if first == second || second.tool.reads || !isUsed {
			continue
		}
		s.try(rewritten(slices.Delete(slices.Clone(steps), i, i+1), func(_, next *step) {
			next.links = slices.Clone(next.links)
			for n := range next.links {
				if next.links[n].from == second {
					next.links[n].from = first
				}
			}
		}))
	}
}

// change tries the sequence with another step at a place. Steps that made the same call change with it.
func (s *shrinker) change(i int, edit func(*step) *step) bool {
	steps := s.best.steps()
	if i >= len(steps) {
		return false
	}
	return s.try(rewritten(steps, func(old, next *step) {
		if old == steps[i] || old.tool == steps[i].tool && jsonval.Equal(old.args, steps[i].args) && old.page == nil {
			*next = *edit(old)
			next.repeats = old.repeats
			next.sure = old.sure
		}
	}))
}

// makePlain drops the options of a step, and gives its odd places their plain values.
func (s *shrinker) makePlain(i int) {
	first := s.best.steps()[i]
	if first.way == nil {
		return
	}
	for _, key := range first.args.Keys() {
		isPaging := first.page != nil && (first.page.position.Name == key ||
			first.page.paging.size != nil && first.page.paging.size.Name == key)
		if first.way.args.Has(key) || isPaging {
			continue
		}
		s.change(i, func(old *step) *step {
			next := old.without(jsonval.Path{key})
			next.odd = slices.DeleteFunc(slices.Clone(old.odd), func(o oddValue) bool { return o.at[0] == key })
			return next
		})
	}
	for _, odd := range first.odd {
		if i >= len(s.best.steps()) || odd.field.linked || !slices.ContainsFunc(s.best.steps()[i].odd, odd.equal) {
			continue
		}
		plain := jsonval.MapStrings(odd.field.Value, s.names.fill)
		s.change(i, func(old *step) *step {
			next := old.with(odd.at, plain)
			next.odd = slices.DeleteFunc(slices.Clone(old.odd), odd.equal)
			return next
		})
	}
}

func (o oddValue) equal(other oddValue) bool { return slices.Equal(o.at, other.at) }

// shorten looks for the least of each odd value that still does it.
func (s *shrinker) shorten(i int) {
	for _, odd := range s.best.steps()[i].odd {
		if i >= len(s.best.steps()) {
			return
		}
		v, _ := sample.Get(s.best.steps()[i].args, odd.at)
		set := func(edit func(now any) any) bool {
			return s.change(i, func(old *step) *step {
				now, _ := sample.Get(old.args, odd.at)
				return old.with(odd.at, edit(now))
			})
		}
		switch v := v.(type) {
		case string:
			shortenText(v, set)
		case []any:
			bisect(1, len(v), func(n int) bool { return set(func(now any) any { return now.([]any)[:n] }) })
		case json.Number:
			for _, smaller := range []int{10, 1000, 1_000_000} {
				n, _ := v.Float64()
				if n <= float64(smaller) || len(odd.field.probesOf(false, number(smaller))) > 0 &&
					set(func(any) any { return number(smaller) }) {
					break
				}
			}
		}
	}
}

// shortenText shortens what stands between the name and the Ending, and so keeps a text as harmless as it was.
func shortenText(text string, set func(func(now any) any) bool) {
	at := strings.Index(text, stem)
	if at < 0 {
		return
	}
	inner, whole := middle(text[at:])
	runes := []rune(inner)
	if !whole || len(runes) < 2 {
		return
	}
	with := func(part []rune) bool {
		return set(func(now any) any {
			s, _ := now.(string)
			old, _ := middle(s[at:])
			return s[:at+nameLength] + string(part) + s[at+nameLength+len(old):]
		})
	}
	const mixture = 10
	if len(runes) > mixture {
		bisect(1, len(runes), func(n int) bool { return with(runes[:n]) })
		return
	}
	for i := range runes {
		if with(runes[i : i+1]) {
			return
		}
	}
}

// bisect calls works for ever smaller numbers from low, until it has found the least. It has worked for high.
func bisect(low, high int, works func(int) bool) {
	for low < high {
		if n := (low + high) / 2; works(n) {
			high = n
		} else {
			low = n + 1
		}
	}
}
