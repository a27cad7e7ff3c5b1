package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/feature/fuzz"
	"github.com/mcprove/mcprove/result"
)

// fuzzSmallServer returns the findings on a server to which build adds tools, anew for each connection.
func fuzzSmallServer(t *testing.T, build func(*mcp.Server)) []result.Scenario {
	t.Helper()
	p := openInMemory(t, Settings{AllowWrites: true}, func() *mcp.Server {
		server := mcp.NewServer(&mcp.Implementation{Name: "small"}, nil)
		build(server)
		return server
	})
	return findingsIn(t, p, fuzz.Options{Seed: 1, MaxCalls: 400}, "")
}

func addTool[In any](server *mcp.Server, name string, answer func(In) (string, error)) {
	tool := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: strings.HasPrefix(name, "get_") || strings.HasPrefix(name, "list_")}}
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		said, err := answer(in)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: said}}}, nil, err
	})
}

type titled struct {
	Title string `json:"title"`
}

// A plain call fails after a refusal here, but it would have failed without that too.
func TestFuzzDoesNotBlameARefusalForAFullServer(t *testing.T) {
	findings := fuzzSmallServer(t, func(server *mcp.Server) {
		notes := 0
		addTool(server, "add_note", func(in titled) (string, error) {
			if strings.TrimSpace(in.Title) == "" {
				return "", errors.New("title must not be empty")
			}
			if notes == 8 {
				return "", errors.New("the notebook is full")
			}
			notes++
			return fmt.Sprintf(`{"id":%d}`, notes), nil
		})
	})
	if len(findings) > 0 {
		t.Error(describeAll(findings))
	}
}

// The answer changes by itself, but too seldom for a first look to notice.
func TestFuzzDoesNotBlameACallForAnAnswerThatRotates(t *testing.T) {
	for period := 4; period <= 5; period++ {
		findings := fuzzSmallServer(t, func(server *mcp.Server) {
			reads := 0
			addTool(server, "get_tip", func(struct{}) (string, error) {
				reads++
				return fmt.Sprintf(`{"tip":%q}`, []string{"save often", "name things well"}[reads/period%2]), nil
			})
			addTool(server, "add_note", func(in titled) (string, error) {
				if strings.TrimSpace(in.Title) == "" {
					return "", errors.New("title must not be empty")
				}
				return `{"saved":true}`, nil
			})
		})
		if len(findings) > 0 {
			t.Errorf("every %d reads: %s", period, describeAll(findings))
		}
	}
}

func TestFuzzTakesAValidatorsVerdictForAnAnswer(t *testing.T) {
	findings := fuzzSmallServer(t, func(server *mcp.Server) {
		addTool(server, "get_syntax_check", func(in titled) (string, error) {
			var parsed any
			if err := json.Unmarshal([]byte(in.Title), &parsed); err != nil {
				return fmt.Sprintf(`{"valid":false,"error":%q}`, err), nil
			}
			return `{"valid":true}`, nil
		})
	})
	if len(findings) > 0 {
		t.Error(describeAll(findings))
	}
}

// taggedNotes adds tools for notes with tags. A tag stays in the list of all tags once it has been used.
func taggedNotes(server *mcp.Server, removalWorks bool) {
	type note struct {
		ID int `json:"note_id"`
	}
	type tagging struct {
		ID  int    `json:"note_id"`
		Tag string `json:"tag"`
	}
	tags := map[int][]string{}
	var everUsed []string
	answer := func(id int, said any) (string, error) {
		if tags[id] == nil {
			return "", errors.New("note not found")
		}
		return jsonval.String(said), nil
	}
	addTool(server, "create_note", func(titled) (string, error) {
		tags[len(tags)+1] = []string{}
		return fmt.Sprintf(`{"id":%d}`, len(tags)), nil
	})
	addTool(server, "get_note", func(in note) (string, error) { return answer(in.ID, jsonval.Obj("tags", tags[in.ID])) })
	addTool(server, "list_tags", func(struct{}) (string, error) { return jsonval.String(jsonval.Obj("tags", everUsed)), nil })
	addTool(server, "add_tag", func(in tagging) (string, error) {
		if tags[in.ID] != nil {
			tags[in.ID] = append(tags[in.ID], in.Tag)
			everUsed = append(everUsed, in.Tag)
		}
		return answer(in.ID, jsonval.Obj("ok", true))
	})
	addTool(server, "remove_tag_from_note", func(in tagging) (string, error) {
		if tags[in.ID] != nil && removalWorks {
			tags[in.ID] = slices.DeleteFunc(tags[in.ID], func(tag string) bool { return tag == in.Tag })
		}
		return answer(in.ID, jsonval.Obj("ok", true))
	})
}

func TestFuzzFindsAPartThatIsNotRemoved(t *testing.T) {
	findings := fuzzSmallServer(t, func(server *mcp.Server) { taggedNotes(server, false) })
	if len(findings) != 1 || findings[0].Finding.Check != "deleted" || findings[0].Finding.Flaky {
		t.Errorf("want one finding of deleted; got:\n%s", describeAll(findings))
	}
	if findings := fuzzSmallServer(t, func(server *mcp.Server) { taggedNotes(server, true) }); len(findings) > 0 {
		t.Errorf("without the bug:\n%s", describeAll(findings))
	}
}
