package bridge

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/scenario"
)

// promptCases holds one case for each thing that a function asks, so that what its
// trials show adds up to warnings. It is safe for concurrent use.
type promptCases struct {
	build func(*scenario.Scenario) trial.Case

	mu    sync.Mutex
	byKey map[string]trial.Case
}

func (p *promptCases) of(asked *scenario.Scenario) trial.Case {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := fmt.Sprintf("%q %q", asked.Prompts, asked.Expect.Tools)
	if _, known := p.byKey[key]; !known {
		p.byKey[key] = p.build(asked)
	}
	return p.byKey[key]
}

func (p *promptCases) warnings() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []string
	for _, c := range p.byKey {
		all = append(all, c.Warnings()...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
