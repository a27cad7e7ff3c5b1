package golden

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/reply"
)

// lastDigits is the tolerance that covers the rounding of floating-point numbers.
const lastDigits = 1e-9

// harmless says what alone differs, and which masks would allow that, or returns "".
func (c comparison) harmless() (what string, add Masks) {
	if c.run(func(d *differ) { d.tolerance = max(d.tolerance, lastDigits) }) == nil {
		return "only the last digits of numbers differ", Masks{Tolerance: lastDigits}
	}
	for _, tolerance := range []float64{0, lastDigits} {
		var last *differ
		differs := c.run(func(d *differ) {
			d.allUnordered = true
			d.tolerance = max(d.tolerance, tolerance)
			last = d
		})
		if differs != nil {
			continue
		}
		add.Tolerance = tolerance
		for _, path := range last.reordered {
			add.AnyOrder = append(add.AnyOrder, fieldFor(path, nil))
		}
		if tolerance > 0 {
			return "only the order and the last digits of numbers differ", add
		}
		return "only the order differs", add
	}
	return "", add
}

// hint returns what helps with a difference, or "".
func (c comparison) hint(d *differ) string {
	if c.file.version == 1 && c.run(func(d *differ) { d.wideTimes = true }) == nil {
		return "this file's <timestamp> also hid what follows the time; check that value, and record it again"
	}
	if what, add := c.harmless(); what != "" {
		return what + "; if that does not matter, record with " + add.extending(c.file.masks()).flags()
	}
	if len(d.unlike) > 0 {
		return "masked ids that were equal must stay equal, and the others must still differ, under " + text.List(d.unlike, 5)
	}
	return ""
}

var plainName = regexp.MustCompile(`^[\pL\d_@.-]+$`)

// fieldFor returns how a user names a place: by its key, unless that is among those to be spared.
func fieldFor(path jsonval.Path, spare map[string]bool) string {
	inner, payload := payloadPath(path)
	if payload == "" || len(inner) == 0 {
		return "$"
	}
	if key, _ := inner[len(inner)-1].(string); plainName.MatchString(key) && !spare[key] {
		return key
	}
	return index.ReplaceAllString(inner.String(), "[*]")
}

var runs = regexp.MustCompile(`\d+(?:\.\d+)?|\pL+|(?s:.)`)

// patternLike returns a pattern for the texts that have other numbers in place of those in s.
func patternLike(s string) string {
	return runs.ReplaceAllStringFunc(s, func(run string) string {
		if isDigit(run[0]) {
			return `\d[\d.]*`
		}
		return regexp.QuoteMeta(run)
	})
}

// patternsBetween returns fields that mask the words in which two texts differ.
// Each takes the word before it along, or else the word after it.
func patternsBetween(want, got string) (fields []string) {
	before, after := strings.Fields(want), strings.Fields(got)
	for i := 0; len(before) == len(after) && i < len(after); i++ {
		if before[i] == after[i] || strings.ContainsAny(before[i], "<{") {
			continue
		}
		pattern := patternLike(after[i])
		if pattern != patternLike(before[i]) {
			pattern = `\S+`
		}
		if i > 0 && before[i-1] == after[i-1] {
			pattern = regexp.QuoteMeta(after[i-1]) + `\s+` + pattern
		} else if i+1 < len(after) && before[i+1] == after[i+1] {
			pattern += `\s+` + regexp.QuoteMeta(after[i+1])
		}
		fields = append(fields, "/"+pattern+"/")
	}
	return fields
}

// Unsteady returns a warning if a step's file does not fit a second reply, or "".
func (s *Store) Unsteady(step *Step, r *reply.Reply) string {
	f, err := s.find(step)
	if f == nil || err != nil {
		return ""
	}
	c := s.comparison(f, step, r)
	d := c.differences()
	if d == nil {
		return ""
	}
	warning := "a second call did not reproduce " + f.path + ": "
	if what, add := c.harmless(); what != "" {
		return warning + what + "; record with " + add.extending(f.masks()).flags()
	}
	var values []string
	for _, change := range d.out.Changes {
		lines := slices.DeleteFunc(slices.Clone(change.Lines), func(line string) bool { return strings.HasPrefix(line, " ") })
		values = append(values, change.Path+" ("+text.Clip(strings.Join(lines, ", "), 200)+")")
	}
	add := Masks{Fuzzy: d.unlike}
	for _, v := range d.varied {
		if field := fieldFor(v.path, d.steady); field != "$" {
			add.Fuzzy = append(add.Fuzzy, field)
			continue
		}
		want, _ := v.want.(string)
		got, _ := v.got.(string)
		add.Fuzzy = append(add.Fuzzy, patternsBetween(want, got)...)
	}
	warning += text.List(values, 5)
	if len(add.Fuzzy) == 0 {
		return warning + `; mask what varies with --fuzzy-match, or give the scenario "golden: false"`
	}
	return warning + "; record with " + add.extending(f.masks()).flags()
}

