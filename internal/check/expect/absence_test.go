package expect

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/testkit/seeded"
	"github.com/mcprove/mcprove/scenario"
)

// compile reads "[not] TYPE [PATH] EXPECTED".
func compile(t rapid.TB, line string) *Check {
	t.Helper()
	var a scenario.Assertion
	line, a.Not = strings.CutPrefix(line, "not ")
	a.Type, line, _ = strings.Cut(line, " ")
	if strings.HasPrefix(line, "$") {
		a.Path, line, _ = strings.Cut(line, " ")
	}
	a.Expected = []byte(line)
	c, err := Compile(a)
	if err != nil {
		t.Fatalf("%+v: %v", a, err)
	}
	return c
}

func structured(value string, blocks ...string) *reply.Reply {
	return texts(`,"structuredContent":`+value, blocks...)
}

func withBlock(r *reply.Reply, block string) *reply.Reply {
	r.Result.Set("content", append(r.Result.List("content"), jsonval.Of([]byte(block))))
	return r
}

func TestThreeOutcomes(t *testing.T) {
	const pass, failed, unapplied = "", "failed", "cannot be applied"
	roles := texts("", `{"users":[{"role":"admin","tags":["x"],"mail":null},{"role":"viewer","tags":[],"mail":"m"}]}`)
	wrapped := structured(`{"result":["a","b"]}`, "a", "b")
	for _, c := range []struct {
		r           *reply.Reply
		check, want string
	}{
		{texts("", `{"items":null}`), `not array-length $.items 0`, unapplied},
		{texts("", `{"items":null}`), `not equals $.items[*].id 1`, unapplied},
		{texts("", `{"items":[1]}`, `[]`), `not array-length $.items 0`, pass},
		{texts("", `{"role":"admin"}`), `not contains "admin"`, unapplied},
		{texts("", `[{"role":"admin"}]`), `not contains "admin"`, unapplied},
		{texts("", `["viewer"]`), `not contains "admin"`, pass},
		{texts("", "id 42"), `not contains 42`, unapplied},
		{texts("", "words"), `json-schema {"required":["id"]}`, unapplied},
		{texts("", "words"), `array-length $..password 0`, unapplied},
		{texts(""), `array-length $..password 0`, pass},
		{texts("", strings.Repeat("a", 60)+"!"), `not matches "^(?=a)(a+)+$"`, unapplied},
		{roles, `not equals $.users[*].role "admin"`, failed},
		{roles, `equals $.users[*].role "admin"`, failed},
		{roles, `not equals $.users[*].role "editor"`, pass},
		{roles, `not equals $.users[*].role ["admin"]`, pass},
		{roles, `not equals $.users[*].role ["admin","viewer"]`, failed},
		{roles, `not contains $.users[*].tags "x"`, failed},
		{roles, `not contains $.users[*].tags "y"`, pass},
		{roles, `not response-type $.users[*].mail "null"`, failed},
		{roles, `not json-schema $.users[*] {"type":"object","required":["role"]}`, failed},
		{roles, `not json-schema $.users[*] {"required":["password"]}`, pass},
		{wrapped, `not array-length 0`, pass},
		{wrapped, `not contains "c"`, pass},
		{wrapped, `not contains "b"`, failed},
		{wrapped, `not contains-text "result"`, pass},
		{wrapped, `not contains-text "text"`, pass},
		{texts("", `{"id":1}`, `{"id":2}`), `array-length-max $..id 1`, failed},
		{structured(`{"id":1}`, `{"id":1}`), `array-length-max $..id 1`, pass},
		{texts("", `{"role":"viewer"}`, `{"role":"admin"}`), `not equals $.role "admin"`, failed},
		{texts("", `{"role":"viewer"}`, `{"role":"admin","n":NaN}`), `not equals $.role "admin"`, unapplied},
		{structured(`{"role":"viewer"}`, "role: viewer\nby: admin"), `not equals $.role "admin"`, pass},
		{structured(`{"errors":[]}`, "errors: none"), `array-length $.errors 0`, pass},
		{texts("", `{"errors":[]}`, `{"errors":[1]}`), `equals $.errors []`, failed},
		{texts("", `{"n":"Zo\u00eb","x":NaN}`), `not contains-text "Zoë"`, failed},
	} {
		got := ""
		if f := compile(t, c.check).Failure(c.r); f != nil {
			got = f.Message
		}
		if !strings.HasSuffix(got, c.want) || c.want == pass && got != pass {
			t.Errorf("%s on %s: got %q, want %q", c.check, jsonval.String(c.r.Result), got, c.want)
		}
	}
}

