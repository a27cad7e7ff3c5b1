package expect

import (
	"fmt"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/secret"
)

// Show returns the start of a value as JSON.
func Show(v any) string { return Clip(jsonval.String(v)) }

// Clip returns the start of a text, without secrets.
func Clip(s string) string { return secret.Clip(s[:min(len(s), 16<<10)], 500) }

// firstDifference names the first key that only one value has, or else returns the first parts that differ.
func firstDifference(want, got any, at jsonval.Path, exact bool) (string, *mismatch) {
	same := jsonval.Contains
	if exact {
		same = jsonval.Equal
	}
	if w, g := jsonval.AsObject(want), jsonval.AsObject(got); w != nil && g != nil {
		for key, value := range w.All() {
			if !g.Has(key) {
				return at.With(key).String() + " is missing", nil
			}
			if !same(g.Get(key), value) {
				return firstDifference(value, g.Get(key), at.With(key), exact)
			}
		}
		if extra := g.Without(w.Keys()...).Keys(); len(extra) > 0 {
			return at.With(extra[0]).String() + " is not expected", nil
		}
	}
	w, _ := want.([]any)
	g, _ := got.([]any)
	for i := range min(len(w), len(g)) {
		if exact && !same(g[i], w[i]) {
			return firstDifference(w[i], g[i], at.With(i), exact)
		}
	}
	if len(at) == 0 && !exact {
		return "", nil
	}
	return "", &mismatch{at, want, got}
}

func showViolations(violations []schema.Violation) string {
	var lines []string
	for _, v := range violations[:min(len(violations), 10)] {
		lines = append(lines, Clip(v.String()))
	}
	if len(violations) > 10 {
		lines = append(lines, fmt.Sprintf("and %d more", len(violations)-10))
	}
	return strings.Join(lines, "\n")
}

func showTyped(v any) string {
	if v == nil {
		return "null"
	}
	return jsonval.Type(v) + ": " + Show(v)
}

// showText puts JSON text on one line, and other text in quotes.
func showText(s string) string {
	start := s[:min(len(s), 16<<10)]
	if jsonval.Of([]byte(start)) != nil {
		return Clip(strings.Join(strings.Fields(start), " "))
	}
	return Show(start)
}
