package generate_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/format/guide"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/scenario"
)

// server answers with text. A text that starts with ! is a tool error.
type server func(tool string, args *jsonval.Object) string

func (s server) Restart(context.Context) error { return nil }

func (s server) Renew() {}

func (s server) Get(context.Context, scenario.Step) *reply.Reply { return nil }

func (s server) Call(_ context.Context, tool string, args *jsonval.Object) *reply.Reply {
	text, failed := strings.CutPrefix(s(tool, args), "!")
	return reply.FromResult(reply.CallTool, jsonval.Obj("content", []any{jsonval.Obj("type", "text", "text", text)}, "isError", failed))
}

// tools makes a catalog from lines such as "get_user user_id", in which each parameter is a required string.
func tools(lines ...string) *catalog.Catalog {
	c := &catalog.Catalog{}
	for _, line := range lines {
		words, properties, required := strings.Fields(line), jsonval.Obj(), []any{}
		for _, name := range words[1:] {
			name, optional := strings.CutSuffix(name, "?")
			if properties.Set(name, jsonval.Obj("type", "string")); !optional {
				required = append(required, name)
			}
		}
		c.AddTools([]any{jsonval.Obj("name", words[0], "inputSchema", jsonval.Obj("type", "object", "properties", properties, "required", required))})
	}
	return c
}

// generated is a suite with its files.
type generated struct {
	*generate.Suite
	Files []generate.File
}

// written returns all that is generated, once the loader has accepted it.
func written(t *testing.T, o generate.Options) (string, *generated) {
	t.Helper()
	o.ReadOnly = append(o.ReadOnly, "get_*", "list_*", "search_*", "read_*")
	s := &generated{}
	o.Finished = func(f generate.File) error {
		s.Files = append(s.Files, f)
		return nil
	}
	var err error
	s.Suite, err = generate.Generate(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, f := range s.Files {
		for _, scenario := range f.Scenarios {
			all.WriteString("---\n" + string(scenario.YAML))
		}
	}
	if _, err := suite.Parse("all.yaml", []byte(all.String())); err != nil {
		t.Fatal(err)
	}
	return all.String(), s
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, negated := strings.CutPrefix(part, "!"); strings.Contains(text, part) == negated {
			t.Errorf("%q: want present = %v in\n%s", part, !negated, text)
		}
	}
}

func TestValuesFlowBetweenReads(t *testing.T) {
	text, s := written(t, generate.Options{Options: plan.Options{
		Catalog: tools("get_issue project_id issue_id", "list_issues project_id", "list_projects", "get_team team", "list_teams", "get_user email? login?"),
		Server: server(func(tool string, args *jsonval.Object) string {
			answer, ok := map[string]string{
				`list_projects{}`:                              `[{"owner": {"id": "u1"}, "id": "p1", "api_key": "k", "url": "https://example.com"}]`,
				`list_issues{"project_id":"p1"}`:               "Broken login (ID: 77)",
				`get_issue{"project_id":"p1","issue_id":"77"}`: "open",
				`list_teams{}`:                                 "- core\n- web",
				`get_team{"team":"core"}`:                      "three people",
				`get_user{}`:                                   "!give a login",
				`get_user{"login":"example"}`:                  "someone",
			}[tool+jsonval.String(args)]
			return map[bool]string{true: answer, false: "!not found"}[ok]
		}),
	}})
	holds(t, text, `save: {project_id: "$[0].id"}`, `{project_id: "${vars.project_id}", issue_id: "77"}`, "{team: core}", "!example.com")
	if len(s.Unproven)+len(s.Findings) > 0 {
		t.Errorf("unproven: %v, findings: %v", s.Unproven, s.Findings)
	}
}

func TestWritesNeverAimAtRealData(t *testing.T) {
	var calls []string
	_, s := written(t, generate.Options{Coverage: generate.EdgeCases, Options: plan.Options{
		AllowWrites: true,
		Catalog: tools("list_projects", "list_files path", "create_issue project_id title", "delete_issue project_id issue_id",
			"add_comment issue_id", "list_issues", "delete_project project_id", "update_user id", "write_file path content", "delete_file path", "delete_directory path"),
		Server: server(func(tool string, args *jsonval.Object) string {
			calls = append(calls, tool+" "+jsonval.String(args))
			return map[string]string{
				"list_projects": `[{"id": "real-project"}]`, "list_issues": `[{"id": "real-issue"}]`, "list_files": "[FILE] real.txt\n[DIR] real-dir",
				"create_issue": `{"id": "new", "project": {"id": "real-project"}, "user_id": "real-user", "author": {"id": "real-user"}}`,
			}[tool]
		}),
	}})
	for _, call := range calls {
		harmless := strings.HasPrefix(call, "list_") || strings.HasPrefix(call, "create_issue") || strings.HasPrefix(call, "delete_issue")
		if !harmless && (strings.Contains(call, "real") || strings.Contains(call, `"path":"."`) || strings.Contains(call, `"path":""`)) {
			t.Errorf("called %s", call)
		}
	}
	if !slices.Contains(calls, `delete_issue {"project_id":"real-project","issue_id":"new"}`) || len(s.Uncalled) > 0 {
		t.Errorf("the new issue was not removed: %q", calls)
	}
}

