package generate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/format/guide"
	"github.com/mcprove/mcprove/internal/format/suite"
)

// The hidden files beside a generated suite.
const (
	SchemaFile    = ".scenario.schema.json"
	ledgerFile    = suite.LedgerFile
	ledgerVersion = 1
)

const header = "# yaml-language-server: $schema=" + SchemaFile + "\n" + suite.GeneratedMark + "\n"

// ledger remembers what was generated, so that an edit can be told from it, a
// deletion included.
type ledger struct {
	Version int               `json:"version"`
	Files   map[string]record `json:"files"`
}

type record struct {
	Hash      string   `json:"sha256"` // of the file when it last held no edits
	Scenarios []string `json:"scenarios"`
	// Next is the hash of what was about to be written when a run ended.
	Next string `json:"next,omitempty"`
}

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

// Folder is the directory of a suite.
type Folder struct {
	dir    string
	ledger ledger
	names  map[string][]string // the scenarios in each file
	// unrecorded is set without a ledger. Only then does the header, which a copy has too, mark a file as generated.
	unrecorded bool
}

// OpenFolder reads what a directory holds. It need not exist.
func OpenFolder(dir string) (*Folder, error) {
	f := &Folder{dir: dir, ledger: ledger{ledgerVersion, map[string]record{}}, names: map[string][]string{}}
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; --output takes a directory", dir)
	}
	path := filepath.Join(dir, ledgerFile)
	data, err := file.ReadText(path, file.MaxData)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err == nil {
		if err = json.Unmarshal(data, &f.ledger); f.ledger.Version > ledgerVersion {
			return nil, file.Newer(path, f.ledger.Version, ledgerVersion)
		} else if err != nil || f.ledger.Files == nil {
			return nil, fmt.Errorf("%s is damaged; restore it, or delete it, after which every file counts as edited", path)
		}
	}
	f.unrecorded = len(f.ledger.Files) == 0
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

// Writer writes the files of one suite, each as soon as it is whole.
type Writer struct {
	folder *Folder
	mode   Mode
	stems  map[string]string
	saved  Saved
}

// Writer starts a suite. tools holds the names of all tools that the server has. The caller must Close it.
func (f *Folder) Writer(mode Mode, tools []string) *Writer {
	names := append(slices.Clone(tools), noToolFile, resourcesFile, promptsFile)
	return &Writer{folder: f, mode: mode, stems: fileStems(names)}
}

// Write writes one file.
func (w *Writer) Write(generated File) error {
	name := w.stems[generated.Name]
	if tool, ok := strings.CutSuffix(generated.Name, promptsSuffix); ok && name == "" {
		name = w.stems[tool] + promptsSuffix
	}
	return w.folder.save(name, generated, w.mode, &w.saved)
}

// Close completes the ledger, and says what became of the files.
func (w *Writer) Close() (*Saved, error) {
	f, saved := w.folder, &w.saved
	if len(saved.Written)+len(saved.Unchanged)+len(saved.Kept) == 0 {
		return saved, nil
	}
	current := slices.Collect(maps.Values(w.stems))
	for _, name := range slices.Sorted(maps.Keys(f.ledger.Files)) {
		stem, _, _ := strings.Cut(name, ".")
		if f.names[name] != nil && !slices.Contains(current, stem) {
			saved.Stale = append(saved.Stale, filepath.Join(f.dir, name))
		}
	}
	return saved, errors.Join(f.writeLedger(), file.Write(filepath.Join(f.dir, SchemaFile), guide.ScenarioSchema))
}

func (f *Folder) writeLedger() error {
	return file.Write(filepath.Join(f.dir, ledgerFile), jsonval.Indent(jsonval.Of(jsonval.Marshal(f.ledger))))
}

// announce records a file before it is written, so that it is known as generated however the run ends.
func (f *Folder) announce(name string, old []byte, next string) error {
	entry := f.ledger.Files[name]
	if hash(old) == entry.Next {
		entry.Hash = entry.Next
	}
	entry.Next = next
	f.ledger.Files[name] = entry
	return f.writeLedger()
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
		if stem = stem[:min(len(stem), 100)]; taken[strings.ToLower(stem)] || device().MatchString(stem) {
			stem = strings.TrimPrefix(stem+"-"+hash([]byte(name))[:6], "-")
		}
		if stems[name] == "" {
			stems[name], taken[strings.ToLower(stem)] = stem, true
		}
	}
	return stems
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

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

func (f *Folder) save(stem string, generated File, mode Mode, saved *Saved) error {
	name, old, err := f.claim(stem)
	if err != nil {
		return err
	}
	path, was := filepath.Join(f.dir, name), f.ledger.Files[name]
	edited := old != nil && hash(old) != was.Hash && hash(old) != was.Next
	data, now := []byte(header+"#\n# "+generated.Comment+"\n"), record{}
	if mode == Merge {
		now = record{Hash: was.Hash, Scenarios: was.Scenarios}
		if old != nil {
			data = slices.Clone(old)
		}
	}
	added := 0
	replaced := name
	if mode == Merge {
		replaced = ""
	}
	for _, s := range generated.Scenarios {
		if mode == Merge && slices.Contains(was.Scenarios, s.Name) {
			continue
		}
		now.Scenarios = append(now.Scenarios, s.Name)
		if !f.holds(s.Name, replaced) {
			data = slices.Concat(bytes.TrimSuffix(data, []byte("\n")), []byte("\n---\n"), s.YAML)
			added++
		}
	}
	if !edited || mode != Merge {
		now.Hash = hash(data)
	}
	switch {
	case added == 0 || bytes.Equal(data, old):
		saved.Unchanged = append(saved.Unchanged, path)
		if !bytes.Equal(data, old) {
			return nil
		}
	case edited && mode == Refresh:
		saved.Kept = append(saved.Kept, path)
		return nil
	default:
		if _, err := source.Parse(path, old); err != nil && mode == Merge {
			return fmt.Errorf("cannot add to a file that does not load:\n%w", err)
		}
		if raw, _ := os.ReadFile(path); bytes.Contains(raw, []byte("\r\n")) {
			data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
		}
		if err := f.announce(name, old, now.Hash); err != nil {
			return err
		}
		if err := file.Write(path, data); err != nil {
			return err
		}
		if mode != Merge {
			f.names[name] = now.Scenarios
		}
		saved.Written, saved.Added = append(saved.Written, path), saved.Added+added
	}
	f.ledger.Files[name] = now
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
