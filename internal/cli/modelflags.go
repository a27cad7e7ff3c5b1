package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove"
)

// modelFlags are the settings for prompt scenarios.
type modelFlags struct{}

func (m *modelFlags) register(*cobra.Command) {}

func (m *modelFlags) prompts(*app) (mcprove.Prompts, error) { return mcprove.Prompts{}, nil }
