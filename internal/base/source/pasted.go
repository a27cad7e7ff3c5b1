package source

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/mcprove/mcprove/scenario"
)

// What comes along when a file is copied from a web page or a chat. The parsers
// stumble over it far from the cause, and a no-break space cannot be seen.

const noBreakSpaces = "\u00a0\u2007\u202f"

const (
	noBreakMessage = "this is a no-break space, which looks like a space but separates nothing"
	noBreakHint    = "type an ordinary space here, and wherever else the file has one outside its text"
)

var (
	fence = regexp.MustCompile("^\\s*(```|~~~)")
	// misplacedSpace ends with a no-break space in the indentation or beside a key's colon.
	misplacedSpace = regexp.MustCompile(strings.ReplaceAll(
		`^[ \t-]*@|(?:^[ \t-]*|[{,] *)["']?[\w$.-]+["']?(?: *: *@|@:)`, "@", "["+noBreakSpaces+"]"))
)

// noBreakColumn returns the column of a line's first misplaced no-break space, or 0.
func noBreakColumn(line string) int {
	at := misplacedSpace.FindStringIndex(line)
	if at == nil {
		return 0
	}
	return utf8.RuneCountInString(strings.TrimSuffix(line[:at[1]], ":"))
}

// explainByPaste returns the slip that explains a syntax error, or else the error.
func explainByPaste(f *document, data []byte, err error) error {
	at := AsProblems(err)[0].Place.Line
	for i, line := range f.lines {
		// An indented fence may be part of a text.
		if m := fence.FindStringSubmatch(line); m != nil && (m[0] == m[1] || i+1 == at) {
			return Problems{{
				Place:   f.place(i+1, 1),
				Message: "this line is a Markdown code fence",
				Hint:    "keep only what stands between the fences",
			}}
		}
	}
	if !bytes.ContainsAny(data, noBreakSpaces) {
		return err
	}
	// No-break spaces are the cause only if the parser gets further without them.
	_, still := parse(f, bytes.Map(toOrdinarySpace, data))
	if still != nil && AsProblems(still)[0].Place.Line <= at {
		return err
	}
	if place, ok := f.noBreakSpaceNear(at); ok {
		return Problems{{Place: place, Message: noBreakMessage, Hint: noBreakHint}}
	}
	return err
}

func toOrdinarySpace(r rune) rune {
	if strings.ContainsRune(noBreakSpaces, r) {
		return ' '
	}
	return r
}

// noBreakSpaceNear returns the last misplaced one up to a line, or else the last of any kind.
func (f *document) noBreakSpaceNear(line int) (scenario.Place, bool) {
	line = min(line, len(f.lines))
	for n := line; n >= 1; n-- {
		if column := noBreakColumn(f.lines[n-1]); column > 0 {
			return f.place(n, column), true
		}
	}
	for n := line; n >= 1; n-- {
		if at := strings.IndexAny(f.lines[n-1], noBreakSpaces); at >= 0 {
			return f.place(n, utf8.RuneCountInString(f.lines[n-1][:at])+1), true
		}
	}
	return scenario.Place{}, false
}

// swallowedSpace matches a key that has taken in its indentation, its dash or its value.
var swallowedSpace = regexp.MustCompile(strings.ReplaceAll(`^-?@|:@|@$`, "@", "["+noBreakSpaces+"]"))

func hasSwallowedSpace(key string) bool {
	return strings.ContainsAny(key, noBreakSpaces) && swallowedSpace.MatchString(key) // the first test is the quick one
}
