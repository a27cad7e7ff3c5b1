// Package conform checks a server's messages by the rules of a revision of the
// protocol, and knows which official clients refuse what. The rules are in rules.go.
package conform

import (
	"fmt"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// judges is a set of those who may refuse a message.
type judges uint8

const (
	spec judges = 1 << iota
	ts1         // the client of the TypeScript SDK 1.32
	ts2         // 2.6
	py1         // the client of the Python SDK 1.30
	py2         // 2.4
	// reader is mcprove itself, which needs a few fields to make any use of a result.
	reader

	typescript = ts1 | ts2
	python     = py1 | py2
	clients    = typescript | python
	everyone   = spec | clients | reader
)

// judgesOf leaves out the clients that do not speak a revision.
func judgesOf(revision string) judges {
	if revision >= stateless {
		return spec | ts2 | py2
	}
	return spec | clients
}

// Fault is one thing that is wrong with a message.
type Fault struct {
	Path    jsonval.Path // from the root of the message; empty if it is about all of it
	Problem string       // the end of a sentence whose subject is the path
	Others  int          // how many more items of a list have the same fault
	// OfEncoding says that the bytes are wrong, which the parsed value no longer shows.
	OfEncoding bool
	refused    judges
}

// forbidden reports whether the specification forbids it.
func (f Fault) forbidden() bool { return f.refused&spec != 0 }

// Fatal reports whether the specification forbids it, and an official client refuses it too.
func (f Fault) Fatal() bool { return f.forbidden() && f.refused&clients != 0 }

// clientNames returns the official clients that refuse it, with their major versions.
func (f Fault) clientNames() []string {
	var names []string
	for _, c := range []struct {
		judge judges
		name  string
	}{{ts1, "TypeScript 1"}, {ts2, "TypeScript 2"}, {py1, "Python 1"}, {py2, "Python 2"}} {
		if f.refused&c.judge != 0 {
			names = append(names, c.name)
		}
	}
	return names
}

// Verdict says who refuses it.
func (f Fault) Verdict() string {
	names := strings.Join(f.clientNames(), ", ")
	switch {
	case f.Fatal():
		return "the protocol forbids it, and these official clients refuse it: " + names
	case f.forbidden():
		return "the protocol forbids it"
	}
	return "these official clients refuse it: " + names
}

// Sentence says what is wrong and where.
func (f Fault) Sentence() string {
	subject := "the message"
	if len(f.Path) > 0 {
		subject = strings.TrimPrefix(f.Path.String(), "$.")
	}
	if f.Others > 0 {
		return fmt.Sprintf("%s %s (and %d more like it)", subject, f.Problem, f.Others)
	}
	return subject + " " + f.Problem
}

func (f Fault) String() string { return f.Sentence() + "; " + f.Verdict() }
