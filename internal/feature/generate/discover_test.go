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
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/scenario"
)

func answering(text string) server { return func(string, *jsonval.Object) string { return text } }

// scenarioOf returns the YAML of a tool's first scenario.
func scenarioOf(s *generated, tool string) string {
	at := slices.IndexFunc(s.Files, func(f generate.File) bool { return f.Name == tool })
	return string(s.Files[at].Scenarios[0].YAML)
}

func TestARefusalWithinASuccess(t *testing.T) {
	for said, rule := range map[string]string{
		`{"status": "error", "message": "no"}`:                       "{type: equals, path: $.status, expected: error}",
		`{"success": false}`:                                         "{type: equals, path: $.success, expected: false}",
		`{"a.txt": {"result": "error"}}`:                             "$.*.result",
		"Database error: near x":                                     "^Database error:",
		"Document x.docx does not exist":                             "expected: does not exist",
		`{"result": "Failed to add it"}`:                             "^Failed",
		"入力: [{\"code\": \"too_small\"," + strings.Repeat(" …", 200): "too_small",
		`{"id": 7, "status": "failed"}`:                              "",
		`{"isValid": false, "error": "Unexpected token"}`:            "",
		"No comments found":                                          "",
		"Log:\nfile not found\nretried":                              "",
	} {
		text, s := written(t, generate.Options{Options: plan.Options{Catalog: tools("get_x label"), Server: answering(said)}})
		refused := rule != ""
		if strings.Contains(text, "well-formed") != refused || len(s.Unproven) > 0 != refused {
			t.Errorf("%s: want refused = %v in\n%s", said, refused, text)
		}
		holds(t, fmt.Sprint(s.ErrorWhen), rule)
	}
}

func TestRefusalsAreLearnedInAnyLanguage(t *testing.T) {
	_, s := written(t, generate.Options{Options: plan.Options{
		Catalog: tools("list_books", "get_book book_id", "get_cover book_id", "get_loan loan_id"),
		Server: server(func(tool string, args *jsonval.Object) string {
			switch {
			case tool == "list_books":
				return `[{"id": "b-one"}]`
			case args.Str("book_id") == "b-one":
				return "Ein Buch"
			}
			return "Kein Eintrag zu " + args.Str("book_id") + args.Str("loan_id")
		}),
	}})
	if len(s.Unproven) != 1 || s.Unproven[0].Hint != `get_loan: {loan_id: "…"}` {
		t.Errorf("unproven: %v", s.Unproven)
	}
	holds(t, fmt.Sprint(s.ErrorWhen), "Kein Eintrag zu")
}

func TestNoRefusalCountsWhereGoodInputFails(t *testing.T) {
	text, _ := written(t, generate.Options{Coverage: generate.EdgeCases, Options: plan.Options{Catalog: tools("get_x a"), Server: answering("!Not signed in")}})
	holds(t, text, "!refuses")
}

func TestAChainOfSetupInTheScratchFolder(t *testing.T) {
	tables := map[string]int{}
	_, s := written(t, generate.Options{Options: plan.Options{
		AllowWrites: true,
		Scratch:     true,
		Catalog:     tools("shade_table_cell filename", "add_note filename", "add_table filename", "create_document filename"),
		Server: server(func(tool string, args *jsonval.Object) string {
			name := args.Str("filename")
			_, exists := tables[name]
			switch {
			case !strings.HasPrefix(name, plan.ScratchFolder) || !strings.HasSuffix(name, ".odt"):
				return "!give an absolute path that ends in .odt"
			case tool == "create_document":
				tables[name] = 0
			case !exists:
				return "Document " + name + " does not exist"
			case tool == "add_table":
				tables[name]++
			case tool == "shade_table_cell" && tables[name] == 0:
				return "Invalid table index"
			}
			return "done"
		}),
	}})
	shade := scenarioOf(s, "shade_table_cell")
	holds(t, shade, "setup:\n  - name: create_document", "  - name: add_table", "!add_note", "${env.MCPROVE_SCRATCH}/mcprove-scratch-", "expected: false")
	if len(s.Unproven) > 0 {
		t.Errorf("unproven: %v", s.Unproven)
	}
}

