package golden

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

const (
	maxChanges = 1000 // reports show the first few, unless they are asked for all
	maxMasked  = 100
)

// differ compares a golden file with a reply.
type differ struct {
	fitter
	// patterns says that the file labels the ids that were equal. Older ones do not.
	patterns bool
	// allUnordered ignores the order of every list, to find out whether only that differs.
	allUnordered bool
	// probing stops at the first difference, and describes none.
	probing bool

	path      jsonval.Path // where the comparison is
	differs   bool
	out       result.Diff
	listed    map[string]bool // the changes in out
	seen      []occurrence
	masked    map[uint64]bool // the places in out.Masked
	steady    map[string]bool // the keys of values that fit
	varied    []variation
	reordered []jsonval.Path // the lists that fit only in another order
	unlike    []string       // the keys under which the pattern of ids changed
}

// variation is a value that differs.
type variation struct {
	path      jsonval.Path
	want, got any
}

// payloadPath returns a path from the payload's root on, and which payload that is, or "".
func payloadPath(path jsonval.Path) (inner jsonval.Path, payload string) {
	for i, step := range path {
		if key, _ := step.(string); isPayload(key) {
			return path[i+1:], strings.TrimPrefix(path[:i+1].String(), "$.")
		}
	}
	return path, ""
}

// describe names a place in a form. A payload's paths start again at $, as in assertions.
func describe(path jsonval.Path) string {
	switch inner, payload := payloadPath(path); {
	case payload == "structuredContent" || payload == "content[0].json":
		return inner.String()
	case strings.HasSuffix(payload, "."+keyJSON):
		return inner.String() + " in " + strings.TrimSuffix(payload, "."+keyJSON)
	}
	return strings.TrimPrefix(path.String(), "$.")
}

var index = regexp.MustCompile(`\[\d+\]`)

// same reports whether a value fits, and leaves no trace.
func (d *differ) same(want, got any, in scope) bool {
	probing, differs := d.probing, d.differs
	d.probing, d.differs = true, false
	d.compare(want, got, in, position{})
	fits := !d.differs
	d.probing, d.differs = probing, differs
	return fits
}

func (d *differ) compareAt(step, want, got any, in scope, at position) {
	if d.probing {
		d.compare(want, got, in, at)
		return
	}
	d.path = append(d.path, step)
	d.compare(want, got, in, at)
	d.path = d.path[:len(d.path)-1]
}

func (d *differ) compare(want, got any, in scope, at position) {
	if d.probing && d.differs {
		return
	}
	wantList, _ := want.([]any)
	gotList, _ := got.([]any)
	wantMap, gotMap := jsonval.AsObject(want), jsonval.AsObject(got)
	switch {
	case want == maskAny && in.takesAnything():
		d.ids = d.ids[:0]
		d.unchanged(want, got, in, at)
	case wantMap != nil && gotMap != nil:
		d.objects(wantMap, gotMap, in, at)
	case wantList != nil && gotList != nil:
		d.lists(wantList, gotList, in, at)
	case wantMap == nil && wantList == nil && d.fits(want, got, in):
		d.unchanged(want, got, in, at)
	case d.probing:
		d.differs = true
	default:
		d.changed(want, got, in)
	}
}

func (d *differ) unchanged(want, got any, in scope, at position) {
	if d.probing {
		return
	}
	d.out.Unchanged++
	d.noteIDs(in, at)
	d.steady[in.key] = true
	if !d.masked[at.field] && len(d.out.Masked) < maxMasked && !jsonval.Equal(want, got) {
		d.masked[at.field] = true
		if name := index.ReplaceAllString(describe(d.path), "[*]"); !slices.Contains(d.out.Masked, name) {
			d.out.Masked = append(d.out.Masked, name)
		}
	}
}

func (d *differ) changed(want, got any, in scope) {
	d.vary(d.path, want, got)
	a, wantsText := want.(string)
	b, gotText := got.(string)
	if strings.Contains(a, "\n") && strings.Contains(b, "\n") {
		d.add(d.path, d.lineDiff(strings.Split(a, "\n"), strings.Split(b, "\n"), in)...)
		return
	}
	if !wantsText || !gotText {
		d.add(d.path, shown("- ", want), shown("+ ", got))
		return
	}
	a, b = d.maskedAlike(a, b, in)
	d.add(d.path, bounded(changedLine(jsonval.String(a), jsonval.String(b)))...)
}

