// Package suite loads scenario files. It is strict, and reports every problem
// at once, each with its place.
package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/address"
	"github.com/mcprove/mcprove/internal/catalog"
	"github.com/mcprove/mcprove/internal/jsonval"
	"github.com/mcprove/mcprove/internal/lazy"
	"github.com/mcprove/mcprove/internal/source"
	"github.com/mcprove/mcprove/internal/text"
	"github.com/mcprove/mcprove/scenario"
)

// ErrEmpty is the error for paths that hold no scenario.
var ErrEmpty = errors.New("no scenarios")

// Load reads the scenarios in files and folders. A folder is read recursively,
// in name order. Faults in files come back as source.Problems, beside the
// scenarios that did load.
func Load(paths ...string) ([]scenario.Scenario, error) {
	l := loader{seen: map[string]bool{}}
	for _, path := range paths {
		l.visit(filepath.Clean(path), true)
	}
	if len(l.scenarios) == 0 && len(l.Problems) == 0 {
		return nil, fmt.Errorf("%w in %s; they are files that end in .yaml, .yml or .json", ErrEmpty, strings.Join(paths, ", "))
	}
	return l.scenarios, l.Problems.Err()
}

// Parse is Load for one file's text in memory.
func Parse(name string, data []byte) ([]scenario.Scenario, error) {
	docs, err := source.Parse(name, data)
	if err != nil {
		return nil, err
	}
	var l loader
	l.file(name, docs)
	return l.scenarios, l.Problems.Err()
}

type loader struct {
	source.Decoder
	scenarios []scenario.Scenario
	seen      map[string]bool
}

var (
	scenarioName = lazy.Regexp(`(?i)\.(ya?ml|json)$`)
	ownName      = lazy.Regexp(`(?i)^mcprove\.ya?ml$|\.golden\.json$`)
	projectName  = lazy.Regexp(`(?i)^((package(-lock)?|[tj]sconfig.*|server|manifest|deno|biome|composer|.*\.schema)\.json|((docker-)?compose.*|pnpm-.*|action|smithery|mkdocs)\.ya?ml)$`)
	skippedDirs  = []string{"node_modules", "__pycache__", "__MACOSX", "site-packages"}
)

func (l *loader) problem(path, message, hint string) {
	l.Problems = append(l.Problems, source.Problem{Place: scenario.Place{File: path}, Message: message, Hint: hint})
}

func (l *loader) visit(path string, named bool) {
	name := filepath.Base(path)
	if !named && (strings.HasPrefix(name, ".") || slices.Contains(skippedDirs, name)) || ownName().MatchString(name) {
		return
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && !named && !scenarioName().MatchString(name):
	case errors.Is(err, fs.ErrNotExist):
		l.problem(path, "no such file or folder", nearFile(path))
	case err != nil:
		l.Problems = append(l.Problems, source.AsProblems(err)...)
	case info.IsDir():
		l.folder(path)
	case named || scenarioName().MatchString(name):
		if abs, _ := filepath.Abs(path); !l.seen[abs] {
			l.seen[abs] = true
			l.read(path, info.Size(), named)
		}
	}
}

func (l *loader) folder(path string) {
	target, _ := filepath.EvalSymlinks(path)
	if target, _ = filepath.Abs(target); l.seen[target] {
		return // a link leads back here
	}
	l.seen[target] = true
	entries, err := os.ReadDir(path)
	l.Problems = append(l.Problems, source.AsProblems(err)...)
	for _, entry := range entries {
		l.visit(filepath.Join(path, entry.Name()), false)
	}
}

func nearFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if near := text.Nearest(filepath.Base(path), names); near != "" && near != filepath.Base(path) {
		return fmt.Sprintf("did you mean %s?", filepath.Join(filepath.Dir(path), near))
	}
	return ""
}

func (l *loader) read(path string, size int64, named bool) {
	docs, err := source.Read(path)
	var doc any
	switch {
	case err != nil && size > source.MaxWritten && isLargeData(path):
		return
	case err != nil:
		l.Problems = append(l.Problems, source.AsProblems(err)...)
		return
	case len(docs) > 0 && !plainlyScenario(docs[0]):
		doc = docs[0].JSON()
	}
	if what := foreign(filepath.Base(path), doc); what == "" {
		l.file(path, docs)
	} else if named {
		l.problem(path, "this is "+what+", not a scenario file", "")
	}
}

// isLargeData knows a log or a run file by its start, without reading it all.
func isLargeData(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	head := make([]byte, 200)
	n, _ := f.Read(head)
	return regexp.MustCompile(`^\{\s*"(version|schemaVersion|mcpdesc)"`).Match(head[:n])
}

func plainlyScenario(n *source.Node) bool {
	if n.Kind == source.List && len(n.Items) > 0 {
		n = n.Items[0]
	}
	return n.Get("name") != nil && cmp.Or(n.Get("tools"), n.Get("prompt"), n.Get("expect")) != nil && n.Get("mcpdesc") == nil && n.Get("version") == nil
}

// foreign names what a file is if it is surely no scenario. What it does not
// know is loaded, so that a broken scenario is never passed over.
func foreign(name string, doc any) string {
	o := jsonval.AsObject(doc)
	switch {
	case doc == nil:
		return ""
	case catalog.IsDescription(doc):
		return "a server's description (pass it as --server)"
	case o.Has("executions"):
		return "an execution log"
	case o.Has("version") && o.Has("scenarios") && o.Has("summary"):
		return "a run file"
	case o.Has("version") && (o.Has("answers") || o.Has("findings") || o.Has("changes")):
		return "a file of results"
	case o.Has("scenarioName") && o.Has("toolName"):
		return "a golden file"
	case address.Entries(doc) != nil:
		return "an MCP client's config (pass it as --server)"
	case isWording(o):
		return "a file of tool descriptions"
	case projectName().MatchString(name) && o != nil && !o.Has("tools") && !o.Has("prompt"), strings.Contains(o.Str("$schema"), "json-schema.org"):
		return "another program's file"
	}
	return ""
}

func isWording(o *jsonval.Object) bool {
	o = o.Without("version")
	for key, v := range o.All() {
		entry := jsonval.AsObject(v)
		if entry.Len() == 0 || entry.Without("description", "params").Len() > 0 || key == "expect" {
			return false
		}
	}
	return o.Len() > 0
}

func (l *loader) file(path string, docs []*source.Node) {
	first, count := len(l.Problems), 0
	for _, doc := range docs {
		for _, n := range doc.Each() {
			count++
			before := len(l.Problems)
			if s := l.scenario(n); len(l.Problems) == before {
				l.scenarios = append(l.scenarios, s)
			}
		}
	}
	if count == 0 {
		l.problem(path, "the file holds no scenario", `write one or remove the file; to switch a scenario off, give it "skip: a reason"`)
	}
	// An alias repeats its anchor's problems.
	found := l.Problems[first:]
	slices.SortStableFunc(found, func(a, b source.Problem) int {
		return cmp.Or(a.Place.Line-b.Place.Line, a.Place.Column-b.Place.Column)
	})
	l.Problems = l.Problems[:first+len(slices.Compact(found))]
}
