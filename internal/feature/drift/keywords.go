package drift

import (
	"math/big"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/text"
)

// Keywords that are only checked for being the same, grouped by those that work together.
var opaque = [][]string{
	{"allOf"}, {"not"}, {"if", "then", "else"}, {"$dynamicRef", "$recursiveRef"},
	{"contains", "minContains", "maxContains"}, {"propertyNames"},
	{"dependencies", "dependentRequired", "dependentSchemas"},
}

// keywords compares two schemas of which neither is a mere union.
func (c *comparer) keywords(at place, a, b *jsonval.Object) {
	c.typesAndValues(at, a, b)
	common := sharedTypes(a, b)
	if len(common) == 0 {
		return
	}
	if slices.Contains(common, "number") {
		common = append(common, "integer")
	}
	applicable := func(s *jsonval.Object) *jsonval.Object {
		return only(s, slices.DeleteFunc(constraints(s), func(key string) bool {
			return schema.AppliesTo(key) != "" && !slices.Contains(common, schema.AppliesTo(key))
		}))
	}
	a, b = applicable(a), applicable(b)
	has := func(keys ...string) bool { return slices.ContainsFunc(keys, a.Has) || slices.ContainsFunc(keys, b.Has) }
	if has("allOf", "anyOf", "oneOf", "not", "if", "contains", "enum", "const",
		"dependencies", "dependentSchemas", "dependentRequired") {
		at.shared = true
	}

	for _, group := range opaque {
		c.opaque(at, a, b, group...)
	}
	if old, next := unionKey(c.old, a), unionKey(c.next, b); old != "" && next != "" {
		c.union(at, branches(c.old, a, old), branches(c.next, b, next))
	} else {
		c.opaque(at, a, b, "anyOf", "oneOf")
	}
	c.bounds(at, a, b, !slices.Contains(common, "number"))
	for _, key := range []string{"pattern", "format", "multipleOf", "uniqueItems"} {
		c.restriction(at, key, a, b)
	}
	if has("prefixItems") || a.List("items") != nil || b.List("items") != nil {
		c.opaque(at, a, b, "prefixItems", "items", "additionalItems")
	} else {
		c.compare(at.in("items"), a.Get("items"), b.Get("items"))
	}
	if has("patternProperties") {
		c.opaque(at, a, b, "patternProperties", "properties", "additionalProperties", "required")
	} else {
		c.properties(at, a, b)
	}
}

func (c *comparer) opaque(at place, a, b *jsonval.Object, group ...string) {
	a, b = only(a, group), only(b, group)
	if c.identical(a, b, true) {
		return
	}
	switch key := keys(a, b)[0]; {
	case c.identical(a, b, false):
		c.add(rewords, at.in(key), "reworded inside %s", key)
	case b.Len() == 0 && (c.output || !strings.Contains(jsonval.String(a), `"properties":`)):
		// Had it held properties, parameters might have gone with it.
		c.add(widens, at.in(key), "%s removed", key)
	default:
		c.add(unclear, at.in(key), "%s changed, and its effect cannot be worked out", text.List(keys(a, b), 4))
	}
}

func (c *comparer) typesAndValues(at place, a, b *jsonval.Object) {
	allowed := func(s *jsonval.Object) ([]any, bool) {
		list, finite := values(s)
		set := types(s)
		return slices.DeleteFunc(slices.Clone(list), func(v any) bool { return !slices.Contains(set, typeOf(v)) }), finite
	}
	old, wasFinite := allowed(a)
	next, isFinite := allowed(b)
	switch {
	case wasFinite && isFinite:
		if lost := missing(old, next); len(lost) > 0 {
			c.add(narrows, at, "no longer allowed: %s", showAll(lost))
		}
		if gained := missing(next, old); len(gained) > 0 {
			c.add(widens, at, "now allowed: %s", showAll(gained))
		}
		return
	case isFinite:
		c.add(narrows, at, "now limited to %s", showAll(next))
	case wasFinite:
		c.add(widens, at, "no longer limited to %s", showAll(old))
	}
	common := len(sharedTypes(a, b))
	lost := common < len(types(a)) && !isFinite
	gained := common < len(types(b)) && !wasFinite
	e := narrows
	if gained && (!lost || c.output) {
		e = widens
	}
	if lost || gained {
		c.add(e, at.in("type"), "type changed from %s to %s", nameTypes(types(a)), nameTypes(types(b)))
	}
}

