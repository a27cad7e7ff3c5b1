package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcprove/mcprove/internal/base/secret"
)

// commandLine returns what the user typed, less what chooses scenarios or
// reports, for the hint that repeats a run.
func commandLine(cmd *cobra.Command, args []string) []string {
	dropped := []string{"only", "failed", "shard", "watch", "output", "format", "pretty"}
	flags := typedFlags(cmd, func(flag string) bool { return !slices.Contains(dropped, flag) })
	return slices.Concat([]string{"mcprove", cmd.Name()}, args, flags)
}

// sharedWithRun holds the flags, beside --server, with which run reaches a server as another command did.
var sharedWithRun = []string{
	"allow-writes", "config", "env", "fixture", "header", "inherit-env", "max-memory", "protocol", "start",
	"timeout", "transport",
}

// typedFlags returns the words of some flags that the user typed, without secrets.
func typedFlags(cmd *cobra.Command, wanted func(flag string) bool) []string {
	var words []string
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !wanted(f.Name) {
			return
		}
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch {
			case f.NoOptDefVal == "":
				words = append(words, "--"+f.Name, withoutSecrets(f.Name, value))
			case value == f.NoOptDefVal:
				words = append(words, "--"+f.Name)
			default:
				words = append(words, "--"+f.Name+"="+value)
			}
		}
	})
	return words
}

// withoutSecrets looks for a flag's secrets itself, as a flag that has no effect
// has not made them known.
func withoutSecrets(flag, value string) string {
	switch flag {
	case "header":
		if name, header, ok := strings.Cut(value, ":"); ok {
			secret.Process().AddHeader(name, strings.TrimSpace(header))
		}
	case "env", "server", "start", "rival":
		secret.Process().AddArgs(append(strings.Fields(value), value))
	}
	return secret.Redact(value)
}

// typedAllowWrites returns that flag after a space if the user gave it, for a suggested command that needs it too.
func (s *settings) typedAllowWrites() string {
	if s.allowWrites && s.typed("allow-writes") {
		return " --allow-writes"
	}
	return ""
}