// placements returns replies that have a JSON object somewhere.
func placements(object string) map[string]*reply.Reply {
	const clean = `{"name":"a"}`
	quoted := jsonval.String(object)
	open := strings.TrimSuffix(object, "}")
	blob, _ := json.Marshal([]byte(object))
	return map[string]*reply.Reply{
		"first block":       texts("", object, "No password is shown."),
		"second block":      texts("", clean, object),
		"after prose":       texts("", "One user:", object),
		"inside prose":      texts("", "Found: "+object+"."),
		"lines of JSON":     texts("", clean+"\n"+object),
		"beside structured": structured(clean, object),
		"structured":        structured(object, "ok"),
		"wrapped":           structured(`{"result":`+quoted+`}`, "ok"),
		"in a string":       texts("", `{"body":`+quoted+`}`),
		"in two strings":    texts("", jsonval.String(jsonval.Obj("a", `{"body":`+quoted+`}`))),
		"cut short":         texts("", clean, open),
		"cut, in a string":  texts("", jsonval.String(jsonval.Obj("body", open))),
		"as Python prints":  structured(clean, strings.ReplaceAll(object, `"`, "'")),
		"meta":              texts(`,"_meta":`+object, clean),
		"resource":          withBlock(texts("", clean), `{"type":"resource","resource":{"uri":"x:","text":`+quoted+`}}`),
		"blob":              withBlock(texts("", clean), `{"type":"resource","resource":{"uri":"x:","blob":`+string(blob)+`}}`),
		"error data":        reply.FromError(reply.CallTool, jsonval.Of([]byte(`{"code":1,"message":"no","data":`+object+`}`))),
	}
}

func TestAbsenceSeesTheWholeReply(t *testing.T) {
	for _, line := range []string{
		`array-length $..password 0`, `array-length-max $..password 0`, `not array-length-min $..password 1`,
		`equals $..password []`, `json-schema $..password {"maxItems":0}`, `not equals $..password "hunter2"`,
		`not contains $..password "hunter2"`, `not contains-text "hunter2"`, `not matches "hunter\\d"`,
		`not matches $..password "^hunter"`,
	} {
		check := compile(t, line)
		for name, r := range placements(`{"password":"hunter2"}`) {
			if check.Failure(r) == nil {
				t.Errorf("%s misses the password: %s", line, name)
			}
		}
		for name, r := range placements(`{"city":"Oslo"}`) {
			if f := check.Failure(r); f != nil {
				t.Errorf("%s fails without a password: %s: %+v", line, name, f)
			}
		}
	}
}

func TestAbsentParameter(t *testing.T) {
	for arguments, want := range map[string]bool{
		`{"q":"{\"password\":1}"}`: false, `{"q":"{'password': 1}"}`: false, `{"q":"my password"}`: true,
	} {
		param := scenario.Param{Name: "$..password", Matcher: scenario.Absent()}
		if fault := ParamFault(param, jsonval.AsObject(jsonval.Of([]byte(arguments))), nil); (fault == "") != want {
			t.Errorf("%s: %q", arguments, fault)
		}
	}
}

func drawValue(t *rapid.T, depth int) any {
	shape := rapid.IntRange(0, 2).Draw(t, "shape")
	if depth == 0 || shape == 0 {
		return rapid.SampledFrom([]any{nil, true, json.Number("0"), json.Number("1"), "", "a", "ab"}).Draw(t, "scalar")
	}
	list, object := []any{}, jsonval.Obj()
	for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "result"}), 0, 3).Draw(t, "keys") {
		item := drawValue(t, depth-1)
		list = append(list, item)
		object.Set(key, item)
	}
	if shape == 1 {
		return list
	}
	return object
}

