package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// index finds the spellings of some secrets in text. Adding one costs the same
// however many there are.
type index struct {
	spellings map[string]bool
	// words holds the secrets that are everyday words, each with the name under which it stood.
	words map[string]string
	// lengths holds the lengths of the spellings, by their first minLength bytes.
	lengths    map[string][]int
	firstBytes [256]bool
}

func newIndex() *index {
	return &index{spellings: map[string]bool{}, words: map[string]string{}, lengths: map[string][]int{}}
}

func (x *index) clone() *index {
	return &index{
		spellings:  maps.Clone(x.spellings),
		words:      maps.Clone(x.words),
		lengths:    maps.Clone(x.lengths), // add never changes a list in place
		firstBytes: x.firstBytes,
	}
}

// everydayWord matches what may well stand in other text by chance, such as admin or 1234.
var everydayWord = regexp.MustCompile(`^([A-Za-z][a-z]{0,7}|[A-Z]{1,8}|\d{1,4})$`)

func (x *index) add(name, value string) {
	if everydayWord.MatchString(value) {
		x.words[value] = cmp.Or(x.words[value], name)
	} else if x.spellings[value] {
		return
	}
	for _, spelling := range spellingsOf(value) {
		start := spelling[:minLength]
		x.spellings[spelling] = true
		x.firstBytes[spelling[0]] = true
		if known := x.lengths[start]; !slices.Contains(known, len(spelling)) {
			x.lengths[start] = append(slices.Clip(known), len(spelling))
		}
	}
}

// spellingsOf returns the ways in which a secret turns up in text. None is shorter than minLength.
func spellingsOf(value string) []string {
	quoted := unquoted(jsonval.Marshal(value))
	htmlSafe, _ := json.Marshal(value) // a string always encodes
	spellings := []string{
		value,
		url.QueryEscape(value),
		url.PathEscape(value),
		quoted,
		unquoted(jsonval.Marshal(quoted)), // JSON inside a JSON string
		unquoted(htmlSafe),
		asciiOnly(quoted),
		strings.ReplaceAll(quoted, "/", `\/`),  // PHP's JSON
		strings.ReplaceAll(value, "'", "''"),   // YAML and SQL
		strings.ReplaceAll(value, "'", `\'`),   // Python's repr
		strings.ReplaceAll(value, "'", `'\''`), // a shell
		html.EscapeString(value),
	}
	if len(value) >= 12 {
		spellings = append(spellings, base64.RawStdEncoding.EncodeToString([]byte(value)))
	}
	// Excerpts indent, join and drop the lines of a secret such as a private key.
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= 12 {
			spellings = append(spellings, line)
		}
	}
	return slices.DeleteFunc(spellings, func(s string) bool { return len(s) < minLength })
}

func unquoted(jsonString []byte) string { return string(jsonString[1 : len(jsonString)-1]) }

// asciiOnly escapes as Python's json.dumps does.
func asciiOnly(s string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(s)) {
		if unit < utf8.RuneSelf {
			b.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// span is where a secret stands in a text.
type span struct{ start, end int }

// search is a text in which to find secrets.
type search struct {
	text string
	// name is the key, variable or flag whose value the text is, if any.
	name     string
	anywhere bool
}

func (x *index) find(in search) []span {
	var found []span
	for start := 0; start+minLength <= len(in.text); start++ {
		if !x.firstBytes[in.text[start]] {
			continue
		}
		for _, length := range x.lengths[in.text[start:start+minLength]] {
			at := span{start, start + length}
			if at.end <= len(in.text) && x.holds(in, at) {
				found = append(found, at)
			}
		}
	}
	return append(found, x.findCut(in.text)...)
}

func (x *index) holds(in search, at span) bool {
	candidate := in.text[at.start:at.end]
	if !x.spellings[candidate] {
		return false
	}
	name, isWord := x.words[candidate]
	return !isWord || in.anywhere || standsAsSecret(in, at, name)
}

// ellipsis marks where a text was cut short.
const ellipsis = "…"

// maxCuts bounds the search in a text that is full of ellipses. We make far fewer in one text.
const maxCuts = 64

// findCut finds the parts of secrets that a cut has left on either side of an
// ellipsis. Text is often cut before its secrets are known.
func (x *index) findCut(text string) []span {
	var found []span
	for at, cuts := 0, 0; cuts < maxCuts; cuts++ {
		offset := strings.Index(text[at:], ellipsis)
		if offset < 0 {
			break
		}
		cut := at + offset
		at = cut + len(ellipsis)
		for spelling := range x.spellings {
			if _, isWord := x.words[spelling]; isWord {
				continue
			}
			if n := overlap(text[:cut], spelling); n > 0 {
				found = append(found, span{cut - n, cut})
			}
			if n := overlap(spelling, text[at:]); n > 0 {
				found = append(found, span{at, at + n})
			}
		}
	}
	return found
}

// overlap returns the length of the longest end of a with which b starts, or 0 if that is under minLength.
func overlap(a, b string) int {
	if len(b) < minLength {
		return 0
	}
	for end := a[max(0, len(a)-len(b)):]; ; end = end[1:] {
		at := strings.Index(end, b[:minLength])
		if at < 0 {
			return 0
		}
		end = end[at:]
		if strings.HasPrefix(b, end) {
			return len(end)
		}
	}
}

var (
	// namedBefore matches a name and what joins it to a value: password=, "token": ", --pin, key is.
	namedBefore = regexp.MustCompile(`([\w-]+)\\*["']?(?:\s*[:=]>?\s*|\s+is\s+|\s+)\\*["'\x60]?(?i:(?:bearer|basic|token) )?$`)
	// openBefore matches a name whose list or object is still open.
	openBefore = regexp.MustCompile(`([\w-]+)\\*["']?\s*[:=]\s*[\[{][^\[\]{}]*$`)
	userBefore = regexp.MustCompile(`://[^\s:/@]*:$`)
)

// standsAsSecret reports whether an everyday word stands where a secret would:
// as the value of a secret name, or of the name under which it was learned.
func standsAsSecret(in search, at span, learnedUnder string) bool {
	before := in.text[max(0, at.start-200):at.start]
	after := in.text[at.end:]
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	if isInWord(previous) || isInWord(next) {
		return false
	}
	if next == '@' && userBefore.MatchString(before) {
		return true
	}
	if in.name != "" && at.start <= 200 {
		before = in.name + ": " + before
	}
	if m := namedBefore.FindStringSubmatch(before); m != nil {
		if IsName(m[1]) || strings.EqualFold(m[1], learnedUnder) {
			return true
		}
		if describesSecret(m[1]) {
			return false
		}
	}
	m := openBefore.FindStringSubmatch(before)
	return m != nil && IsName(m[1])
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
