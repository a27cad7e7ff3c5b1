package project

import (
	"context"
	"fmt"

	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/feature/drift"
	"github.com/mcprove/mcprove/internal/feature/lint"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/internal/server/client"
	"github.com/mcprove/mcprove/scenario"
)

// The work that calls no tool and asks no model to choose one. It needs no open project.

// Describe returns all that the server offers. The catalog's warnings include those of the connection.
func Describe(ctx context.Context, s Settings) (*catalog.Catalog, error) {
	host, err := s.startHost()
	if err != nil {
		return nil, err
	}
	defer host.Close()
	described, err := describe(ctx, host)
	if err != nil {
		return nil, err
	}
	described.Warnings = append(described.Warnings, host.Warnings()...)
	return described, nil
}

// describe connects as a client that can answer what the scenarios script.
func describe(ctx context.Context, host *session.Host, scenarios ...scenario.Scenario) (*catalog.Catalog, error) {
	if err := host.Connect(ctx, scenarios...); err != nil {
		return nil, err
	}
	return host.Describe(ctx)
}

// CheckNames finds the names in scenarios that the server does not list for their
// identity, and the scenarios that need another transport.
func CheckNames(ctx context.Context, s Settings, scenarios []scenario.Scenario) (source.Problems, error) {
	host, err := s.startHost()
	if err != nil {
		return nil, err
	}
	defer host.Close()
	return checkNames(ctx, s, host, scenarios)
}

func checkNames(ctx context.Context, s Settings, host *session.Host, scenarios []scenario.Scenario) (source.Problems, error) {
	described, err := describe(ctx, host, scenarios...)
	if err != nil && !host.CanRunRefused(scenarios) {
		return nil, err
	}
	var problems source.Problems
	if described != nil {
		problems = suite.Check([]scenario.Scenario{{Setup: s.Shared.Setup, Teardown: s.Shared.Teardown}}, described)
	}
	for i := range scenarios {
		sc := &scenarios[i]
		secrets := host.SecretsOf(sc)
		if f := host.Unfit(sc); f != nil && sc.Skip == "" {
			problems = append(problems, source.Problem{Place: f.Place, Message: f.Message, Hint: f.Hint})
			continue
		}
		offered := described
		if len(sc.Headers) > 0 && host.Live() {
			offered = host.OfferedTo(ctx, sc, secrets)
		}
		if offered != nil {
			problems = append(problems, suite.Check(scenarios[i:i+1], offered)...)
		}
	}
	host.Secrets().Scrub(&problems)
	return problems, nil
}

// Diff compares two servers, and names the scenarios that each change touches.
func Diff(ctx context.Context, old, current Settings, scenarios []scenario.Scenario, strict bool) (*drift.Report, error) {
	before, err := Describe(ctx, old)
	if err != nil {
		return nil, fmt.Errorf("OLD: %w", err)
	}
	after, err := Describe(ctx, current)
	if err != nil {
		return nil, fmt.Errorf("NEW: %w", err)
	}
	switch protocol := old.Server.Protocol; {
	case protocol == "":
		addRevisions(ctx, after, current, before)
	case before.Protocol == protocol:
		before.Revisions = []*catalog.Catalog{before} // NEW must have it too
	case len(before.Revisions) > 0:
		return nil, fmt.Errorf("OLD does not describe the revision %s; leave out --protocol to compare all", protocol)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return drift.Compare(before, after, scenarios, strict), nil
}

// addRevisions asks a server what it offers under each revision that another
// description has. One in which it does not answer is left out, as dropped.
func addRevisions(ctx context.Context, c *catalog.Catalog, s Settings, other *catalog.Catalog) {
	if len(c.Revisions) > 0 || c.Protocol == "" {
		return
	}
	for _, revision := range other.Revisions {
		s.Server.Protocol = revision.Protocol
		if described, err := Describe(ctx, s); err == nil && described.Protocol == revision.Protocol {
			c.Revisions = append(c.Revisions, described)
		}
	}
}

// LintOptions say what lint checks.
type LintOptions struct {
	lint.Settings
	// CountWith names the model that counts tokens. Without it they are estimated.
	CountWith string
	// ServerFlags name the server in the commands that a finding suggests.
	ServerFlags []string
}

// Lint checks a server or its description.
func Lint(ctx context.Context, s Settings, o LintOptions) (*lint.Report, error) {
	var counter *provider.Pool
	if o.CountWith != "" {
		var err error
		counter, err = provider.Open(o.CountWith, s.Prompts.Defined)
		if err != nil {
			return nil, err
		}
	}
	in, err := lint.Observe(ctx, s.Server, client.Options{Timeout: s.Timeout, MaxMemory: s.MaxMemory}, o.Settings)
	if err != nil {
		return nil, err
	}
	in.Server = o.ServerFlags
	in.Size = provider.EstimateSize(in.Catalog)
	if counter != nil {
		in.Size, err = provider.CountSize(ctx, in.Catalog, o.CountWith, counter.CountTokens)
		if err != nil {
			return nil, err
		}
	}
	return lint.Check(in, o.Settings), nil
}
