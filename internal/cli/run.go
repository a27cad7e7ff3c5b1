package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/format/runfile"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

func init() { register(newRun) }

type runCommand struct {
	*app
	options options
	watch   bool
	// failedPath is that of --failed. It is read once, as the run may replace it.
	failedPath string
	failed     *runfile.File
}

func newRun(a *app) *cobra.Command {
	r := &runCommand{app: a}
	cmd := &cobra.Command{
		Use:     "run [PATH...]",
		GroupID: groupTest,
		Short:   "Run call scenarios and measure hit rates",
		Long: `Run the scenarios in the given files and folders, or those that mcprove.yaml names.
A Python file runs if it is named, or if mcprove.yaml lists it.

The exit code is 0 if all that ran passed, 1 if a scenario failed, and 2 if there
is no verdict: a broken file, nothing to run, no server or no answers.`,
		Example: `  mcprove run
  mcprove run scenarios --server "python server.py"
  mcprove run --model claude-sonnet-5-5 --runs auto --output run.json --output report.html
  mcprove run tests/test_shop.py --runs 5 --diagnose
  mcprove run --baseline baseline.jsonl
  mcprove run --failed run.json --failures-only
  mcprove run --watch`,
		RunE: r.run,
	}
	o, f := &r.options, cmd.Flags()
	o.addSuiteFlags(f)
	f.Var(&o.shard, "shard", `run only part I of N of the suite; "report" merges the parts`)
	f.StringVar(&r.failedPath, "failed", "", "take only the scenarios that did not pass in this run `file`")
	f.BoolVar(&r.watch, "watch", false, "run again when a scenario or the server's source changes")
	o.addCallFlags(f)
	o.addReplayFlags(f)
	o.addPromptFlags(f)
	o.addVerdictFlags(f)
	o.output.addFlags(cmd)
	o.output.addFailuresOnly(cmd)
	markSettings(f, "shard", "format", "pretty", "verbose", "failures-only")
	markPaths(f, "output")
	return cmd
}

func (r *runCommand) run(cmd *cobra.Command, args []string) error {
	s, err := r.resolve(cmd, args)
	if err == nil && r.watch {
		return r.keepRunning(cmd, args, s)
	}
	if err == nil {
		err = r.once(cmd.Context(), s, commandLine(cmd, args))
	}
	r.annotateProblems(err)
	return err
}

func (r *runCommand) resolve(cmd *cobra.Command, args []string) (*settings, error) {
	s, err := r.options.resolveSuite(cmd, args)
	if err != nil {
		return nil, err
	}
	if s.dryRun && (s.typed("format") || s.typed("output")) {
		return nil, errors.New("--dry-run prints an estimate and makes no report; leave out --format and --output")
	}
	if s.typed("failed") && r.failed == nil {
		if r.failedPath == "" {
			return nil, errors.New(`--failed needs a run file; "mcprove run --output run.json" writes one`)
		}
		run, err := runfile.Read(r.failedPath)
		if err != nil {
			return nil, fmt.Errorf("--failed: %w", err)
		}
		r.failed = &runfile.File{Path: r.failedPath, Run: run}
	}
	s.failed = r.failed
	s.output.earlier = r.failedPath
	return s, s.output.check()
}

// once runs the suite and reports it. line is the command that would repeat it.
func (r *runCommand) once(ctx context.Context, s *settings, line []string) error {
	ps, err := s.project(needs{server: true, models: true})
	if err != nil {
		return err
	}
	var reports []file.Output
	if !s.dryRun { // which leaves the config's outputs alone
		reports = outputFiles(s.output.files, runReport)
	}
	release, err := s.guard(ps, reports)
	if err != nil {
		return err
	}
	defer release()
	progress := r.startProgress()
	defer progress.stop()
	ps.Progress = progress.update
	ps.Prompts.Shards = s.shard.count

	suite, err := s.open(ctx, ps)
	defer suite.close()
	if err != nil {
		return err
	}
	suite.parts.Introduce(suite.All)
	p := suite.parts.First()
	scenarios := suite.Chosen
	var shard *result.Shard
	if s.shard.count > 0 {
		scenarios, shard = runfile.Split(scenarios, s.shard.index, s.shard.count, ps.Prompts.Models)
	}
	if s.dryRun {
		progress.stop()
		return r.estimate(ctx, suite.parts, scenarios)
	}

	run, runErr := suite.parts.Run(ctx, scenarios)
	progress.stop()
	if s.output.verbose {
		suite.noteOutput(run)
	}
	run.Shard = shard
	for _, note := range suite.Notes {
		run.Notes = append(run.Notes, p.Secrets().Redact(note))
	}
	if len(suite.Chosen) == len(suite.All) {
		for _, path := range p.Secrets().RedactArgs(s.scenarioPaths) {
			run.Paths = append(run.Paths, filepath.ToSlash(path))
		}
	}
	run.Command = p.Secrets().RedactArgs(line)
	// Whether anything was tested is a question for all the shards together.
	idle := s.shard.count > 1 && run.Summary.Verdict == result.Skipped
	if idle {
		run.Notes = append(run.Notes, fmt.Sprintf("Shard %s has nothing to run.", &s.shard))
	}
	if err := s.output.write(r.app, run); err != nil || idle {
		return err
	}
	return r.conclude(run, runErr)
}

func (r *runCommand) estimate(ctx context.Context, parts *project.Parts, scenarios []scenario.Scenario) error {
	estimates, err := parts.Estimate(ctx, scenarios)
	if err != nil {
		return err
	}
	for _, e := range estimates {
		err = errors.Join(err, r.printEstimate(e))
	}
	return err
}

func (r *runCommand) printEstimate(e *project.Estimate) error {
	if e.Gate == nil {
		r.printf("%s", report.Estimate(e.Scenarios, e.Likely, e.Most, report.AllHit, provider.PriceAdvice))
		return nil
	}
	r.printf("%s\n", report.Estimate(e.Scenarios, e.Likely, e.Most, report.NoneWorse, provider.PriceAdvice))
	r.printf("%s", report.Changes(e.Gate))
	if e.Unjudged != "" {
		return errors.New(e.Unjudged + `; run "mcprove baseline" with the same settings`)
	}
	return nil
}
