// Package cli is the mcprove command, with one file for each subcommand. A command
// resolves its flags, the environment and mcprove.yaml, calls project, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/base/version"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/internal/server/child"
	"github.com/mcprove/mcprove/internal/server/scratch"
)

// exit is an error that has been reported, and only sets the exit code. Any
// other error is printed and means that there is no verdict.
type exit int

const (
	exitFailed      exit = 1
	exitNoVerdict   exit = 2
	exitInterrupted exit = 130
)

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// app is what the commands share.
type app struct {
	stdin  io.Reader
	stdout *checkedWriter
	stderr io.Writer
}

// The groups of the help page.
const (
	groupStart     = "Start"
	groupTest      = "Test"
	groupImprove   = "Improve"
	groupReplay    = "Replay"
	groupReference = "Reference"
)

var commands []func(*app) *cobra.Command

// register adds a command. Each command's file calls it in init.
func register(command func(*app) *cobra.Command) { commands = append(commands, command) }

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "mcprove",
		Short: "Test MCP servers: what they answer, and whether models use them correctly",
		Example: `  mcprove init --server "python server.py"
  mcprove run`,
		Version: version.String(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("mcprove {{.Version}}\n")
	root.Flags().BoolP("version", "V", false, "print the version")
	root.SetFlagErrorFunc(flagError)
	useFlagSections(root)
	for _, group := range []string{groupStart, groupTest, groupImprove, groupReplay, groupReference} {
		root.AddGroup(&cobra.Group{ID: group, Title: group + ":"})
	}
	root.SetHelpCommandGroupID(groupReference)
	for _, command := range commands {
		cmd := command(a)
		cmd.Flags().SortFlags = false
		root.AddCommand(cmd)
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	return root
}

func flagError(cmd *cobra.Command, err error) error {
	if name, ok := strings.CutPrefix(err.Error(), "unknown flag: --"); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := text.Nearest(name, names); near != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, near)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// noArgs refuses an argument, which is most likely a server without its flag.
func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments; to name a server, write --server %s", cmd.Name(), text.Shell(strings.Join(args, " ")))
	}
	return nil
}

// reportTime is how long an interrupted command has to report and to stop its server.
const reportTime = 1500 * time.Millisecond

// Main runs the command and returns its exit code. The first interrupt stops
// new work and lets the command report; the second returns at once.
func Main(args []string) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe becomes a write error, so that children are still stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	child.AdoptStrays()
	defer scratch.RemoveAll()
	defer child.KillAll()
	teardownChanges := make(chan int)
	ctx = session.WatchTeardowns(ctx, func(delta int) { teardownChanges <- delta })
	done := make(chan int, 1)
	a := &app{stdin: os.Stdin, stdout: &checkedWriter{stream: os.Stdout}, stderr: os.Stderr}
	go func() { done <- execute(ctx, a, args) }()
	var first time.Time
	var teardowns int            // that are running; they have all the time that their steps allow
	var overdue <-chan time.Time // some work heeds no context, such as a blocked read
	for {
		select {
		case code := <-done:
			return code
		case delta := <-teardownChanges:
			teardowns += delta
			if ctx.Err() != nil {
				overdue = time.After(reportTime)
			}
		case <-overdue:
			if teardowns == 0 {
				return a.leaveUnreported()
			}
		case <-signals:
			// One request can arrive twice: timeout(1) signals a process and then its group.
			if ctx.Err() == nil {
				first = time.Now()
				overdue = time.After(reportTime)
				cancel()
			} else if time.Since(first) > 50*time.Millisecond {
				return a.leaveUnreported()
			}
		}
	}
}

// leaveUnreported names the kept scratch folders, as no report will, and returns the exit code.
func (a *app) leaveUnreported() int {
	for _, path := range scratch.Kept() {
		a.logf("A scratch folder is kept: %s\n", path)
	}
	return int(exitInterrupted)
}

func execute(ctx context.Context, a *app, args []string) int {
	root := newRoot(a)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if _, reported := errors.AsType[exit](err); a.stdout.err != nil && (err == nil || reported) {
		err = a.stdout.err // a verdict that nobody could read is none
	}
	code, reported := errors.AsType[exit](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return int(exitInterrupted)
	case reported:
		return int(code)
	}
	a.logf("error: %v\n", err)
	return int(exitNoVerdict)
}
