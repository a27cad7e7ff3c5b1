package golden

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/scenario"
)

func oneStep(arguments string, saved vars.Saved) *Step {
	return newStep(&scenario.Scenario{Name: "s", Steps: []scenario.Step{{Tool: "t", Arguments: []byte(arguments)}}}, 0, saved)
}

// storeOf returns a folder whose one file has the given text.
func storeOf(t *testing.T, text string) *Store {
	t.Helper()
	store := &Store{Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(store.Dir, "s__t.golden.json"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return store
}

// verdict returns the message and the hint of a check, or "".
func verdict(t *testing.T, store *Store, step *Step, r *reply.Reply) string {
	t.Helper()
	f, err := store.Check(step, r)
	if err != nil {
		t.Fatal(err)
	}
	if f == nil {
		return ""
	}
	return f.Message + " " + f.Hint
}

func saved(t *testing.T, store *Store, rec *Recording, step *Step, r *reply.Reply) (warning string) {
	t.Helper()
	warning, err := store.Save(rec, step, r)
	if err != nil {
		t.Fatal(err)
	}
	return warning
}

func expectWords(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVersion1(t *testing.T) {
	for _, c := range []struct{ stored, reply, want string }{
		{`"json":[{"id":"<id:number>"},{"id":"<id:number>"}]`, `[{"id":1},{"id":1}]`, ""},
		{`"text":"Mon <timestamp> +0000 UTC"`, `"Mon 2026-01-05 09:00:00 +0000 UTC"`, ""},
		{`"text":"1/5/2026, 9:00 AM <timestamp> PM"`, `"1/5/2026, 9:00 AM 2026-01-05 09:00 PM"`, ""},
		{`"text":"<timestamp> UTC <timestamp>ulu"`, `"Mon, 05 Jan 2026 09:00:00 +0000 UTC 2026-01-05T09:00Zulu"`, ""},
		{`"text":"<timestamp>,x"`, `"2026-01-05 09:00:00,1500,x"`, "record it again"},
	} {
		store := storeOf(t, `{"version":1,"scenarioName":"s","toolName":"t","request":{},"reply":{"content":[{"type":"text",`+c.stored+`}]}}`)
		r := read(t, c.reply)
		r.Asked = []reply.Question{{Method: reply.Elicit}}
		expectWords(t, verdict(t, store, oneStep("{}", nil), r), c.want)
		var rec Recording
		saved(t, store, &rec, oneStep("{}", nil), r)
		if (rec.Unchanged == 1) != (c.want == "") {
			t.Errorf("%s: %+v", c.stored, rec)
		}
	}
}

func TestPlaces(t *testing.T) {
	dir := t.TempDir()
	at := func(project, scratch, port, text string) (*Store, *Step, *reply.Reply) {
		text = strings.NewReplacer("URI", strings.ReplaceAll(project, " ", "%20"), "DIR", project, "TMP", scratch, "PORT", port).Replace(text)
		return &Store{Dir: dir, ProjectDir: project}, oneStep("{}", vars.Saved{scratchName: scratch, portName: port}), read(t, text)
	}
	const text = `{"a":"DIR/a, file://URI/a, TMP/b","b":"http://127.0.0.1:PORT/home","port":PORT,"n":4000,"other":"/my appendix"}`
	store, step, r := at("/my app", "/tmp/s1", "4000", text)
	saved(t, store, &Recording{}, step, r)
	store, step, r = at("/srv/two", "/tmp/s2", "5000", text)
	expectWords(t, verdict(t, store, step, r), "")
	for old, changed := range map[string]string{"DIR/a": "DIR/b", "TMP/b": "/tmp/s3/b", ":PORT": ":6000"} {
		store, step, r = at("/srv/two", "/tmp/s2", "5000", strings.Replace(text, old, changed, 1))
		expectWords(t, verdict(t, store, step, r), "differs")
	}
}

func TestAdvice(t *testing.T) {
	store, step := &Store{Dir: t.TempDir()}, oneStep(`{"q":1}`, nil)
	saved(t, store, &Recording{}, step, read(t, `{"tags":["a","b"],"km":0.3}`))
	expectWords(t, verdict(t, store, step, read(t, `{"tags":["b","a"],"km":0.3}`)), "record with --any-order tags")
	expectWords(t, verdict(t, store, step, read(t, `{"tags":["a","b"],"km":0.30000000000000004}`)), "record with --tolerance 1e-9")
	expectWords(t, verdict(t, store, oneStep(`{"q":2}`, nil), read(t, `{"tags":["a","b"],"km":0.3}`)), "stale")
	expectWords(t, store.Unsteady(step, read(t, `{"tags":["a","b"],"km":4}`)), "$.km (- 0.3, + 4); record with --fuzzy-match km")
	asked := read(t, `{"tags":["a","b"],"km":0.3}`)
	asked.Asked = []reply.Question{{Method: reply.Elicit, Params: jsonval.Obj("message", "Sure?")}}
	expectWords(t, verdict(t, store, step, asked), "differs")

	saved(t, store, &Recording{}, step, read(t, `"3 rows in 5 ms"`))
	expectWords(t, store.Unsteady(step, read(t, `"3 rows in 12 ms"`)), `--fuzzy-match '/in\s+\d[\d.]*/'`)
	today := time.Now().Format(time.DateOnly)
	expectWords(t, saved(t, store, &Recording{}, step, read(t, `{"day":"`+today+`"}`)), "--fuzzy-match day")
	expectWords(t, saved(t, store, &Recording{}, oneStep(`{"q":"`+today+`"}`, nil), read(t, `{"day":"`+today+`"}`)), "")
}

func TestAMaskOverAComputedTimeIsPointedOut(t *testing.T) {
	now := time.Now().Format(time.RFC3339)
	for _, c := range []struct{ args, reply, want string }{
		{`{"date":"2024-01-15"}`, `{"next":"2024-01-16T00:00:00Z","at":"` + now + `"}`, "record with --keep next"},
		{`{"date":"2024-01-15"}`, `"2024-01-16T00:00:00"`, "--keep /2024-01-16T00:00:00/"},
		{`{"start":"2024-01-15T09:30:00Z"}`, `{"start":"2024-01-15T09:30:00Z","at":"` + now + `"}`, ""},
		{`{"user":"ada"}`, `{"joined":"2024-01-16T00:00:00Z"}`, ""},
	} {
		var rec Recording
		saved(t, &Store{Dir: t.TempDir()}, &rec, oneStep(c.args, nil), read(t, c.reply))
		expectWords(t, strings.Join(rec.Warnings, "\n"), c.want)
	}

	// The advice works.
	store, step := &Store{Dir: t.TempDir()}, oneStep(`{"date":"2024-01-15"}`, nil)
	rec := Recording{Keep: []string{"/2024-01-16T00:00:00/"}}
	saved(t, store, &rec, step, read(t, `"2024-01-16T00:00:00"`))
	expectWords(t, strings.Join(rec.Warnings, "\n"), "")
	expectWords(t, verdict(t, store, step, read(t, `"2025-02-19T00:00:00"`)), "differs")
}

func TestAnIDOfOneDigitAfterTheNameOfItsThing(t *testing.T) {
	store := &Store{Dir: t.TempDir()}
	about := func(id string) *Step { return oneStep(`{}`, vars.Saved{"task_id": json.Number(id)}) }
	saved(t, store, &Recording{}, about("1"), read(t, `"Task 1 is in list 1"`))
	expectWords(t, verdict(t, store, about("2"), read(t, `"Task 2 is in list 1"`)), "")
	expectWords(t, verdict(t, store, about("2"), read(t, `"Task 1 is in list 1"`)), "differs")
}

func TestMasksAreNotLostInSilence(t *testing.T) {
	const conflict = "{\"version\":2,\"scenarioName\":\"s\",\"toolName\":\"t\",\"keep\":[\"id\"],\n" +
		"<<<<<<< ours\n\"reply\":{}\n=======\n\"reply\":{\"a\":1}\n>>>>>>> theirs\n}"
	store, step, rec := storeOf(t, conflict), oneStep("{}", nil), &Recording{}
	saved(t, store, rec, step, read(t, `{"id":1}`))
	expectWords(t, verdict(t, store, step, read(t, `{"id":2}`)), "differs")
	expectWords(t, strings.Join(rec.Warnings, ""), "")
	rec.Keep = []string{"other"}
	saved(t, store, rec, step, read(t, `{"id":1}`))
	expectWords(t, strings.Join(rec.Warnings, ""), "no longer has --keep id")
	saved(t, storeOf(t, "{broken"), rec, step, read(t, `{"id":1}`))
	expectWords(t, rec.Warnings[1], "may have lost")
}
