package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/internal/server/client"
	"github.com/mcprove/mcprove/scenario"
)

// shownTools is a server's tool list on its way to a model.
type shownTools struct {
	listed   *catalog.Catalog // as the server wrote it
	reworded *catalog.Catalog // in the run's wording
	options  trial.ViewOptions
	view     *trial.View
}

// viewCache keeps what models are shown from one run of an engine to the next,
// so that rivals start once and providers go on caching the tool list.
type viewCache struct {
	mu     sync.Mutex
	rivals []*catalog.Catalog
	latest shownTools
}

// get returns what models are shown of a tool list.
func (c *viewCache) get(ctx context.Context, p *Prompts, tools *catalog.Catalog) (shownTools, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, server := range p.Rivals[len(c.rivals):] {
		rival, err := client.Describe(ctx, server, client.Options{Timeout: p.RivalTimeout})
		if err != nil {
			return shownTools{}, fmt.Errorf("a rival server: %w", err)
		}
		c.rivals = append(c.rivals, rival)
	}
	if c.latest.listed == tools {
		return c.latest, nil
	}
	reworded, err := p.Wording.Apply(tools)
	if err != nil {
		return shownTools{}, err
	}
	options := trial.ViewOptions{
		Rivals: c.rivals, Shuffle: p.Shuffle, Seed: p.Seed, System: p.System, ToolSearch: p.ToolSearch,
	}
	c.latest = shownTools{listed: tools, reworded: reworded, options: options, view: trial.NewView(reworded, options)}
	return c.latest, nil
}

// checkNames refuses prompt scenarios that name what the server does not have.
func checkNames(scenarios []scenario.Scenario, view *trial.View) error {
	problems := suite.Check(scenarios, view.Catalog)
	for _, s := range scenarios {
		// Or a rival would cover for a tool that the server has lost.
		for _, e := range suite.Expectations(&s) {
			expected := slices.Clone(e.Tools)
			for _, call := range e.Calls {
				expected = append(expected, call.Tools...)
			}
			if i := slices.IndexFunc(expected, view.IsRival); i >= 0 {
				message := fmt.Sprintf("the server has no tool %q; only a rival does", expected[i])
				problems = append(problems, source.Problem{Place: e.Place, Message: message})
			}
		}
	}
	return problems.Err()
}
