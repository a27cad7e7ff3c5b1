package drift

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/scenario"
)

func describe(t *testing.T, doc string) *catalog.Catalog {
	t.Helper()
	c, err := catalog.FromValue(parse(doc))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// verdicts compares two documents that differ in what fills the frame.
func verdicts(t *testing.T, frame, old, next string) (classes, messages string) {
	t.Helper()
	var cs, ms []string
	for _, c := range Compare(describe(t, fmt.Sprintf(frame, old)), describe(t, fmt.Sprintf(frame, next)), nil, false).Changes {
		cs, ms = append(cs, string(c.Class)), append(ms, c.Message)
	}
	return strings.Join(cs, " "), strings.Join(ms, "; ")
}

func TestSchemaChanges(t *testing.T) {
	const (
		cat = `{"type": "object", "properties": {"kind": {"const": "cat"}}, "required": ["kind"]}`
		dog = `{"type": "object", "properties": {"kind": {"const": "dog"}}, "required": ["kind"]}`
	)
	for _, c := range []struct{ old, next, input, output, message string }{
		{`{"type": "string", "minLength": 1.0}`, `{"minLength": 1, "type": "string"}`, "", "", ""},
		{`{"type": "number"}`, `{"type": "integer"}`, "breaking", "safe", "type changed from number to integer"},
		{`{"type": "string"}`, `{"type": ["string", "null"]}`, "safe", "breaking", "type changed from string to string or null"},
		{`{"type": "string"}`, `{"type": "array", "items": {}}`, "breaking", "breaking", "type changed from string to array"},
		{`{"type": "string"}`, `{"anyOf": [{"type": "string"}, {"type": "null"}]}`, "safe", "breaking", "an alternative of type null is now allowed"},
		{`{"type": ["string", "null"]}`, `{"anyOf": [{"type": "string"}, {"type": "null"}]}`, "safe", "safe", "written differently, with the same meaning"},
		{`{"enum": ["a", "b"]}`, `{"oneOf": [{"const": "b"}, {"const": "a"}]}`, "safe", "safe", "written differently, with the same meaning"},
		{`{"enum": ["a", "b"]}`, `{"enum": ["b", "c"]}`, "breaking safe", "breaking safe", `no longer allowed: "a"; now allowed: "c"`},
		{`{"type": "string"}`, `{"type": "string", "enum": ["a"]}`, "breaking", "safe", `now limited to "a"`},
		{`{"maximum": 9007199254740993}`, `{"maximum": 9007199254740992}`, "breaking", "safe", "maximum changed from 9007199254740993 to 9007199254740992"},
		{`{"type": "integer", "exclusiveMinimum": 0}`, `{"type": "integer", "minimum": 1}`, "safe", "safe", "minimum added: 1, exclusiveMinimum removed: it was 0"},
		{`{"type": "number", "exclusiveMinimum": 0}`, `{"type": "number", "minimum": 1}`, "breaking", "safe", "minimum added: 1, exclusiveMinimum removed: it was 0"},
		{`{"type": "integer"}`, `{"type": "integer", "maximum": 9007199254740991}`, "safe", "safe", "maximum added: 9007199254740991"},
		{`{"type": "integer", "minimum": -9007199254740991}`, `{"type": "integer"}`, "safe", "safe", "minimum removed: it was -9007199254740991"},
		{`{"type": "integer"}`, `{"type": "integer", "maximum": 9007199254740990}`, "breaking", "safe", "maximum added: 9007199254740990"},
		{`{"type": "integer"}`, `{"type": "integer", "minimum": 9007199254740991}`, "breaking", "safe", "minimum added: 9007199254740991"},
		{`{"type": "string"}`, `false`, "breaking", "breaking", "no value is allowed any more"},
		{`{"type": "string"}`, `{"type": "string", "not": {}}`, "unclassified", "breaking", "not changed, and its effect cannot be worked out"},
		{`{"multipleOf": 4}`, `{"multipleOf": 2}`, "safe", "breaking", "multipleOf changed from 4 to 2"},
		{`{"pattern": "a"}`, `{"pattern": "a|b"}`, "unclassified", "unclassified", `pattern changed from "a" to "a|b"`},
		{`{"not": {"maximum": 1}}`, `{"not": {"maximum": 2}}`, "unclassified", "unclassified", "not changed, and its effect cannot be worked out"},
		{`{"oneOf": [{"maximum": 1}, {"minimum": 5}]}`, `{"oneOf": [{"maximum": 9}, {"minimum": 5}]}`, "unclassified", "unclassified", "oneOf changed, and its effect cannot be worked out"},
		{`{"oneOf": [` + cat + `]}`, `{"oneOf": [` + dog + `,` + cat + `]}`, "safe", "breaking", "an alternative of type object is now allowed"},
		{`{"default": 1}`, `{"default": 2}`, "unclassified", "safe", "default changed from 1 to 2; a call that leaves it out may act differently"},
		{`{"description": "a"}`, `{"description": "b"}`, "selection", "safe", "reworded"},
		{`{"items": {"maxLength": 2}}`, `{"items": {"maxLength": 1}}`, "breaking", "safe", "maxLength changed from 2 to 1"},
		{`{"properties": {"a": {}}}`, `{"properties": {}}`, "breaking", "breaking", "parameter removed"},
		{`{"properties": {"a": {}}}`, `{"properties": {"a": {}, "b": {"type": "string"}}}`, "safe", "safe", "new optional parameter"},
		{`{"properties": {"a": {}}}`, `{"properties": {"a": {}, "b": {}}, "required": ["b"]}`, "breaking", "safe", "new required parameter"},
		{`{"properties": {"a": {}}, "required": ["a"]}`, `{"properties": {"a": {}}}`, "safe", "breaking", `"a" is no longer required`},
		{`{"properties": {"a": {}}}`, `{"properties": {"a": {}}, "additionalProperties": false}`, "safe", "safe", "additionalProperties added: false; declared parameters are not affected"},
		{`{"type": "object"}`, `{"type": "object", "additionalProperties": false}`, "breaking", "safe", "no value is allowed any more"},
		{`{"type": "string"}`, `{"$ref": "#/$defs/s", "description": "a"}`, "selection", "safe", "wording added"},
		{`{"type": "object", "allOf": [{"properties": {"a": {}}}, {"properties": {"b": {}}}]}`, `{"type": "object"}`, "unclassified", "breaking", "allOf changed, and its effect cannot be worked out"},
		{`{"$ref": "#/$defs/s"}`, `{"allOf": [{"$ref": "#/$defs/short"}]}`, "breaking", "safe", "maxLength added: 3"},
		{`{"maxItems": 2, "items": {"$ref": "#/properties/p"}}`, `{"maxItems": 1, "items": {"$ref": "#/properties/p"}}`, "breaking", "safe", "maxItems changed from 2 to 1"},
	} {
		const frame = `[{"name": "t", "KEY": {"type": "object", "properties": {"p": %s}, "$defs": {"s": {"type": "string"}, "short": {"type": "string", "maxLength": 3}}}}]`
		input, message := verdicts(t, strings.Replace(frame, "KEY", "inputSchema", 1), c.old, c.next)
		output, _ := verdicts(t, strings.Replace(frame, "KEY", "outputSchema", 1), c.old, c.next)
		if diff := cmp.Diff([]string{c.input, c.output, c.message}, []string{input, output, message}); diff != "" {
			t.Errorf("%s to %s: %s", c.old, c.next, diff)
		}
	}
}

func TestServerChanges(t *testing.T) {
	const (
		tool   = `{"tools": [{"name": "t", %s}]}`
		server = `{"mcpdesc": "0.7.0", "info": {"name": "s"}, %s}`
		list   = `{"name": "list_users", "description": "List users"}`
	)
	for _, c := range []struct{ frame, old, next, want string }{
		{`[%s]`, list, `{"name": "users", "description": "List users"}`, "breaking safe: tool removed; perhaps it is now users; new tool"},
		{`[%s]`, list, list + `, {"name": "find_users", "description": "Find users"}`, "selection: new tool, worded like list_users"},
		{`[%s]`, `{"name": "a"}, {"name": "b"}`, `{"name": "b"}, {"name": "a"}`, "selection: the tools are in another order"},
		{tool, `"annotations": {"readOnlyHint": true}`, `"annotations": null`, "breaking: no longer read-only"},
		{tool, `"annotations": {}`, `"annotations": {"readOnlyHint": false}`, ": "},
		{tool, `"annotations": {}`, `"annotations": {"readOnlyHint": true}`, "safe: readOnlyHint added: true"},
		{tool, `"annotations": {"destructiveHint": false}`, `"annotations": {}`, "unclassified: destructiveHint removed: it was false"},
		{tool, `"outputSchema": {}`, `"outputSchema": null`, "breaking: output schema removed"},
		{tool, `"execution": {}`, `"execution": {"taskSupport": "required"}`, `breaking: execution changed from {} to {"taskSupport":"required"}`},
		{tool, `"_meta": 1`, `"_meta": 2`, "unclassified: _meta changed from 1 to 2"},
		{tool, `"inputSchema": {}`, `"inputSchema": {"minimum": "1"}`, "breaking: the schema is no longer valid: $.minimum: got string, want number"},
		{server, `"instructions": "a"`, `"instructions": "b"`, "selection: reworded"},
		{server, `"capabilities": {"resources": {"subscribe": true}}`, `"capabilities": {"resources": {}, "logging": {}}`, "breaking safe: capability removed; new capability"},
		{server, `"resources": [{"uri": "a:1"}]`, `"resources": [{"uri": "a:2"}]`, "breaking safe: resource removed; new resource"},
		{server, `"prompts": [{"name": "p"}]`, `"prompts": [{"name": "p", "arguments": [{"name": "a", "required": true}, {"name": "b"}]}]`, "breaking safe: new required parameter; new optional parameter"},
		{`%s`, `[]`, fmt.Sprintf(server, `"instructions": "b"`), ": "},
	} {
		if classes, messages := verdicts(t, c.frame, c.old, c.next); classes+": "+messages != c.want {
			t.Errorf("%s to %s:\n got %s: %s\nwant %s", c.old, c.next, classes, messages, c.want)
		}
	}
}

func TestReferencesThatFanOutEnd(t *testing.T) {
	build := func(leaf string) *jsonval.Object {
		defs := jsonval.Obj("d40", jsonval.Obj("description", leaf))
		for i := range 40 {
			ref := jsonval.Obj("$ref", fmt.Sprint("#/$defs/d", i+1))
			defs.Set(fmt.Sprint("d", i), jsonval.Obj("properties", jsonval.Obj("a", ref, "b", ref)))
		}
		return jsonval.Obj("$ref", "#/$defs/d0", "$defs", defs)
	}
	if found := compareSchemas(build("a"), build("b"), false); found[len(found)-1].effect != unclear {
		t.Errorf("it ended with %v", found[len(found)-1])
	}
}

func TestTouchedScenarios(t *testing.T) {
	prompt := func(name, tool string) scenario.Scenario {
		return scenario.Scenario{Name: name, Prompts: []string{"x"}, Expect: scenario.Expect{Tools: []string{tool}}}
	}
	call := func(name string, step scenario.Step) scenario.Scenario {
		return scenario.Scenario{Name: name, Steps: []scenario.Step{step}}
	}
	r := Compare(
		describe(t, `{"tools": [{"name": "gone"}, {"name": "list_users", "description": "Users"}], "resourceTemplates": [{"uriTemplate": "u://{id}"}]}`),
		describe(t, `{"tools": [{"name": "list_users", "description": "All users"}, {"name": "find_users"}], "resourceTemplates": [{"uriTemplate": "v://{id}"}]}`),
		[]scenario.Scenario{
			prompt("asks gone", "gone"), prompt("asks list", "list_users"),
			call("calls gone", scenario.Step{Tool: "gone"}), call("calls list", scenario.Step{Tool: "list_users"}), call("reads", scenario.Step{Resource: "u://7"}),
		}, false)
	got := map[string][]string{}
	for _, c := range r.Changes {
		got[c.Name] = c.Scenarios
	}
	want := map[string][]string{"gone": {"asks gone", "calls gone"}, "list_users": {"asks list"}, "find_users": {"asks list"}, "u://{id}": {"reads"}, "v://{id}": nil}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWordDiff(t *testing.T) {
	const long = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17"
	for _, c := range [][3]string{
		{"List all the users.", "List some of the users, by name.", "List [-all-] {+some of+} the users{+, by name+}."},
		{"", "New\ntext", `{+New\ntext+}`},
		{"a b", "a b c", "a b {+c+}"},
		{long + " old", long + " new", "1 2 3 4 5 6 … 12 13 14 15 16 17 [-old-] {+new+}"},
		{"列出用户", "删除用户", "[-列出-]{+删除+}用户"},
	} {
		if got := wordDiff(c[0], c[1], terminal); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}

func TestOneTokenIsSingular(t *testing.T) {
	r := Report{Tokens: Tokens{Tools: map[string]int{"a": 1, "b": -1, "c": 2}}}
	for name, want := range map[string]string{"a": "a (+1 token)", "b": "b (-1 token)", "c": "c (+2 tokens)"} {
		if got := r.title(Change{Subject: "tool", Name: name}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
