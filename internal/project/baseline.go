package project

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/mcprove/mcprove/internal/feature/gate"
	"github.com/mcprove/mcprove/internal/format/baseline"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/engine"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// readBaseline returns nil for no path.
func readBaseline(path string) (*baseline.Baseline, error) {
	if path == "" {
		return nil, nil
	}
	stored, err := baseline.Read(path)
	if isUnwritten(err) {
		return nil, fmt.Errorf(`%w; "mcprove baseline" writes it`, err)
	}
	return stored, err
}

func isUnwritten(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, baseline.ErrEmpty)
}

// gateCheck returns the gate for one run, or nil if thresholds judge it.
func (p *Project) gateCheck() *gate.Check {
	if p.baseline == nil {
		return nil
	}
	return &gate.Check{Setup: p.gateSetup(p.settings.Prompts.Baseline, p.baseline), Shards: p.settings.Prompts.Shards}
}

func (p *Project) gateSetup(path string, stored *baseline.Baseline) gate.Setup {
	prompts := &p.settings.Prompts
	setup := gate.Setup{
		Path: path, Stored: stored, Secrets: p.Secrets(),
		Models: map[string]string{}, Options: map[string]string{},
	}
	for _, name := range prompts.Models {
		setup.Models[name] = p.modelFingerprint(name)
	}
	if prompts.Shuffle {
		setup.Options["--shuffle"] = ""
	}
	if prompts.ToolSearch {
		setup.Options["--tool-search"] = ""
	}
	if prompts.Score == "tool" {
		setup.Options["--score"] = prompts.Score
	}
	if prompts.Judge != "" {
		setup.Judge, setup.JudgeSettings = prompts.Judge, p.modelFingerprint(prompts.Judge)
	}
	return setup
}

// modelFingerprint hashes a model's settings, as they may hold a secret. Baselines hold it, so it is frozen.
func (p *Project) modelFingerprint(name string) string {
	spec, _ := provider.Resolve(name, p.settings.Prompts.Defined) // Open has checked it
	sum := sha256.Sum256([]byte(spec.Settings()))
	return fmt.Sprintf("%x", sum[:4])
}

// BaselineOptions say which baseline to bring up to date. The project itself must have none.
type BaselineOptions struct {
	Path string
	// Refresh measures every chosen scenario again.
	Refresh bool
}

func (p *Project) measurer(s Suite, o BaselineOptions) (*gate.Measurer, []scenario.Scenario, error) {
	stored, err := baseline.Read(o.Path)
	if isUnwritten(err) {
		stored, err = baseline.New(), nil
	}
	if err != nil {
		return nil, nil, err
	}
	prompts := slices.DeleteFunc(slices.Clone(s.Chosen), func(s scenario.Scenario) bool { return !s.IsPrompt() })
	if len(prompts) == 0 {
		return nil, nil, errors.New("there is no prompt scenario to measure; call scenarios need no baseline")
	}
	p.Introduce(s.All)
	m := &gate.Measurer{Setup: p.gateSetup(o.Path, stored), Refresh: o.Refresh}
	for i := range s.All {
		if s.All[i].IsPrompt() {
			m.Suite = append(m.Suite, s.All[i].Name)
		}
	}
	return m, prompts, nil
}

// Baseline measures what the file lacks for the chosen prompt scenarios, and writes
// it. In the run, a scenario that could not be measured is an error, and the other
// verdicts mean nothing. Once measuring has begun, an error comes with both values.
func (p *Project) Baseline(ctx context.Context, s Suite, o BaselineOptions) (*baseline.Update, *result.Run, error) {
	m, prompts, err := p.measurer(s, o)
	if err != nil {
		return nil, nil, err
	}
	run, err := p.Run(ctx, prompts, engine.Mode{Trials: m.Run})
	update, next := m.Result(err == nil && run.Summary.Errors == 0)
	if next != nil && !bytes.Equal(next.Bytes(), m.Stored.Bytes()) {
		writeErr := next.Write(o.Path)
		update.Written, update.Discarded = writeErr == nil, writeErr != nil
		err = errors.Join(err, writeErr)
	}
	p.Secrets().Scrub(update)
	return update, run, err
}

// EstimateBaseline prices what Baseline would ask.
func (p *Project) EstimateBaseline(ctx context.Context, s Suite, o BaselineOptions) (*Estimate, error) {
	m, prompts, err := p.measurer(s, o)
	if err != nil {
		return nil, err
	}
	return p.estimate(ctx, prompts, m.Demands)
}
