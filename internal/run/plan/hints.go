package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/scenario"
)

// Hint is an entry under "values" in the config: a parameter with its value, or
// a tool with the values of its parameters.
type Hint struct {
	Name  string
	Value any
	Place scenario.Place
}

// applyHints puts the user's values into each tool's first call. Those for one
// tool come last, and so win.
func (p *Plan) applyHints() error {
	var general, particular []Hint
	for _, h := range p.options.Values {
		h.Value = replaceText(h.Value, address.ScratchReference, ScratchFolder)
		switch unsafe := sample.Unsafe(h.Name, h.Value); {
		case unsafe != "":
			return source.Errorf(h.Place, "generate sends no real address, and no variable but %s, so it cannot use %q",
				address.ScratchReference, unsafe)
		case inScratch(h.Value) && p.options.Server != nil && !p.options.Scratch:
			return source.Errorf(h.Place, "only a server that mcprove starts has a scratch folder")
		case p.options.Catalog.Tool(h.Name) != nil && jsonval.AsObject(h.Value) != nil:
			particular = append(particular, h)
		default:
			general = append(general, h)
		}
	}
	for _, h := range general {
		if err := p.hintParameter(h); err != nil {
			return err
		}
	}
	for _, h := range particular {
		if err := p.hintTool(h); err != nil {
			return err
		}
	}
	return nil
}

// hintParameter gives a value to each parameter of that name. A tool that changes
// or removes gets the name of something real only from a hint that names the tool.
func (p *Plan) hintParameter(h Hint) error {
	known := p.options.Catalog.Names()
	for _, t := range p.options.Catalog.Tools {
		known = append(known, t.Raw.Obj("inputSchema").Obj("properties").Keys()...)
	}
	for _, prompt := range p.options.Catalog.Prompts {
		for _, argument := range prompt.List("arguments") {
			known = append(known, jsonval.AsObject(argument).Str("name"))
		}
	}
	for _, template := range p.options.Catalog.ResourceTemplates {
		if parsed, err := uritemplate.New(template.Str("uriTemplate")); err == nil {
			known = append(known, parsed.Varnames()...)
		}
	}
	takers := 0
	misfits := 0
	for _, t := range p.Tools {
		places := t.placesOf(h.Name)
		if len(places) > 0 {
			known = append(known, h.Name)
		}
		if t.Role > Creates && (sample.IsReference(h.Name) || h.Name == "query") && !inScratch(h.Value) {
			continue
		}
		for _, at := range places {
			if hinted := t.Minimal.hinting(at, h.Value); hinted.Valid() {
				t.start(hinted)
				takers++
			} else {
				misfits++
			}
		}
	}
	switch {
	case p.options.Catalog.Tool(h.Name) != nil && takers == 0:
		return source.Errorf(h.Place, "%s is a tool, so it takes a map from its parameters to their values", h.Name)
	case !slices.Contains(known, h.Name):
		return source.Errorf(h.Place, "no tool or parameter is named %q; %s", h.Name, text.Suggest(h.Name, known))
	case takers == 0 && misfits > 0:
		return source.Errorf(h.Place, "no tool's inputSchema allows %s for %s", jsonval.String(h.Value), h.Name)
	}
	return nil
}

// placesOf returns where a parameter stands in the tool's first call, or would if it is optional.
func (t *Tool) placesOf(name string) []jsonval.Path {
	if optional, _ := t.Schema.Optional(t.Minimal.Args); slices.Contains(optional, name) {
		return []jsonval.Path{{name}}
	}
	var places []jsonval.Path
	for _, f := range t.Minimal.Fields() {
		if f.Path[len(f.Path)-1] == name {
			places = append(places, f.Path)
		}
	}
	return places
}

func (p *Plan) hintTool(h Hint) error {
	at := slices.IndexFunc(p.Tools, func(t *Tool) bool { return t.Name == h.Name })
	if at < 0 {
		return nil // it is excluded
	}
	t := p.Tools[at]
	c := t.Minimal
	declared, _ := t.Schema.Optional(nil)
	for name, v := range jsonval.AsObject(h.Value).All() {
		if len(declared) > 0 && !slices.Contains(declared, name) {
			return source.Errorf(h.Place, "%s has no parameter %q; %s", t.Name, name, text.Suggest(name, declared))
		}
		c = c.hinting(jsonval.Path{name}, v)
	}
	if !c.Valid() {
		compiled, _ := t.Input() // it has compiled before
		problems := schema.Join(compiled.Validate(c.Args))
		return source.Errorf(h.Place, "these values break the inputSchema of %s: %s", t.Name, problems)
	}
	t.start(c)
	return nil
}

func (c *Call) hinting(at jsonval.Path, v any) *Call {
	hinted := c.With(at, v).standalone()
	hinted.hinted = append(slices.Clip(c.hinted), at)
	return hinted
}

// start makes c the call from which the search for a working one begins.
func (t *Tool) start(c *Call) {
	if t.Base == t.Minimal {
		t.Base = c
	}
	t.Minimal = c
}

// HintLine returns the entry under "values" that would replace the guesses, or "".
func (t *Tool) HintLine() string {
	blanks := jsonval.Obj()
	for _, f := range t.Base.Guesses() {
		blanks.Set(fmt.Sprint(f.Path[0]), "…")
	}
	optional, _ := t.Schema.Optional(t.Base.Args)
	if t.Answer != nil {
		asked := func(key string) bool { return Mentions(t.Answer.Text(), key) }
		if at := slices.IndexFunc(optional, asked); at >= 0 {
			blanks.Set(optional[at], "…")
		}
	}
	if blanks.Len() == 0 { // what was filled in for it is wrong
		for _, l := range t.Base.Links {
			blanks.Set(fmt.Sprint(l.Path[0]), "…")
		}
	}
	if blanks.Len() == 0 {
		return ""
	}
	return text.Line(strings.TrimSpace(string(source.YAML(jsonval.Obj(t.Name, blanks)))))
}

// Hinted reports whether the user has given any of the tool's arguments.
func (t *Tool) Hinted() bool { return len(t.Minimal.hinted) > 0 }
