package generate

import (
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/scenario"
)

// The limits of what is asserted of a reply.
const (
	mostKeys     = 12
	shortestEcho = 4
	longestEcho  = 200
)

var fieldName = text.Pattern(`^[a-z][A-Za-z_]*$`)

// held returns checks that every run met and that do not hang on the server's
// data: the shape of the reply, and an argument that comes back in it.
func (v *variation) held(h *history, written *jsonval.Object) []scenario.Assertion {
	return append(v.shape(h), v.echo(h, written)...)
}

// always reports whether a test holds of each run's arguments and reply.
func (v *variation) always(h *history, test func(args *jsonval.Object, r *reply.Reply) bool) bool {
	for _, run := range h.runs {
		if !test(run.Arguments(), run.Reply(v.call)) {
			return false
		}
	}
	return true
}

// shape asserts the type and keys of a JSON reply, unless an outputSchema does or it is a file's content.
func (v *variation) shape(h *history) []scenario.Assertion {
	tool := v.call.Tool
	if tool.Raw.Has("outputSchema") || slices.ContainsFunc(v.call.Fields(), tool.TakesFile) {
		return nil
	}
	first := h.replies(v.call)[0].Value()
	kind := jsonval.Type(first)
	isKind := func(_ *jsonval.Object, r *reply.Reply) bool { return jsonval.Type(r.Value()) == kind }
	if kind != "object" && kind != "array" || !v.always(h, isKind) {
		return nil
	}
	var keys []any
	for key := range jsonval.AsObject(first).All() {
		words := text.Words(key)
		optional := slices.Contains(words, "next") || slices.Contains(words, "cursor")
		hasKey := func(_ *jsonval.Object, r *reply.Reply) bool { return jsonval.AsObject(r.Value()).Has(key) }
		if fieldName().MatchString(key) && !optional && v.always(h, hasKey) {
			keys = append(keys, key)
		}
	}
	shape := jsonval.Obj("type", kind)
	// An object with other keys too is a map, whose keys are data.
	if len(keys) <= mostKeys && 2*len(keys) > jsonval.AsObject(first).Len() {
		shape.Set("required", keys)
	}
	return []scenario.Assertion{{Type: "json-schema", Expected: jsonval.Marshal(shape)}}
}

// echo asserts the first argument that comes back. written holds the arguments as the file has them.
func (v *variation) echo(h *history, written *jsonval.Object) []scenario.Assertion {
	for _, f := range v.call.Fields() {
		s, isText := f.Value.(string)
		if !isText && jsonval.Type(f.Value) != "number" || len(s) > longestEcho {
			continue
		}
		expected, _ := sample.Get(written, f.Path)
		for _, key := range []string{f.Name, sample.Head(f.Name)} {
			comesBack := func(args *jsonval.Object, r *reply.Reply) bool {
				sent, _ := sample.Get(args, f.Path)
				return jsonval.Equal(jsonval.AsObject(r.Value()).Get(key), sent)
			}
			if (key == f.Name || v.call.Linked(f.Path)) && v.always(h, comesBack) {
				path := jsonval.Path{key}.String()
				return []scenario.Assertion{{Type: "equals", Path: path, Expected: jsonval.Marshal(expected)}}
			}
		}
		literal, _ := expected.(string)
		inText := func(_ *jsonval.Object, r *reply.Reply) bool { return strings.Contains(r.Text(), literal) }
		if len(literal) >= shortestEcho && f.Guessed && !vars.Has(literal) && v.always(h, inText) {
			return []scenario.Assertion{{Type: "contains-text", Expected: jsonval.Marshal(literal)}}
		}
	}
	return nil
}
