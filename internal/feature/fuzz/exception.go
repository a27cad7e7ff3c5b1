package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/scenario"
)

const codeInternalError = -32603

var (
	ownText    = text.Pattern(`(?is)` + stem + `[a-z]{6}(.*?` + sample.Ending + `|(x|é|世|🙂)*)`)
	stackFrame = text.Pattern(`Traceback \(most recent|\n\s+at .*:\d+|goroutine \d+ \[|panicked at|\.rb:\d+:in `)
	thrownLine = text.Pattern(`(?m)^[\s|]*(?:[\w.$]*(?:Error|Exception)\b(?: \[\w+\])?(?::.*)?|` +
		`panic: .*|fatal error: .*)$`)
	explains = text.Pattern(`(?i)invalid|not valid|too (large|big|long|far)|` +
		`must |could not parse|cannot parse|bad `)
	namesPattern   = text.Pattern(`(?i)regex|regular expression`)
	saysUnexpected = text.Pattern(`(?i)internal|unexpected|went wrong`)
	notCalled      = text.Pattern(`(?i)not (yet )?(implemented|supported|available)|unavailable|timed? ?out`)
)

// exceptionOf finds one in a reply. That takes long, so the wordings that hold none are kept.
func exceptionOf(e *event, said string) plan.Exception {
	// The message of a missing key is only that key, which a wording leaves out.
	wording := e.wording + strings.Trim(said[max(len(said)-1, 0):], "123456789")
	if e.tool.harmless[wording] {
		return plan.Exception{}
	}
	found := exceptionIn(said)
	if found.Cause == "" && len(e.tool.harmless) < maxWordings {
		e.tool.harmless[wording] = true
	}
	return found
}

func exceptionIn(message string) plan.Exception {
	const longest = 2000
	if message == "" {
		return plan.Exception{}
	}
	message = withoutOwnTexts(message)
	return plan.FindException(message[:min(len(message), longest)])
}

func withoutOwnTexts(s string) string {
	if nameIn(s) == "" {
		return s
	}
	return ownText().ReplaceAllString(s, stem)
}

// logged returns the line that names the exception of a stack trace, or "".
func logged(stderr string) string {
	if stderr == "" || !stackFrame().MatchString(stderr) {
		return ""
	}
	lines := thrownLine().FindAllString(stderr, -1)
	// Python names the last exception last, and its SDK wraps each in a ToolError.
	if strings.Contains(stderr, "Traceback (") {
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "ToolError") })
		slices.Reverse(lines)
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.Trim(lines[0], " \t\n|")
}

// messageOf returns the words in which a call was refused. In JSON, those are a field of it.
func messageOf(e *event) string {
	o := jsonval.AsObject(e.read().value)
	if e.reply.Error != nil || o == nil {
		return e.text
	}
	for _, said := range []string{o.Obj("error").Str("message"), o.Str("error"), o.Str("message"), o.Str("detail")} {
		if said != "" {
			return said
		}
	}
	return e.text
}

