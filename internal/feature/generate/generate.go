// Package generate writes a suite for a server: green on a healthy one, red on
// a broken one, and harmless.
//
// A plan.Plan has one call that works for each tool. This package varies that
// call (variations.go), watches each variation twice (watch.go), and asserts what
// it saw or, where that was a fault, what the schema promises (judge.go).
package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/model"
)

// Coverage says how many variations of a call are written.
type Coverage int

// Each level includes those before it.
const (
	Basic Coverage = iota
	Full
	EdgeCases
)

// Coverages holds the names of the levels, in order.
var Coverages = []string{"basic", "full", "edge-cases"}

// Options says what to generate.
type Options struct {
	plan.Options
	Coverage Coverage
	Isolate  bool // each scenario will have a server of its own

	Model     model.Model // proposes arguments and writes prompts; may be nil
	ModelName string
	Prompts   int // phrasings for each tool

	// Finished, if set, gets each file as soon as it is whole.
	Finished func(File) error
}

// Suite sums up the files that were generated.
type Suite struct {
	Tools     []string  // that have scenarios
	Uncalled  []string  // that may write, and so were not called
	Unproven  []Finding // that were called and never succeeded
	Findings  []Finding // the scenarios that fail today
	Warnings  []string
	ErrorWhen []string // entries that would tell the refusals which came as successes
	Scenarios int
	// OverMemory says that a call took the server past its limit on memory.
	OverMemory bool
}

// UnprovenByProblem returns Unproven with one entry for many tools that are refused in
// the same words, even without arguments. That has one cause, which no value mends.
func (s *Suite) UnprovenByProblem() []Finding {
	const many, named = 4, 3
	var findings []Finding
	for _, f := range s.Unproven {
		var names []string
		withoutArguments := false
		for _, other := range s.Unproven {
			if other.Problem == f.Problem {
				names = append(names, other.Name)
				withoutArguments = withoutArguments || other.Hint == ""
			}
		}
		switch {
		case len(names) < many || !withoutArguments:
			findings = append(findings, f)
		case names[0] == f.Name:
			findings = append(findings, Finding{Name: text.List(names, named), Problem: f.Problem})
		}
	}
	return findings
}

// File is the scenarios of one file.
type File struct {
	Name      string // less its extension
	Comment   string
	Scenarios []Scenario
}

// Scenario is one YAML document.
type Scenario struct {
	Name string
	YAML []byte
}

// Finding is something that went wrong with a scenario or a tool.
type Finding struct {
	Name, Problem string
	Hint          string // the line under "values" to fill in, if one could help
}

type generator struct {
	Options
	plan     *plan.Plan
	history  map[string]*history // by plan.Call.ChainKey
	suite    Suite
	onlyOnce []string // the tools whose scenarios need clean data
}

// Generate plans a suite. It calls a tool that may write only if o allows it.
func Generate(ctx context.Context, o Options) (*Suite, error) {
	g, err := newGenerator(o)
	if err != nil {
		return nil, err
	}
	prompts, err := g.askModel(ctx)
	if err != nil {
		return nil, err
	}
	if g.Server != nil {
		if err := g.explore(ctx); err != nil {
			return nil, err
		}
	}
	if err := g.writeAll(ctx, prompts); err != nil {
		return nil, err
	}
	if g.suite.Scenarios == 0 {
		return nil, fmt.Errorf("no scenario could be written: %s", text.List(g.suite.Warnings, 5))
	}
	if len(g.onlyOnce) > 0 && !g.Isolate {
		g.warn("the scenarios of %s make what no tool removes, and so need clean data for each run; "+
			"have the server keep its data in %s", text.List(g.onlyOnce, 5), address.ScratchReference)
	}
	g.suite.ErrorWhen = g.plan.ErrorWhen
	return &g.suite, nil
}

func newGenerator(o Options) (*generator, error) {
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	if o.Finished == nil {
		o.Finished = func(File) error { return nil }
	}
	c := o.Catalog
	if len(c.Names())+len(c.Resources)+len(c.ResourceTemplates)+len(c.Prompts) == 0 {
		return nil, errors.New("the server lists no tools, so there is nothing to generate")
	}
	p, err := plan.New(o.Options)
	if err != nil {
		return nil, err
	}
	return &generator{Options: o, plan: p, history: map[string]*history{}, suite: Suite{Warnings: p.Warnings}}, nil
}

// explore watches the reads before any write has left a trace, and then the
// writes: on clean data, from the last tool to the first.
func (g *generator) explore(ctx context.Context) error {
	g.plan.DiscoverReads(ctx)
	if !g.AllowWrites {
		if err := g.askModelAgain(ctx); err != nil {
			return err
		}
	}
	for _, t := range g.plan.Tools {
		g.watch(ctx, t, 1, false)
	}
	if g.AllowWrites {
		g.plan.DiscoverWrites(ctx)
		if err := g.askModelAgain(ctx); err != nil {
			return err
		}
		g.Server.Renew()
		for _, t := range slices.Backward(g.plan.Tools) {
			g.watch(ctx, t, 1, true)
		}
	}
	if len(g.history) > 0 && !g.Isolate {
		g.Server.Renew()
	}
	return nil
}

// writeAll watches each tool a second time, on clean data and in the other
// order, and hands its file over at once.
func (g *generator) writeAll(ctx context.Context, prompts []File) error {
	for _, t := range g.plan.Tools {
		if g.Server != nil {
			g.watch(ctx, t, 2, g.AllowWrites)
		}
		if err := cmp.Or(ctx.Err(), g.plan.Err()); err != nil {
			return err
		}
		if err := g.write(t); err != nil {
			return err
		}
	}
	for _, f := range append(g.offerings(ctx), prompts...) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := g.finish(f); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) warn(format string, args ...any) {
	g.suite.Warnings = append(g.suite.Warnings, fmt.Sprintf(format, args...))
}
