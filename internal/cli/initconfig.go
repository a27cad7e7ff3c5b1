package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/provider"
)

// configSchemaFile is where editors find the schema of the config, from its folder.
const configSchemaFile = "scenarios/.config.schema.json"

var (
	notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)
	urlScheme     = regexp.MustCompile(`^(https?|sse|streamable-http)://`)
)

// secretVariables are the variables that stand for secrets in a new config.
type secretVariables struct{ names []string }

// substitute replaces each secret in the value of a key with a variable that is named after the setting.
func (v *secretVariables) substitute(value, key, setting string) string {
	base := notInVariable.ReplaceAllString(strings.ToUpper(setting), "_")
	value = secret.Process().RedactUnder(key, value)
	for n := 1; strings.Contains(value, secret.Mark); n++ {
		name := base
		if n > 1 {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		value = strings.Replace(value, secret.Mark, "${env."+name+"}", 1)
		v.names = append(v.names, name)
	}
	return value
}

// serverSetting returns the server as the config has it. Its variables and
// headers stand within it, so that they never go to another --server.
func serverSetting(s *serverOptions, variables *secretVariables) any {
	parts := jsonval.Obj()
	if s.start != "" {
		parts.Set("command", variables.substitute(s.start, "", "MCP_START_SECRET"))
	}
	for _, entry := range s.env {
		name, _, _ := strings.Cut(entry, "=")
		parts.Set("env", append(parts.List("env"), variables.substitute(entry, "", name)))
	}
	headers := jsonval.Obj()
	for _, header := range s.headers {
		name, value, _ := strings.Cut(header, ":")
		name = strings.TrimSpace(name)
		headers.Set(name, variables.substitute(strings.TrimSpace(value), name, "MCP_"+name))
		parts.Set("headers", headers)
	}
	if s.inheritEnv {
		parts.Set("inheritEnv", true)
	}
	if s.transport != "" {
		parts.Set("transport", s.transport)
	}

	where := variables.substitute(s.address, "", "MCP_SECRET")
	if parts.Len() == 0 {
		return where
	}
	whole := jsonval.Obj("command", where)
	if urlScheme.MatchString(where) || s.start != "" {
		whole = jsonval.Obj("url", where)
	}
	for key, v := range parts.All() {
		whole.Set(key, v)
	}
	return source.Block{Value: whole}
}

func (i *initCommand) writeConfig(cmd *cobra.Command, s *settings) error {
	var variables secretVariables
	doc := jsonval.Obj(
		"server", serverSetting(&s.server, &variables),
		"scenarios", []any{"scenarios"},
		"model", source.Noted{Value: provider.Default, Note: "for prompt scenarios"},
		"runs", source.Noted{Value: "auto", Note: "as many trials as a clear verdict takes"},
	)
	// --allow-writes is left out on purpose: it is to be asked for each time.
	for _, name := range []string{"protocol", "timeout", "max-memory", "fixture", "coverage", "include", "exclude"} {
		if !s.typed(name) {
			continue
		}
		value := cmd.Flag(name).Value
		if list, ok := value.(pflag.SliceValue); ok {
			doc.Set(camel(name), jsonval.List(list.GetSlice()))
		} else {
			doc.Set(camel(name), value.String())
		}
	}
	data := "# yaml-language-server: $schema=" + configSchemaFile + "\n" + string(source.YAML(doc)) +
		i.isolate.setting() + i.readOnlySetting()

	if err := file.Write(filepath.Join(s.config.dir, configSchemaFile), configSchema(cmd.Root())); err != nil {
		return err
	}
	if err := file.Write(s.config.path, []byte(data)); err != nil {
		return err
	}
	i.printf("\nWrote %s.\n", s.config.path)
	if len(variables.names) > 0 {
		i.printf("It holds no secret, so set these variables before the next run: %s.\n", text.List(variables.names, 20))
	}
	return nil
}

// readOnlySetting lists the confirmed readers, and the others as comments.
func (i *initCommand) readOnlySetting() string {
	if len(i.confirmed)+len(i.unconfirmed) == 0 {
		return ""
	}
	setting := func(tools []string) string {
		return string(source.YAML(jsonval.Obj("readOnly", source.Block{Value: jsonval.List(tools)})))
	}
	data := "\n# Tools that are known not to write. Others are called only under --allow-writes.\n"
	commented := setting(i.unconfirmed)
	if len(i.confirmed) > 0 {
		data += setting(i.confirmed)
		_, commented, _ = strings.Cut(commented, "\n") // the key stands above already
	}
	for line := range strings.Lines(commented) {
		data += "# " + line
	}
	return data
}