func TestAnIDInTextIsSavedByAPattern(t *testing.T) {
	made := 0
	_, s := written(t, generate.Options{Options: plan.Options{
		AllowWrites: true,
		Catalog:     tools("create_task title", "close_task task_id"),
		Server: server(func(tool string, args *jsonval.Object) string {
			if tool == "create_task" {
				made++
				return fmt.Sprintf("Made it. **Task ID:** `t%d`", made)
			} else if args.Str("task_id") == fmt.Sprint("t", made) {
				return "closed"
			}
			return "!unknown"
		}),
	}})
	holds(t, scenarioOf(s, "close_task"), "match:", `{task_id: "${vars.task_id}"}`, "expected: false")
}

func TestADefaultStaysAndNumbersAreSmall(t *testing.T) {
	text, _ := written(t, generate.Options{Options: plan.Options{Catalog: parse(t, `[{name: set_style, inputSchema: {required: [line_number],
    properties: {line_number: {type: integer}, start_number: {type: integer, default: 4}}}}]`)}})
	holds(t, text, "{line_number: 1, start_number: 4}")
}

func TestHints(t *testing.T) {
	c := tools("get_user user_id", "delete_user user_id", "update_user user_id")
	_, s := written(t, generate.Options{Options: plan.Options{Catalog: c, Values: []plan.Hint{
		{Name: "update_user", Value: jsonval.Obj("user_id", "bob")}, {Name: "user_id", Value: "ada"},
	}}})
	holds(t, scenarioOf(s, "get_user"), "{user_id: ada}\n")
	holds(t, scenarioOf(s, "update_user"), "{user_id: bob}\n")
	holds(t, scenarioOf(s, "delete_user"), "!ada")

	for want, hint := range map[string]plan.Hint{
		"did you mean":      {Name: "user_di", Value: "a"},
		"has no parameter":  {Name: "get_user", Value: jsonval.Obj("id", "a")},
		"break the input":   {Name: "get_user", Value: jsonval.Obj("user_id", true)},
		"allows true":       {Name: "user_id", Value: true},
		"is a tool":         {Name: "get_user", Value: "a"},
		"sends no real add": {Name: "user_id", Value: "https://example.com"},
	} {
		_, err := generate.Generate(t.Context(), generate.Options{Options: plan.Options{Catalog: c, Values: []plan.Hint{hint}}})
		holds(t, fmt.Sprint(err), want)
	}
}

func TestTheModelSeesTheRefusal(t *testing.T) {
	ask := func(_ context.Context, req *model.Request) (*model.Answer, error) {
		if strings.Contains(req.Prompt, "refused: begin with a slash") {
			return &model.Answer{Text: `{"query": "/cats"}`}, nil
		}
		return &model.Answer{Text: `{"query": "cats"}`}, nil
	}
	text, _ := written(t, generate.Options{Model: model.Func(ask), Options: plan.Options{
		Catalog: tools("search_notes query"),
		Server: server(func(_ string, args *jsonval.Object) string {
			if args.Str("query") == "/cats" {
				return "three notes"
			}
			return "!begin with a slash"
		}),
	}})
	holds(t, text, "{query: /cats}  # model-written", "!well-formed")
}

// library has the resources and prompts of its map.
type library struct {
	server
	has map[string]bool
}

func (l library) Get(_ context.Context, step scenario.Step) *reply.Reply {
	if l.has[step.Target()+string(step.Arguments)] {
		return reply.FromResult(reply.ReadResource, jsonval.Obj("contents", []any{}))
	}
	return reply.FromError(reply.ReadResource, jsonval.Of([]byte(`{"code": -32002, "message": "gone"}`)))
}

