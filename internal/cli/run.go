package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcprove/mcprove"
	"github.com/mcprove/mcprove/internal/secret"
	"github.com/mcprove/mcprove/result"
)

func init() { register(newRun) }

type runCommand struct {
	*app
	suite  suiteFlags
	calls  callFlags
	replay replayFlags
	models modelFlags
	output outputFlags
	line   []string // the command as typed, for the hint that repeats it
}

func newRun(a *app) *cobra.Command {
	r := &runCommand{app: a}
	cmd := &cobra.Command{
		Use: "run [PATH...]", GroupID: groupTest,
		Short: "Run call scenarios and measure hit rates",
		Long: `Run the scenarios in the given files and folders, or those that mcprove.yaml names.

The exit code is 0 if all that ran passed, 1 if a scenario failed, and 2 if there
is no verdict: a broken file, nothing to run, no server or no answers.`,
		Example: `  mcprove run
  mcprove run scenarios --server "python server.py"
  mcprove run --model claude-sonnet-5-5 --runs auto --output run.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.suite.configure(a, cmd, args); err != nil {
				return err
			}
			if err := r.output.check(); err != nil {
				return err
			}
			r.line = a.commandLine(cmd, args)
			return r.once(cmd.Context())
		},
	}
	r.suite.register(cmd)
	r.calls.register(cmd)
	r.replay.register(cmd)
	r.models.register(cmd)
	r.output.register(cmd)
	return cmd
}

func (r *runCommand) settings() (c mcprove.Config, err error) {
	// A mock run must not need the server's variables.
	if c.ReadOnly, c.Strict = r.config.readOnly, r.calls.strict; !r.replay.mock() {
		if c, err = r.calls.config(r.app); err != nil {
			return c, err
		}
	}
	if c.Prompts, err = r.models.prompts(r.app); err != nil {
		return c, err
	}
	return c, r.replay.apply(&c)
}

func (r *runCommand) once(ctx context.Context) error {
	config, err := r.settings()
	if err != nil {
		return err
	}
	progress := r.startProgress()
	defer progress.stop()
	config.Progress = progress.update
	runner, startErr := mcprove.New(config) // the server boots while the files load
	if startErr == nil {
		defer runner.Close()
	}
	scenarios, _, err := r.suite.load()
	if err != nil {
		return err
	} else if startErr != nil {
		return startErr
	}
	run, err := runner.Run(ctx, scenarios...)
	progress.stop()
	for _, word := range r.line {
		run.Command = append(run.Command, secret.Redact(word))
	}
	if err := r.output.write(r.app, run); err != nil {
		return err
	}
	return r.conclude(run, err)
}

// conclude turns a run that has been reported, and its error, into an exit code.
func (a *app) conclude(run *result.Run, err error) error {
	switch verdict := run.Summary.Verdict; {
	case run.Interrupted:
		return exitInterrupted
	case verdict == result.Fail:
		if err != nil {
			a.logf("error: %v\n", err)
		}
		return exitFailed
	case err != nil:
		return err
	case verdict == result.Error:
		return exitNoVerdict
	case verdict == result.Skipped:
		return errors.New("every scenario was skipped, so nothing was tested")
	}
	return nil
}

// commandLine returns what the user typed, less what chooses scenarios or reports.
func (a *app) commandLine(cmd *cobra.Command, args []string) []string {
	words := append([]string{"mcprove", cmd.Name()}, args...)
	dropped := []string{"only", "shard", "watch", "output", "format", "pretty"}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains(a.typed, f.Name) || slices.Contains(dropped, f.Name) {
			return
		}
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case f.NoOptDefVal == "":
				words = append(words, "--"+f.Name, value)
			case value == f.NoOptDefVal:
				words = append(words, "--"+f.Name)
			default:
				words = append(words, "--"+f.Name+"="+value)
			}
		}
	})
	return words
}
