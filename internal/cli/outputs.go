package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/result"
)

// outputOptions say how a run is reported.
type outputOptions struct {
	format          string
	files           []string
	verbose, pretty bool
	failuresOnly    bool
	// earlier is a run file that names the same failures or more, for want of one among files.
	earlier   string
	annotated bool // the jobs that made the run have annotated its failures
}

func (o *outputOptions) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&o.format, "format", "", "the `format` of --output, or else of stdout: "+strings.Join(report.Names(), ", "))
	f.StringArrayVarP(&o.files, "output", "o", nil, "write a report to this `file`, in the format of its extension (repeatable)")
	f.BoolVar(&o.pretty, "pretty", false, "indent JSON")
	f.BoolVarP(&o.verbose, "verbose", "v", false, "show every call and reply")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Names(), cobra.ShellCompDirectiveNoFileComp))
}

// addFailuresOnly is for the commands whose reports list what passed.
func (o *outputOptions) addFailuresOnly(cmd *cobra.Command) {
	const usage = "leave what passed out of the terminal and Markdown reports"
	cmd.Flags().BoolVar(&o.failuresOnly, "failures-only", false, usage)
}

// check refuses a report that could not be written, before anything is run or paid for.
func (o *outputOptions) check() error {
	if o.format != "" && report.Named(o.format) == nil {
		return fmt.Errorf("unknown --format %q; %s", o.format, text.Suggest(o.format, report.Names()))
	}
	for _, file := range o.files {
		if info, err := os.Stat(file); file == "" || os.IsPathSeparator(file[len(file)-1]) || err == nil && info.IsDir() {
			return fmt.Errorf("--output needs a file, such as %s", filepath.Join(file, "run.json"))
		}
		if o.formatOf(file) == nil {
			return fmt.Errorf("the extension of %s names no format; use .json, .yaml, .xml, .html, .md, .csv or .txt, or add --format", file)
		}
	}
	return nil
}

// formatOf lets --format win for a single file. Among several it serves those
// whose extension names none, as one report under many names helps nobody.
func (o *outputOptions) formatOf(file string) *report.Format {
	if own := report.ForFile(file); own != nil && (o.format == "" || len(o.files) > 1) {
		return own
	}
	return report.Named(o.format)
}

// runFile returns a file that --failed could take afterwards, or "".
func (o *outputOptions) runFile() string {
	for _, path := range o.files {
		if o.formatOf(path).IsRunFile {
			return path
		}
	}
	return o.earlier
}

// forStdout adds the colour and the width that suit stdout.
func (a *app) forStdout(o report.Options) report.Options {
	o.Color, o.Width = fancy(a.stdout), terminalWidth(a.stdout)
	return o
}

// write reports a run everywhere that was asked for, even if one place fails.
func (o *outputOptions) write(a *app, run *result.Run) error {
	opts := report.Options{Verbose: o.verbose, FailuresOnly: o.failuresOnly, Pretty: o.pretty, RunFile: o.runFile()}
	var errs []error
	for _, path := range o.files {
		var data bytes.Buffer
		err := o.formatOf(path).Write(&data, run, opts)
		if err == nil {
			err = file.Write(path, data.Bytes())
		}
		errs = append(errs, err)
	}
	if o.format != "" && len(o.files) == 0 {
		errs = append(errs, report.Named(o.format).Write(a.stdout, run, opts))
	} else {
		errs = append(errs, report.Terminal(a.stdout, run, a.forStdout(opts)))
	}
	if onGitHub() {
		if !o.annotated {
			a.annotate(report.Annotations(run))
		}
		a.summarise(run, opts)
	}
	return errors.Join(errs...)
}

// conclude turns a run that has been reported, and its error, into an exit code.
func (a *app) conclude(run *result.Run, err error) error {
	_, unwritten := errors.AsType[*file.WriteError](err)
	switch verdict := run.Summary.Verdict; {
	case run.Interrupted:
		return exitInterrupted
	case unwritten:
		return err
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
