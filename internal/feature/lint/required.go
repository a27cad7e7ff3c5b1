package lint

import (
	"fmt"
	"slices"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
)

// inPlace are the keywords whose schemas describe the same value as their parent.
var inPlace = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"}

// required looks for names that no schema of the same object declares.
func (c *checker) required(t *catalog.Tool, at string, root *jsonval.Object, n *schema.Node) {
	if len(n.List("required")) == 0 || n.Keyword == "not" || n.Keyword == "if" {
		return
	}
	top := n
	for slices.Contains(inPlace, top.Keyword) {
		top = top.Parent
	}
	declared := declaredNames{root: root, seen: map[*jsonval.Object]bool{}}
	declared.gather(top.Object)
	if declared.open {
		return
	}
	for i, v := range n.List("required") {
		name, ok := v.(string)
		if !ok || slices.Contains(declared.names, name) {
			continue
		}
		place := fmt.Sprintf("%s%s/required/%d", at, n.Pointer, i)
		f := c.add("required-unknown", t.Name, place, "%q is required, but is not a property", name)
		if at == "/outputSchema" {
			f.Breaks = []string{"clients that validate the reply"}
		}
		if n.Get("additionalProperties") == false {
			f.Severity = Error
			f.Message += ", and no others are allowed: no value is valid"
		}
		if near := text.Nearest(name, declared.names); near != "" {
			f.Message += fmt.Sprintf("; did you mean %q?", near)
		}
	}
}

// declaredNames collects the properties that the schemas of one object declare.
type declaredNames struct {
	root  *jsonval.Object
	seen  map[*jsonval.Object]bool // references may loop
	names []string
	open  bool // other names may be meant as well
}

// gather takes a schema or a list of them.
func (d *declaredNames) gather(v any) {
	list, _ := v.([]any)
	for _, item := range list {
		d.gather(item)
	}
	o := jsonval.AsObject(v)
	if o == nil || d.seen[o] {
		return
	}
	d.seen[o] = true
	d.names = append(d.names, o.Obj("properties").Keys()...)
	if o.Has("patternProperties") || o.Obj("additionalProperties").Len() > 0 {
		d.open = true
	}
	if o.Has("$ref") {
		target, found := schema.Follow(d.root, o.Str("$ref"))
		if !found {
			d.open = true
		}
		d.gather(target)
	}
	for _, keyword := range inPlace {
		d.gather(o.Get(keyword))
	}
}