func showAll(list []any) string {
	shown := make([]string, len(list))
	for i, v := range list {
		shown[i] = show(v)
	}
	return text.List(shown, 6)
}

// restriction compares a keyword that can only take values away.
func (c *comparer) restriction(at place, key string, a, b *jsonval.Object) {
	old, next := a.Get(key), b.Get(key)
	had, has := old != nil && old != false, next != nil && next != false
	x, y := number(old), number(next)
	divides := func(x, y *big.Rat) bool {
		return x != nil && y != nil && x.Sign() != 0 && new(big.Rat).Quo(y, x).IsInt()
	}
	e := unclear
	switch {
	case jsonval.Equal(old, next) || !had && !has:
		return
	case key == "format" && !slices.Contains(sharedTypes(a, b), "string"):
		e = rewords // such as int64, which validators do not check
	case !had || divides(x, y):
		e = narrows
	case !has || divides(y, x):
		e = widens
	}
	c.add(e, at.in(key), "%s", changed(key, a, b))
}

func (c *comparer) properties(at place, a, b *jsonval.Object) {
	old, next := a.Obj("properties"), b.Obj("properties")
	oldRest, nextRest := a.Get("additionalProperties"), b.Get("additionalProperties")
	noun := "parameter"
	if c.output {
		noun = "field"
	}
	// Where an object lists its properties and says nothing of others, callers
	// are taken to use no others.
	listed := oldRest == nil && !at.shared && (old.Len() > 0 || at.pointer == "") &&
		len(missing(a.List("required"), jsonval.List(old.Keys()))) == 0

	// A property that comes or goes is taken out of these, so that it is reported once.
	added := missing(b.List("required"), a.List("required"))
	dropped := missing(a.List("required"), b.List("required"))
	for _, name := range keys(old, next) {
		here := at.in("properties", name)
		switch {
		case !next.Has(name):
			dropped = missing(dropped, []any{name})
			c.add(removes, here, "%s removed", noun)
		case c.output && old.Has(name) && forbids(c.next, next.Get(name)) && !forbids(c.old, old.Get(name)):
			c.add(removes, here, "field removed: its schema allows no value")
		case old.Has(name):
			c.compare(here, old.Get(name), next.Get(name))
		case c.output:
			added = missing(added, []any{name})
			c.add(neutral, here, "new field")
			if jsonval.AsObject(oldRest).Len() > 0 {
				c.compare(here, oldRest, next.Get(name))
			}
		case slices.Contains(added, any(name)):
			added = missing(added, []any{name})
			c.add(narrows, here, "new required parameter")
		case oldRest == nil && at.shared:
			c.add(unclear, here, "new optional parameter, which another part of the schema may already allow")
		default:
			c.add(neutral, here, "new optional parameter")
			if !listed && oldRest != false {
				c.compare(here, oldRest, next.Get(name))
			}
		}
	}
	for _, name := range added {
		c.add(narrows, at.in("required"), "%s is now required", show(name))
	}
	for _, name := range dropped {
		c.add(widens, at.in("required"), "%s is no longer required", show(name))
	}
	switch here := at.in("additionalProperties"); {
	case c.identical(oldRest, nextRest, true):
	case listed && !c.output:
		c.add(neutral, here, "%s; declared parameters are not affected", changed("additionalProperties", a, b))
	case c.output && oldRest == false && old.Len() > 0:
		c.add(neutral, here, "further fields are now allowed")
	default:
		c.compare(here, oldRest, nextRest)
	}
}