func (d *differ) vary(path jsonval.Path, want, got any) {
	if len(d.varied) < maxMasked {
		d.varied = append(d.varied, variation{slices.Clone(path), want, got})
	}
}

// shown quotes a value that has no counterpart of its type.
func shown(sign string, v any) string { return sign + text.Clip(jsonval.String(v), longestLine) }

func (d *differ) add(path jsonval.Path, lines ...string) {
	d.differs = true
	change := result.Change{Path: describe(path), Lines: lines}
	key := change.Path + "\n" + strings.Join(lines, "\n")
	switch {
	case d.listed[key]: // servers send one value as text and as structured content
	case len(d.out.Changes) == maxChanges:
		d.out.More++
	default:
		d.listed[key] = true
		d.out.Changes = append(d.out.Changes, change)
	}
}

// addOnly adds a member or an item that only one side has.
func (d *differ) addOnly(sign string, step, v any) {
	d.differs = true
	if !d.probing {
		d.add(d.path.With(step), shown(sign, v))
	}
}

func (d *differ) objects(want, got *jsonval.Object, in scope, at position) {
	renamed, extra := d.pairKeys(want, got, in)
	for key, v := range want.All() {
		gotKey, isMasked := renamed[key]
		if !isMasked {
			gotKey = key
		}
		if item, ok := got.Lookup(gotKey); ok {
			d.compareAt(key, v, item, d.member(in, gotKey, item), at.member(key))
		} else {
			d.addOnly("- ", key, v)
		}
	}
	for _, key := range extra {
		d.addOnly("+ ", key, got.Get(key))
	}
}

// pairKeys finds the reply's key for each masked one, and the keys that the file lacks.
func (d *differ) pairKeys(want, got *jsonval.Object, in scope) (renamed map[string]string, extra []string) {
	for key := range got.All() {
		if want.Has(key) {
			continue
		}
		if renamed == nil {
			renamed = map[string]string{}
		}
		isFree := func(stored string) bool { return renamed[stored] == "" && !got.Has(stored) }
		stored := d.text(key, keyScope(in))
		found := want.Has(stored) && isFree(stored)
		if !found && want.Len() <= maxMasked {
			keys := want.Keys()
			i := slices.IndexFunc(keys, func(k string) bool { return isFree(k) && d.fits(k, key, keyScope(in)) })
			found = i >= 0
			if found {
				stored = keys[i]
			}
		}
		if found {
			renamed[stored] = key
		} else {
			extra = append(extra, key)
		}
	}
	return renamed, extra
}

func (d *differ) lists(want, got []any, in scope, at position) {
	isLines := in.key == keyLines && !in.inPayload
	switch {
	case d.probing && len(want) != len(got):
		d.differs = true
	case in.choice&unordered != 0:
		d.multisets(want, got, in, at)
	case d.allUnordered && len(want) > 1 && !d.inOrder(want, got, in):
		if !d.probing {
			d.reordered = append(d.reordered, slices.Clone(d.path))
		}
		d.multisets(want, got, in, at)
	case isLines && !d.probing:
		d.lines(want, got, in, at)
	default:
		d.arrays(want, got, in, at)
	}
}

func (d *differ) inOrder(want, got []any, in scope) bool {
	if len(want) != len(got) {
		return false
	}
	for i := range want {
		if !d.same(want[i], got[i], in.item(i)) {
			return false
		}
	}
	return true
}

// arrays sets aside a common end, so that one new item is one change.
func (d *differ) arrays(want, got []any, in scope, at position) {
	w, g := len(want), len(got)
	for len(want) != len(got) && w > 0 && g > 0 && d.same(want[w-1], got[g-1], in.item(g-1)) {
		w--
		g--
		d.compareAt(g, want[w], got[g], in.item(g), at.item(uint64(w)))
	}
	for i := range max(w, g) {
		switch {
		case i >= g:
			d.addOnly("- ", i, want[i])
		case i >= w:
			d.addOnly("+ ", i, got[i])
		default:
			d.compareAt(i, want[i], got[i], in.item(i), at.item(uint64(i)))
		}
	}
}