func drawReply(t *rapid.T) *reply.Reply {
	var blocks []string
	for range rapid.IntRange(0, 2).Draw(t, "blocks") {
		frame := rapid.SampledFrom([]string{"@", "@", "@", "Found: @", `{"a":@,`, "a b"}).Draw(t, "frame")
		blocks = append(blocks, strings.Replace(frame, "@", jsonval.String(drawValue(t, 2)), 1))
	}
	if rapid.Bool().Draw(t, "structured") {
		return structured(jsonval.String(jsonval.Obj("a", drawValue(t, 2))), blocks...)
	}
	return texts("", blocks...)
}

func TestNegationNeverAgrees(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r := drawReply(t)
		value := drawValue(t, 1)
		for _, path := range []string{"", "$.a", "$.a.b", "$[0]", "$[*]", "$.a[*]", "$[*].a", "$..a", "$[?@=='a']"} {
			for kind, expected := range map[string]string{
				"equals": jsonval.String(value), "contains": jsonval.String(value), "contains-text": `"a"`,
				"matches": `"^a"`, "response-type": `"null"`, "json-schema": `{"required":["a"]}`,
				"array-length": "0", "array-length-min": "1", "array-length-max": "1",
			} {
				line := strings.Join(strings.Fields(kind+" "+path+" "+expected), " ")
				passes := compile(t, line).Failure(r) == nil
				negationPasses := compile(t, "not "+line).Failure(r) == nil
				if passes && negationPasses {
					t.Fatalf("%s and its negation both pass", line)
				}
				if (passes || negationPasses) && cannotApply(kind, path, value, r) {
					t.Fatalf("%s cannot be applied, yet passes: %v, and negated: %v", line, passes, negationPasses)
				}
			}
		}
	})
}

// cannotApply states, apart from the code under test, where a check at a single place has no meaning.
func cannotApply(kind, path string, expected any, r *reply.Reply) bool {
	query, err := jsonval.ParseQuery(path)
	if err != nil || !query.Singular() {
		return false
	}
	found := query.Select(r.Value())
	if len(found) == 0 {
		return true
	}
	got := jsonval.Type(found[0].Value)
	switch kind {
	case "array-length", "array-length-min", "array-length-max":
		return got != "array"
	case "contains":
		return got != "array" && got != jsonval.Type(expected)
	case "json-schema":
		return got != "object"
	}
	return false
}

func TestWarnings(t *testing.T) {
	for want, lines := range map[string][]string{
		"can never fail": {
			`contains ""`, `contains {}`, `contains $.a []`, `array-length-min 0`, `matches ".*"`, `matches "^"`,
			`matches "a|"`, `matches "\\d*$"`, `matches "^.*$"`, `json-schema {}`, `json-schema true`,
			`json-schema {"id":"x","title":"y","required":[]}`, `not json-schema false`, `response-type $..a "array"`,
		},
		"as a literal": {`equals {"contains":"a"}`, `not contains {"user":[{"id":{"present":true}}]}`},
		"": {
			`contains {"a":{}}`, `equals ""`, `matches "^$"`, `matches "^\\d*$"`, `matches ".+"`, `matches "^(?!.*a)"`,
			`json-schema {"properties":{"a":false}}`, `equals {"matches":[]}`, `array-length-max 0`,
		},
	} {
		for _, line := range lines {
			if got := compile(t, line).Warning(); !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%s: got %q, want %q", line, got, want)
			}
		}
	}
	for want, m := range map[string]scenario.Matcher{
		"oneOf of p compares":          scenario.OneOf("x", scenario.Absent()),
		"equals of p compares":         scenario.Equals(map[string]string{"matches": "a"}),
		"contains of p can never fail": scenario.Contains(""),
		"matches of p can never fail":  scenario.Matches(".*"),
	} {
		if got := ParamWarnings(scenario.Param{Name: "p", Matcher: m}); len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNullIsShownOnce(t *testing.T) {
	for _, check := range []string{`not equals $.a[*] 1`, `array-length $.a 0`, `response-type $.a "array"`} {
		if f := compile(t, check).Failure(texts("", `{"a":null}`)); f == nil || f.Got != "null" {
			t.Errorf("%s: got %+v", check, f)
		}
	}
}