// checkException suspects an error that the server's author did not write.
func (f *fuzzer) checkException(_ *trace, e *event) *suspicion {
	// A read may show what looks like one, and only a short answer can be one.
	if e.status == worked && (e.tool.isJSON == e.read().isJSON || len(e.text) > expect.LongestRefusal) &&
		!isNewProse(e) {
		return nil
	}
	said := messageOf(e)
	if e.status != refused && (said == e.text && e.read().isJSON || len(said) > expect.LongestRefusal) {
		return nil
	}
	found := exceptionOf(e, said)
	shown, words := said, found.Words
	switch {
	case found.Cause != "" && f.isFair(e, said, found):
		return nil
	case found.Cause != "":
	case !e.reply.IsError() && e.status != refused || !f.isUnexplained(e, said):
		return nil
	case logged(e.stderr) != "":
		shown = logged(e.stderr)
	}
	cause := string(found.Cause)
	if found.IsCertain() || found.Cause == "" {
		cause += skeleton(plan.Unwrapped(said), e.sent)
	}
	s := &suspicion{
		check: exception,
		tool:  e.tool,
		key:   exception + e.tool.Name + cause,
		cause: cause,
		title: "throws " + headline(shown),
		sentence: fmt.Sprintf("%s answers with an exception, and not with a refusal of its own: %s", e.tool.Name,
			brief(shown)),
		assertions: []scenario.Assertion{not(assertion("matches", exceptionPattern(said, words, found)))},
	}
	if plan.Unwrapped(shown) == "" {
		s.title = "fails without a reason"
	}
	if found.Cause == "" && shown == said {
		s.cause = "" // nothing says that two such are one
	}
	if slices.ContainsFunc(e.odd, func(o oddValue) bool { return o.misfit }) {
		s.key = exception + e.tool.Name + " misfit"
		s.cause = "misfit"
		s.sentence += " (it does not check its arguments against its inputSchema)"
	}
	return s
}

// headline returns the first line of an exception's message, less what would differ in the next run.
func headline(message string) string {
	first, _, _ := strings.Cut(plan.Unwrapped(withoutOwnTexts(message)), "\n")
	first = numbered().ReplaceAllStringFunc(first, func(word string) string {
		if len(word) > 6 {
			return "…"
		}
		return word
	})
	return "“" + text.Clip(text.Line(strings.ReplaceAll(first, stem, "…")), 70) + "”"
}

// isNewProse reports whether a read has answered in a line that is none of its usual ones.
func isNewProse(e *event) bool {
	return e.tool.reads && !e.read().isJSON && len(e.text) <= expect.LongestRefusal &&
		!strings.Contains(strings.TrimSpace(e.text), "\n") && !slices.Contains(e.tool.good, e.wording)
}

// exceptionPattern matches an exception's message, and not a refusal that gives it as its reason.
func exceptionPattern(said, words string, found plan.Exception) string {
	said = strings.TrimSpace(said)
	if found.Cause == plan.MissingKey {
		return "^" + like(strings.TrimSuffix(said, plan.Unwrapped(said))) + `('[^' ]*'|-?\d+|None|\(.*\))$`
	}
	at := strings.Index(said, words)
	switch {
	case words == "" || at < 0:
		first, _, _ := strings.Cut(said, "\n")
		if first != said {
			return "^" + like(first)
		}
		return "^" + like(said) + "$"
	case found.IsCertain() && found.Cause != plan.Exhausted || at > 100:
		return like(words)
	}
	return "^" + like(said[:at+len(words)])
}

// isFair reports whether a runtime's words are a fair answer to the call.
func (f *fuzzer) isFair(e *event, said string, found plan.Exception) bool {
	if expect.IsVerdict(jsonval.AsObject(e.read().value)) && !found.IsCertain() {
		return true
	}
	fields := e.tool.Schema.Fields(e.sent)
	takes := func(test func(sample.Field) bool) bool { return slices.ContainsFunc(fields, test) }
	bare := plan.Unwrapped(said)
	opening := bare[:max(strings.Index(bare, found.Words), 0)]
	explained := strings.Contains(opening, ":") && (explains().MatchString(opening) || mentionsParameter(opening, e))
	// Python's usual way to parse "A1:B2" is to split it, and to catch this.
	if strings.HasSuffix(found.Words, "values to unpack") && explains().MatchString(opening) {
		return true
	}
	switch found.Cause {
	case plan.Exhausted, plan.BadEncoding:
		return explained
	case plan.Arithmetic:
		isFormula := func(f sample.Field) bool { return hasWord(f.Name, "expression", "formula", "expr", "equation") }
		return explained || e.tool.calculates || takes(isFormula) || takes(e.tool.RunsCommand) ||
			opening != "" && !strings.HasSuffix(opening, "float ") && !strings.Contains(opening, ":") &&
				!strings.Contains(opening, "integer")
	case plan.Database:
		return explained && !strings.Contains(bare, "constraint") || takes(e.tool.RunsCommand) ||
			strings.Contains(strings.ToLower(e.tool.Description), "sql") && takes(func(f sample.Field) bool {
				return hasWord(f.Name, "where", "query")
			})
	case plan.MissingKey:
		isStatus := len(bare) == 3 && strings.ContainsAny(bare[:1], "45")
		return isStatus || !e.reply.IsError() && bare == strings.TrimSpace(said)
	case plan.BadPattern:
		isPattern := func(f sample.Field) bool {
			return namesPattern().MatchString(f.Name + f.Description + e.tool.Description)
		}
		return takes(isPattern) && namesPattern().MatchString(bare) && !f.isUnlikeRefusals(e)
	case plan.FileSystem:
		return takes(e.tool.TakesPath) && !f.isUnlikeRefusals(e)
	case plan.Unhandled:
		return takes(e.tool.RunsCommand)
	case plan.BadOutput:
		return !e.reply.IsError()
	}
	return takes(e.tool.RunsCommand) && !found.IsCertain()
}

