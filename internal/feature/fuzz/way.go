package fuzz

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
)

// patterns turns the calls of a plan into steps.
type patterns struct {
	tools map[string]*tool
	made  map[*plan.Call]*step
}

// newWay returns the way that a call describes. With apart, two places that take
// the same thing each get their own, and there is no way unless it has such places.
func (f *fuzzer) newWay(c *plan.Call, tools map[string]*tool, apart bool) *way {
	p := patterns{tools: tools, made: map[*plan.Call]*step{}}
	w := &way{step: p.stepOf(c)}
	if apart && !separate(w.step) {
		return nil
	}
	w.way = w
	w.isGetter = isGetter(w.step)
	w.full = w.step
	w.addFields(c, nil)
	keys, _ := c.Tool.Schema.Optional(c.Args)
	for _, key := range keys {
		fuller := c.Adding(nil, key)
		if fuller == nil || !mayAdd(w.step, key) {
			continue
		}
		fuller = f.withNested(f.linkOption(fuller, key), key)
		if fuller.Unsafe() != "" || writesElsewhere(fuller) {
			continue
		}
		o := option{key: key, step: p.stepOf(fuller)}
		w.linkToSibling(&o)
		w.options = append(w.options, o)
		w.addFields(fuller, &o)
		// An id that nothing is known to have would only get the call refused.
		unknownID := sample.IsID(key) && !o.isLinked(jsonval.Path{key}) || isPosition(key)
		if more := w.full.adding(&o); !unknownID && c.Tool.Schema.Accepts(more.args) {
			w.full = more
		}
	}
	w.refusals = map[string]bool{}
	w.variants = w.listVariants()
	w.paging = pagingOf(w)
	return w
}

func (f *fuzzer) linkOption(c *plan.Call, key string) *plan.Call {
	at := jsonval.Path{key}
	c = f.plan.Filled(c, at)
	own := f.plan.OnOwn(c)
	if own == nil || c.Linked(at) || !f.Plan.AllowWrites {
		return c
	}
	for _, l := range own.Links {
		if plan.Within(l.Path, at) && l.Source().Certain {
			c = c.Linking(l)
		}
	}
	return c
}

// withNested adds the optional keys of the objects within an option.
func (f *fuzzer) withNested(c *plan.Call, key string) *plan.Call {
	for _, inner := range c.Fields() {
		if inner.Path[0] != key || jsonval.AsObject(inner.Value) == nil {
			continue
		}
		keys, _ := inner.Optional(jsonval.AsObject(inner.Value))
		for _, nested := range keys[:min(len(keys), 8)] {
			if !c.Tool.Widens(nested) {
				c = cmp.Or(c.Adding(inner.Path, nested), c)
			}
		}
	}
	return c
}

// stepOf returns the pattern for a call.
func (p patterns) stepOf(c *plan.Call) *step {
	if s := p.made[c]; s != nil {
		return s
	}
	s := &step{tool: p.tools[c.Tool.Name], args: c.Args}
	named := c.Args.MapStrings(withPlaceholder)
	if c.Tool.Schema.Accepts(named) {
		s.args = named
	}
	for _, l := range c.Links {
		source := l.Source()
		if source.Save != nil || source.Argument != nil {
			s.links = append(s.links, link{at: l.Path, from: p.stepOf(source.From), Source: source})
		}
	}
	steps := c.Steps()
	for _, earlier := range steps[:len(steps)-1] {
		if before := p.stepOf(earlier); !slices.Contains(s.sources(), before) {
			s.after = append(s.after, before)
			linkEqualNames(s, c, before, earlier)
		}
	}
	p.made[c] = s
	return s
}

// linkEqualNames links the places at which a call repeats a name that its prerequisite was given.
// In a plan they are equal by themselves, but here each text gets a name of its own.
func linkEqualNames(s *step, c *plan.Call, before *step, earlier *plan.Call) {
	for _, f := range c.Guesses() {
		written, _ := f.Value.(string)
		if !strings.Contains(written, sample.Mark) || !sample.IsReference(f.Name) || s.isLinked(f.Path) {
			continue
		}
		given := earlier.Guesses()
		at := slices.IndexFunc(given, func(other sample.Field) bool { return other.Value == f.Value })
		if at >= 0 && (c.Tool.Role != plan.Creates || given[at].Name == f.Name) {
			s.links = append(s.links,
				link{at: f.Path, from: before, Source: plan.Source{Argument: given[at].Path, Own: true}})
		}
	}
}

