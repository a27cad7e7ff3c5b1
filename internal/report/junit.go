package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

type junitCounts struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Warnings  string      `xml:"system-err,omitempty"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Time    seconds    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// seconds holds milliseconds, and writes them as seconds without an exponent.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s)/1000, 'f', 3, 64), nil
}

// writeJUnit writes a suite for each scenario file, and a case for each outcome.
func writeJUnit(w io.Writer, run *result.Run, _ Options) error {
	doc := junitOf(run)
	data, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	// A reference is as exact as the character, and no CI runner obeys it.
	_, err = io.WriteString(w, xml.Header+strings.ReplaceAll(string(data), "##", "#&#35;")+"\n")
	return err
}

func junitOf(run *result.Run) junitRun {
	doc := junitRun{junitCounts: junitCounts{Name: "mcprove"}}
	accept := acceptCommand(run)
	started := run.StartedAt.UTC().Format("2006-01-02T15:04:05")
	suites := map[string]*junitSuite{}
	seen := map[[2]string]int{}
	add := func(s *result.Scenario) {
		c := newJUnitCase(s, accept)
		key := [2]string{c.Class, c.Name}
		seen[key]++
		if seen[key] > 1 { // GitLab drops a case whose name it has seen
			c.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		suite := suites[c.File]
		if suite == nil {
			suite = &junitSuite{junitCounts: junitCounts{Name: cmp.Or(c.File, c.Class)}, Timestamp: started}
			suites[c.File] = suite
			doc.Suites = append(doc.Suites, suite)
		}
		suite.Cases = append(suite.Cases, c)
		suite.count(s)
		doc.count(s)
	}
	for i := range run.Scenarios {
		add(&run.Scenarios[i])
	}
	if why := unfinished(run); why != nil {
		add(why)
	}
	doc.Time = seconds(run.DurationMs)
	if len(doc.Suites) > 0 {
		doc.Suites[0].Warnings = text.Safe(strings.Join(run.Warnings, "\n"))
	}
	return doc
}

func (c *junitCounts) count(s *result.Scenario) {
	c.Tests++
	c.Time += seconds(s.DurationMs)
	switch s.Verdict {
	case result.Fail:
		c.Failures++
	case result.Error:
		c.Errors++
	case result.Skipped, result.KnownFailure:
		c.Skipped++
	}
}

// className returns a file's path without its extension, and with no other dot:
// Jenkins takes what follows the last dot for the class.
func className(file string) string {
	folder, name := path.Split(strings.TrimSuffix(file, path.Ext(file)))
	folder = strings.TrimLeft(folder, "./")
	return cmp.Or(strings.ReplaceAll(folder+name, ".", "_"), "mcprove")
}

func newJUnitCase(s *result.Scenario, accept string) junitCase {
	file := text.Line(filepath.ToSlash(s.Place.File))
	c := junitCase{
		Name:  text.Line(title(s)),
		Class: className(file),
		File:  file,
		Line:  s.Place.Line,
		Time:  seconds(s.DurationMs),
	}
	note := &junitNote{Message: text.Line(cause(s)), Text: evidence(s, accept)}
	switch s.Verdict {
	case result.Fail:
		c.Failure = note
	case result.Error:
		c.Error = note
	case result.Skipped, result.KnownFailure:
		c.Skipped = note
	default:
		c.Output = strings.TrimSpace(Score(s) + "\n" + note.Text)
	}
	return c
}
