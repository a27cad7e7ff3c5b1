package golden

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// outline is what two items share if one fits the other, bar coincidences.
type outline struct {
	index int
	shape uint64  // ignores labels, the order of lists, and under a tolerance the numbers that have one
	size  float64 // the sum of those numbers
}

var decimal = regexp.MustCompile(`\d+\.\d+(?:[eE][+-]?\d+)?`)

// shape hashes a masked value, and adds to size.
func (d *differ) shape(v any, size *float64) uint64 {
	measure := func(number string) string {
		value, _ := strconv.ParseFloat(number, 64) // one out of range only sorts badly
		*size += math.Abs(value)
		return ""
	}
	var sum uint64
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			sum += mix(d.shape(item, size), 1)
		}
	case *jsonval.Object:
		for key, item := range v.All() {
			sum += mix(hashOf(key), d.shape(item, size))
		}
	case string:
		if d.tolerance > 0 {
			v = decimal.ReplaceAllStringFunc(v, measure)
		}
		sum = hashOf(withoutLabels(v))
	case json.Number:
		if d.tolerance > 0 && !isInteger(string(v)) {
			return hashOf(measure(string(v)))
		}
		sum = hashOf(jsonval.Key(v))
	default:
		sum = hashOf(jsonval.String(v))
	}
	return sum
}

// outlines sorts items so that those that fit each other are close.
func (d *differ) outlines(count int, item func(int) any) []outline {
	all := make([]outline, count)
	for i := range all {
		all[i].index = i
		all[i].shape = d.shape(item(i), &all[i].size)
	}
	slices.SortStableFunc(all, func(a, b outline) int {
		return cmp.Or(cmp.Compare(a.shape, b.shape), cmp.Compare(a.size, b.size))
	})
	return all
}

// The bounds on the search for an item's partner: among those of its shape, and in all among the others.
const (
	maxAlike  = 64
	maxUnlike = 200_000
)

// multisets compares two lists in any order. An item counts as often as it is there.
func (d *differ) multisets(want, got []any, in scope, at position) {
	wanted := d.outlines(len(want), func(i int) any { return want[i] })
	free := map[uint64][]int{}
	for _, o := range d.outlines(len(got), func(i int) any { return d.value(got[i], in.item(i)) }) {
		free[o.shape] = append(free[o.shape], o.index)
	}
	// take compares a wanted item with the first candidate that fits, and returns the others.
	take := func(w outline, candidates []int, limit int) ([]int, bool) {
		for n, g := range candidates[:min(limit, len(candidates))] {
			if d.same(want[w.index], got[g], in.item(g)) {
				d.compareAt(g, want[w.index], got[g], in.item(g), at.item(w.shape))
				copy(candidates[1:], candidates[:n])
				return candidates[1:], true
			}
		}
		return candidates, false
	}
	var left []outline
	for _, w := range wanted {
		var found bool
		free[w.shape], found = take(w, free[w.shape], maxAlike)
		if !found {
			left = append(left, w)
		}
	}
	var extra []int
	for _, indexes := range free {
		extra = append(extra, indexes...)
	}
	slices.Sort(extra)
	slices.SortFunc(left, func(a, b outline) int { return a.index - b.index })
	var missing []int
	for _, w := range left {
		var found bool
		extra, found = take(w, extra, maxUnlike/len(left))
		if !found {
			missing = append(missing, w.index)
		}
	}
	if len(missing) == 1 && len(extra) == 1 { // one item has changed
		g := extra[0]
		d.compareAt(g, want[missing[0]], got[g], in.item(g), at.item(0))
		return
	}
	for _, i := range missing {
		d.addOnly("- ", i, want[i])
	}
	for _, i := range extra {
		d.addOnly("+ ", i, got[i])
	}
}
