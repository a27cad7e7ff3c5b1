package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/server/address"
)

func init() { register(newDescribe) }

type describeCommand struct {
	*app
	options                 options
	output, format, version string
}

func newDescribe(a *app) *cobra.Command {
	d := &describeCommand{app: a}
	cmd := &cobra.Command{
		Use:     "describe",
		GroupID: groupStart,
		Args:    noArgs,
		Short:   "Write down a server's tools, resources and prompts",
		Long: `Write what a server offers as an mcpdesc file, without secrets. No tool is called.
The file can stand in for the server in prompt scenarios, generate, lint and diff.`,
		Example: `  mcprove describe --server "python server.py" --output mcpdesc.json
  mcprove describe --format yaml`,
		RunE: d.run,
	}
	d.options.addServerFlags(cmd.Flags())
	cmd.Flags().StringVarP(&d.output, "output", "o", "", "write this `file`, and not stdout")
	cmd.Flags().StringVar(&d.format, "format", "", "the `format`: json or yaml (default that of the file's extension)")
	cmd.Flags().StringVar(&d.version, "mcpdesc-version", "0.8", "the `version` to write: 0.8, or 0.7 for older readers")
	return cmd
}

func (d *describeCommand) run(cmd *cobra.Command, _ []string) error {
	s, err := d.options.resolve(cmd)
	if err != nil {
		return err
	}
	encode, err := d.encoder()
	if err != nil {
		return err
	}
	version, err := d.mcpdescVersion()
	if err != nil {
		return err
	}
	ps, err := s.project(needs{server: true})
	if err != nil {
		return err
	}
	target, err := address.Resolve(ps.Server)
	if err != nil {
		return err
	}
	if d.output == "-" {
		d.output = ""
	}
	release, err := s.guard(ps, outputFiles([]string{d.output}, description))
	if err != nil {
		return err
	}
	defer release()
	if target.File != "" && version == catalog.Legacy {
		return errors.New("mcpdesc 0.7 must say how to reach the server, so it needs a running one")
	}

	c, err := project.Describe(cmd.Context(), ps)
	if err != nil {
		return err
	}
	doc, notes := catalog.Mcpdesc(c, version, transportOf(target))
	d.warnAll(append(catalog.Messages(c.Warnings), notes...))
	// What this escapes stands only in quotes, where JSON and YAML read it back as it was.
	data := []byte(text.Inert(text.Safe(string(encode(doc)))))
	if d.output == "" {
		return d.document(data)
	}
	if err := file.Write(d.output, data); err != nil {
		return err
	}
	d.printf("Wrote %s: %s, %s and %s.\n", d.output, text.Count(len(c.Tools), "tool"),
		text.Count(len(c.Resources)+len(c.ResourceTemplates), "resource"), text.Count(len(c.Prompts), "prompt"))
	return nil
}

func (d *describeCommand) encoder() (func(any) []byte, error) {
	extension := strings.ToLower(filepath.Ext(d.output))
	switch {
	case d.format == "yaml", d.format == "" && (extension == ".yaml" || extension == ".yml"):
		return source.YAML, nil
	case d.format == "json", d.format == "":
		return jsonval.Indent, nil
	}
	return nil, fmt.Errorf("unknown --format %q; use json or yaml", d.format)
}

func (d *describeCommand) mcpdescVersion() (string, error) {
	switch strings.TrimSuffix(d.version, ".0") {
	case "0.8":
		return catalog.Current, nil
	case "0.7":
		return catalog.Legacy, nil
	}
	return "", fmt.Errorf("unknown --mcpdesc-version %q; use 0.8 or 0.7", d.version)
}

// transportOf leaves out what may hold a credential: variables, headers and the query.
func transportOf(t address.Target) *jsonval.Object {
	switch {
	case t.URL != nil:
		path := strings.ReplaceAll(secret.Redact(t.URL.EscapedPath()), secret.Mark, "redacted") // a URL has no brackets
		return jsonval.Obj("type", cmp.Or(t.Transport, address.Streamable), "url", t.URL.Scheme+"://"+t.URL.Host+path)
	case t.Command != nil:
		return jsonval.Obj("type", address.Stdio, "command", t.Command[0], "args", jsonval.List(t.Command[1:]))
	}
	return nil
}
