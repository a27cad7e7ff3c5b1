package engine

import (
	"fmt"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/result"
)

// How many bytes a run keeps of a reply's text, of its structured content and of each string that was sent.
const (
	keptOfPassed = 500
	keptOfFailed = 256 << 10
	// keptInAll bounds the replies of all failed steps together. The later ones keep their start.
	keptInAll = 64 << 20
)

// stepResult returns what a run keeps of a step.
func stepResult(seen session.Seen, limit int, secrets *secret.Set) result.Step {
	r := seen.Reply
	if r == nil {
		return result.Step{
			Phase:   seen.Phase,
			Method:  seen.Request.Method,
			Name:    seen.Step.Target(),
			Outcome: result.NotSent,
			Reply:   seen.Unusable.Error(),
		}
	}
	clip := func(s string) string {
		const longestSecret = 16 << 10
		if len(s) <= limit {
			return s
		}
		return secret.Clip(secrets.Redact(s[:min(len(s), limit+longestSecret)]), limit)
	}
	step := result.Step{
		Phase:      seen.Phase,
		Tries:      seen.Tries,
		Method:     seen.Request.Method,
		Name:       seen.Name(),
		Outcome:    r.Outcome,
		DurationMs: milliseconds(r.Duration),
		Reply:      clip(r.Summary()),
		Structured: clip(structured(r)),
		Notices:    r.Notices,
	}
	if arguments := seen.Request.Params.Obj("arguments"); arguments.Len() > 0 {
		step.Arguments = jsonval.Marshal(arguments.MapStrings(clip))
	}
	return step
}

func structured(r *reply.Reply) string {
	if r.Structured() == nil {
		return ""
	}
	return jsonval.String(r.Structured())
}

// boundReplies holds a run to keptInAll, so that its file can still be opened.
func boundReplies(run *result.Run) {
	kept, cut := 0, 0
	for i := range run.Scenarios {
		for n := range run.Scenarios[i].Steps {
			step := &run.Scenarios[i].Steps[n]
			size := len(step.Reply) + len(step.Structured)
			if size <= 2*(keptOfPassed+len("…")) {
				continue
			}
			kept += size
			if kept > keptInAll {
				cut++
				step.Reply = text.Clip(step.Reply, keptOfPassed)
				step.Structured = text.Clip(step.Structured, keptOfPassed)
			}
		}
	}
	if cut > 0 {
		const note = "The replies of failed steps pass %d MiB, so only the start is kept of the last %d."
		run.Notes = append(run.Notes, fmt.Sprintf(note, keptInAll>>20, cut))
	}
}
