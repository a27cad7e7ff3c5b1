package generate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/format/guide"
	"github.com/mcprove/mcprove/internal/format/suite"
)

// SchemaFile is the hidden file beside a generated suite by which editors check it.
const SchemaFile = ".scenario.schema.json"

const header = "# yaml-language-server: $schema=" + SchemaFile + "\n" + suite.GeneratedMark + "\n"

// Mode says what becomes of a file that is already there.
type Mode int

// No mode touches a file that was written by hand.
const (
	Refresh Mode = iota // replace it unless it was edited
	Merge               // add to it the scenarios that are new
	Force               // replace it
)

// Saved says what became of the files, by path.
type Saved struct {
	Written, Unchanged []string
	Kept               []string // edited, and so not replaced
	Stale              []string // generated once, for a tool that is gone
	Added              int      // scenarios that Merge added
}

// Folder is the directory of a suite. It takes each file as soon as that is whole.
type Folder struct {
	dir    string
	mode   Mode
	stems  map[string]string // by File.Name
	ledger ledger
	names  map[string][]string // the scenarios in each file
	// unrecorded is set without a ledger. Only then does the header, which a copy has too, mark a file as generated.
	unrecorded bool
	saved      Saved
}

// OpenFolder reads what a directory holds. It need not exist. tools holds the names
// of all tools that the server has. The caller must Close it.
func OpenFolder(dir string, mode Mode, tools []string) (*Folder, error) {
	info, statErr := os.Stat(dir)
	if statErr == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; --output takes a directory", dir)
	}
	known, err := readLedger(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{
		dir:        dir,
		mode:       mode,
		stems:      fileStems(append(slices.Clone(tools), noToolFile, resourcesFile, promptsFile)),
		ledger:     known,
		names:      map[string][]string{},
		unrecorded: len(known.Files) == 0,
	}
	if errors.Is(statErr, fs.ErrNotExist) {
		return f, nil
	}
	var walker file.Walker
	return f, walker.Walk(dir, f.scan)
}

func (f *Folder) scan(path string, entry fs.DirEntry, err error) error {
	name, _ := filepath.Rel(f.dir, path) // the walk started at f.dir
	name = filepath.ToSlash(name)
	hidden := err == nil && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
	if hidden && entry.IsDir() {
		return fs.SkipDir
	}
	if err == nil && !hidden && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
		docs, _ := source.Read(path) // run tells of a broken file
		for _, doc := range docs {
			for _, s := range doc.Each() {
				if title := s.Get("name"); title != nil {
					f.names[name] = append(f.names[name], title.Text)
				}
			}
		}
	}
	return err
}

// stemOf returns the name of a generated file in the folder, less its extension.
func (f *Folder) stemOf(generated File) string {
	stem := f.stems[generated.Name]
	if tool, ok := strings.CutSuffix(generated.Name, promptsSuffix); ok && stem == "" {
		return f.stems[tool] + promptsSuffix
	}
	return stem
}

// Close completes the ledger, and says what became of the files.
func (f *Folder) Close() (*Saved, error) {
	saved := &f.saved
	if len(saved.Written)+len(saved.Unchanged)+len(saved.Kept) == 0 {
		return saved, nil
	}
	current := slices.Collect(maps.Values(f.stems))
	for _, name := range slices.Sorted(maps.Keys(f.ledger.Files)) {
		stem, _, _ := strings.Cut(name, ".")
		if f.names[name] != nil && !slices.Contains(current, stem) {
			saved.Stale = append(saved.Stale, filepath.Join(f.dir, name))
		}
	}
	return saved, errors.Join(f.ledger.write(f.dir), file.Write(filepath.Join(f.dir, SchemaFile), guide.ScenarioSchema))
}

var (
	unportable = text.Pattern(`[^A-Za-z0-9_-]+`)
	device     = text.Pattern(`(?i)^(con|prn|aux|nul|com\d|lpt\d|mcprove|mcpdesc|)$`)
)

