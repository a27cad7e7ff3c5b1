package golden

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
)

// maskSecret stands for a secret of another scenario. A step's own is written as
// secret.Mark, and must be there again. This one may be unknown when the step is
// checked, as that scenario runs later or not at all, so any one word fits it.
const (
	maskSecret = "<secret>"
	minSecret  = 4
)

// findRedacted returns the file of a step whose name had another scenario's secret
// redacted when it was recorded, or nil.
func (s *Store) findRedacted(step *Step) *goldenFile {
	for _, path := range s.redactedFiles() {
		f, err := readFile(path)
		if err != nil {
			continue
		}
		scenarioName, toolName := f.Str("scenarioName"), f.Str("toolName")
		plain, hashed, _ := fileNames(scenarioName, toolName, step.number())
		if secret.Matches(scenarioName, step.Scenario.Name) && secret.Matches(toolName, step.step().Target()) &&
			slices.Contains([]string{plain, hashed}, filepath.Base(path)) && s.mayOwn(step, f) {
			return f
		}
	}
	return nil
}

// mayOwn tells a step from another whose name differs only where the file's is
// redacted. The run must know the secret, or else the file must name the step's source.
func (s *Store) mayOwn(step *Step, f *goldenFile) bool {
	known := step.Secrets.All.Anywhere()
	name, target := known.Redact(step.Scenario.Name), known.Redact(step.step().Target())
	if name == f.Str("scenarioName") && target == f.Str("toolName") {
		return true
	}
	return f.Str("source") == s.source(step) && jsonval.Equal(f.Get("request"), known.RedactValue(s.request(step)))
}

// redactedFiles lists, once, the files whose names hold a redacted secret.
func (s *Store) redactedFiles() []string {
	s.listRedacted.Do(func() {
		entries, _ := os.ReadDir(s.Dir) // no folder, no files
		for _, entry := range entries {
			if strings.Contains(entry.Name(), "-redacted-") && strings.HasSuffix(entry.Name(), suffix) {
				s.redacted = append(s.redacted, filepath.Join(s.Dir, entry.Name()))
			}
		}
	})
	return s.redacted
}

// MaskSecrets takes secrets out of the files that recordings have written or
// confirmed, as a later scenario may have learned one that they hold. It
// returns the files that it changed.
func (s *Store) MaskSecrets(secrets *secret.Set) (changed []string, err error) {
	s.mu.Lock()
	paths := distinct(s.recorded)
	s.recorded = nil
	s.mu.Unlock()
	if secrets.Len() == 0 {
		return nil, nil
	}
	for _, path := range paths {
		f, err := readFile(path)
		if err != nil {
			continue // whoever removed or broke it has taken the secret too
		}
		masked := secrets.ReplaceInValue(f.Get("reply"), maskSecret)
		if jsonval.Equal(masked, f.Get("reply")) {
			continue
		}
		f.Set("reply", masked)
		if err := file.Write(path, jsonval.Indent(f.Object)); err != nil {
			return changed, err
		}
		changed = append(changed, path)
	}
	return changed, nil
}

func (s *Store) noteRecorded(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recorded = append(s.recorded, path)
}
