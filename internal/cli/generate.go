package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/provider"
)

func init() { register(newGenerate) }

type generateCommand struct {
	*app
	options options

	from                  project.ToolSource
	folder, model         string
	prompts               int
	merge, force, verbose bool
}

func newGenerate(a *app) *cobra.Command {
	g := &generateCommand{app: a}
	cmd := &cobra.Command{
		Use:     "generate",
		GroupID: groupStart,
		Args:    noArgs,
		Short:   "Write scenarios from a server or its description",
		Long: `Write a file of scenarios for each tool. With a running server, call its read-only
tools, pass on what they return, and assert what was seen. A tool that may write is
called only under --allow-writes. A file that you edited is replaced only under --force.`,
		Example: `  mcprove generate --server "python server.py" --coverage edge-cases
  mcprove generate --mcpdesc mcpdesc.json --output scenarios
  mcprove generate --merge --model claude-sonnet-5-5 --prompts 3`,
		RunE: g.run,
	}
	f := cmd.Flags()
	f.StringVarP(&g.from.File, "mcpdesc", "d", "",
		"read the tools from this description `file`, and call a server only if --server is given too")
	f.StringVarP(&g.from.Format, "mcpdesc-format", "f", "auto", "the `format` that this file must have: auto, json or yaml")
	f.StringVarP(&g.folder, "output", "o", "", "the `folder` to write (default: the config's, or scenarios)")
	f.BoolVarP(&g.merge, "merge", "m", false, "keep the files as they are, and add the scenarios that are new")
	f.BoolVar(&g.force, "force", false, "replace generated files that were edited")
	f.StringVar(&g.model, "model", "", "have this `model` propose arguments")
	f.Var((*countValue)(&g.prompts), "prompts", "have the model write prompt scenarios, each with this many phrasings")
	f.BoolVarP(&g.verbose, "verbose", "v", false, "show each call and each file")
	g.options.addGeneratorFlags(f)
	cmd.MarkFlagsMutuallyExclusive("merge", "force")
	return cmd
}

func (g *generateCommand) run(cmd *cobra.Command, _ []string) error {
	s, err := g.options.resolve(cmd)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"auto", "json", "yaml"}, g.from.Format) {
		return fmt.Errorf("unknown --mcpdesc-format %q; use auto, json or yaml", g.from.Format)
	}
	o, err := s.generateOptions()
	if err != nil {
		return err
	}
	o.Prompts = g.prompts
	o.ModelName, err = g.chooseModel(s)
	if err != nil {
		return err
	}
	g.from.WithServer = s.typed("server")
	ps, err := s.project(needs{server: g.from.File == "" || g.from.WithServer, models: true})
	if err != nil {
		return err
	}
	folder := cmp.Or(g.folder, s.config.scenarioFolder())
	release, err := s.guard(ps, suiteOutputs("--output", folder), g.from.File)
	if err != nil {
		return err
	}
	defer release()
	generator, err := project.OpenGenerator(cmd.Context(), ps, g.from, o)
	if err != nil {
		return err
	}
	defer generator.Close()

	w := suiteWriter{
		app:       g.app,
		generator: generator,
		folder:    folder,
		mode:      g.mode(),
		verbose:   g.verbose,
	}
	generated, err := w.write(cmd.Context())
	if err != nil {
		return err
	}
	g.printFindings(generated.Findings)
	g.printNext(cmd, s, w.folder, generator.Live(), generated.OverMemory)
	return nil
}

func (g *generateCommand) mode() generate.Mode {
	switch {
	case g.merge:
		return generate.Merge
	case g.force:
		return generate.Force
	}
	return generate.Refresh
}

// chooseModel uses the config's model only for --prompts: nobody pays for a model unasked.
func (g *generateCommand) chooseModel(s *settings) (string, error) {
	if g.model != "" || g.prompts == 0 {
		return g.model, nil
	}
	if name := os.Getenv("MCPROVE_MODEL"); name != "" {
		return name, nil
	}
	names, err := s.config.modelNames()
	return cmp.Or(append(names, provider.Default)...), err
}

func (g *generateCommand) printFindings(findings []generate.Finding) {
	if len(findings) > 0 {
		g.printf("\nThe server fails %s:\n", text.Count(len(findings), "scenario"))
	}
	for _, finding := range findings {
		g.printf("✗ %s\n    %s\n", text.Line(finding.Name), finding.Problem)
	}
}

// printNext prints the run that reaches the server as this command did.
func (g *generateCommand) printNext(cmd *cobra.Command, s *settings, folder string, live, overMemory bool) {
	words := []string{"mcprove", "run"}
	if folder != s.config.scenarioFolder() {
		words = append(words, folder)
	}
	shared := slices.Clone(sharedWithRun)
	if live {
		shared = append(shared, "server")
	} else if g.from.File == "" || !s.namesServer() {
		words = append(words, "--server", "SERVER")
	}
	words = append(words, typedFlags(cmd, func(flag string) bool { return slices.Contains(shared, flag) })...)
	if overMemory && s.origins["max-memory"] == fromDefault { // run has no limit of its own
		words = append(words, "--max-memory", "auto")
	}
	g.printf("\nNext: %s\n", text.Shell(words...))
}