func TestResourcesAndPrompts(t *testing.T) {
	c := tools("list_books")
	c.Resources = []*jsonval.Object{jsonval.Obj("uri", "shelf://all"), jsonval.Obj("uri", "shelf://lost"), jsonval.Obj("uri", "https://example.com/a")}
	c.ResourceTemplates = []*jsonval.Object{jsonval.Obj("uriTemplate", "book://{book_id}")}
	tone := jsonval.Obj("name", "tone", "required", true, "description", "One of: dry, warm")
	c.Prompts = []*jsonval.Object{jsonval.Obj("name", "review", "arguments", []any{tone})}
	has := map[string]bool{"shelf://all": true, "book://b7": true, `review{"tone":"dry"}`: true}
	text, s := written(t, generate.Options{Options: plan.Options{Catalog: c, Server: library{answering(`[{"id": "b7"}]`), has}}})
	holds(t, text, "resource: shelf://all", "resource: book://b7", "{tone: dry}", "!example.com", "!well-formed")
	if len(s.Findings) != 1 || s.Findings[0].Name != "resource shelf://lost" {
		t.Errorf("findings: %v", s.Findings)
	}
}

func TestARunThatIsCutOffKeepsItsFiles(t *testing.T) {
	dir := t.TempDir()
	write := func(parameter string, cutOff error) {
		c := tools("get_a "+parameter, "get_b "+parameter)
		w, err := generate.OpenFolder(dir, generate.Refresh, c.Names()) // never closed, as after a kill
		if err != nil {
			t.Fatal(err)
		}
		finished := func(f generate.File) error { return errors.Join(w.Write(f), cutOff) }
		if _, err := generate.Generate(t.Context(), generate.Options{Finished: finished, Options: plan.Options{Catalog: c}}); !errors.Is(err, cutOff) {
			t.Fatal(err)
		}
	}
	for _, parameter := range []string{"first", "second", "third"} {
		write(parameter, context.Canceled)
		data, _ := os.ReadFile(filepath.Join(dir, "get_a.yaml"))
		holds(t, string(data), parameter)
	}
}

func TestASchemaThatDoublesAtEachLevelEnds(t *testing.T) {
	var levels strings.Builder
	for i := range 40 {
		fmt.Fprintf(&levels, "d%d: {type: object, required: [a, b], properties: {a: {$ref: '#/$defs/d%[2]d'}, b: {$ref: '#/$defs/d%[2]d'}}}, ", i, i+1)
	}
	c := parse(t, "[{name: get_x, inputSchema: {$ref: '#/$defs/d0', $defs: {"+levels.String()+"d40: {type: string}}}}]")
	_, err := generate.Generate(t.Context(), generate.Options{Options: plan.Options{Catalog: c}})
	holds(t, fmt.Sprint(err), "no arguments were found")
}

func TestProseThatVariesGetsNoGoldenFile(t *testing.T) {
	calls := 0
	_, s := written(t, generate.Options{Options: plan.Options{
		Catalog: tools("get_prose", "get_record", "get_constant", "get_ids"),
		Server: server(func(tool string, _ *jsonval.Object) string {
			calls++
			return map[string]string{
				"get_prose": fmt.Sprint("made Table_", calls), "get_record": fmt.Sprintf(`{"at": %d}`, calls), "get_constant": "same",
				"get_ids": `{"ids": [` + strings.Repeat("1,", calls) + `1]}`,
			}[tool]
		}),
	}})
	holds(t, scenarioOf(s, "get_prose"), "golden: false")
	holds(t, scenarioOf(s, "get_ids"), "golden: false")
	holds(t, scenarioOf(s, "get_record")+scenarioOf(s, "get_constant"), "!golden")
}

// notebook is a server whose notes no tool removes, and that a new process has lost.
type notebook struct{ notes []string }

func (n *notebook) Restart(context.Context) error { return nil }
func (n *notebook) Renew()                        { n.notes = nil }

func (n *notebook) Call(ctx context.Context, tool string, args *jsonval.Object) *reply.Reply {
	if strings.HasPrefix(tool, "add_") {
		n.notes = append(n.notes, args.Str("text"))
		return answering("Added").Call(ctx, tool, args)
	}
	return answering(jsonval.String(n.notes)).Call(ctx, tool, args)
}

