package report

import (
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

// marked is a text in pieces, of which every second is emphasised. It begins and ends with a plain one.
type marked []string

// markChanges emphasises where two texts differ. Both results have as many pieces, so the
// nth emphasis of one stands for the nth of the other. What is emphasised can always be seen.
func markChanges(old, next string) (a, b marked) {
	var done text.Difference
	for _, d := range text.Joined(text.WordDiff(old, next), 1, len(old)+len(next)) {
		removed, added := tellApart(old[d.Old.Start:d.Old.End], next[d.New.Start:d.New.End])
		a = append(a, old[done.Old.End:d.Old.Start], withBareSpaces(removed))
		b = append(b, next[done.New.End:d.New.Start], withBareSpaces(added))
		done = d
	}
	return append(a, old[done.Old.End:]), append(b, next[done.New.End:])
}

// tellApart spells out what would make two texts look the same.
func tellApart(a, b string) (string, string) {
	if a != b && norm.NFKC.String(a) == norm.NFKC.String(b) { // such as é, and e with an accent
		return inASCII(a), inASCII(b)
	}
	return text.Visible(a), text.Visible(b)
}

func inASCII(s string) string {
	var b strings.Builder
	for _, r := range text.Visible(s) {
		if r < 0x80 {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// withBareSpaces shows a change that is nothing but white space.
func withBareSpaces(s string) string {
	if strings.TrimSpace(s) != "" {
		return s
	}
	return strings.NewReplacer(" ", "·", "\n", `\n`).Replace(s)
}

func withTrailingSpaces(s string) string {
	kept := strings.TrimRight(s, " ")
	return kept + strings.Repeat("·", len(s)-len(kept))
}

// markLines marks the lines of a diff. The first piece of each begins with its sign.
func markLines(lines []string) []marked {
	out := make([]marked, len(lines))
	for i, other := range text.Counterparts(lines) {
		line := lines[i]
		switch {
		case strings.HasPrefix(line, " ") || len(line) < 2:
			out[i] = marked{line}
		case other < 0:
			out[i] = marked{line[:2] + withTrailingSpaces(text.Visible(line[2:]))}
		case other > i:
			out[i], out[other] = markChanges(line[2:], lines[other][2:])
			out[i][0] = "- " + out[i][0]
			out[other][0] = "+ " + out[other][0]
		}
	}
	return out
}

// markFailure emphasises what a failure found, or else where two texts differ that should be equal.
func markFailure(f result.Failure) (want, got marked) {
	for _, found := range []string{f.Found, inQuotes(f.Found)} {
		if before, after, ok := strings.Cut(f.Got, found); ok && found != "" {
			return marked{text.Visible(f.Want)}, marked{before, text.Visible(found), after}
		}
	}
	if isQuoted(f.Want) && isQuoted(f.Got) {
		return markChanges(f.Want, f.Got)
	}
	return marked{text.Visible(f.Want)}, marked{text.Visible(f.Got)}
}

func isQuoted(s string) bool { return strings.HasPrefix(s, `"`) && strings.HasSuffix(s, `"`) }

// inQuotes returns a text as it stands between the quotes of a JSON string.
func inQuotes(s string) string {
	quoted := jsonval.String(s)
	return quoted[1 : len(quoted)-1]
}
