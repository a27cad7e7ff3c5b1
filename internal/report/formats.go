package report

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/result"
)

// Format is one way to write a run.
type Format struct {
	Write func(io.Writer, *result.Run, Options) error
	// IsRunFile says that what it writes can be read again.
	IsRunFile bool

	name       string
	extensions []string
}

var formats = []*Format{
	{name: "json", extensions: []string{".json"}, Write: writeJSON, IsRunFile: true},
	{name: "yaml", extensions: []string{".yaml", ".yml"}, Write: writeYAML, IsRunFile: true},
	{name: "junit", extensions: []string{".xml"}, Write: writeJUnit},
	{name: "html", extensions: []string{".html", ".htm"}, Write: writeHTML},
	{name: "markdown", extensions: []string{".md", ".markdown"}, Write: Markdown},
	{name: "csv", extensions: []string{".csv"}, Write: writeCSV},
	{name: "terminal", extensions: []string{".txt"}, Write: writeText},
}

// Names returns the names of the formats.
func Names() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Named returns the format with this name or extension, or nil.
func Named(name string) *Format {
	name = strings.ToLower(name)
	for _, f := range formats {
		if f.name == name || slices.Contains(f.extensions, "."+name) {
			return f
		}
	}
	return nil
}

// ForFile returns the format that a file's extension names, or nil.
func ForFile(path string) *Format { return Named(strings.TrimPrefix(filepath.Ext(path), ".")) }
