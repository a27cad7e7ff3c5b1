package plan_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/scenario"
)

// server answers with text. A text that starts with ! is a tool error.
type server func(tool string, args *jsonval.Object) string

func (server) Restart(context.Context) error { return nil }

func (server) Renew() {}

func (server) Get(context.Context, scenario.Step) *reply.Reply { return nil }

func (s server) Call(_ context.Context, tool string, args *jsonval.Object) *reply.Reply {
	return answer(s(tool, args))
}

func answer(said string) *reply.Reply {
	said, failed := strings.CutPrefix(said, "!")
	content := []any{jsonval.Obj("type", "text", "text", said)}
	return reply.FromResult(reply.CallTool, jsonval.Obj("content", content, "isError", failed))
}

// tools makes a catalog from lines such as "get_user user_id page:integer?". A
// parameter is a string unless a type follows it, and required unless ? does.
func tools(lines ...string) *catalog.Catalog {
	c := &catalog.Catalog{}
	for _, line := range lines {
		words := strings.Fields(line)
		properties := jsonval.Obj()
		required := []any{}
		for _, word := range words[1:] {
			word, optional := strings.CutSuffix(word, "?")
			name, kind, typed := strings.Cut(word, ":")
			if !typed {
				kind = "string"
			}
			properties.Set(name, jsonval.Obj("type", kind))
			if !optional {
				required = append(required, name)
			}
		}
		schema := jsonval.Obj("type", "object", "properties", properties, "required", required)
		c.AddTools([]any{jsonval.Obj("name", words[0], "inputSchema", schema)})
	}
	return c
}

func explore(t testing.TB, c *catalog.Catalog, s server) *plan.Plan {
	t.Helper()
	p, err := plan.New(plan.Options{Catalog: c, Server: s, AllowWrites: true, Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	p.DiscoverReads(t.Context())
	p.DiscoverWrites(t.Context())
	if err := p.Err(); err != nil {
		t.Fatal(err)
	}
	return p
}

// notes is a server whose notes have ids that are never used again.
func notes() server {
	titles := map[string]string{}
	made := 0
	return func(tool string, args *jsonval.Object) string {
		id := args.Str("note_id")
		switch {
		case tool == "create_note":
			made++
			id = fmt.Sprint("n", made)
			titles[id] = args.Str("title")
		case titles[id] == "":
			return `{"success": false}`
		case tool == "delete_note":
			delete(titles, id)
		}
		return fmt.Sprintf(`{"id": %q}`, id)
	}
}

func TestAPlanIsMadeOfOrdinarySteps(t *testing.T) {
	p := explore(t, tools("get_note note_id", "delete_note note_id", "create_note title", "get_shelf shelf_id"), notes())
	getNote, deleteNote, getShelf := p.Tools[0], p.Tools[1], p.Tools[3]
	if !getNote.Works {
		t.Fatal("get_note was not reached")
	}
	s := getNote.Base.Scenario(getNote.Base.Cleanup())
	s.Setup[0].Arguments = nil // its title is made up
	want := `name: get_note
mayWrite: true
setup:
  - name: create_note
    save: {note_id: $.id}
tools:
  - name: get_note
    arguments: {note_id: "${vars.note_id}"}
teardown:
  - name: delete_note
    arguments: {note_id: "${vars.note_id}"}
`
	if diff := cmp.Diff(want, string(suite.YAML(&s, nil))); diff != "" {
		t.Error(diff)
	}
	if getShelf.Works {
		t.Error("get_shelf never worked")
	}

	source := deleteNote.Base.Links[0].Source()
	if source.From.Tool.Name != "create_note" || !source.Own || *source.Save != (scenario.Save{Name: "note_id", Path: "$.id"}) {
		t.Errorf("delete_note gets its id from %+v", source)
	}
	for said, worked := range map[string]bool{`{"success": false}`: false, "!no": false, `{"id": "n1"}`: true} {
		if p.Worked(getNote.Base, answer(said)) != worked {
			t.Errorf("%s: want worked = %v", said, worked)
		}
	}
}

func TestParametersThatReachOutside(t *testing.T) {
	p, err := plan.New(plan.Options{Catalog: tools("run_job command code webhook_url title", "get_country code")})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, tool := range p.Tools {
		for _, f := range tool.Minimal.Fields() {
			got = append(got, fmt.Sprint(f.Name, " ", tool.RunsCommand(f), plan.ReachesHost(f)))
		}
	}
	want := []string{"command true false", "code true false", "webhook_url false true", "title false false", "code false false"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
