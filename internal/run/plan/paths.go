package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/sample"
)

// ScratchFolder stands for the server's scratch folder in all that a Server is
// sent and answers. Each process has another, and files name it by a variable.
const ScratchFolder = "/MCPROVE_SCRATCH"

// folder returns where new files go: "" leaves that to the server.
func (s *traits) folder() string {
	if s.scratch {
		return ScratchFolder
	}
	return ""
}

// kind tells paths apart from other values.
type kind int

const (
	plain kind = iota
	filePath
	directory
)

var (
	directoryWords = strings.Fields("dir directory folder tree cwd repo root")
	// placeWords name a directory in a parameter, such as project_path.
	placeWords = append(strings.Fields("project workspace vault"), directoryWords...)
	endWords   = strings.Fields("source src destination dest dst target")
)

// wants returns the kind of path that a field of t takes.
func (t *Tool) wants(f sample.Field) kind {
	if _, isText := f.Value.(string); !isText {
		return plain
	}
	movesFiles := overlaps(t.nouns, []string{"dir", "directory", "folder", "file"})
	switch {
	case !sample.IsPath(f.Name) && (!movesFiles || !slices.Contains(endWords, sample.Head(f.Name))):
		return plain
	case hasWord(f.Name, directoryWords...):
		return directory
	case hasWord(f.Name, "file", "filename", "filepath", "db", "database"):
		return filePath
	case hasWord(f.Name, placeWords...), overlaps(t.nouns, directoryWords):
		return directory
	case hasWord(t.Name, "list", "ls", "search", "find", "grep", "glob", "mkdir"):
		return directory
	}
	return filePath
}

// TakesPath reports whether a field of t names a file or a directory.
func (t *Tool) TakesPath(f sample.Field) bool { return t.wants(f) != plain }

// TakesFile reports whether a field of t names a file.
func (t *Tool) TakesFile(f sample.Field) bool { return t.wants(f) == filePath }

// replaceText returns v with one text in place of another, in all its strings.
func replaceText(v any, old, next string) any {
	return jsonval.MapStrings(v, func(s string) string { return strings.ReplaceAll(s, old, next) })
}

func inScratch(v any) bool { return strings.Contains(jsonval.String(v), ScratchFolder) }

// madeUpPaths returns the fields of a write that hold a made-up path.
func (c *Call) madeUpPaths() []sample.Field {
	return slices.DeleteFunc(c.Fields(), func(f sample.Field) bool {
		name, _ := f.Value.(string)
		return c.Tool.wants(f) == plain || !strings.Contains(name, sample.Mark) || c.isHinted(f.Path)
	})
}

// withScratchPaths gives each made-up path of a write a name of its own, under dir.
func (c *Call) withScratchPaths(dir string) *Call {
	for i, f := range c.madeUpPaths() {
		name := sample.Mark
		if i > 0 {
			name += "-" + sample.Head(f.Name)
		}
		if c.Tool.wants(f) == filePath {
			name += c.Tool.extension(f)
		}
		if name = path.Join(dir, name); !c.Linked(f.Path) && f.Accepts(name) {
			c = c.With(f.Path, name)
		}
	}
	return c.standalone()
}

// namedExtension matches ".docx" as a word of its own.
var namedExtension = text.Pattern(`(?:^|[\s'"(*,])(\.[a-z][a-z0-9]{1,4})\b`)

var fileFormats = []struct {
	named     func() *regexp.Regexp
	extension string
}{
	{text.Pattern(`(?i)\bword (document|file)`), ".docx"},
	{text.Pattern(`(?i)\b(excel|workbook|spreadsheet)`), ".xlsx"},
	{text.Pattern(`(?i)\b(powerpoint|presentation)`), ".pptx"},
	{text.Pattern(`(?i)\bnotebook`), ".ipynb"},
	{text.Pattern(`(?i)\b(sqlite|duckdb|database file)`), ".db"},
	{text.Pattern(`(?i)\bpdf\b`), ".pdf"},
	{text.Pattern(`(?i)\bcsv\b`), ".csv"},
	{text.Pattern(`(?i)\bmarkdown\b`), ".md"},
	{text.Pattern(`(?i)\bjson file`), ".json"},
	{text.Pattern(`(?i)\bya?ml file`), ".yaml"},
	{text.Pattern(`(?i)\bxml (file|document)`), ".xml"},
	{text.Pattern(`(?i)\bhtml (file|document)`), ".html"},
	{text.Pattern(`(?i)\bpython (source )?file`), ".py"},
	{text.Pattern(`(?i)\b(input image|image file|png)\b`), ".png"},
}

// extension returns that of the files which a field takes, as far as the descriptions tell.
func (t *Tool) extension(f sample.Field) string {
	if m := namedExtension().FindStringSubmatch(f.Description); m != nil {
		return m[1]
	}
	if hasWord(f.Name, "image", "picture", "photo") {
		return ".png"
	}
	for _, format := range fileFormats {
		if hasWord(f.Name, format.extension[1:]) {
			return format.extension
		}
	}
	for _, about := range []string{f.Description, t.Description, strings.Join(t.nouns, " ")} {
		for _, format := range fileFormats {
			if format.named().MatchString(about) {
				return format.extension
			}
		}
	}
	return ".txt"
}

// besideScratch moves the made-up paths under a place into the scratch folder, if there is one.
func (c *Call) besideScratch(at jsonval.Path) *Call {
	for _, f := range c.madeUpPaths() {
		name := path.Join(ScratchFolder, sample.Mark+"-"+sample.Head(f.Name))
		if c.Tool.wants(f) == filePath {
			name += c.Tool.extension(f)
		}
		if Within(f.Path, at) && c.Tool.server.scratch && f.Accepts(name) {
			c = c.With(f.Path, name)
		}
	}
	return c
}
