package generate

import (
	"slices"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
)

// deepest is the longest path at which optional keys are added.
const deepest = 4

// mostOrigins bounds the optional keys that are added for one tool.
const mostOrigins = 500

type varier struct {
	*generator
	tool  *plan.Tool
	made  []*variation
	calls map[string]bool
	names map[string]bool
}

// variations returns those of a tool's best call, each once.
func (g *generator) variations(t *plan.Tool) []*variation {
	p := &varier{generator: g, tool: t, calls: map[string]bool{}, names: map[string]bool{}}
	p.basic()
	origins := p.origins()
	for _, from := range origins {
		p.choices(from)
	}
	if g.Coverage >= EdgeCases {
		for _, from := range origins {
			p.edges(from)
		}
	}
	return p.made
}

// add returns a new variation, and keeps it unless it repeats another or would prove nothing.
func (p *varier) add(name string, c *plan.Call, want claim, field string) *variation {
	v := newVariation(name, c)
	key := jsonval.Key(c.Args)
	if p.calls[key] || p.names[name] || c.Valid() == (want == refuses) || v.skip != "" && len(p.made) > 0 {
		return v
	}
	// A refusal proves nothing where good input is refused too.
	if want == refuses && !p.tool.Works && p.tool.Attempts > 0 {
		return v
	}
	// Nothing is promised of a variation while the call that it varies is in doubt.
	inDoubt := !p.tool.Works && (p.history[p.tool.Base.ChainKey()] != nil || len(p.tool.Base.Guesses()) > 0)
	if want == succeeds && field != "" && inDoubt {
		want = survives
	}
	v.claim = want
	v.field = field
	if p.tool.Widens(field) && c.Args.Get(field) != false {
		v.skip = "this may reach beyond the suite's own data; remove this line to run it"
	}
	p.calls[key] = true
	p.names[name] = true
	p.made = append(p.made, v)
	return v
}

func (p *varier) basic() {
	t := p.tool
	promise := func(c *plan.Call) claim {
		return succeedsIf(len(c.Guesses()) == 0 && len(c.Links) == 0 && (c.Example == "" || p.Server == nil))
	}
	for _, example := range t.Examples {
		if example.ByModel {
			p.add("typical arguments", t.Base.FilledBy(example), survives, "")
		} else if example.Example == t.Base.Example {
			p.add("example "+example.Example, t.Base, promise(t.Base), "")
		} else {
			p.add("example "+example.Example, example, promise(example), "")
		}
	}
	if len(p.made) == 0 {
		typical := t.Base
		_, stated := t.Schema.Optional(t.Base.Args)
		for _, key := range stated {
			if more := typical.Adding(nil, key); more != nil && sample.Unsafe("", more.Args) == "" {
				typical = more
			}
		}
		p.add("typical arguments", typical, promise(typical), "")
	}
	optional, _ := t.Schema.Optional(t.Minimal.Args)
	minimal := t.Base.WithArgs(t.Base.Args.Without(optional...))
	// Without the id that says what to work on, a call falls on whatever is current.
	if len(minimal.Links) == len(t.Base.Links) {
		p.add("minimal arguments", minimal, promise(minimal), "")
	}
	p.add("arguments that work", t.Base, promise(t.Base), "")
	isFault := func(a plan.Attempt) bool { return newVariation("", a.Call).fault(a.Reply) != "" }
	if at := slices.IndexFunc(t.Failures, isFault); at >= 0 {
		p.add("other arguments", t.Failures[at].Call, survives, "")
	}
	if t.AfterWrite != nil {
		p.add("reads what was written", t.AfterWrite, survives, "")
	}
}

// origin is a call that is varied, and the fields in it that no earlier origin had.
type origin struct {
	call   *plan.Call
	added  jsonval.Path
	fields []sample.Field
}

// origins returns the base, and the base with each optional parameter in turn. Basic coverage has none.
func (p *varier) origins() []origin {
	if p.Coverage == Basic {
		return nil
	}
	var origins []origin
	var visit func(c *plan.Call, added jsonval.Path)
	visit = func(c *plan.Call, added jsonval.Path) {
		fields := slices.DeleteFunc(c.Fields(), func(f sample.Field) bool {
			return !plan.Within(f.Path, added) || slices.ContainsFunc(f.Path, isLaterItem)
		})
		origins = append(origins, origin{c, added, fields})
		if added == nil {
			fields = append([]sample.Field{{Node: p.tool.Schema, Value: c.Args}}, fields...)
		}
		for _, f := range fields {
			if o := jsonval.AsObject(f.Value); o != nil && len(f.Path) < deepest {
				keys, _ := f.Optional(o)
				for _, key := range keys {
					if len(origins) >= mostOrigins {
						return
					}
					if more := c.Adding(f.Path, key); more != nil {
						visit(p.plan.Filled(more, f.Path.With(key)), f.Path.With(key))
					}
				}
			}
		}
	}
	visit(p.tool.Base, nil)
	return origins
}

func isLaterItem(step any) bool {
	i, _ := step.(int)
	return i > 0
}

func (p *varier) choices(from origin) {
	for _, f := range from.fields {
		for _, v := range f.Choices() {
			p.add(plan.Label(f.Path)+" = "+text.Clip(plainText(v), 60), from.call.With(f.Path, v), succeeds, f.Name)
		}
	}
	if from.added != nil && len(from.fields) > 0 {
		doubtful := slices.ContainsFunc(from.fields, func(f sample.Field) bool {
			return f.Guessed && (jsonval.Type(f.Value) == "string" || from.call.Picks(f))
		})
		v := p.add("with "+plan.Label(from.added), from.call, succeedsIf(!doubtful), from.fields[0].Name)
		v.onlyAdds = true
	}
}

func plainText(v any) string {
	if s, ok := v.(string); ok && s != "" {
		return s
	}
	return jsonval.String(v)
}

func (p *varier) edges(from origin) {
	for _, f := range from.fields {
		name, picks := plan.Label(f.Path), from.call.Picks(f)
		valid, invalid := f.Edges()
		for _, edge := range valid {
			if !from.call.MayAim(f, edge.Value) {
				sure := edge.Promised && !picks && (from.added == nil || jsonval.Type(f.Value) == "number")
				p.add(name+" "+edge.Label, from.call.With(f.Path, edge.Value), succeedsIf(sure), f.Name)
			}
		}
		if unknown, ok := f.Node.Value(); ok && !p.tool.Writes() && f.Guessed && from.call.Linked(f.Path) {
			p.add(name+" unknown", from.call.With(f.Path, unknown), survives, f.Name)
		}
		if key, ok := f.Path[len(f.Path)-1].(string); ok && f.Required {
			parent := f.Path[:len(f.Path)-1]
			holder, _ := sample.Get(from.call.Args, parent)
			without := sample.Set(from.call.Args, parent, jsonval.AsObject(holder).Without(key))
			p.add("refuses a call without "+name, from.call.WithArgs(jsonval.AsObject(without)), refuses, f.Name)
		}
		for _, edge := range invalid {
			if !from.call.MayAim(f, edge.Value) || !edge.Promised || len(f.Choices()) > 0 {
				p.add("refuses "+name+" "+edge.Label, from.call.With(f.Path, edge.Value), refuses, f.Name)
			}
		}
	}
}
