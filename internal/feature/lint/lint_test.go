package lint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/model"
)

// tools makes a catalog of healthy tools, each changed by the members of one JSON object.
func tools(t *testing.T, changes ...string) *catalog.Catalog {
	t.Helper()
	c := &catalog.Catalog{Info: jsonval.Obj("name", "shop")}
	for i, change := range changes {
		v, err := jsonval.Parse(fmt.Appendf(nil, `{"name": "t%d", "description": "d%[1]d", "annotations": {"readOnlyHint": true},
			"inputSchema": {"type": "object", "properties": {}}, %s}`, i, change))
		if err != nil {
			t.Fatal(change, err)
		}
		c.AddTools([]any{v})
	}
	return c
}

func check(c *catalog.Catalog, s Settings) *Report {
	return Check(Input{Catalog: c, Size: provider.EstimateSize(c)}, s)
}

func input(members string) []string {
	return []string{`"inputSchema": {"type": "object", ` + members + `}`}
}
func param(schema string) []string { return input(`"properties": {"p": ` + schema + `}`) }
func one(members string) []string  { return []string{members} }
func named(n int) []string         { return one(`"name": "` + strings.Repeat("n", n) + `"`) }
func many(n int) []string          { return slices.Repeat(one(`"title": ""`), n) }

const p = "/inputSchema/properties/p"

