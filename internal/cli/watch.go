package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/golden"
	"github.com/mcprove/mcprove/internal/feature/watch"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/server/address"
)

// keepRunning is run --watch. Each round resolves the settings and starts the
// server anew. Only the models' answers are kept, so nothing is paid for twice.
func (r *runCommand) keepRunning(cmd *cobra.Command, args []string, first *settings) error {
	ctx := cmd.Context()
	watcher, err := watch.New()
	if err != nil {
		return err
	}
	defer watcher.Close()
	scratch, err := os.MkdirTemp("", "mcprove-watch-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	round := func(s *settings) error {
		if !s.prompts.Offline && s.prompts.Answers == "" {
			s.prompts.Answers = filepath.Join(scratch, "answers.jsonl")
		}
		if err := watcher.Follow(watchScope(s)); err != nil {
			r.logf("warning: %v\n", err)
		}
		return r.once(ctx, s, commandLine(cmd, args))
	}
	r.logRoundError(ctx, round(first))
	for r.stdout.err == nil {
		changed, err := watcher.Wait(ctx, func() { r.logf("\nWatching for changes. Ctrl-C stops.\n") })
		if err != nil {
			return err
		}
		if fancy(r.stdout) {
			_, _ = io.WriteString(r.stdout, clearScreen)
		}
		r.logf("Changed: %s\n\n", text.List(fromHere(changed), 3))

		s, err := r.resolve(cmd, args)
		if err == nil {
			s.prompts.Refresh = false // the first round has asked again
			err = round(s)
			if t := watchedServer(s); t.URL != nil && t.Start == nil && s.mode != "mock" {
				r.logf("\nThe server was not restarted, so this may have tested its old code. " +
					"With --start COMMAND, mcprove restarts it.\n")
			}
		}
		r.logRoundError(ctx, err)
	}
	return exitNoVerdict
}

const clearScreen = "\x1b[H\x1b[2J"

func (r *runCommand) logRoundError(ctx context.Context, err error) {
	_, reported := errors.AsType[exit](err)
	if err != nil && !reported && ctx.Err() == nil {
		r.logf("error: %v\n", err)
	}
}

// watchedServer returns as much of the server as can be resolved. The run reports what is wrong with it.
func watchedServer(s *settings) address.Target {
	server, _ := s.resolveServer()
	target, _ := address.Resolve(server)
	return target
}

// watchScope returns what a run reads and writes, and where its server's source may be.
func watchScope(s *settings) watch.Scope {
	target := watchedServer(s)
	goldenDir := cmp.Or(s.golden, s.config.resolve(golden.DefaultDir))
	named := []string{
		s.config.path, goldenDir, s.mockData, s.systemFile, s.prompts.Descriptions, s.prompts.Baseline,
		target.File, target.Fixture,
	}
	scope := watch.Scope{
		Inputs:  slices.Concat(s.scenarioPaths, named, suite.CaseFiles(s.scenarioPaths...)),
		Sources: []string{s.config.dir, target.Dir},
		Outputs: append(slices.Clone(s.output.files), s.prompts.Answers),
	}
	for i, word := range target.Program() {
		path := word
		if !filepath.IsAbs(word) {
			path = filepath.Join(target.Dir, word)
		}
		switch info, err := os.Stat(path); {
		case err != nil:
		case i == 0: // a program that is built elsewhere
			scope.Inputs = append(scope.Inputs, path)
		case info.IsDir():
			scope.Sources = append(scope.Sources, path)
		default:
			scope.Sources = append(scope.Sources, filepath.Dir(path))
		}
	}
	return scope
}

func fromHere(paths []string) []string {
	here, _ := os.Getwd()
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, here+string(filepath.Separator))
	}
	return paths
}
