package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/golden"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/report"
)

func init() { register(newRecord) }

type recordCommand struct {
	*app
	options            options
	replayFile, accept string
	incremental, prune bool
}

func newRecord(a *app) *cobra.Command {
	r := &recordCommand{app: a}
	cmd := &cobra.Command{
		Use:     "record [PATH...]",
		GroupID: groupTest,
		Short:   "Save the server's replies as golden files and logs",
		Long: `Run the call scenarios and save each reply as a golden file. A crash, a timeout or
a step whose assertions fail is never saved. Each file remembers its masks.
A scenario that is isolated or only reads runs twice, to find what varies.`,
		Example: `  mcprove record
  mcprove record --only 'list users' --fuzzy-match 'elapsed,$.users[*].lastSeen'
  mcprove record --export log.json`,
		RunE: r.run,
	}
	o, f := &r.options, cmd.Flags()
	o.addSuiteFlags(f)
	o.addCallFlags(f)
	f.StringVarP(&o.golden, "golden", "g", "", "the `folder` of the golden files (default golden)")
	f.BoolVarP(&r.incremental, "incremental", "i", false, "record only the steps that are new or edited")
	f.StringArrayVar(&o.fuzzy, "fuzzy-match", nil,
		"mask these `fields` too: names or JSONPaths with commas between, or one /regex/ for text (repeatable)")
	f.StringArrayVar(&o.keep, "keep", nil, "compare these `fields` exactly, though they look like ids or times (repeatable)")
	f.StringArrayVar(&o.anyOrder, "any-order", nil,
		"ignore the order of these `lists`: names or JSONPaths, or $ for the reply itself (repeatable)")
	f.Float64Var(&o.tolerance, "tolerance", 0, "allow this relative `difference` in numbers that are not integers, such as 1e-9")
	f.StringVar(&r.accept, "accept", "", "save only scenarios whose name matches this `regex`, after running those before them")
	f.BoolVar(&o.exact, "exact", false, "do not mask timestamps, UUIDs and ids")
	f.BoolVar(&r.prune, "prune", false, "remove the golden files that belong to no step")
	f.StringVar(&o.export, "export", "", "also write an execution log to this `file`")
	f.StringVar(&r.replayFile, "mock-data", "", "also write the calls to this `file` as JSON Lines, for mcpmock")
	f.BoolVarP(&o.output.verbose, "verbose", "v", false, "show every call and reply")
	markPaths(f, "golden", "export")
	markSettings(f, "fuzzy-match", "keep", "any-order", "tolerance", "exact", "verbose")
	return cmd
}

func (r *recordCommand) run(cmd *cobra.Command, args []string) error {
	s, err := r.options.resolveSuite(cmd, args)
	if err != nil {
		return err
	}
	o, err := r.recordOptions(s)
	if err != nil {
		return err
	}
	suite, err := s.selection().Load()
	if err != nil {
		return err
	}
	ps, err := s.project(needs{server: true})
	if err != nil {
		return err
	}
	release, err := s.guard(ps, []file.Output{
		goldenFolder(cmp.Or(ps.Golden, ps.GoldenDir)),
		{Flag: "--export", Path: o.Log, Kind: executionLog},
		{Flag: "--mock-data", Path: o.Replay, Kind: replayFile},
	})
	if err != nil {
		return err
	}
	defer release()
	progress := r.startProgress()
	defer progress.stop()
	ps.Progress = progress.update
	p, err := project.Open(ps)
	if err != nil {
		return err
	}
	defer p.Close()

	recorded, writeErr := p.Record(cmd.Context(), suite, o)
	progress.stop()
	if recorded == nil {
		return writeErr
	}
	run := recorded.Run
	run.Command = p.Secrets().RedactArgs(commandLine(cmd, args))
	if err := report.Terminal(r.stdout, run, r.forStdout(report.Options{Verbose: s.output.verbose})); err != nil {
		return err
	}
	if run.Error != "" {
		return recorded.RunErr
	}
	r.listFiles(s, recorded)
	inFull := typedFlags(cmd, func(flag string) bool { return flag != "incremental" && flag != "prune" })
	r.tellSpared(recorded, p.Secrets().RedactArgs(slices.Concat([]string{"mcprove", "record"}, args, inFull)))
	if writeErr != nil || len(run.Scenarios) == 0 { // with --incremental, none may have been due
		return writeErr
	}
	return r.conclude(run, recorded.RunErr)
}

