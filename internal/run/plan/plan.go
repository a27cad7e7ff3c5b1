// Package plan finds a way to each tool of a server, by trying: a call that
// works, and the calls that must come before it. generate writes these down, and
// fuzz varies them.
//
// Replies yield facts (harvest.go, facts.go), which fill the parameters that they
// fit (match.go, bind.go). A refusal (refusal.go) suggests other calls (repair.go,
// choices.go), and discover.go searches among them. safety.go says what may be sent.
package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
)

// Options say what to explore.
type Options struct {
	Catalog          *catalog.Catalog
	Server           Server   // nil if there is only a description
	Include, Exclude []string // patterns of tool names
	ReadOnly         []string // patterns of tools known not to write
	AllowWrites      bool
	Scratch          bool // the server can reach ScratchFolder
	SampleFiles      bool // a call's Steps may hold one that writes a file, and calls no tool
	Values           []Hint
	Salt             string // if set, it decides the names that discovery makes up

	Progress func(string) // may be nil
}

// Takes reports whether Include and Exclude leave a tool.
func (o *Options) Takes(name string) bool {
	included := len(o.Include) == 0 || catalog.MatchName(o.Include, name)
	return included && !catalog.MatchName(o.Exclude, name)
}

// Plan is what is known of a server's tools. Its methods are for one goroutine.
type Plan struct {
	// Tools are those that the options take and that can be called, in the server's order.
	Tools []*Tool
	// Warnings tell of the tools that cannot be called.
	Warnings []string
	// ErrorWhen holds entries for the config that would tell the refusals which came as successes.
	ErrorWhen []string

	options     Options
	server      *traits
	facts       []*Fact
	tried       map[string]*reply.Reply // the calls of discovery, by Call.ChainKey
	probes      int                     // the runs of discovery so far
	successes   int                     // among them
	refusals    map[string]int          // how many tools refuse in each wording
	sampleFiles map[string]*Fact        // by extension
	err         error                   // the server is gone for good
}

// New returns a plan that holds a guess at each tool's arguments. It calls nothing.
func New(o Options) (*Plan, error) {
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	p := &Plan{
		options:     o,
		tried:       map[string]*reply.Reply{},
		refusals:    map[string]int{},
		sampleFiles: map[string]*Fact{},
	}
	if err := o.checkPatterns(); err != nil {
		return nil, err
	}
	p.addTools()
	if err := p.applyHints(); err != nil {
		return nil, err
	}
	return p, nil
}

// Err says why the server can no longer be called, or returns nil.
func (p *Plan) Err() error { return p.err }

// checkPatterns refuses a pattern that matches nothing: a misspelt --exclude
// would call the very tool that it is to spare.
func (o *Options) checkPatterns() error {
	names := o.Catalog.Names()
	for _, pattern := range slices.Concat(o.Include, o.Exclude) {
		matches := func(name string) bool { return catalog.MatchName([]string{pattern}, name) }
		if !slices.ContainsFunc(names, matches) {
			return fmt.Errorf("no tool matches %q; %s", pattern, text.Suggest(pattern, names))
		}
	}
	if len(names) > 0 && !slices.ContainsFunc(names, o.Takes) {
		return errors.New("--include and --exclude leave no tool")
	}
	return nil
}
