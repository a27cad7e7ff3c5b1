package generate

import (
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// refusal matches the words in which a server turns input down.
var refusal = text.Pattern(`(?i)invalid|illegal|unknown|unrecogni|must|should|expect|` +
	`\bnot\b|\bno\b|n.t\b|cannot|unable|empty|blank|\btoo\b|\bbad\b|wrong|pars|[^\x00-\x7f]`)

// explained reports whether an error blames the state of things or another
// parameter, and so does not break what the schema promised.
func (v *variation) explained(r *reply.Reply) bool {
	message := strings.ReplaceAll(r.Text(), v.call.Tool.Name, "")
	others, _ := v.call.Tool.Schema.Optional(nil)
	if v.call.Args.Len() == 0 && len(others) > 0 && refusal().MatchString(message) {
		return true // nothing was sent, so it asks for one of the optional parameters
	}
	return plan.BlamesState(message) || slices.ContainsFunc(others, func(name string) bool {
		return name != v.field && plan.Mentions(message, name) &&
			(!v.call.Args.Has(name) || plan.Mentions(message, v.field))
	})
}

// inexplicable reports whether an error gives no reason where one is due: the
// server calls it internal, or was given nothing but its own values.
func (v *variation) inexplicable(r *reply.Reply) bool {
	c := v.call
	ownValues := v.field == "" && c.OnlyServerValues()
	owesReason := r.Code() == codeInternal || r.IsError() && ownValues
	return owesReason && !v.explained(r) && !refusal().MatchString(r.Text()) &&
		!slices.ContainsFunc(c.Args.Keys(), func(name string) bool { return plan.Mentions(r.Text(), name) })
}

const codeInternal = -32603

// fault returns what is wrong with a reply to a variation, or "".
func (v *variation) fault(r *reply.Reply) string {
	switch {
	case r.Outcome == result.NotSent:
		return ""
	case !r.Answered():
		return r.Summary()
	case v.claim == refuses && expect.HiddenError(r) != "":
		return expect.HiddenError(r)
	case v.claim == refuses && !r.IsError():
		return "it accepted arguments that its inputSchema forbids"
	case v.claim == refuses:
		return ""
	case plan.Thrown(r), v.inexplicable(r), r.IsError() && v.claim == succeeds && !v.explained(r):
		return r.Summary()
	}
	if failure := expect.Output(v.call.Tool.Tool, r); failure != nil {
		return strings.TrimSuffix(failure.Message+": "+failure.Detail, ": ")
	}
	return ""
}

// verdict is what a scenario asserts of its call, and why.
type verdict struct {
	assertions []scenario.Assertion
	note       string
	fault      string // it fails today
	skip       string
	works      bool
}

var (
	noError    = scenario.Assertion{Type: "error", Expected: jsonval.Marshal(false)}
	anError    = scenario.Assertion{Type: "error"}
	wellFormed = scenario.Assertion{Type: "well-formed"}
)

var answered = []result.Outcome{result.Success, result.ToolError, result.RPCError}

func allEndedIn(replies []*reply.Reply, wanted ...result.Outcome) bool {
	isOther := func(r *reply.Reply) bool { return r == nil || !slices.Contains(wanted, r.Outcome) }
	return !slices.ContainsFunc(replies, isOther)
}

// judge turns what was seen into assertions. written holds the arguments as the file has them.
func (g *generator) judge(v *variation, h *history, written *jsonval.Object) verdict {
	worked := func(r *reply.Reply) bool { return g.plan.Worked(v.call, r) }
	demand := []scenario.Assertion{noError}
	if v.claim == refuses {
		demand = []scenario.Assertion{anError}
	}
	if h == nil {
		// Whether a write succeeds depends on state that nobody has seen.
		if v.claim != refuses && (v.claim == survives || v.call.NeedsWrites() || len(v.call.Guesses()) > 0) {
			demand = []scenario.Assertion{wellFormed}
		}
		return verdict{assertions: demand}
	}
	replies := h.replies(v.call)
	for _, r := range replies {
		if r != nil && v.fault(r) != "" {
			if v.claim == survives && !r.IsError() {
				demand = []scenario.Assertion{wellFormed}
			}
			judged := verdict{assertions: demand, fault: v.fault(r), works: worked(r) && v.claim != refuses}
			if v.claim == refuses && r.Outcome == result.Success && !worked(r) {
				judged.fault = "it refuses within a success, which no errorWhen tells: " + r.Text()
			}
			if v.claim != refuses && r.IsError() {
				judged.note = "if a refusal is right here, expect the error"
			}
			if r.OverMemory {
				judged.note = "set maxMemory in mcprove.yaml before you run this, as run has no limit of its own"
			}
			return judged
		}
	}
	odd := slices.IndexFunc(replies, func(r *reply.Reply) bool { return !worked(r) })
	switch {
	case odd < 0:
		return verdict{assertions: append(demand, v.held(h, written)...), works: true}
	case slices.Contains(replies, nil):
		return verdict{assertions: demand, skip: "an earlier step does not give the value that it needs in every run"}
	case !allEndedIn(replies, answered...):
		return verdict{assertions: demand, skip: "the call could not be made: " + replies[odd].Summary()}
	case v.claim == refuses:
		return verdict{assertions: demand}
	}
	return verdict{
		assertions: []scenario.Assertion{wellFormed},
		note:       "seen: " + replies[odd].Summary(),
		works:      slices.ContainsFunc(replies, worked),
	}
}
