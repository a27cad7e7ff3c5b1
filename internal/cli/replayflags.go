package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove"
)

// replayFlags are the settings of a run that uses what was recorded.
type replayFlags struct{ golden, mode, mockData string }

func (r *replayFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVarP(&r.golden, "golden", "g", "", "check every reply against the golden files in this `folder`")
	f.StringVar(&r.mode, "mode", "live", "the `mode`: live, mock (replay --mock-data) or ci (live and --strict)")
	f.StringVar(&r.mockData, "mock-data", "", "the execution `log` that answers in a mock run, and answers a model's lookups")
	markSettings(f, "mode")
	markPaths(f, "golden", "mock-data")
}

func (r *replayFlags) mock() bool { return r.mode == "mock" }

func (r *replayFlags) apply(c *mcprove.Config) error {
	c.Golden, c.MockData, c.Mock, c.Strict = r.golden, r.mockData, r.mock(), c.Strict || r.mode == "ci"
	switch {
	case r.mode != "live" && r.mode != "mock" && r.mode != "ci":
		return fmt.Errorf("unknown --mode %q; use live, mock or ci", r.mode)
	case c.Mock && c.MockData == "":
		return errors.New(`--mode mock needs --mock-data LOG; "mcprove record --export LOG" writes one`)
	}
	return nil
}
