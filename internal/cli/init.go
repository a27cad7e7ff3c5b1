package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/run/engine"
	"github.com/mcprove/mcprove/internal/server/address"
)

func init() { register(newInit) }

type initCommand struct {
	*app
	options options
	force   bool
	answers *bufio.Reader // nil without a terminal

	// The tools whose names suggest that they only read, by whether a person has said so.
	confirmed, unconfirmed []string
	isolate                isolateOffer
}

func newInit(a *app) *cobra.Command {
	i := &initCommand{app: a}
	cmd := &cobra.Command{
		Use:     "init",
		GroupID: groupStart,
		Args:    noArgs,
		Short:   "Write mcprove.yaml and a first suite, and run it",
		Long: `Write mcprove.yaml and a first suite for a server, and run it. Without --server, look
for the server in .mcp.json and the like, and then offer the one of pyproject.toml or
package.json. Only tools that are known to be read-only are called, unless
--allow-writes is given.`,
		Example: `  mcprove init --server "python server.py"
  mcprove init --server https://mcp.example.com/mcp --header 'Authorization: Bearer ${env.TOKEN}'
  mcprove init`,
		RunE: i.run,
	}
	i.options.addGeneratorFlags(cmd.Flags())
	cmd.Flags().BoolVar(&i.force, "force", false, "replace "+configName+", and generated files that were edited")
	return cmd
}

func (i *initCommand) run(cmd *cobra.Command, _ []string) error {
	ctx := cmd.Context()
	if terminalWidth(i.stdin) > 0 && terminalWidth(i.stdout) > 0 {
		i.answers = bufio.NewReader(i.stdin)
	}
	s, newConfig, err := i.resolve(cmd)
	if err != nil {
		return err
	}
	o, err := s.generateOptions()
	if err != nil {
		return err
	}
	ps, err := s.project(needs{server: true, models: true})
	if err != nil {
		return err
	}
	release, err := i.guard(s, ps, newConfig)
	if err != nil {
		return err
	}
	defer release()
	generator, err := project.OpenGenerator(ctx, ps, project.ToolSource{}, o)
	if err != nil {
		return err
	}
	defer generator.Close()
	if newConfig {
		if err := i.offerReaders(ctx, &generator.Options); err != nil {
			return err
		}
		generator.Options.ReadOnly = i.confirmed
		ps.ReadOnly = i.confirmed
		if err := i.offerIsolate(ctx, s); err != nil {
			return err
		}
		ps.Isolate = ps.Isolate || i.isolate.accepted
		generator.Options.Isolate = ps.Isolate
	}

	w := suiteWriter{app: i.app, generator: generator, folder: s.config.scenarioFolder()}
	if i.force {
		w.mode = generate.Force
	}
	generated, err := w.write(ctx)
	if err != nil {
		return err
	}
	generator.Close() // the suite runs on a server of its own
	if newConfig {
		if err := i.writeConfig(cmd, s); err != nil {
			return err
		}
	}
	switch {
	case !generator.Live():
	case len(generated.Uncalled) < len(generated.Tools):
		err = i.runSuite(ctx, ps, generator, generated)
	default:
		i.printf("\nNothing was run, as no tool is known to be read-only.\n")
	}
	i.printNext(s, generator.Live())
	return err
}

// resolve returns settings that name a server, and whether a config is to be written for it.
func (i *initCommand) resolve(cmd *cobra.Command) (s *settings, newConfig bool, err error) {
	s, err = i.options.resolve(cmd)
	if err != nil {
		return nil, false, err
	}
	exists := s.config.path != ""
	if exists && s.namesServer() && !s.typed("server") {
		return s, false, nil
	}
	if exists && !i.force {
		return nil, false, fmt.Errorf(
			`%s is already there; name the server in it and run "mcprove generate", or replace it with --force`, s.config.path)
	}
	s.config = &config{path: cmp.Or(s.config.path, configName), dir: s.config.dir}
	if !s.namesServer() {
		s.server.address, err = i.findServer(cmd.Context(), s.config)
	}
	return s, true, err
}

// guard spares the server's files. A config that is to be replaced has been read as one.
func (i *initCommand) guard(s *settings, ps project.Settings, newConfig bool) (release func(), err error) {
	outputs := suiteOutputs("init", s.config.scenarioFolder())
	if !newConfig {
		return s.guard(ps, outputs)
	}
	outputs = append(outputs,
		file.Output{Flag: "init", Path: s.config.path},
		file.Output{Flag: "init", Path: filepath.Join(s.config.dir, configSchemaFile), Kind: schemaFile})
	if err := s.checkOutsideFixture(outputs); err != nil {
		return nil, err
	}
	return file.Guard(outputs, address.Files(ps.Server))
}

func (i *initCommand) runSuite(
	ctx context.Context, ps project.Settings, generator *project.Generator, generated *project.Generated,
) error {
	scenarios, err := generator.Runnable(generated)
	if err != nil {
		return err
	}
	progress := i.startProgress()
	defer progress.stop()
	ps.Progress = progress.update
	p, err := project.Open(ps)
	if err != nil {
		return err
	}
	defer p.Close()
	run, runErr := p.Run(ctx, scenarios, engine.Mode{})
	progress.stop()
	run.Command = []string{"mcprove", "run"}
	i.printf("\n")
	return cmp.Or((&outputOptions{}).write(i.app, run), i.conclude(run, runErr))
}

func (i *initCommand) printNext(s *settings, live bool) {
	i.paragraph("These look read-only, but the server does not mark them readOnlyHint", i.unconfirmed,
		fmt.Sprintf("They are commented out under readOnly in %s. Uncomment those that do not write.", s.config.path))
	if advice := i.isolate.advice(s.config.path); advice != "" {
		i.printf("\n%s\n", text.Wrap(advice, 110))
	}
	flags := s.typedAllowWrites()
	step := func(command, why string) { i.printf("  %s  # %s\n", text.Pad(command+flags, 38+len(flags)), why) }
	i.printf("\nNext:\n")
	if live && len(i.unconfirmed) > 0 {
		step("mcprove generate", "once readOnly is filled in")
	}
	if live {
		step("mcprove run", "run the suite")
	} else {
		step("mcprove run --server SERVER", "call scenarios need a running server")
	}
	step("mcprove generate --coverage edge-cases", "add enum values, boundaries and invalid input")
	step("mcprove generate --merge --prompts 3", "have a model write prompt scenarios")
}