// fileStems gives each name a file name that is its own on any file system.
func fileStems(names []string) map[string]string {
	stems, taken := map[string]string{}, map[string]bool{}
	for _, name := range names {
		stem := strings.Trim(unportable().ReplaceAllString(secret.Redact(name), "-"), "-")
		stem = stem[:min(len(stem), 100)]
		if taken[strings.ToLower(stem)] || device().MatchString(stem) {
			stem = strings.TrimPrefix(stem+"-"+hash([]byte(name))[:6], "-")
		}
		if stems[name] == "" {
			stems[name] = stem
			taken[strings.ToLower(stem)] = true
		}
	}
	return stems
}

// claim returns the name for a generated file, and what it holds now. A file
// that a person wrote keeps its name.
func (f *Folder) claim(stem string) (name string, old []byte, err error) {
	for ; ; stem += ".generated" {
		name = stem + ".yaml"
		old, err = file.ReadText(filepath.Join(f.dir, name), file.MaxWritten)
		if errors.Is(err, fs.ErrNotExist) {
			return name, nil, nil
		}
		_, known := f.ledger.Files[name]
		if err != nil || known || f.unrecorded && bytes.HasPrefix(old, []byte(header)) {
			return name, append([]byte{}, old...), err
		}
	}
}

// Write writes one file, as far as the mode allows.
func (f *Folder) Write(generated File) error {
	name, old, err := f.claim(f.stemOf(generated))
	if err != nil {
		return err
	}
	path := filepath.Join(f.dir, name)
	was := f.ledger.Files[name]
	edited := old != nil && hash(old) != was.Hash && hash(old) != was.Next
	data, listed, added := f.compose(name, old, generated)
	now := record{Hash: hash(data), Scenarios: listed}
	if edited && f.mode == Merge {
		now.Hash = was.Hash
	}
	switch {
	case bytes.Equal(data, old):
		f.saved.Unchanged = append(f.saved.Unchanged, path)
		f.ledger.Files[name] = now
	case added == 0:
		f.saved.Unchanged = append(f.saved.Unchanged, path)
	case edited && f.mode == Refresh:
		f.saved.Kept = append(f.saved.Kept, path)
	default:
		if err := f.replace(name, old, data, now); err != nil {
			return err
		}
		f.saved.Written = append(f.saved.Written, path)
		f.saved.Added += added
	}
	return nil
}

// compose returns the new content of a file, and the scenarios that the ledger is to list
// for it. Of those it has added the ones that are nowhere else in the folder.
func (f *Folder) compose(name string, old []byte, generated File) (data []byte, listed []string, added int) {
	data = []byte(header + "#\n# " + generated.Comment + "\n")
	replaced := name
	var earlier []string
	if f.mode == Merge {
		replaced = ""
		earlier = f.ledger.Files[name].Scenarios
		if old != nil {
			data = old
		}
	}
	listed = slices.Clone(earlier)
	for _, s := range generated.Scenarios {
		if slices.Contains(earlier, s.Name) {
			continue
		}
		listed = append(listed, s.Name)
		if !f.holds(s.Name, replaced) {
			data = slices.Concat(bytes.TrimSuffix(data, []byte("\n")), []byte("\n---\n"), s.YAML)
			added++
		}
	}
	return data, listed, added
}

// replace writes a file with the line ends that it has, and enters it in the ledger.
func (f *Folder) replace(name string, old, data []byte, entry record) error {
	path := filepath.Join(f.dir, name)
	if _, err := source.Parse(path, old); err != nil && f.mode == Merge {
		return fmt.Errorf("cannot add to a file that does not load:\n%w", err)
	}
	if raw, _ := os.ReadFile(path); bytes.Contains(raw, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	if err := f.ledger.announce(f.dir, name, old, entry.Hash); err != nil {
		return err
	}
	if err := file.Write(path, data); err != nil {
		return err
	}
	if f.mode != Merge {
		f.names[name] = entry.Scenarios
	}
	f.ledger.Files[name] = entry
	return nil
}

// holds reports whether any file but one has a scenario of that name.
func (f *Folder) holds(scenario, but string) bool {
	for name, scenarios := range f.names {
		if name != but && slices.Contains(scenarios, scenario) {
			return true
		}
	}
	return false
}