var staticCases = []struct {
	rule, want  string // severity, pointer, and for a portability rule its targets
	fault, near []string
}{
	{"tool-malformed", "error /annotations/readOnlyHint", one(`"annotations": {"readOnlyHint": "true"}`), one(`"annotations": {"readOnlyHint": false, "x": "y"}`)},
	{"tool-malformed", "error /tools", one(`"name": 7`), one(`"name": "a7"`)},
	{"duplicate-name", "error /name", []string{`"name": "a"`, `"name": "a"`}, []string{`"name": "a"`, `"name": "A"`}},
	{"schema-root", "error /inputSchema", one(`"inputSchema": null`), one(`"inputSchema": {"type": "object"}`)},
	{"schema-root", "error /inputSchema/type", one(`"inputSchema": {"properties": {}}`), one(`"outputSchema": {"type": "array"}`)},
	{"schema-invalid", "error " + p + "/required", param(`{"required": true}`), param(`{"default": {"required": true}}`)},
	{"schema-invalid", "error " + p + "/pattern", param(`{"pattern": "("}`), param(`{"pattern": "^(?!x)"}`)},
	{"ref-dangling", "error " + p + "/$ref", param(`{"$ref": "#/$defs/x"}`), input(`"properties": {"p": {"$ref": "#/$defs/a~1b%20c"}, "$ref": {"const": {"$ref": "#/x"}}}, "$defs": {"a/b c": {}}`)},
	{"ref-dangling", "error " + p + "/$ref", param(`{"$ref": "#x"}`), input(`"properties": {"p": {"$ref": "#x"}}, "$defs": {"a": {"$anchor": "x"}}`)},
	{"ref-external", "warning " + p + "/$ref", param(`{"$ref": "user.json"}`), param(`{"$ref": "#"}`)},
	{"ref-external", "warning /inputSchema/$schema", input(`"$schema": "urn:mine"`), input(`"$schema": "http://json-schema.org/draft-07/schema#"`)},
	{"required-unknown", "warning /inputSchema/required/0", input(`"properties": {"id": {}}, "required": ["ids"]`), input(`"properties": {"id": {}}, "anyOf": [{"required": ["id"]}]`)},
	{"required-unknown", "error /inputSchema/required/0", input(`"required": ["id"], "additionalProperties": false`), input(`"required": ["id"], "$ref": "#/$defs/a", "$defs": {"a": {"properties": {"id": {}}}}`)},
	{"default-invalid", "warning " + p + "/default", param(`{"type": "string", "default": null}`), param(`{"type": ["string", "null"], "default": null}`)},
	{
		"default-invalid", "warning /inputSchema/properties/a b/default",
		input(`"properties": {"a b": {"$ref": "#/$defs/a", "default": 3}}, "$defs": {"a": {"maximum": 2}}`),
		input(`"properties": {"a b": {"$ref": "#/$defs/a", "default": 2}}, "$defs": {"a": {"maximum": 2}}`),
	},
	{"example-invalid", "warning " + p + "/examples/1", param(`{"enum": ["a"], "examples": ["a", "b"]}`), param(`{"enum": ["a"], "examples": ["a"]}`)},
	{"header-invalid", "error " + p + "/x-mcp-header", param(`{"type": "number", "x-mcp-header": "N"}`), param(`{"type": "integer", "x-mcp-header": "N"}`)},
	{"header-invalid", "error " + p + "/x-mcp-header", param(`{"type": "string", "x-mcp-header": "A B"}`), param(`{"type": "string", "x-mcp-header": "A-B"}`)},
	{"header-invalid", "error " + p + "/items/x-mcp-header", param(`{"items": {"type": "string", "x-mcp-header": "A"}}`), param(`{"properties": {"q": {"type": "string", "x-mcp-header": "A"}}}`)},

	{"name-characters", "error /name anthropic, openai", one(`"name": "a.b"`), one(`"name": "a-B_1"`)},
	{"name-characters", "error /name gemini", one(`"name": "2fa"`), one(`"name": "_2fa"`)},
	{"name-length", "warning /name cursor (limit 60 with the server's name)", named(57), named(56)},
	{"name-length", "error /name openai (limit 64), cursor (limit 60 with the server's name)", named(65), named(56)},
	{"property-name", "error /inputSchema/properties/a[] anthropic, gemini, claude-code", input(`"properties": {"a[]": {}}`), param(`{"properties": {"a[]": {}}}`)},
	{"property-name", "warning /inputSchema/properties/a-b gemini", input(`"properties": {"a-b": {}}`), input(`"properties": {"a_b": {}}`)},
	{"schema-dialect", "error /inputSchema anthropic, claude-code", param(`{"items": [{}]}`), input(`"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"p": {"items": [{}]}}`)},
	{"root-combinator", "error /inputSchema/anyOf anthropic, openai", input(`"anyOf": [{}]`), param(`{"anyOf": [{}]}`)},
	{"root-combinator", "warning /inputSchema/not openai", input(`"not": {}`), input(`"properties": {"not": {}}`)},
	{"root-properties", "warning /inputSchema openai", input(`"title": ""`), param(`{"type": "object"}`)},
	{"array-items", "error " + p + " openai, vscode", param(`{"type": "array"}`), param(`{"type": "array", "items": {}}`)},
	{"array-items", "warning /inputSchema/$defs/a openai", input(`"$defs": {"a": {"type": "array"}}`), one(`"outputSchema": {"type": "array"}`)},
	{"boolean-property", "error " + p + " typescript-sdk", param(`true`), param(`{"items": true, "properties": {"q": true}}`)},
	{"output-root", "warning /outputSchema/type typescript-sdk", one(`"outputSchema": {"type": "array"}`), one(`"outputSchema": {"type": "object"}`)},
	{"unsupported-keyword", "warning " + p + "/exclusiveMinimum gemini", param(`{"exclusiveMinimum": 0}`), param(`{"minimum": 1}`)},

	{"tool-count", "warning /tools openai (limit 128), vscode (limit 128)", many(129), many(128)},
	{"tool-count", "error /tools openai (limit 128), gemini (limit 512), vscode (limit 128)", many(513), many(128)},
	{"description-cut", "warning /description claude-code (limit 4096)", one(`"description": "` + strings.Repeat("é", 4097) + `"`), one(`"description": "` + strings.Repeat("é", 4096) + `"`)},

	{"description-missing", "warning /description", one(`"description": " "`), one(`"description": "Do"`)},
	{"param-description-missing", "hint " + p, param(`{}`), input(`"properties": {"p": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"description": "x"}}`)},
	{"param-description-missing", "hint " + p, param(`{}`), one(param(`{}`)[0] + `, "description": "Args:\n p: a page"`)},
	{"annotations-missing", "hint /annotations", one(`"annotations": {"title": "T"}`), one(`"annotations": {"readOnlyHint": false}`)},
	{"annotations-conflict", "warning /annotations/destructiveHint", one(`"annotations": {"readOnlyHint": true, "destructiveHint": true}`), one(`"annotations": {"readOnlyHint": false, "destructiveHint": true}`)},
	{"annotations-conflict", "warning /annotations/destructiveHint", one(`"name": "find_x", "annotations": {"destructiveHint": true}`), one(`"name": "findAndReplace", "annotations": {"destructiveHint": true}`)},
	{"annotations-conflict", "warning /annotations/readOnlyHint", one(`"name": "deleteUser"`), one(`"name": "get_deleted_user"`)},
	{"annotations-conflict", "warning /annotations/destructiveHint", one(`"name": "drop_x", "annotations": {"destructiveHint": false}`), one(`"name": "add_x", "annotations": {"destructiveHint": false}`)},
	{
		"similar-tools", "hint /description",
		[]string{`"name": "list_users", "description": "List the users"`, `"name": "search_users", "description": "Find users"`},
		[]string{`"name": "list_users", "description": "List the users"`, `"name": "delete_users", "description": "Delete the users"`},
	},
	{"token-budget", "error /tools", many(2), many(1)},
}

// only returns the findings of one rule, as the cases spell them.
func only(r *Report, rule string) []string {
	var found []string
	for _, f := range r.Findings {
		if f.Rule == rule {
			s := strings.TrimSpace(string(f.Severity) + " " + f.Pointer)
			if rules[ruleIndex(rule)].breaks == "" {
				s += " " + strings.Join(f.Breaks, ", ")
			}
			found = append(found, s)
		}
	}
	return found
}

