package golden

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
)

// Masks are the user's choices, which each file remembers. A field is the name
// of a key at any depth, a JSONPath, or a /pattern/ in text.
type Masks struct {
	Exact     bool     // no built-in masks
	Fuzzy     []string // the fields that may hold anything
	Keep      []string // the fields without built-in masks
	AnyOrder  []string // the lists whose order does not count
	Tolerance float64  // the relative difference that numbers may have, unless both are integers
}

// The flags that take fields.
const (
	flagFuzzy    = "--fuzzy-match"
	flagKeep     = "--keep"
	flagAnyOrder = "--any-order"
)

// fieldList is one of the lists in Masks, with its flag and its key in a file.
type fieldList struct {
	flag, key string
	fields    *[]string
}

func (m *Masks) lists() []fieldList {
	return []fieldList{
		{flagFuzzy, "fuzzyFields", &m.Fuzzy},
		{flagKeep, "keep", &m.Keep},
		{flagAnyOrder, "anyOrder", &m.AnyOrder},
	}
}

func readMasks(head *jsonval.Object) Masks {
	m := Masks{Exact: head.Bool("exact")}
	for _, list := range m.lists() {
		*list.fields = stringsOf(head.Get(list.key))
	}
	number, _ := head.Get("tolerance").(json.Number)
	m.Tolerance, _ = number.Float64() // absent is 0
	return m
}

// stored returns the keys that hold the masks in a file.
func (m Masks) stored() *jsonval.Object {
	out := jsonval.Obj()
	if m.Exact {
		out.Set("exact", true)
	}
	for _, list := range m.lists() {
		for _, field := range distinct(*list.fields) {
			out.Set(list.key, append(out.List(list.key), field))
		}
	}
	if m.Tolerance > 0 {
		out.Set("tolerance", json.Number(formatTolerance(m.Tolerance)))
	}
	return out
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func formatTolerance(t float64) string {
	return strings.Replace(strconv.FormatFloat(t, 'g', -1, 64), "e-0", "e-", 1)
}

// flags returns the masks as a user would type them.
func (m Masks) flags() string {
	var words []string
	if m.Exact {
		words = append(words, "--exact")
	}
	for _, list := range m.lists() {
		var names []string
		for _, field := range distinct(*list.fields) {
			if _, isPattern := textMask(field); isPattern {
				words = append(words, list.flag, field)
			} else {
				names = append(names, field)
			}
		}
		if names != nil {
			words = append(words, list.flag, strings.Join(names, ","))
		}
	}
	if m.Tolerance > 0 {
		words = append(words, "--tolerance", formatTolerance(m.Tolerance))
	}
	return text.Shell(words...)
}

// without returns the choices that other lacks.
func (m Masks) without(other Masks) Masks {
	m.Exact = m.Exact && !other.Exact
	theirs := other.lists()
	for i, list := range m.lists() {
		*list.fields = slices.DeleteFunc(slices.Clone(*list.fields), func(field string) bool {
			return slices.Contains(*theirs[i].fields, field)
		})
	}
	if m.Tolerance == other.Tolerance {
		m.Tolerance = 0
	}
	return m
}

// with returns the choices of both.
func (m Masks) with(other Masks) Masks {
	m.Exact = m.Exact || other.Exact
	theirs := other.lists()
	for i, list := range m.lists() {
		*list.fields = slices.Concat(*list.fields, *theirs[i].fields)
	}
	m.Tolerance = max(m.Tolerance, other.Tolerance)
	return m
}

// extending adds to each list the fields that a file has in it, as a flag replaces the file's list.
func (m Masks) extending(file Masks) Masks {
	theirs := file.lists()
	for i, list := range m.lists() {
		if len(*list.fields) > 0 {
			*list.fields = slices.Concat(*list.fields, *theirs[i].fields)
		}
	}
	return m
}

// textMask returns the pattern of a field that is written /like this/.
func textMask(field string) (string, bool) {
	if len(field) < 3 || field[0] != '/' || field[len(field)-1] != '/' {
		return "", false
	}
	return field[1 : len(field)-1], true
}

// ParseFields splits a list at the commas that are not inside a JSONPath's brackets.
func ParseFields(list string) ([]string, error) {
	if expr, ok := textMask(list); ok {
		_, err := regexp.Compile(expr)
		return []string{list}, err
	}
	depth := 0
	separates := func(r rune) bool {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
		}
		return r == ',' && depth == 0
	}
	fields := []string{}
	for _, field := range strings.FieldsFunc(list, separates) {
		field = strings.TrimSpace(field)
		if strings.HasPrefix(field, "$.") || strings.HasPrefix(field, "$[") {
			if _, err := jsonval.ParseQuery(field); err != nil {
				return nil, fmt.Errorf("%s: %w", field, err)
			}
		} else if strings.ContainsAny(field, "[*") {
			return nil, fmt.Errorf("%s is no name; a JSONPath starts with $, as in $.%[1]s", field)
		}
		if field != "" {
			fields = append(fields, field)
		}
	}
	return fields, nil
}

// ParseLists is ParseFields for fields that must be lists, which no pattern is.
func ParseLists(list string) ([]string, error) {
	if _, isPattern := textMask(list); isPattern {
		return nil, fmt.Errorf("%s is a pattern; name a list, or give $ for the lines of a text", list)
	}
	return ParseFields(list)
}
