package golden

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/result"
)

const (
	// DefaultDir is the folder of golden files where none is named.
	DefaultDir = "golden"
	suffix     = ".golden.json"
	maxName    = 180 // file systems allow 255 bytes
)

// Store is a folder of golden files.
type Store struct {
	Dir string
	// ProjectDir is masked where it begins a path. The default is the working directory.
	ProjectDir string

	findProject sync.Once
	project     []string // its spellings

	mu        sync.Mutex
	taken     map[string]bool // the folder's names in lower case, once recording has begun
	sawLegacy bool
	recorded  []string // the files that MaskSecrets has yet to look at

	listRedacted sync.Once
	redacted     []string
}

// names returns the file name that mcptest would give a step, with the step's
// number if it is a repeat, and the name with a hash that no other step shares.
func names(step *Step) (plain, hashed string, lossless bool) {
	own := step.Secrets.Own
	return fileNames(own.Redact(step.Scenario.Name), own.Redact(step.step().Target()), step.number())
}

func fileNames(scenarioName, toolName string, repeat int) (plain, hashed string, lossless bool) {
	name := scenarioName + "__" + toolName
	lossless = true
	var b strings.Builder
	for _, r := range name {
		if r < 128 && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Repeat("-", max(1, utf16.RuneLen(r))))
			lossless = lossless && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}
	}
	number := ""
	if repeat > 0 {
		number = "." + strconv.Itoa(repeat)
	}
	sum := sha256.Sum256([]byte(name))
	hashed = fmt.Sprintf("%.*s%s.%x%s", maxName, b.String(), number, sum[:4], suffix)
	return b.String() + number + suffix, hashed, lossless && b.Len() <= maxName
}

// find returns a step's file, or nil. A file says whose it is, so a name never
// depends on which other scenarios there are.
func (s *Store) find(step *Step) (*goldenFile, error) {
	own := step.Secrets.Own
	scenarioName, toolName := own.Redact(step.Scenario.Name), own.Redact(step.step().Target())
	f, err := s.findNamed(step, scenarioName, toolName)
	if f == nil && (scenarioName != step.Scenario.Name || toolName != step.step().Target()) {
		// The secret may not have been known as one when the file was recorded.
		f, err = s.findNamed(step, step.Scenario.Name, step.step().Target())
	}
	if f == nil {
		return s.findRedacted(step), nil
	}
	return f, err
}

func (s *Store) findNamed(step *Step, scenarioName, toolName string) (*goldenFile, error) {
	plain, hashed, _ := fileNames(scenarioName, toolName, step.number())
	shared, _, _ := fileNames(scenarioName, toolName, 0) // mcptest has one file for all repeats
	for _, name := range slices.Compact([]string{hashed, plain, shared}) {
		path := filepath.Join(s.Dir, name)
		if len(name) > 255 {
			continue
		}
		f, err := readFile(path)
		isOwn := name == hashed || name == plain
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return &goldenFile{path: path}, err
		case f.Str("scenarioName") == scenarioName && f.Str("toolName") == toolName && (isOwn || f.legacy()):
			return f, nil
		}
	}
	return nil, nil
}

// Check compares a reply with its golden file. The error means that there is no verdict.
func (s *Store) Check(step *Step, r *reply.Reply) (*result.Failure, error) {
	f, err := s.find(step)
	if err != nil {
		return nil, err
	}
	name := step.step().Target()
	if f == nil {
		plain, hashed, lossless := names(step)
		if !lossless {
			plain = hashed
		}
		return &result.Failure{
			Message: fmt.Sprintf("%s has no golden file: %s is missing", name, filepath.Join(s.Dir, plain)),
			Got:     secret.Clip(r.Summary(), 500),
		}, nil
	}
	if f.legacy() {
		s.mu.Lock()
		s.sawLegacy = true
		s.mu.Unlock()
	}
	c := s.comparison(f, step, r)
	d := c.differences()
	switch {
	case !s.sameRequest(f, step, "save"):
		return s.stale(f, step, d), nil
	case d != nil:
		message := name + " differs from its golden file  (- golden, + actual)"
		return &result.Failure{Message: message, Diff: &d.out, Hint: c.hint(d)}, nil
	}
	return nil, nil
}

// stale describes a file of another request. d is nil if the reply fits it all the same.
func (s *Store) stale(f *goldenFile, step *Step, d *differ) *result.Failure {
	show := func(request *jsonval.Object) string {
		return text.Clip(jsonval.String(step.Secrets.All.RedactValue(request.Without("save"))), 500)
	}
	failure := &result.Failure{
		Message: fmt.Sprintf("%s has a stale golden file: %s was recorded for other arguments",
			step.step().Target(), filepath.ToSlash(f.path)),
		Detail: "recorded for  " + show(f.Obj("request")) + "\nnow sent      " + show(s.request(step)),
	}
	if d != nil {
		failure.Diff = &d.out
	}
	return failure
}

// Note returns what users should hear once about the files checked so far, or "".
func (s *Store) Note() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.sawLegacy {
		return ""
	}
	s.sawLegacy = false
	return `Golden files from mcptest hold only a reply's first text block, so only that was compared. ` +
		`To capture the whole reply, remove them and run "mcprove record".`
}

// source names a scenario's file as seen from the folder.
func (s *Store) source(step *Step) string {
	dir, _ := filepath.Abs(s.Dir)
	path, _ := filepath.Abs(step.Scenario.Place.File)
	rel, err := filepath.Rel(dir, path)
	if err != nil || step.Scenario.Place.File == "" {
		return ""
	}
	return filepath.ToSlash(rel)
}

// claim returns a new file's path, which differs from all others on a case-blind system too.
func (s *Store) claim(step *Step) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken == nil {
		s.taken = map[string]bool{}
		entries, _ := os.ReadDir(s.Dir)
		for _, entry := range entries {
			s.taken[strings.ToLower(entry.Name())] = true
		}
	}
	name, hashed, lossless := names(step)
	_, statErr := os.Lstat(filepath.Join(s.Dir, name)) // another process may have taken it since
	if !lossless || s.taken[strings.ToLower(name)] || statErr == nil {
		name = hashed
	}
	s.taken[strings.ToLower(name)] = true
	return filepath.Join(s.Dir, name)
}
