package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Annotation is a message that GitHub Actions shows beside a line.
type Annotation struct {
	Warning        bool
	Place          scenario.Place
	Title, Message string
}

// Annotations returns one for each line at which something failed, and one for each warning.
func Annotations(run *result.Run) []Annotation {
	var list []Annotation
	if run.Error != "" {
		list = append(list, Annotation{Title: "mcprove", Message: run.Error})
	}
	for _, warning := range run.Warnings {
		list = append(list, Annotation{Warning: true, Title: "mcprove", Message: warning})
	}
	accept := acceptCommand(run)
	for i := range run.Scenarios {
		s := &run.Scenarios[i]
		if s.Verdict == result.KnownFailure {
			list = append(list, Annotation{Warning: true, Place: s.Place, Title: title(s), Message: cause(s)})
			continue
		}
		if stoppedByRun(s) {
			continue
		}
		for _, f := range s.Failures {
			place := cmp.Or(f.Place, s.Place)
			f.Place, f.Step = scenario.Place{}, 0 // the annotation stands at the place
			part := *s
			part.Steps, part.Warnings, part.Failures = nil, nil, []result.Failure{f}
			list = append(list, Annotation{Place: place, Title: title(s), Message: evidence(&part, accept)})
		}
	}
	for _, w := range shareWarnings(run) {
		first := w.Scenarios[0]
		message := w.Text
		if len(w.Scenarios) > 1 {
			message += "\n" + w.where(3)
		}
		list = append(list, Annotation{Warning: true, Place: first.Place, Title: title(first), Message: message})
	}
	return list
}

// shownAnnotations is how many of each level GitHub shows for a step.
const shownAnnotations = 10

var (
	dataEscapes    = []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	escapeData     = strings.NewReplacer(dataEscapes...).Replace
	escapeProperty = strings.NewReplacer(slices.Concat(dataEscapes, []string{":", "%3A", ",", "%2C"})...).Replace
)

// WorkflowCommands returns the lines that make GitHub show the annotations.
// Their files are named from root, the top of the repository.
func WorkflowCommands(list []Annotation, root string) string {
	var b strings.Builder
	count := map[string]int{}
	for _, a := range list {
		level := "error"
		if a.Warning {
			level = "warning"
		}
		count[level]++
		if count[level] > shownAnnotations {
			continue
		}
		properties := ""
		if a.Place.File != "" {
			properties = "file=" + escapeProperty(text.Line(inRepository(a.Place.File, root))) + ","
			if a.Place.Line > 0 {
				properties += fmt.Sprintf("line=%d,", a.Place.Line)
			}
			if a.Place.Column > 0 {
				properties += fmt.Sprintf("col=%d,", a.Place.Column)
			}
		}
		properties += "title=" + escapeProperty(text.Clip(text.Line(a.Title), 250))
		message := escapeData(text.Clip(text.Safe(a.Message), 4000))
		fmt.Fprintf(&b, "::%s%s\n", level, text.Inert(" "+properties+"::"+message))
	}
	return b.String()
}

func inRepository(file, root string) string {
	if abs, err := filepath.Abs(file); err == nil && root != "" {
		if inside, err := filepath.Rel(root, abs); err == nil && filepath.IsLocal(inside) {
			file = inside
		}
	}
	return filepath.ToSlash(file)
}
