package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/result"
)

// generateOptions returns what the flags of generate and init both say.
func (s *settings) generateOptions() (generate.Options, error) {
	level := slices.Index(generate.Coverages, s.coverage)
	if level < 0 {
		return generate.Options{}, fmt.Errorf("unknown --coverage %q; %s", s.coverage, text.Suggest(s.coverage, generate.Coverages))
	}
	o, err := s.planOptions()
	return generate.Options{Coverage: generate.Coverage(level), Options: o}, err
}

// planOptions returns which tools to explore, and with which of the user's values.
func (s *settings) planOptions() (plan.Options, error) {
	o := plan.Options{Include: s.include, Exclude: s.exclude}
	var d source.Decoder
	for _, entry := range d.Entries(s.config.root.Get("values")) {
		o.Values = append(o.Values, plan.Hint{Name: entry.Key.Text, Value: entry.Value.JSON(), Place: entry.Key.Place()})
	}
	return o, d.Problems.Err()
}

// suiteOutputs are the outputs of a generated suite. Its folder knows which of
// the scenario files in it may be replaced.
func suiteOutputs(flag, folder string) []file.Output {
	return []file.Output{
		{Flag: flag, Path: folder, Files: "*.yaml"},
		{Flag: flag, Path: filepath.Join(folder, generate.SchemaFile), Kind: schemaFile},
	}
}

// suiteWriter has a generator write its suite, and says what it wrote.
type suiteWriter struct {
	*app
	generator *project.Generator
	folder    string
	mode      generate.Mode
	verbose   bool
}

func (w *suiteWriter) write(ctx context.Context) (*project.Generated, error) {
	w.warnAll(catalog.Messages(w.generator.Options.Catalog.Warnings))
	generated, err := w.generateWithProgress(ctx)
	if err != nil {
		return nil, err
	}
	w.warnAll(generated.Warnings)
	w.printFiles(generated)
	w.printUnexercised(generated)
	kept, _ := suite.Load(generated.Paths...) // run tells of a broken file
	for _, s := range kept {
		if tool := w.generator.WritingTool(&s); tool != "" && !s.MayWrite && s.Skip == "" {
			w.logf("warning: %s: %s may write; add \"mayWrite: true\" to the scenario\n", s.Place, tool)
		}
	}
	return generated, nil
}

func (w *suiteWriter) generateWithProgress(ctx context.Context) (*project.Generated, error) {
	o := &w.generator.Options
	if w.verbose {
		o.Progress = func(step string) { w.logf("%s\n", text.Line(step)) }
	} else if !fancy(w.stderr) {
		var stop func()
		o.Progress, stop = w.logSlowly()
		defer stop()
	} else {
		progress := w.startProgress()
		defer progress.stop()
		o.Progress = func(step string) { progress.count(result.Scenario{Name: secret.Redact(step)}) }
	}
	return w.generator.Write(ctx, w.folder, w.mode)
}

// logInterval is how often a pipe is told what is being tried.
const logInterval = 3 * time.Second

// logSlowly prints the latest step at intervals, so that a log names a tool that hangs.
func (a *app) logSlowly() (note func(string), stop func()) {
	var latest atomic.Pointer[string]
	var running sync.WaitGroup
	quit := make(chan struct{})
	running.Go(func() {
		tick := time.Tick(logInterval)
		for {
			select {
			case <-quit:
				return
			case <-tick:
			}
			if step := latest.Swap(nil); step != nil {
				a.logf("%s\n", text.Line(*step))
			}
		}
	})
	stop = func() {
		close(quit)
		running.Wait()
	}
	return func(step string) { latest.Store(&step) }, stop
}

func (w *suiteWriter) printFiles(generated *project.Generated) {
	saved := generated.Saved
	if w.mode == generate.Merge {
		w.printf("Added %s to %s.\n", text.Count(saved.Added, "new scenario"), w.folder)
	} else {
		w.printf("Generated %s for %s in %s: %s written, %d unchanged.\n",
			text.Count(generated.Scenarios, "scenario"), text.Count(len(generated.Tools), "tool"), w.folder,
			text.Count(len(saved.Written), "file"), len(saved.Unchanged))
	}
	if w.verbose {
		for _, path := range saved.Written {
			w.printf("  %s\n", path)
		}
	}
	w.paragraph("Kept as you edited them", saved.Kept, "Add what is new with --merge, or replace them with --force.")
	w.paragraph("For tools that the server no longer lists", saved.Stale, "Delete them if the tools are gone for good.")
}

// printUnexercised names the tools that were not called, or never with success.
func (w *suiteWriter) printUnexercised(generated *project.Generated) {
	if !w.generator.Live() {
		w.printf("\nNo server was called. Values marked \"guessed\" assert only a well-formed reply; --server finds real ones.\n")
		w.paragraph("Marked mayWrite", generated.Uncalled, "These run only under --allow-writes.")
		return
	}
	w.paragraph("Not called, as they may write", generated.Uncalled,
		"Pass --allow-writes to call them on scratch data, or list those that only read under readOnly in "+configName+".")
	var hints []string
	if len(generated.Unproven) > 0 {
		w.printf("\nNo call succeeded for %s:\n", text.Count(len(generated.Unproven), "tool"))
	}
	for _, group := range generated.UnprovenByProblem() {
		w.printf("  %s: %s\n", text.Line(group.Name), group.Problem)
		if group.Hint != "" {
			hints = append(hints, group.Hint)
		}
	}
	w.printSetting("Fill in arguments that work in "+configName+", and generate again:", "values:", "  ", hints)
	w.printSetting("The server refuses within successes. Check these lines, add them to "+configName+", and generate again:",
		"errorWhen:", "  - ", generated.ErrorWhen)
}

// printSetting prints lines for the config under their key, unless there are none.
func (w *suiteWriter) printSetting(advice, key, indent string, lines []string) {
	if len(lines) > 0 {
		w.printf("\n%s\n%s\n", advice, key)
	}
	for _, line := range lines {
		w.printf("%s%s\n", indent, text.Line(line))
	}
}

// paragraph prints a list with its remedy, unless it is empty.
func (a *app) paragraph(title string, items []string, remedy string) {
	if len(items) > 0 {
		a.printf("\n%s\n", text.Wrap(fmt.Sprintf("%s: %s.\n%s", title, text.Line(text.List(items, 50)), remedy), 110))
	}
}
