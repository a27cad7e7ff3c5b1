package expect_test

import (
	"strings"
	"testing"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/reply"
)

// success returns a tool's reply with one text, which FastMCP would also put under "result".
func success(text string, wrapped any) *reply.Reply {
	res := jsonval.Obj("content", []any{jsonval.Obj("type", "text", "text", text)})
	if wrapped != nil {
		res.Set("structuredContent", jsonval.Obj("result", wrapped))
	}
	return reply.FromResult(reply.CallTool, res)
}

// advisedRules reads the line that a warning says to add.
func advisedRules(t *testing.T, warning string) expect.ErrorRules {
	t.Helper()
	_, line, _ := strings.Cut(warning, "add to mcprove.yaml: ")
	docs, err := source.Parse("mcprove.yaml", []byte(line))
	if err != nil || len(docs) != 1 {
		t.Fatalf("no line to add in %q: %v", warning, err)
	}
	assertions, problems := suite.ReadErrorWhen(docs[0].Get("errorWhen"))
	rules, err := expect.CompileErrorRules(assertions)
	if err != nil || len(problems) > 0 {
		t.Fatal(err, problems)
	}
	return rules
}

var healthy = []string{
	`{"status":"ok","success":true,"ok":true,"isError":false,"is_error":false,"error":null}`,
	`{"error":""}`, `{"error":{}}`, `{"error":false}`, `{"errors":0}`, `{"jobs":[{"status":"error"}]}`,
	"Errors: 0", "No Error: all is well", "",
}

func TestTheAdvisedRuleCatchesItsErrorOnly(t *testing.T) {
	for _, text := range []string{
		`{"status":"error"}`, `{"status":"ERROR"}`, `{"success":false,"id":4}`, `{"ok":false}`, `{"isError":true}`,
		`{"is_error":true}`, `{"error":true}`, `{"error":"no such user"}`, `{"error":{"code":404}}`,
		"Error: no such user", "❌ ERROR: x", "KeyError: 'a'", "Traceback (most recent call last):",
	} {
		for _, r := range []*reply.Reply{success(text, nil), success(text, text), success(text, jsonval.Of([]byte(text)))} {
			warning := expect.HiddenError(r)
			rules := advisedRules(t, warning)
			if !rules.Apply(r).IsError() || r.IsError() {
				t.Errorf("%s does not meet the rule in: %s", jsonval.String(r.Result), warning)
			}
			for _, fine := range healthy {
				if rules.Apply(success(fine, nil)).IsError() {
					t.Errorf("%s meets the rule in: %s", fine, warning)
				}
			}
		}
	}
}

func TestWhatOnlyMentionsAnErrorGetsNoWarning(t *testing.T) {
	records := []string{`{"id":7,"status":"error","error":"out of disk"}`, `{"success":true,"error":"none"}`,
		`{"valid":false,"error":"Unexpected token"}`}
	for _, text := range append(records, healthy...) {
		if warning := expect.HiddenError(success(text, nil)); warning != "" {
			t.Error(warning)
		}
	}
}
