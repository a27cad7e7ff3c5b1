package fuzz

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/sample"
)

// Each text that the fuzzer makes up has a name of its own: the stem, three
// letters of salt and three of a counter. It is short and has only small letters,
// so that most servers take it and none alters it. A replay has another salt, as
// what the search made may still be there.
const (
	stem        = "mcprove"
	placeholder = stem + "aaaaaa" // stands for a name in a way's arguments
	nameLength  = len(placeholder)
	triples     = 26 * 26 * 26
)

var (
	plannedName = text.Pattern(sample.Mark + `[\w-]*`)
	saltedStem  = text.Pattern(stem + `[a-z]{3}|` + strings.ToUpper(stem) + `[A-Z]{3}`)
)

// withPlaceholder returns a text with the placeholder for each name that the plan has made up.
func withPlaceholder(s string) string {
	if !strings.Contains(s, sample.Mark) { // the pattern is slow on a long text
		return s
	}
	return plannedName().ReplaceAllString(s, placeholder)
}

type names struct{ salt, count int }

func newNames(random *rand.Rand) *names { return &names{salt: 1 + random.IntN(triples/2)} }

func letters(n int) string {
	n %= triples
	return string([]byte{'a' + byte(n/676), 'a' + byte(n/26%26), 'a' + byte(n%26)})
}

// next returns a new name. Names come in no alphabetical order, so that sorting them shows.
func (n *names) next() string {
	n.count++
	if n.count%triples == 0 {
		n.salt++
	}
	return stem + letters(n.salt) + letters(n.count*10_861)
}

// fill gives a text a new name for its placeholder.
func (n *names) fill(s string) string {
	if strings.Contains(s, placeholder) {
		return strings.ReplaceAll(s, placeholder, n.next())
	}
	if upper := strings.ToUpper(placeholder); strings.Contains(s, upper) {
		return strings.ReplaceAll(s, upper, strings.ToUpper(n.next()))
	}
	return s
}

// resalter returns a function that gives the names in a text a new salt.
func (n *names) resalter() func(string) string {
	n.salt++
	fresh := stem + letters(n.salt)
	return func(s string) string {
		return saltedStem().ReplaceAllStringFunc(s, func(old string) string {
			if old[0] != stem[0] {
				return strings.ToUpper(fresh)
			}
			return fresh
		})
	}
}

// nameIn returns the first name in a text, in small letters, or "".
func nameIn(s string) string {
	at := strings.Index(s, stem)
	if at < 0 {
		at = strings.Index(s, strings.ToUpper(stem))
	}
	if at < 0 || len(s) < at+nameLength {
		return ""
	}
	name := strings.ToLower(s[at : at+nameLength])
	if strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }) { // as in the scratch folder's path
		return nameIn(s[at+len(stem):])
	}
	return name
}

// namesIn returns the names in a text, each once.
func namesIn(s string) []string {
	var found []string
	s = strings.ToLower(s)
	for name := nameIn(s); name != ""; name = nameIn(s) {
		if !slices.Contains(found, name) {
			found = append(found, name)
		}
		s = s[strings.Index(s, name)+nameLength:]
	}
	return found
}