func (n *notebook) Get(_ context.Context, step scenario.Step) *reply.Reply {
	said := map[string]string{"notes://count": fmt.Sprint(len(n.notes), " notes"), "notes://help": fmt.Sprint("It is 9:30:1", len(n.notes))}
	content := jsonval.Obj("uri", step.Resource, "text", said[step.Resource])
	return reply.FromResult(reply.ReadResource, jsonval.Obj("contents", []any{content}))
}

func TestWhatShowsOtherScenariosDataGetsNoGoldenFile(t *testing.T) {
	c := tools("add_note text", "dump_notes", "add_memo text") // in either order, one note is there before the dump
	c.Resources = []*jsonval.Object{jsonval.Obj("uri", "notes://count"), jsonval.Obj("uri", "notes://help")}
	text, s := written(t, generate.Options{Options: plan.Options{Catalog: c, Server: &notebook{}, AllowWrites: true}})
	holds(t, scenarioOf(s, "dump_notes"), "golden: false")
	holds(t, scenarioOf(s, "add_note"), "!golden")
	holds(t, text, "notes://count\ngolden: false", "!notes://help\ngolden")
}

// fileServer keeps the files that steps write.
type fileServer struct {
	server
	files map[string]string
}

func (s fileServer) Get(_ context.Context, step scenario.Step) *reply.Reply {
	s.files[plan.ScratchFolder+"/"+step.File] = string(step.Write)
	return reply.FromFile(step.File, step.Write)
}

func TestAFileThatNoToolMakesIsWrittenInTheSetup(t *testing.T) {
	files := map[string]string{}
	text, s := written(t, generate.Options{Options: plan.Options{
		AllowWrites: true,
		Scratch:     true,
		SampleFiles: true,
		Catalog:     tools("count_rows csv_path", "sort_rows csv_path", "attach_rows csv_path report_id"),
		Server: fileServer{files: files, server: func(_ string, args *jsonval.Object) string {
			if !strings.HasPrefix(files[args.Str("csv_path")], "id,name") {
				return "!no such file"
			}
			return "done"
		}},
	}})
	holds(t, scenarioOf(s, "count_rows"), "setup:\n  - file: mcprove-scratch-", "-sample.csv\n    write: ", "expected: false")
	holds(t, scenarioOf(s, "sort_rows"), "-sample.csv", "expected: false")
	holds(t, scenarioOf(s, "attach_rows"), "!-sample.csv") // it could reach a real report
	if len(s.Unproven) != 1 {
		t.Errorf("unproven: %v in\n%s", s.Unproven, text)
	}
}

func TestOneCauseIsToldOnce(t *testing.T) {
	c := tools("list_a", "get_b b_id", "get_c c_id", "get_d d_id", "get_e e_id")
	_, s := written(t, generate.Options{Options: plan.Options{Catalog: c, Server: answering("!Not signed in")}})
	got := s.UnprovenByProblem()
	if len(got) != 1 || got[0].Hint != "" {
		t.Fatalf("got %v", got)
	}
	holds(t, got[0].Name, "list_a, get_b, get_c", "2 more")
}

func TestWhatNoToolRemovesIsWatchedUnderOtherNames(t *testing.T) {
	made := map[string]bool{}
	text, s := written(t, generate.Options{Options: plan.Options{
		AllowWrites: true,
		Catalog:     tools("create_tag name", "get_tag tag_id"),
		Server: server(func(tool string, args *jsonval.Object) string {
			switch name := args.Str("name"); {
			case tool == "get_tag" && made[strings.TrimPrefix(args.Str("tag_id"), "id-")]:
				return "a tag"
			case tool == "get_tag" || made[name]:
				return "!no"
			default:
				made[name] = true
				return fmt.Sprintf(`{"id": "id-%s"}`, name)
			}
		}),
	}})
	holds(t, text, "!skip:")
	holds(t, scenarioOf(s, "get_tag"), "expected: false")
	holds(t, fmt.Sprint(s.Warnings), "get_tag make what no tool removes")
	for name := range made {
		holds(t, scenarioOf(s, "get_tag"), "!"+name)
	}
}