// expiring returns a warning if a file holds today's date or the Unix time, which a second call may repeat, or "".
func expiring(f *goldenFile, step *Step, now time.Time) string {
	var found []string
	var add Masks
	note := func(path jsonval.Path, what, whole, part string) {
		field := fieldFor(path, nil)
		if field == "$" || part != whole {
			field = "/" + runs.ReplaceAllStringFunc(part, anyOfItsKind) + "/"
		}
		if !slices.Contains(add.Fuzzy, field) {
			found = append(found, fmt.Sprintf("%s %s at %s", what, part, describe(path)))
			add.Fuzzy = append(add.Fuzzy, field)
		}
	}
	today := []string{now.Format(time.DateOnly), now.UTC().Format(time.DateOnly)}
	isToday := func(t time.Time) bool { return slices.Contains(today, t.Format(time.DateOnly)) }
	eachText(f.Get("reply"), nil, func(path jsonval.Path, s string) {
		if m, ok := unixTime(s); ok && m.within(time.Minute, now) && !step.sent(s) {
			note(path, "the current Unix time", s, s)
		}
		eachMoment(s, func(start int, m *moment) {
			if !m.hasClock && slices.ContainsFunc(m.walls, isToday) && step.sentTime(m, "") == nil {
				note(path, "today's date", s, s[start:m.end])
			}
		})
	})
	if found == nil {
		return ""
	}
	return fmt.Sprintf("%s holds %s, and will fail later; record with %s",
		f.path, text.List(found, 3), add.extending(f.masks()).flags())
}

// maskedResults returns a warning if a file masks a time that the server has probably worked
// out from a date that the step sent, as it is not about now. Otherwise it returns "".
func maskedResults(f *goldenFile, step *Step, r *reply.Reply, now time.Time) string {
	sentDate := false
	eachMoment(string(step.step().Arguments), func(int, *moment) { sentDate = true })
	if !sentDate {
		return ""
	}
	stored := jsonval.String(f.Get("reply"))
	if !strings.Contains(stored, maskTime) {
		return ""
	}
	var found []string
	var add Masks
	eachText(form(r, step.Secrets.All.RedactValue), nil, func(path jsonval.Path, s string) {
		eachMoment(s, func(start int, m *moment) {
			written := s[start:m.end]
			field := fieldFor(path, nil)
			if field == "$" || written != s {
				field = "/" + regexp.QuoteMeta(written) + "/"
			}
			isResult := m.hasClock && !m.within(24*time.Hour, now) && step.sentTime(m, "") == nil
			if isResult && !strings.Contains(stored, written) && !slices.Contains(add.Keep, field) && len(found) < 3 {
				found = append(found, written)
				add.Keep = append(add.Keep, field)
			}
		})
	})
	if found == nil {
		return ""
	}
	return fmt.Sprintf("%s takes any time in place of %s; if that follows from the date that was sent, record with %s",
		f.path, text.List(found, 3), add.extending(f.masks()).flags())
}

func anyOfItsKind(run string) string {
	switch {
	case isDigit(run[0]):
		return runOfDigits.ReplaceAllLiteralString(regexp.QuoteMeta(run), `\d+`)
	case isLetter(run[0]):
		return `\pL+`
	}
	return regexp.QuoteMeta(run)
}

var runOfDigits = regexp.MustCompile(`\d+`)

// eachText visits the strings and the numbers of a value. The path is valid only during the visit.
func eachText(v any, path jsonval.Path, visit func(jsonval.Path, string)) {
	list, _ := v.([]any)
	for i, item := range list {
		eachText(item, append(path, i), visit)
	}
	for key, item := range jsonval.AsObject(v).All() {
		eachText(item, append(path, key), visit)
	}
	if s, ok := plainText(v); ok {
		visit(path, s)
	}
}