// separate gives a second place that takes the same value a source of its own, and reports whether there was one.
func separate(s *step) bool {
	for i, l := range s.links {
		same := func(other link) bool {
			sameSave := l.Save != nil && other.Save != nil && *l.Save == *other.Save
			return other.from == l.from && (sameSave || l.Save == nil && slices.Equal(l.Argument, other.Argument))
		}
		if l.Own && slices.ContainsFunc(s.links[:i], same) {
			s.links[i].from = l.from.copy()
			return true
		}
	}
	return false
}

// linkToSibling lets an option such as parent_id take another thing of the kind that the call is about.
func (w *way) linkToSibling(o *option) {
	at := jsonval.Path{o.key}
	if o.isLinked(at) || !hasWord(o.key, "parent") {
		return
	}
	for _, l := range w.links {
		v, _ := sample.Get(w.args, l.at)
		if l.Own && l.maker() == w.subject() && w.tool.Role != plan.Creates {
			o.step = o.with(at, v)
			o.links = append(o.links, link{at: at, from: l.from.copy(), Source: l.Source})
			return
		}
	}
}

// adding returns a pattern with one more option.
func (s *step) adding(o *option) *step {
	at := jsonval.Path{o.key}
	more := s.with(at, o.args.Get(o.key))
	more.varied = true
	for _, l := range o.links {
		if plan.Within(l.at, at) {
			more.links = append(more.links, l)
		}
	}
	return more
}

// addFields adds the places of the required arguments, or those within an option.
func (w *way) addFields(c *plan.Call, o *option) {
	pattern := w.step
	if o != nil {
		pattern = o.step
	}
	for _, f := range c.Tool.Schema.Fields(pattern.args) {
		if o == nil || f.Path[0] == o.key {
			linked := c.Linked(f.Path) || pattern.isLinked(f.Path)
			w.fields = append(w.fields, &field{Field: f, way: w, option: o, label: labelOf(f.Path), linked: linked})
		}
	}
}

func (w *way) field(label string) *field {
	if w == nil {
		return nil
	}
	if at := slices.IndexFunc(w.fields, func(f *field) bool { return f.label == label }); at >= 0 {
		return w.fields[at]
	}
	return nil
}

func isGetter(s *step) bool {
	subject := s.subject()
	certain := slices.ContainsFunc(s.links, func(l link) bool { return l.Certain || len(l.Argument) > 0 })
	return s.tool.reads && subject != nil && certain && !s.tool.lists && s.tool.IsAbout(subject.tool.Tool)
}

// removes reports whether a step removes the thing that another has made.
func (s *step) removes(maker *step) bool {
	return s.tool.Role == plan.Removes && s.subject() == maker && s.tool.IsAbout(maker.tool.Tool)
}

// updates reports whether a step sets the fields of its subject to what it is given.
func (s *step) updates() bool {
	subject := s.subject()
	return subject != nil && s.tool.edits && s.tool.IsAbout(subject.tool.Tool)
}

// detoursTo returns a way's call after each other write on the same thing, with that write's
// values under the same keys. So a label is taken off once it has been put on.
func (f *fuzzer) detoursTo(w *way) []*step {
	var detours []*step
	for _, other := range f.ways {
		if other.tool == w.tool || other.tool.reads || !other.takes(w.subject().tool) ||
			other.removes(other.subject()) {
			continue
		}
		before := other.copy()
		before.links = slices.Clone(before.links)
		for i, l := range before.links {
			if at := slices.IndexFunc(w.links, func(own link) bool { return own.from.tool == l.from.tool }); at >= 0 {
				before.links[i].from = w.links[at].from
			}
		}
		detour := w.copy()
		detour.after = append(slices.Clip(detour.after), before)
		for key, v := range w.args.All() {
			at := jsonval.Path{key}
			given, _ := before.args.Get(key).(string)
			if _, isText := v.(string); isText && nameIn(given) != "" && !w.isLinked(at) && !before.isLinked(at) {
				detour.links = append(slices.Clip(detour.links),
					link{at: at, from: before, Source: plan.Source{Argument: at, Own: true}})
			}
		}
		detours = append(detours, detour)
	}
	return detours
}
