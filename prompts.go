package mcprove

import "github.com/mcprove/mcprove/internal/engine"

// Prompts holds the settings for prompt scenarios.
type Prompts struct{}

func (Prompts) settings() (engine.Prompts, error) { return engine.Prompts{}, nil }
