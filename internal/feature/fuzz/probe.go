package fuzz

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/sample"
)

// probe is an odd value for a field, or its absence.
type probe struct {
	field  *field
	value  any
	absent bool
	early  bool
}

// probes returns all that may be tried in a field.
func (f *field) probes(random *rand.Rand) []probe {
	if f.wordings != nil {
		return f.all
	}
	f.wordings = map[string]bool{}
	if _, isKey := f.Path[len(f.Path)-1].(string); isKey && f.Required && f.mayOmit() {
		f.all = append(f.all, probe{field: f, absent: true, early: true})
	}
	for _, odd := range f.Odds(placeholder) {
		f.all = append(f.all, f.probesOf(odd.Early && !f.isJustUnknown(odd.Value), odd.Value)...)
	}
	for _, n := range sample.Counts(f.way.tool.Description) {
		f.all = append(f.all, f.probesOf(false, f.Around(n, placeholder)...)...)
	}
	for _, p := range f.all {
		if p.early {
			f.early = append(f.early, p)
		} else {
			f.later = append(f.later, p)
		}
	}
	// How a server refuses a wrong type tells its other refusals, so those come first.
	slices.SortStableFunc(f.early, func(a, b probe) int { return count(b.isMisfit()) - count(a.isMisfit()) })
	random.Shuffle(len(f.later), func(i, j int) { f.later[i], f.later[j] = f.later[j], f.later[i] })
	return f.all
}

// isJustUnknown reports whether a value would be one more id that names nothing. One with quotes stands for them all.
func (f *field) isJustUnknown(v any) bool {
	text, _ := v.(string)
	return f.linked && sample.IsID(f.Name) &&
		(text == "a" || strings.HasPrefix(text, placeholder) && !strings.Contains(text, "'"))
}

// mayOmit reports whether a required field may be left out. Without its id, a change could go to everything.
func (f *field) mayOmit() bool { return !f.way.tool.alters || !f.aims() }

// probesOf returns those of the values that are harmless.
func (f *field) probesOf(early bool, values ...any) []probe {
	var probes []probe
	for _, v := range values {
		v = jsonval.MapStrings(v, withPlaceholder)
		if safe, ok := f.harmless(v); ok {
			probes = append(probes, probe{field: f, value: safe, early: early})
		}
	}
	return probes
}

// unknownValue returns a probe with a value of the field's type that names nothing.
func (f *field) unknownValue() []probe {
	switch f.Value.(type) {
	case string:
		return f.probesOf(true, placeholder)
	case json.Number:
		return f.probesOf(true, json.Number("987654321"))
	}
	return nil
}

// apply returns a pattern with the probe in it.
func (p probe) apply(s *step) *step {
	f := p.field
	if f.option != nil && !s.args.Has(f.option.key) {
		s = s.adding(f.option)
	}
	if _, reachable := sample.Get(s.args, f.Path); !reachable {
		return s
	}
	var odd *step
	if p.absent {
		odd = s.without(f.Path)
	} else {
		odd = s.with(f.Path, p.value)
	}
	odd.odd = append(slices.Clip(s.odd), oddValue{field: f, misfit: p.isMisfit(), at: f.Path})
	return odd
}

func (p probe) isMisfit() bool {
	return p.absent || jsonval.Type(p.value) != jsonval.Type(p.field.Value) && !p.field.Accepts(p.value)
}

// applyLast is apply for a place in the first item of a list. The odd item comes after a plain one, so
// that a server which gives up halfway shows it. It returns nil for any other place.
func (p probe) applyLast(s *step) *step {
	f := p.field
	depth := slices.Index(f.Path, any(0))
	if depth < 0 || p.absent && depth == len(f.Path)-1 {
		return nil
	}
	if f.option != nil && !s.args.Has(f.option.key) {
		s = s.adding(f.option)
	}
	first, found := sample.Get(s.args, f.Path[:depth+1])
	if !found {
		return nil
	}
	moved := *f
	moved.Path = slices.Concat(f.Path[:depth].With(1), f.Path[depth+1:])
	p.field = &moved
	odd := p.apply(s.with(f.Path[:depth], []any{first, first}))
	if len(odd.odd) > len(s.odd) {
		odd.odd[len(odd.odd)-1].field = f
	}
	return odd
}

// maxVariants bounds the calls that try each option and choice of a tool.
const maxVariants = 24

func (w *way) listVariants() []*step {
	var variants []*step
	for i := range w.options {
		variants = append(variants, w.adding(&w.options[i]))
	}
	for _, f := range w.fields {
		for _, p := range f.probesOf(false, f.Choices()...) {
			if !jsonval.Equal(p.value, f.Value) {
				variant := p.apply(w.step)
				variant.odd = nil
				variant.varied = true
				variants = append(variants, variant)
			}
		}
	}
	return variants[:min(len(variants), maxVariants)]
}

