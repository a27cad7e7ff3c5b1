package generate

import (
	"context"
	"slices"

	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/result"
)

// claim is what a variation may demand of a healthy server.
type claim int

const (
	survives claim = iota // it may refuse, but not break
	succeeds              // the schema promises that this works
	refuses               // the schema forbids this
)

func succeedsIf(promised bool) claim {
	if promised {
		return succeeds
	}
	return survives
}

// variation is a scenario in the making: one call, with its setup and cleanup.
type variation struct {
	name  string
	call  *plan.Call
	claim claim
	field string // the parameter that it varies
	skip  string
	// onlyAdds is set if it is about giving that parameter at all, and not about its value.
	onlyAdds bool
}

func newVariation(name string, c *plan.Call) *variation {
	v := &variation{name: c.Tool.Name + ": " + name, call: c}
	if c.Unsafe() != "" {
		v.skip = "its schema demands a real address, or text that reads as a variable"
	}
	return v
}

// history is the runs of one variation.
type history struct{ runs []*plan.Run }

// replies returns what a step got in each run: nil where it was not sent.
func (h *history) replies(step *plan.Call) []*reply.Reply {
	var replies []*reply.Reply
	for _, r := range h.runs {
		replies = append(replies, r.Reply(step))
	}
	return replies
}

// watch runs each of a tool's variations that has had fewer runs than times.
func (g *generator) watch(ctx context.Context, t *plan.Tool, times int, writes bool) {
	for _, v := range g.variations(t) {
		if v.skip != "" || v.call.NeedsWrites() && !writes || g.plan.Err() != nil || ctx.Err() != nil {
			continue
		}
		key := v.call.ChainKey()
		if g.history[key] == nil {
			g.history[key] = &history{}
		}
		h := g.history[key]
		if len(h.runs) >= times || slices.ContainsFunc(h.replies(v.call), tooCostlyToRepeat) {
			continue
		}
		g.Progress("watching " + v.name)
		if g.Isolate && times > 1 {
			g.Server.Renew()
		}
		h.runs = append(h.runs, g.plan.Perform(ctx, v.call))
	}
}

func tooCostlyToRepeat(r *reply.Reply) bool {
	return r != nil && (r.Outcome == result.Timeout || r.OverMemory)
}
