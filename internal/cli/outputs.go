package cli

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/source"
	"github.com/mcprove/mcprove/result"
)

// outputFlags say how a run is reported.
type outputFlags struct {
	format          string
	files           []string
	verbose, pretty bool
}

func (o *outputFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&o.format, "format", "", "the `format` of --output, or else of stdout: json")
	f.StringArrayVar(&o.files, "output", nil, "write a report to this `file`, in the format of its extension (repeatable)")
	f.BoolVar(&o.pretty, "pretty", false, "indent JSON")
	f.BoolVarP(&o.verbose, "verbose", "v", false, "show every call and reply")
	markSettings(f, "format", "pretty", "verbose")
	markPaths(f, "output")
}

// check refuses an unknown format before anything runs.
func (o *outputFlags) check() error {
	if o.format != "" && o.format != "json" {
		return fmt.Errorf("unknown --format %q; use json", o.format)
	}
	for _, file := range o.files {
		if o.format == "" && !strings.EqualFold(filepath.Ext(file), ".json") {
			return fmt.Errorf("the extension of %s names no format; add --format", file)
		}
	}
	return nil
}

func (o *outputFlags) write(a *app, run *result.Run) error {
	opts := report.Options{Color: fancy(a.stdout), Width: terminalWidth(a.stdout), Verbose: o.verbose, Pretty: o.pretty}
	if o.format != "" && len(o.files) == 0 {
		return report.JSON(a.stdout, run, opts)
	}
	errs := []error{report.Terminal(a.stdout, run, opts)}
	for _, file := range o.files {
		var data bytes.Buffer
		errs = append(errs, report.JSON(&data, run, opts), source.WriteFile(file, data.Bytes()))
	}
	return errors.Join(errs...)
}