// nextProbe takes one of those that have not been tried, the early ones first.
// Among the others, a field gets more the more kinds of reply it has brought.
func (w *way) nextProbe(random *rand.Rand) (p probe, ok bool) {
	if w.hasEarly(random) {
		f := choose(random, w.fields, (*field).earlyWeight)
		p, f.early = f.early[0], f.early[1:]
		return p, true
	}
	f := choose(random, w.fields, (*field).laterWeight)
	if f == nil {
		return p, false
	}
	f.tries++
	p, f.later = f.later[0], f.later[1:]
	return p, true
}

// fieldPenalty is the penalty at which a field is left alone.
const fieldPenalty = 3

func (f *field) earlyWeight() float64 {
	if f.penalty >= fieldPenalty {
		return 0
	}
	return float64(len(f.early))
}

func (f *field) laterWeight() float64 {
	if len(f.later) == 0 || f.penalty >= fieldPenalty {
		return 0
	}
	weight := float64(2+f.kinds) / float64(10+f.tries)
	if f.linked { // nearly all that is sent there is just not found
		return weight / 4
	}
	return weight
}

func (w *way) hasEarly(random *rand.Rand) bool {
	for _, f := range w.fields {
		f.probes(random)
	}
	return slices.ContainsFunc(w.fields, func(f *field) bool { return f.earlyWeight() > 0 })
}

// choose picks an item by its weight. It returns nil if none has any.
func choose[T any](random *rand.Rand, items []*T, weight func(*T) float64) *T {
	var chosen *T
	var sum float64
	for _, item := range items {
		w := weight(item)
		sum += w
		if w > 0 && random.Float64()*sum < w {
			chosen = item
		}
	}
	return chosen
}

// varied returns a way's call with some of its options, and with other ordinary values.
func (w *way) varied(random *rand.Rand) *step {
	s := w.step
	for i := range w.options {
		if o := &w.options[i]; random.IntN(2) == 0 && (w.full.args.Has(o.key) || random.IntN(4) == 0) {
			s = s.adding(o)
		}
	}
	for _, f := range w.fields {
		if _, present := sample.Get(s.args, f.Path); !present || f.linked || random.IntN(3) == 0 {
			continue
		}
		if ordinary := f.ordinaryValues(); len(ordinary) > 0 {
			s = s.with(f.Path, ordinary[random.IntN(len(ordinary))].value)
			s.varied = true
		}
	}
	return s
}

// ordinaryValues returns a field's choices, or small numbers that it accepts.
func (f *field) ordinaryValues() []probe {
	if f.ordinary == nil {
		f.ordinary = []probe{}
		values := f.Choices()
		if _, isNumber := f.Value.(json.Number); isNumber && len(values) == 0 && !sample.IsWait(f.Name) {
			values = []any{json.Number("1"), json.Number("2"), json.Number("3"), json.Number("5"), json.Number("8")}
		}
		f.ordinary = append(f.ordinary, f.probesOf(false, slices.DeleteFunc(values, func(v any) bool {
			return !f.Accepts(v)
		})...)...)
	}
	return f.ordinary
}

// withRandomProbe returns a pattern with one more odd value, if any field may have one.
func (w *way) withRandomProbe(random *rand.Rand, s *step) *step {
	f := choose(random, w.fields, func(f *field) float64 {
		if f.penalty >= fieldPenalty {
			return 0
		}
		return float64(min(len(f.probes(random)), 1) * (1 + f.kinds))
	})
	if f == nil {
		return s
	}
	p := f.all[random.IntN(len(f.all))]
	for try := 0; try < 3 && !p.early; try++ {
		p = f.all[random.IntN(len(f.all))]
	}
	return p.apply(s)
}

// approachLimit follows a refusal with values that may just be taken: one at a number that
// the refusal names, as it may be a limit that the schema lacks, and else a shorter text.
func (p probe) approachLimit(e *event) {
	f := p.field
	if e.status == worked || f.linked || isMisfit(e) {
		return
	}
	for _, n := range sample.Counts(withoutEchoes(e.text, e.sent)) {
		if n > 2 && jsonval.String(p.value) != strconv.Itoa(n) && !slices.Contains(f.counts, n) && len(f.counts) < 2 {
			f.counts = append(f.counts, n)
			around := f.Around(n, placeholder)
			f.early = append(f.early, f.probesOf(true, around[:min(len(around), 1)]...)...)
		}
	}
	text, _ := p.value.(string)
	inner, whole := middle(text)
	if runes := []rune(inner); p.early && whole && len(runes) > 20 && strings.HasPrefix(text, placeholder) &&
		f.Accepts(text) {
		f.early = append(f.early, f.probesOf(true, placeholder+string(runes[:len(runes)*3/5])+sample.Ending)...)
	}
}
