package project

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/scenario"
)

// Generator writes a suite for a server or its description. The caller may
// still change its Options, in view of the tools, before it calls Write.
type Generator struct {
	Options generate.Options
	host    *session.Host // nil if only a description file was read
}

// ToolSource says where a Generator finds the tools.
type ToolSource struct {
	// File, if set, is a description in the given Format.
	File, Format string
	// WithServer calls the server though there is a File.
	WithServer bool
}

// OpenGenerator finds the tools, and the server to call if there is one. It
// opens the model that the options name. The caller must Close it.
func OpenGenerator(ctx context.Context, s Settings, from ToolSource, o generate.Options) (*Generator, error) {
	g := &Generator{Options: o}
	g.Options.ReadOnly = s.ReadOnly
	g.Options.AllowWrites = s.AllowWrites
	g.Options.Isolate = s.Isolate
	g.Options.SampleFiles = true
	var err error
	if o.ModelName != "" {
		g.Options.Model, err = provider.Open(o.ModelName, s.Prompts.Defined)
		if err != nil {
			return nil, err
		}
	}
	if from.File != "" {
		g.Options.Catalog, err = catalog.ReadAs(from.File, from.Format)
		if err != nil || !from.WithServer {
			return g, err
		}
	}
	g.host, err = s.startHost()
	if err != nil {
		return nil, err
	}
	listed, err := describe(ctx, g.host)
	if err != nil {
		g.Close()
		return nil, err
	}
	if g.Options.Catalog == nil {
		g.Options.Catalog = listed
	} else if g.Live() {
		g.Options.Catalog.Confirm(listed)
	}
	return g, nil
}

// Close ends the connection and the server's processes.
func (g *Generator) Close() {
	if g.host != nil {
		g.host.Close()
	}
}

// Live reports whether there is a server to call.
func (g *Generator) Live() bool { return g.host != nil && g.host.Live() }

// Generated is a suite that has been written.
type Generated struct {
	*generate.Suite
	Saved *generate.Saved
	// Paths are the files that hold the suite now.
	Paths []string
}

// Write generates the suite into a folder.
func (g *Generator) Write(ctx context.Context, dir string, mode generate.Mode) (*Generated, error) {
	folder, err := generate.OpenFolder(dir, mode, g.Options.Catalog.Names())
	if err != nil {
		return nil, err
	}
	o := g.Options
	if g.Live() {
		disconnect := o.Connect(g.host)
		defer disconnect()
	}
	o.Finished = folder.Write
	generated, err := generate.Generate(ctx, o)
	saved, closeErr := folder.Close()
	if err := cmp.Or(err, closeErr); err != nil {
		return nil, err
	}
	paths := slices.Concat(saved.Written, saved.Unchanged, saved.Kept)
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Stat(path) // its scenarios may have moved to another file
		return err != nil
	})
	slices.Sort(paths)
	return &Generated{Suite: generated, Saved: saved, Paths: paths}, nil
}

// WritingTool returns a tool that a scenario calls and that is not known to be
// read-only today, though it may have been when the file was written.
func (g *Generator) WritingTool(s *scenario.Scenario) string {
	for _, step := range suite.AllSteps(s) {
		if tool := g.Options.Catalog.Tool(step.Tool); tool != nil && !tool.ReadOnly(g.Options.ReadOnly) {
			return tool.Name
		}
	}
	return ""
}

// Runnable returns the generated call scenarios, and none that a person wrote.
// One whose tool may write is marked so.
func (g *Generator) Runnable(generated *Generated) ([]scenario.Scenario, error) {
	scenarios, err := suite.Load(generated.Paths...)
	if err != nil {
		return nil, err
	}
	scenarios = callScenarios(scenarios)
	for i := range scenarios {
		s := &scenarios[i]
		s.MayWrite = s.MayWrite || g.WritingTool(s) != ""
	}
	return scenarios, nil
}
