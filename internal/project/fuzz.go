package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/version"
	"github.com/mcprove/mcprove/internal/check/hitrate"
	"github.com/mcprove/mcprove/internal/feature/fuzz"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/run/engine"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Fuzz looks for bugs in the server, and writes a scenario for each into a folder, if one is given.
// The result is nil only if nothing was tried, and holds no secrets.
func (p *Project) Fuzz(ctx context.Context, o fuzz.Options, folder string) (*result.Run, error) {
	if !p.host.Live() {
		return nil, fmt.Errorf("%s only describes a server; name a running one with --server", p.host.Address())
	}
	run := &result.Run{Version: result.Version, Mcprove: version.String(), StartedAt: time.Now(),
		Scenarios: []result.Scenario{}}
	tools, err := describe(ctx, p.host)
	if err != nil {
		return nil, p.Secrets().RedactError(err)
	}
	o.Plan.Catalog = tools
	o.Plan.AllowWrites = p.settings.AllowWrites
	o.Plan.ReadOnly = p.settings.ReadOnly
	o.Replay = p.replayFinding
	out, err := fuzz.Run(ctx, p.host, o)
	if out == nil {
		return nil, p.Secrets().RedactError(err)
	}
	run.Server = result.Server{
		Name:     tools.Info.Str("name"),
		Version:  tools.Info.Str("version"),
		Protocol: tools.Protocol,
		Address:  p.host.Address(),
		Tools:    tools.Names(),
	}
	run.Warnings = slices.Concat(catalog.Messages(tools.Warnings), out.Warnings)
	run.Fuzz = &result.Fuzz{Seed: o.Seed, Calls: out.Calls, Replays: out.Replays, Tools: []result.FuzzedTool{}}
	err = cmp.Or(p.addFindings(run, out.Findings, folder), err)
	addFuzzedTools(run, out)
	run.Interrupted = ctx.Err() != nil
	if err == nil && run.Fuzz.Findings == 0 &&
		!slices.ContainsFunc(out.Tools, func(t fuzz.Tool) bool { return t.Worked > 0 }) {
		err = errors.New("no call of any tool worked, so nothing was tested")
	}
	if err != nil && !run.Interrupted {
		run.Error = err.Error()
	}
	run.DurationMs = float64(time.Since(run.StartedAt).Microseconds()) / 1000
	run.StartedAt = run.StartedAt.UTC().Truncate(time.Millisecond)
	hitrate.Finish(run)
	p.Secrets().Scrub(run)
	return run, p.Secrets().RedactError(err)
}

// replayFinding runs a scenario as it will be read from its file. Only a failure counts, and no warning.
func (p *Project) replayFinding(ctx context.Context, s scenario.Scenario) result.Scenario {
	read, err := suite.Parse("finding.yaml", suite.YAML(&s, nil))
	if err != nil {
		return result.Scenario{Verdict: result.Error, Failures: []result.Failure{{Message: err.Error()}}}
	}
	out, err := engine.New(p.host, engine.Settings{Parallel: 1, Golden: p.golden}).Run(ctx, read, engine.Mode{}, nil)
	if err != nil || len(out.Scenarios) == 0 {
		return result.Scenario{Verdict: result.Error}
	}
	return out.Scenarios[0]
}

// addFindings gives each finding a name of its own and its file, and adds it to the run.
func (p *Project) addFindings(run *result.Run, findings []*fuzz.Finding, folder string) error {
	var errs []error
	saved := savedFindings(folder)
	// The steps must stay as they were sent, with the passwords that the fuzzer has made up. Where an
	// assertion repeats a reply, each word with a digit is a wildcard, which keeps most tokens out.
	ofServer := p.host.SecretsOf(&scenario.Scenario{}).Own
	taken := map[string]int{}
	for _, f := range findings {
		name := f.Scenario.Name
		taken[name]++
		if taken[name] > 1 {
			f.Scenario.Name = fmt.Sprintf("%s (%d)", name, taken[name])
		}
		f.Scenario.Name = p.Secrets().Redact(f.Scenario.Name)
		f.Scenario.Description = p.Secrets().Redact(f.Scenario.Description)
		f.YAML = ofServer.Redact(string(suite.YAML(&f.Scenario, nil)))
		path := ""
		if folder != "" && !f.Flaky {
			var err error
			path, err = saveFinding(folder, f, saved)
			errs = append(errs, err)
		}
		s := f.Outcome
		s.Name, s.Description, s.Tags = f.Scenario.Name, f.Scenario.Description, f.Scenario.Tags
		s.Finding = &f.Finding
		s.Warnings = nil
		s.Failures = append([]result.Failure{}, s.Failures...)
		s.Place = placeIn(path, s.Place)
		for i := range s.Failures {
			s.Failures[i].Place = placeIn(path, s.Failures[i].Place)
			s.Failures[i].Hint = "" // it is about how to make the scenario pass
		}
		run.Scenarios = append(run.Scenarios, s)
		if f.Flaky {
			run.Fuzz.Flaky++
		} else {
			run.Fuzz.Findings++
		}
	}
	return errors.Join(errs...)
}

func placeIn(path string, place scenario.Place) scenario.Place {
	if path == "" {
		return scenario.Place{}
	}
	place.File = filepath.ToSlash(path)
	return place
}

// savedFindings returns the file of each scenario in a folder, by the scenario's name.
func savedFindings(folder string) map[string]string {
	files := map[string]string{}
	if folder != "" {
		scenarios, _ := suite.Load(folder) // run tells of a broken file
		for _, s := range scenarios {
			files[s.Name] = s.Place.File
		}
	}
	return files
}

// saveFinding writes a new file. It replaces none, as each is a test that someone may rely on or have edited.
func saveFinding(folder string, f *fuzz.Finding, saved map[string]string) (string, error) {
	if path := saved[f.Scenario.Name]; path != "" {
		return path, nil
	}
	stem := strings.Map(func(r rune) rune {
		if r == '_' || r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(f.Tool))
	stem = filepath.Join(folder, stem[:min(len(stem), 80)]+"-"+f.Check)
	path := stem + ".yaml"
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path, file.Write(path, []byte(f.YAML))
		}
		path = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
}

// addFuzzedTools adds an outcome for each tool that no finding blames.
func addFuzzedTools(run *result.Run, out *fuzz.Outcome) {
	for _, t := range out.Tools {
		run.Fuzz.Tools = append(run.Fuzz.Tools, t.FuzzedTool)
		blames := func(f *fuzz.Finding) bool {
			return !f.Flaky && (f.Tool == t.Name || slices.Contains(f.Also, t.Name))
		}
		if slices.ContainsFunc(out.Findings, blames) && t.Idle == "" {
			continue
		}
		s := result.Scenario{Name: t.Name, Kind: result.KindCall, Verdict: result.Pass, Failures: []result.Failure{}}
		if t.Idle != "" {
			s.Verdict = result.Skipped
			s.SkipReason = t.Idle
		}
		run.Scenarios = append(run.Scenarios, s)
	}
}
