package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
)

// manyKinds returns a server with five tools for each kind of thing, one of which never works.
func manyKinds(kinds int, calls *int) (*catalog.Catalog, server) {
	var lines []string
	for i := range kinds {
		thing := fmt.Sprintf("k%c%cx", 'a'+i/26, 'a'+i%26)
		for _, line := range []string{"create_T title", "get_T T_id", "list_Ts", "delete_T T_id", "approve_T T_id"} {
			lines = append(lines, strings.ReplaceAll(line, "T", thing))
		}
	}
	things := newStore("id-%d")
	return tools(lines...), func(tool string, args *jsonval.Object) string {
		*calls++
		verb, thing, _ := strings.Cut(tool, "_")
		switch {
		case verb == "create":
			return fmt.Sprintf(`{"id": %q}`, things.add(args))
		case verb == "list":
			return "[]"
		case verb == "approve" || !things.has(args.Get(thing+"_id")):
			return "!not found"
		}
		return "done"
	}
}

func TestCallsGrowInProportionToTheTools(t *testing.T) {
	var few, many int
	c, s := manyKinds(6, &few)
	explore(t, c, s)
	c, s = manyKinds(30, &many)
	explore(t, c, s)
	if many > 6*few {
		t.Errorf("%d calls for 30 tools, and %d for 150", few, many)
	}
}

func BenchmarkExplore(b *testing.B) {
	for _, kinds := range []int{5, 10, 50} {
		b.Run(fmt.Sprint(5*kinds, " tools"), func(b *testing.B) {
			for b.Loop() {
				c, s := manyKinds(kinds, new(int))
				explore(b, c, s)
			}
		})
	}
}

// Whatever a server writes, the search ends, and a removal gets no id that was there before.
func FuzzServersWords(f *testing.F) {
	f.Add("As [{name: 'a'}], on YYYY-MM-DD HH:MM", "Made N-%d", "'key' is required: %Y-%m")
	f.Add("{\"a\": [", strings.Repeat("a", 1200)+"%d", "JSON")
	f.Fuzz(func(t *testing.T, description, created, refusal string) {
		c := describe(tools("add_note text", "list_notes", "set_all data:object when", "delete_note note_id"), "set_all", "data", description)
		made := 0
		explore(t, c, func(tool string, args *jsonval.Object) string {
			switch {
			case tool == "add_note":
				made++
				return strings.ReplaceAll(created, "%d", fmt.Sprint(made))
			case tool == "list_notes":
				return `[{"id": "the-users-own"}]`
			case args.Str("note_id") == "the-users-own" && !strings.Contains(created, "the-users-own"):
				t.Error("a real note was to be deleted")
			}
			return "!" + refusal
		})
	})
}