func TestStaticRules(t *testing.T) {
	settings := Settings{TokenBudget: provider.EstimateSize(tools(t, many(1)...)).Tokens}
	for _, c := range staticCases {
		t.Run(c.rule, func(t *testing.T) {
			if diff := cmp.Diff([]string{c.want}, only(check(tools(t, c.fault...), settings), c.rule)); diff != "" {
				t.Errorf("%.200q: %s", c.fault, diff)
			}
			if got := only(check(tools(t, c.near...), settings), c.rule); got != nil {
				t.Errorf("the near miss %.200q gave %q", c.near, got)
			}
		})
	}
	if r := check(tools(t, many(1)...), Settings{Strict: true}); len(r.Findings) > 0 || !r.Passed {
		t.Errorf("a healthy tool gave %v", r.Findings)
	}
}

func TestEveryRuleIsTestedAndDocumented(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/lint-and-diff.md")
	if err != nil {
		t.Fatal(err)
	}
	tested := map[string]bool{}
	for _, c := range staticCases {
		tested[c.rule] = true
	}
	for _, c := range httpCases {
		tested[c.rule] = true
	}
	for _, c := range liveCases {
		tested[c.rule] = true
	}
	for _, r := range rules {
		if !tested[r.id] || !strings.Contains(string(docs), "| `"+r.id+"` |") {
			t.Errorf("%s lacks a test or a row in the docs", r.id)
		}
	}
}

func TestOldProtocolNeedsObjectOutput(t *testing.T) {
	c := tools(t, `"outputSchema": {"type": "array"}`)
	c.Protocol = "2025-11-25"
	if r := check(c, Settings{}); len(r.Findings) != 1 || only(r, "schema-root") == nil {
		t.Errorf("got %v", r.Findings)
	}
}

func TestSettings(t *testing.T) {
	read := func(yaml string) (Settings, error) {
		docs, err := source.Parse("mcprove.yaml", []byte(yaml))
		if err != nil {
			t.Fatal(err)
		}
		return ReadSettings(docs[0])
	}
	c := tools(t, `"name": "2a", "description": ""`, `"name": "b", "description": ""`)
	for yaml, want := range map[string]string{
		"target: gemini":                 "3 0 false",
		"target: [openai]":               "2 0 true",
		"{target: openai, strict: true}": "2 0 false",
		"rules: {name-characters: off, description-missing: {except: ['2*']}}": "1 2 true",
		"rules: {name-characters: {except: []}}":                               "3 0 false",
	} {
		s, err := read(yaml)
		if r := check(c, s); err != nil || fmt.Sprint(len(r.Findings), r.Silenced, r.Passed) != want {
			t.Errorf("%s: got %v, %v; want %s", yaml, r, err, want)
		}
	}
	for yaml, want := range map[string]string{
		"rules: {array-item: off}": `did you mean "array-items"?`, "target: [gemni]": `did you mean "gemini"?`,
		"rules: {array-items: on}": "expected off, or", "budget: 1": "unknown key", "rules: {array-items: }": "expected off, or",
	} {
		if _, err := read(yaml); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", yaml, err, want)
		}
	}
}

func TestCountLeavesOutThePreamble(t *testing.T) {
	c := tools(t, `"description": "ab"`, `"description": "abcde"`)
	c.Instructions = "xyz"
	got, err := provider.CountSize(t.Context(), c, "m", func(_ context.Context, req *model.Request) (int, error) {
		n := 300 + len(req.System)
		for _, tool := range req.Tools {
			n += 10 + len(tool.Description)
		}
		return n, nil
	})
	if diff := cmp.Diff(provider.Size{Model: "m", Tokens: 30, Instructions: 3, Tools: []provider.ToolSize{{Name: "t1", Tokens: 15}, {Name: "t0", Tokens: 12}}}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRealCatalogs(t *testing.T) {
	dir := os.Getenv("MCPROVE_TESTDATA")
	if dir == "" {
		t.Skip("MCPROVE_TESTDATA is not set")
	}
	for name, want := range map[string][2]int{
		"github-2025-06-18": {}, "github-2026-08": {}, "heroku": {0, 2}, "kiali": {}, "kubernetes": {},
		"microsoft-learn": {0, 2}, "notion": {}, "plane": {2, 0}, "playwright": {}, "slack": {},
	} {
		c, err := catalog.Read(filepath.Join(dir, "catalogs", name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		if r := check(c, Settings{}); [2]int{r.count(Error), r.count(Warning)} != want {
			t.Errorf("%s: want %v errors and warnings:\n%s", name, want, r.Terminal(false))
		}
		if name == "github-2025-06-18" && !slices.ContainsFunc(catalog.Similar(c)[:shownPairs], func(p catalog.Pair) bool { return p.A == "list_issues" && p.B == "search_issues" }) {
			t.Errorf("the closest pairs are %v", catalog.Similar(c)[:shownPairs])
		}
	}
}

func TestAnUnknownRequiredFieldOfAReplyBreaksNoArguments(t *testing.T) {
	c := tools(t, `"outputSchema": {"type": "object", "properties": {"id": {}}, "required": ["ids"]}`)
	findings := check(c, Settings{}).Findings
	if len(findings) != 1 || !slices.Equal(findings[0].Breaks, []string{"clients that validate the reply"}) {
		t.Errorf("got %+v", findings)
	}
}
