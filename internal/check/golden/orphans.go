package golden

import (
	"os"
	"path/filepath"
	"strings"
)

// Orphan is a file that belongs to no step.
type Orphan struct {
	Path string
	// Scenario is the name in the file, and Unloaded says that no such scenario was given.
	Scenario string
	Unloaded bool
	// Masks are the flags that the file remembers, or "".
	Masks string
}

// Loaded is the scenarios of a command.
type Loaded struct {
	Steps []*Step // that have a golden file
	// Scenarios has a step for each scenario, also for those without golden files.
	Scenarios []*Step
	// Whole says that the project has no others.
	Whole bool
}

// Orphans returns the files that belong to none of the steps. It spares those of
// a scenario file that exists but was not loaded, and any it cannot read.
// mcptest's files name no source, so they count only if their scenario is loaded,
// or the whole suite is.
func (s *Store) Orphans(l Loaded) []Orphan {
	owned, sources, named := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, step := range l.Scenarios {
		sources[s.source(step)] = true
		named[step.Scenario.Name] = true
	}
	for _, step := range l.Steps {
		if f, _ := s.find(step); f != nil {
			owned[strings.ToLower(f.path)] = true
		}
	}
	entries, _ := os.ReadDir(s.Dir) // no folder, no orphans
	var orphans []Orphan
	for _, entry := range entries {
		path := filepath.Join(s.Dir, entry.Name())
		if !strings.HasSuffix(path, suffix) || owned[strings.ToLower(path)] {
			continue
		}
		f, err := readFile(path)
		if err != nil {
			continue
		}
		from, name := f.Str("source"), f.Str("scenarioName")
		_, statErr := os.Stat(filepath.Join(s.Dir, from))
		if from == "" && (l.Whole || named[name]) || from != "" && (statErr != nil || sources[from]) {
			orphans = append(orphans, Orphan{Path: path, Scenario: name, Unloaded: !named[name], Masks: f.masks().flags()})
		}
	}
	return orphans
}