func (r *recordCommand) recordOptions(s *settings) (project.RecordOptions, error) {
	own, _ := s.config.ownScenarios()
	o := project.RecordOptions{
		Golden:     golden.Recording{Incremental: r.incremental},
		Log:        s.export,
		Replay:     r.replayFile,
		Prune:      r.prune,
		WholeSuite: slices.Equal(own, s.scenarioPaths),
	}
	if s.origins["exact"] != fromDefault {
		o.Golden.Exact = &s.exact
	}
	o.Elsewhere = s.selection()
	o.Elsewhere.Paths = append(own, s.config.dir)
	for _, path := range s.scenarioPaths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			o.Elsewhere.Paths = append(o.Elsewhere.Paths, filepath.Dir(path))
		}
	}
	o.Elsewhere.Paths = slices.Compact(slices.Sorted(slices.Values(o.Elsewhere.Paths)))
	if !(s.tolerance >= 0 && s.tolerance < 1) {
		return o, fmt.Errorf("--tolerance is %v; it is a relative difference from 0 to below 1, such as 1e-9", s.tolerance)
	}
	if s.origins["tolerance"] != fromDefault {
		o.Golden.Tolerance = &s.tolerance
	}
	if r.accept != "" {
		var err error
		o.Accept, err = regexp.Compile(r.accept)
		if err != nil {
			return o, fmt.Errorf("--accept needs a regular expression: %w", err)
		}
	}
	return o, cmp.Or(
		parseFields(&o.Golden.Fuzzy, "--fuzzy-match", s.fuzzy, golden.ParseFields),
		parseFields(&o.Golden.Keep, "--keep", s.keep, golden.ParseFields),
		parseFields(&o.Golden.AnyOrder, "--any-order", s.anyOrder, golden.ParseLists),
	)
}

// parseFields reads the values of a flag. An empty one gives an empty list, which is not nil.
func parseFields(into *[]string, flag string, lists []string, parse func(string) ([]string, error)) error {
	for _, list := range lists {
		fields, err := parse(list)
		if err != nil {
			return fmt.Errorf("%s %w", flag, err)
		}
		*into = append(fields, *into...)
	}
	return nil
}

// tellSpared says what --incremental did not save, and which command would.
func (r *recordCommand) tellSpared(rec *project.Recorded, command []string) {
	if len(rec.LeftAlone) > 0 {
		r.printf("--incremental left %s alone, as the steps were not edited.\n", text.Count(len(rec.LeftAlone), "changed reply"))
	}
	if rec.NotCalled > 0 {
		r.printf("--incremental did not run %s, so any changed reply there is left alone.\n", text.Count(rec.NotCalled, "unedited scenario"))
	}
	if len(rec.LeftAlone)+rec.NotCalled > 0 {
		r.printf("Accept changed replies: %s\n", text.Shell(command...))
	}
}

// listFiles says what became of each file.
func (r *recordCommand) listFiles(s *settings, rec *project.Recorded) {
	list := func(fate string, paths []string) {
		for _, path := range slices.Sorted(slices.Values(paths)) {
			r.printf("%-9s %s\n", fate, path)
		}
	}
	if len(rec.Run.Scenarios) > 0 {
		r.printf("\n")
	}
	list("new", rec.New)
	list("changed", rec.Changed)
	list("differs", rec.LeftAlone)
	counts := fmt.Sprintf("%d new, %d changed, %d unchanged", len(rec.New), len(rec.Changed), rec.Unchanged)
	if len(rec.LeftAlone) > 0 {
		counts += fmt.Sprintf(", %d left alone", len(rec.LeftAlone))
	}
	switch {
	case len(rec.Orphans) == 0:
	case rec.Pruned:
		list("removed", rec.Orphans)
		counts += fmt.Sprintf(", %d removed", len(rec.Orphans))
	default:
		list("orphaned", rec.Orphans)
		counts += fmt.Sprintf(", %d orphaned (--prune removes them)", len(rec.Orphans))
	}
	r.printf("Golden files in %s: %s.\n", rec.Dir, counts)
	for _, warning := range rec.Warnings {
		r.printf("warning: %s\n", text.Line(warning))
	}

	if rec.Run.Summary.KnownFailures > 0 {
		r.printf("The golden files of known failures were left as they are.\n")
	}
	if rec.Run.Summary.Failed+rec.Run.Summary.Errors > 0 {
		r.printf("Steps that did not pass were not saved.\n")
	} else if len(rec.New) > 0 && s.config.root.Get("golden") == nil {
		r.printf("To check against them, run with --golden %s%s, or set \"golden\" in %s.\n",
			text.Shell(rec.Dir), s.typedAllowWrites(), configName)
	}
	for _, export := range rec.Exports {
		dropped := ""
		if export.Dropped {
			dropped = ", and dropped those of scenarios that are not in this suite"
		}
		r.printf("Wrote %s to %s%s.\n", text.Count(export.Calls, "call"), export.Path, dropped)
	}
}
