package expect

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// ErrorRules are the assertions of errorWhen. A tool's success that meets one is a tool error.
type ErrorRules []*Check

// CompileErrorRule is Compile for an assertion of errorWhen.
func CompileErrorRule(a scenario.Assertion) (*Check, error) {
	if k, known := kinds[a.Type]; known && !k.path {
		message := fmt.Sprintf("errorWhen is about what a reply says, and %s is not", a.Type)
		return nil, &FieldError{"type", message, "use equals, contains, contains-text, matches or json-schema"}
	}
	if vars.Has(a.Path) || vars.Has(string(a.Expected)) {
		return nil, &FieldError{"type", "errorWhen takes no variables", "write the value itself"}
	}
	return Compile(a)
}

// CompileErrorRules compiles all of errorWhen.
func CompileErrorRules(assertions []scenario.Assertion) (ErrorRules, error) {
	var rules ErrorRules
	for i, a := range assertions {
		rule, err := CompileErrorRule(a)
		if err != nil {
			return nil, fmt.Errorf("ErrorWhen[%d]: %w", i, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func isToolSuccess(r *reply.Reply) bool {
	return r != nil && r.Method == reply.CallTool && r.Outcome == result.Success
}

func (c *Check) isMetBy(r *reply.Reply) bool { return c.Failure(r) == nil }

// Apply returns a success that meets a rule as a tool error, and any other reply, or nil, as it is.
// The result stays as it was sent.
func (rules ErrorRules) Apply(r *reply.Reply) *reply.Reply {
	if !isToolSuccess(r) || !slices.ContainsFunc(rules, func(c *Check) bool { return c.isMetBy(r) }) {
		return r
	}
	judged := *r
	judged.Outcome = result.ToolError
	return &judged
}

// HiddenError returns a warning if a success reads like an error, and otherwise "".
// Rules say how the server's JSON tells of errors, so with them only prose is guessed at.
func (rules ErrorRules) HiddenError(r *reply.Reply) string {
	if !isToolSuccess(r) {
		return ""
	}
	shown, rule := errorInProse(r)
	if rule == "" && len(rules) == 0 {
		shown, rule = errorInJSON(r)
	}
	if rule == "" {
		return ""
	}
	advice := "add to mcprove.yaml: errorWhen: [" + rule + "]"
	if len(rules) > 0 {
		advice = "add to errorWhen: " + rule
	}
	return "the reply reads like an error, but isError is not set, so a model will take it for a success: " +
		shown + "; to count it as an error, " + advice
}

// HiddenError is that of a server without rules.
func HiddenError(r *reply.Reply) string { return ErrorRules(nil).HiddenError(r) }

var (
	errorText = regexp.MustCompile(`^\W{0,6}((?i:error)( \w+ing\b[^:]{0,60}| -?\d+)?:|` +
		`\w+(Error|Exception):|Traceback \(most recent)`)
	firstWord = regexp.MustCompile(`\w+`)
)

// errorInProse returns the line that reads like an error, and a rule in YAML that it meets.
func errorInProse(r *reply.Reply) (shown, rule string) {
	start, _, _ := strings.Cut(r.Text(), "\n")
	start = start[:min(len(start), 1000)]
	if !errorText.MatchString(start) || strings.ContainsAny(start[:1], "{[") {
		return "", ""
	}
	return Show(start), fmt.Sprintf(`{type: matches, expected: '^\W*%s\b'}`, firstWord.FindString(start))
}

// errorInJSON is errorInProse for the fields with which servers commonly tell of a failure.
func errorInJSON(r *reply.Reply) (shown, rule string) {
	root := "$"
	value := r.Value()
	if inner, ok := unwrap(r); ok {
		root = "$.result"
		value = inner
		if written, ok := inner.(string); ok {
			value = jsonval.Of([]byte(written))
		}
	}
	body := jsonval.AsObject(value)
	rule = cmp.Or(failedFlag(body, root), failedState(body, root))
	if rule == "" {
		return "", ""
	}
	return Show(body), rule
}

func equalsRule(root, key string, value any) string {
	return fmt.Sprintf("{type: equals, path: %s.%s, expected: %v}", root, key, value)
}

// failureFlags are the fields that say whether a call worked, with their values for a failure.
var failureFlags = []struct {
	key    string
	failed bool
}{{"success", false}, {"ok", false}, {"isError", true}, {"is_error", true}, {"error", true}}

// failedFlag returns the rule for a flag that says that the call failed, or "".
func failedFlag(body *jsonval.Object, root string) string {
	for _, flag := range failureFlags {
		if body.Get(flag.key) == flag.failed {
			return equalsRule(root, flag.key, flag.failed)
		}
	}
	return ""
}

// IsVerdict reports whether a value says if some input is valid. An error in it is that input's, and no failure of the call.
func IsVerdict(body *jsonval.Object) bool {
	return body.Has("valid") || body.Has("isValid") || body.Has("is_valid")
}

// failedState returns the rule for a status or an error, or "". Beside an id those
// describe a record, such as a job that failed, and not the call.
func failedState(body *jsonval.Object, root string) string {
	if body.Has("id") || IsVerdict(body) || body.Bool("success") || body.Bool("ok") {
		return ""
	}
	switch {
	case strings.EqualFold(body.Str("status"), "error"):
		return equalsRule(root, "status", body.Str("status"))
	case body.Str("error") != "":
		return fmt.Sprintf("{type: json-schema, path: %s.error, schema: {type: string, minLength: 1}}", root)
	case body.Obj("error").Len() > 0:
		return fmt.Sprintf("{type: json-schema, path: %s.error, schema: {type: object, minProperties: 1}}", root)
	}
	return ""
}