func mentionsParameter(said string, e *event) bool {
	said = strings.ToLower(said)
	mentioned := false
	eachLeaf(e.sent, nil, func(at jsonval.Path, _ any) {
		for _, part := range at {
			key, _ := part.(string)
			mentioned = mentioned || len(key) > 2 && strings.Contains(said, strings.ToLower(key))
		}
	})
	return mentioned
}

// isUnlikeRefusals reports whether an error comes in a form in which the server's deliberate refusals do not.
func (f *fuzzer) isUnlikeRefusals(e *event) bool {
	internal, traced := e.reply.Code() == codeInternalError, logged(e.stderr) != ""
	for _, r := range f.known.deliberate {
		internal = internal && (r.code != codeInternalError || r.opaque)
		traced = traced && (!r.traced || r.opaque)
	}
	return f.explainsRefusals() && (internal || traced)
}

// explainsRefusals reports whether the server has been seen to give a reason for a refusal.
func (f *fuzzer) explainsRefusals() bool {
	for _, r := range f.known.deliberate {
		if !r.opaque {
			return true
		}
	}
	return false
}

// isUnexplained reports whether an error without a runtime's words is an exception all the same.
func (f *fuzzer) isUnexplained(e *event, said string) bool {
	thrown := logged(e.stderr)
	suspect := thrown != "" || e.reply.Code() == codeInternalError || f.isOpaque(e, said)
	if !suspect {
		return false
	}
	if f.isOpaque(e, said) {
		// A server that hides all its reasons, or a tool that never works, tells nothing by that.
		hidesAll := len(f.known.deliberate) > 1 && !f.explainsRefusals()
		if !e.reply.IsError() && !saysUnexpected().MatchString(said) { // "failed" may be the very answer
			return false
		}
		return exceptionIn(thrown).IsCertain() || len(e.tool.good) > 0 && !hidesAll
	}
	bare := plan.Unwrapped(said)
	if mentionsParameter(bare, e) || nameIn(bare) != "" || plan.BlamesState(bare) || notCalled().MatchString(bare) {
		return false
	}
	return exceptionIn(thrown).IsCertain() && !slices.Contains(e.tool.unknown, e.wording) ||
		f.isUnlikeRefusals(e) && e.tool.Schema.Accepts(e.sent) && !explains().MatchString(bare) && len(e.tool.good) > 0
}

func (f *fuzzer) isOpaque(e *event, said string) bool {
	opaque, known := e.tool.opaque[e.wording]
	if !known {
		opaque = plan.IsOpaque(said)
		if len(e.tool.opaque) < maxWordings {
			e.tool.opaque[e.wording] = opaque
		}
	}
	return opaque
}
