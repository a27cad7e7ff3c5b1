package trial

import (
	"fmt"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/provider/wire"
)

// The ways in which judges write.
var (
	// closingObject is JSON that begins a line and ends the reply, in a code fence or not.
	closingObject = text.Pattern("(?s)(?:^|\n|```json)\\s*(\\{.*\\})[\\s`]*$")
	// A reply that is no JSON may still label its parts, or begin with its verdict.
	verdictLine = text.Pattern(`(?im)^[\s*#"-]*verdict[*"\s]*:[*"\s]*(\w+)[*".,\s]*$`)
	reasonLabel = text.Pattern(`(?i)^[\s*#"-]*reason[*"\s]*:[*\s]*`)
	openingWord = text.Pattern(`^\**(\w+)\**(?:[.,:\n]|$)`)
)

var verdictWords = map[string]bool{"pass": true, "true": true, "yes": true, "fail": false, "false": false, "no": false}

// readVerdict takes the verdict from a judge's reply. It must stand apart, and be the
// only one, so that a verdict which the judge quotes from the transcript does not count.
func readVerdict(reply string) (holds bool, reason string, ok bool) {
	reply = strings.TrimSpace(wire.WithoutThinking(reply))
	if found := closingObject().FindStringSubmatch(reply); found != nil {
		if value, err := jsonval.Parse([]byte(found[1])); err == nil {
			object := jsonval.AsObject(value)
			holds, ok = verdictWords[strings.ToLower(fmt.Sprint(object.Get("verdict")))]
			return holds, object.Str("reason"), ok
		}
	}
	form := verdictLine()
	if !form.MatchString(reply) {
		form = openingWord()
	}
	found := form.FindAllStringSubmatch(reply, -1)
	if len(found) != 1 {
		return false, "", false
	}
	holds, ok = verdictWords[strings.ToLower(found[0][1])]
	rest := strings.TrimSpace(form.ReplaceAllString(reply, ""))
	return holds, reasonLabel().ReplaceAllString(rest, ""), ok
}
