package session

import (
	"context"
	"slices"

	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/scenario"
)

// SkipReason says why a scenario is not to run on this host, or returns "".
func (h *Host) SkipReason(s *scenario.Scenario) string {
	switch {
	case s.Skip != "":
		return s.Skip
	case !s.MayWrite || h.settings.AllowWrites:
		return ""
	case h.Mock() && !s.IsPrompt() && h.player.Has(s.Name): // a replay writes nothing
		return ""
	}
	return "it may write; pass --allow-writes to run it"
}

// LearnOrigin finds out whether generate wrote a scenario. That takes a reading
// of its file, which costs no time while the server boots.
func (h *Host) LearnOrigin(s *scenario.Scenario) { h.generated.Has(s) }

// NoLongerReadOnly says why a generated scenario is not to run, or returns "". It
// lacks mayWrite because its tools only read when it was written, which a person
// never vouched for.
func (h *Host) NoLongerReadOnly(ctx context.Context, s *scenario.Scenario) string {
	if h.settings.AllowWrites || !h.Live() || !h.generated.Has(s) {
		return ""
	}
	listed, listErr := h.Catalog(ctx)
	for _, step := range suite.AllSteps(s) {
		tool := listed.Tool(step.Tool)
		gone := tool == nil && listErr == nil // calling it is how the scenario fails
		if step.Tool == "" || gone || tool != nil && tool.ReadOnly(h.settings.ReadOnly) {
			continue
		}
		return step.Tool + " is no longer known to be read-only; pass --allow-writes to run it"
	}
	return ""
}

// HasOwnServer reports whether a scenario is isolated on a server that we start. A new session resets no data.
func (h *Host) HasOwnServer(s *scenario.Scenario) bool {
	return h.Isolates(s) && len(h.client.Target().Program()) > 0
}

// MayRepeat reports whether a scenario can run once more and write nothing twice:
// it has a server of its own, or it only reads.
func (h *Host) MayRepeat(ctx context.Context, s *scenario.Scenario) bool {
	if h.HasOwnServer(s) {
		return true
	}
	listed, _ := h.Catalog(ctx) // a tool that is not listed is not known to be read-only
	return !slices.ContainsFunc(suite.AllSteps(h.Whole(s)), func(step scenario.Step) bool {
		tool := listed.Tool(step.Tool)
		return step.Restart || step.Tool != "" && (tool == nil || !tool.ReadOnly(h.settings.ReadOnly))
	})
}

// MayCall reports whether Call sends a call of this tool.
func (s *Session) MayCall(tool *catalog.Tool) bool {
	if s.options.MayWrite {
		return true
	}
	return tool != nil && tool.ReadOnly(slices.Concat(s.host.settings.ReadOnly, s.options.ReadOnly))
}