func TestWhatCanBeCreatedOnlyOnce(t *testing.T) {
	made := map[string]bool{}
	text, s := written(t, generate.Options{Options: plan.Options{
		AllowWrites: true,
		Catalog:     tools("create_tag name", "get_tag name"),
		Server: server(func(tool string, args *jsonval.Object) string {
			was := made[args.Str("name")]
			if tool == "create_tag" {
				made[args.Str("name")] = true
			}
			return map[bool]string{true: "fine", false: "!it already exists, or is not found"}[was == (tool == "get_tag")]
		}),
	}})
	holds(t, text, "an earlier run may have done this", "!skip:")
	if len(s.Unproven)+len(s.Findings) > 0 {
		t.Errorf("unproven: %v, findings: %v", s.Unproven, s.Findings)
	}
}

func parse(t *testing.T, yaml string) *catalog.Catalog {
	t.Helper()
	docs, err := source.Parse("tools.yaml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	c, err := catalog.FromValue(docs[0].JSON())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestDescriptionsOwnExamples(t *testing.T) {
	text, _ := written(t, generate.Options{Options: plan.Options{Catalog: parse(t, `{mcpdesc: 0.8.0, tools: [{name: get_rating, inputSchema: {required: [player]}, examples: {
    good: {input: {player: ada}}, invalid: {input: {}}, fails: {input: {player: nobody}, result: {isError: true}}, far: {input: {player: "https://example.com"}}}}]}`)}})
	holds(t, text, "get_rating: example good", "{player: ada}\n", "{type: error, expected: false}", "!nobody", "!example.com", "!example invalid")
}

func TestAnAddressThatTheSchemaDemandsIsNotCalled(t *testing.T) {
	text, _ := written(t, generate.Options{Coverage: generate.EdgeCases, Options: plan.Options{
		Catalog: parse(t, `[{name: get_repo, inputSchema: {required: [url], properties: {url: {type: string, pattern: '^https://github\.com/'}}}}]`),
		Server: server(func(_ string, args *jsonval.Object) string {
			if sample.Unsafe("", args) != "" {
				t.Errorf("sent %s", jsonval.String(args))
			}
			return "!invalid"
		}),
	}})
	holds(t, text, "skip: its schema demands a real address")
}

func TestModel(t *testing.T) {
	ask := func(_ context.Context, req *model.Request) (*model.Answer, error) {
		again, text := strings.Contains(req.Prompt, "was refused"), ""
		switch about := func(s string) bool { return strings.Contains(req.Prompt, s) }; {
		case about("realistic") && about("search_issues"):
			text = map[bool]string{false: `{"query": 7}`, true: "```json\n{\"query\": \"login bug\"}\n```"}[again]
		case about("realistic") && about("list_issues"):
			text = `{"repo": "https://github.com/a/b"}`
		case about("realistic"):
			text = `{"path": "README.md", "content": "Dear team"}`
		case about("confused"):
			text = `{"prompts": ["near one", "near two"]}`
		case again:
			text = `{"prompts": ["second", "third"]}`
		default:
			text = `{"prompts": ["first", "first", "please search issues", "${env.HOME}"]}`
		}
		return &model.Answer{Text: text}, nil
	}
	o := generate.Options{Model: model.Func(ask), ModelName: "m", Prompts: 2, Options: plan.Options{Catalog: tools("search_issues query", "list_issues repo", "write_file path content")}}
	text, s := written(t, o)
	holds(t, text, "{query: login bug}  # model-written: query", "{path: mcprove-scratch.txt, content: Dear team}", "!github.com", "!README",
		"tags: [model-written]\nprompt:\n  - first\n  - second\nexpect: {tool: write_file}", "search_issues: chosen over list_issues", "noTool: true", "!please", "!HOME")
	holds(t, fmt.Sprint(s.Warnings), "usable arguments for list_issues")

	o.Model = model.Func(func(context.Context, *model.Request) (*model.Answer, error) { return nil, errors.New("down") })
	if _, err := generate.Generate(t.Context(), o); err == nil {
		t.Error("an outage went unreported")
	}
	o.Model = model.Func(func(context.Context, *model.Request) (*model.Answer, error) { return &model.Answer{Text: "Sure!"}, nil })
	if _, err := generate.Generate(t.Context(), o); err == nil {
		t.Error("no prompt was written, and that went unreported")
	}
}

func TestFileNamesStayApartAndInside(t *testing.T) {
	c, dir := tools("get_A", "get_a", "../up", "检索", "mcprove", "a.prompts", "a"), t.TempDir()
	_, s := written(t, generate.Options{Options: plan.Options{Catalog: c}})
	w, _ := generate.OpenFolder(dir, generate.Refresh, c.Names())
	for _, f := range s.Files {
		if err := w.Write(f); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := w.Close()
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, path := range saved.Written {
		names[strings.ToLower(path)] = true
	}
	if loaded, err := suite.Load(dir); err != nil || len(loaded) != 7 || len(names) != 7 {
		t.Errorf("loaded %d scenarios from %q: %v", len(loaded), saved.Written, err)
	}
}

func TestRealCatalogs(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("MCPROVE_TESTDATA"), "catalogs", "*.json"))
	if len(paths) == 0 {
		t.Skip("MCPROVE_TESTDATA is not set")
	}
	editor, _ := schema.Compile(jsonval.Of(guide.ScenarioSchema))
	for _, path := range paths {
		c, _ := catalog.Read(path)
		coverage := generate.EdgeCases
		if len(c.Tools) > 40 { // their thousands of edge cases would take seconds
			coverage = generate.Full
		}
		text, s := written(t, generate.Options{Coverage: coverage, Options: plan.Options{Catalog: c}})
		if len(s.Tools) != len(c.Names()) {
			t.Errorf("%s: %q", path, s.Warnings)
		}
		docs, _ := source.Parse("all.yaml", []byte(text))
		seen := map[string]bool{}
		for _, node := range docs {
			doc := jsonval.AsObject(node.JSON())
			step := jsonval.AsObject(doc.List("tools")[0])
			args, key := step.Obj("arguments").Without(), step.Str("name")+jsonval.Key(step.Get("arguments"))
			input, _ := c.Tool(step.Str("name")).Input()
			valid := input == nil || len(input.Validate(args)) == 0
			if valid == doc.Has("tags") || seen[key] || sample.Unsafe("", args) != "" || len(editor.Validate(doc)) > 0 {
				t.Errorf("%s: %s", path, jsonval.String(doc))
			}
			seen[key] = true
		}
	}
}

