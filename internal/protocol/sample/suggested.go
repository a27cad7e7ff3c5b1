package sample

import (
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
)

// fixed returns the only values that s allows, if it lists them.
func (s shape) fixed() []any {
	if v, ok := s.keyword("const"); ok {
		return []any{v}
	}
	v, _ := s.keyword("enum")
	list, _ := v.([]any)
	return list
}

// stated returns the examples and the default, less the risky ones.
func (s shape) stated() []any {
	v, _ := s.keyword("examples")
	list, _ := v.([]any)
	example, _ := s.keyword("example")
	list = slices.DeleteFunc(append(slices.Clone(list), example), s.riskyExample)
	if v, _ := s.keyword("default"); !s.risky(v) {
		list = append(list, v)
	}
	return slices.DeleteFunc(list, func(v any) bool { return v == "" || v == nil })
}

var (
	exampleLead = text.Pattern(`(?i)(\be\.g\.|\bfor example|\bexamples?:|\bsuch as|` +
		`\bdefaults? (to|is)|\bdefault:|\bone of:?)[,:]?\s*`)
	exampleText = text.Pattern("^(?:'([^']+)'|\"([^\"]+)\"|`([^`]+)`|" +
		"([^\\s,;()]*[^\\s,;().])(?:[,;)]|\\.?\\s*$|\\.\\s| or ))")
)

// described returns the examples in the description, such as "e.g. 'Paris'".
func (s shape) described() (list []any) {
	description := s.text("description")
	for _, lead := range exampleLead().FindAllStringIndex(description, 4) {
		if m := exampleText().FindStringSubmatch(description[lead[1]:]); m != nil {
			text := strings.Join(m[1:], "")
			if v, ok := jsonval.ParseText(text); ok && v != nil {
				list = append(list, v)
			}
			list = append(list, text)
		}
	}
	return slices.DeleteFunc(list, s.riskyExample)
}

// risky reports whether a value that the server suggests is better not sent: it
// reaches a real host, takes long, or names something real for a write.
func (s shape) risky(v any) bool {
	slow := IsWait(s.Name) && ratio(v).Cmp(one) > 0 && !hasWord(s.Name, "timeout")
	namesRealData := s.mayName(v) && (IsID(s.Name) || IsPath(s.Name) || Head(s.Name) == "name")
	return slow || namesRealData || Unsafe(s.Name, v) != ""
}

// riskyExample is stricter, as an example is often the name of something real.
func (s shape) riskyExample(v any) bool { return s.risky(v) || s.mayName(v) }

// mayName reports whether v could point a write at something that exists.
func (s shape) mayName(v any) bool {
	if list, ok := v.([]any); ok {
		return slices.ContainsFunc(list, s.mayName)
	}
	kind := jsonval.Type(v)
	return s.scratch && len(s.fixed()) == 0 &&
		(kind == "string" && IsReference(s.Name) || kind == "number" && s.identifies())
}
