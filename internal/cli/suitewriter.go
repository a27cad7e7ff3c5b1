package cli

import (
	"context"

	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/result"
)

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
