package suite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/scenario"
)

// part is a map in a file that is being decoded.
type part struct {
	*loader
	before int // the number of problems when its decoding began
}

// open begins to decode a map with the given keys, and reports whether n is one.
func (l *loader) open(n *source.Node, what string, keys ...string) (part, bool) {
	p := part{loader: l, before: len(l.Problems)}
	return p, l.Map(n, what, keys...)
}

// sound reports whether the part has had no problem so far. One problem often
// explains another, as a mistyped key does a missing one.
func (p part) sound() bool { return len(p.Problems) == p.before }

// addFaults records broken rules at their places within the map n.
func (l *loader) addFaults(n *source.Node, faults []fault) {
	for _, f := range faults {
		at := n
		if f.key != "" {
			at = cmp.Or(n.Field(f.key).Key, n)
		} else if f.value != "" {
			at = cmp.Or(n.Get(f.value), n)
		}
		l.Add(at, f.message, f.hint)
	}
}

// specific leaves out the faults of a part as a whole, which are about
// something that is missing.
func specific(faults []fault) []fault {
	return slices.DeleteFunc(faults, func(f fault) bool { return f.key == "" && f.value == "" })
}

func (l *loader) scenario(n *source.Node) scenario.Scenario {
	known := func(f source.Field) bool { return text.Nearest(f.Key.Text, allKeys) != "" }
	if n.Kind == source.Map && n.Get("name") == nil && !slices.ContainsFunc(n.Fields, known) {
		l.Add(n, `this is not a scenario: it needs "name", and "tools" or "prompt"`,
			"if the file is something else, move it out of the scenario folder")
		return scenario.Scenario{}
	}
	p, ok := l.open(n, "a scenario", allKeys...)
	if !ok {
		return scenario.Scenario{}
	}
	keysKnown := p.sound()
	s := scenario.Scenario{
		Name:        l.String(n.Get("name")),
		Description: l.String(n.Get("description")),
		Tags:        l.Strings(n.Get("tags")),
		Skip:        l.skip(n.Get("skip")),
		Place:       n.Place(),
	}
	s.KnownFailure = l.knownFailure(n.Get("knownFailure"))
	if keysKnown && strings.TrimSpace(s.Name) == "" {
		l.Add(n, `the scenario needs a "name"`, "")
	}

	faults := kindFaults(slices.DeleteFunc(slices.Clone(allKeys), func(key string) bool { return n.Get(key) == nil }))
	if !keysKnown {
		faults = specific(faults)
	}
	l.addFaults(n, faults)
	switch {
	case n.Get("tools") != nil:
		l.call(n, &s)
	case n.Get("prompt") != nil || n.Get("expect") != nil || n.Get("turns") != nil:
		l.prompt(n, &s, keysKnown)
	}
	return s
}

// negatives are no reasons to skip. YAML 1.2 reads all but false as text.
var negatives = []string{"false", "no", "n", "off", "0"}

func (l *loader) skip(n *source.Node) string {
	switch {
	case n.IsNull() || slices.Contains(negatives, strings.ToLower(strings.TrimSpace(n.Text))):
		return ""
	case n.Value == true:
		return "no reason given"
	}
	return l.String(n)
}

func (l *loader) knownFailure(n *source.Node) string {
	if n != nil && n.Value == true {
		l.Add(n, `"knownFailure" takes the reason why the scenario fails`, "such as knownFailure: ids are reused")
	}
	return strings.TrimSpace(l.skip(n))
}
