package engine

import (
	"context"
	"errors"

	"github.com/mcprove/mcprove/internal/catalog"
)

// Prompts are the settings for prompt scenarios.
type Prompts struct{}

// keyVariables names further variables that hold keys, which no server may inherit.
func (Prompts) keyVariables() []string { return nil }

type promptRun struct{}

// preparePrompts refuses what cannot run, before any call is made or paid for.
func (r *run) preparePrompts(context.Context, []int, *catalog.Catalog) (*promptRun, error) {
	return nil, errors.New("prompt scenarios need a model")
}

func (p *promptRun) run(context.Context) error { return nil }