func TestAReadThatWorksOnlyAfterAWrite(t *testing.T) {
	files := map[string]bool{}
	text, s := written(t, generate.Options{Coverage: generate.EdgeCases, Options: plan.Options{
		AllowWrites: true,
		Catalog:     tools("read_file path", "write_file path"),
		Server: server(func(tool string, args *jsonval.Object) string {
			path := args.Str("path")
			files[path] = files[path] || tool == "write_file" && path != ""
			return map[bool]string{true: "fine", false: "!no such file"}[files[path]]
		}),
	}})
	holds(t, text, "read_file: refuses path of the wrong type", "!skip:")
	if len(s.Unproven)+len(s.Findings) > 0 {
		t.Errorf("unproven: %v, findings: %v", s.Unproven, s.Findings)
	}
}

func TestRefusingACallWithoutArgumentsIsNoBug(t *testing.T) {
	text, s := written(t, generate.Options{Options: plan.Options{
		Catalog: tools("list_books shelf?"),
		Server:  server(func(string, *jsonval.Object) string { return "!Path must be a non-empty file system path." }),
	}})
	if holds(t, text, "well-formed"); len(s.Findings) > 0 || len(s.Unproven) != 1 {
		t.Errorf("unproven: %v, findings: %v", s.Unproven, s.Findings)
	}
}

func TestARefusalMayNameAnException(t *testing.T) {
	for message, bug := range map[string]bool{
		"!Cannot divide by zero: b must not be 0": false, "!Unknown name. Valid names: TypeError, KeyError.": false,
		"!Error executing tool get_x: division by zero": true, "!KeyError: 'a'": true,
	} {
		_, s := written(t, generate.Options{Options: plan.Options{Catalog: tools("get_x a"), Server: server(func(string, *jsonval.Object) string { return message })}})
		if len(s.Findings) > 0 != bug {
			t.Errorf("%s: %v", message, s.Findings)
		}
	}
}
