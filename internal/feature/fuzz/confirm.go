package fuzz

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/result"
)

// showing is a sequence that has shown a suspicion.
type showing struct {
	*suspicion
	trace *trace
}

func (s *showing) steps() []*step { return stepsOf(s.trace.events[:s.at.index+1]) }

// replayer repeats and shrinks one candidate.
type replayer struct {
	*fuzzer
	ctx    context.Context
	wanted *suspicion
	// until is when shrinking must give way to the next candidate.
	until time.Time
	// anew gives each replay a new server. Without it, only one that has been lost is replaced.
	anew bool
}

// confirmAll turns the candidates into findings, each within its share of the time.
func (f *fuzzer) confirmAll(ctx context.Context) []*Finding {
	f.stage = replaying
	f.server.err = nil
	f.renew()
	// What takes a timeout to show comes last.
	slices.SortStableFunc(f.candidates, func(a, b *candidate) int {
		return count(a.check == hang) - count(b.check == hang)
	})
	var findings []*Finding
	for i, c := range f.candidates {
		if f.find(c.trace, c.suspicion) == nil { // what has been learned since explains it
			continue
		}
		deadline, _ := ctx.Deadline()
		waits := count(slices.ContainsFunc(f.candidates[i:], func(c *candidate) bool { return c.check == hang }))
		share := (time.Until(deadline) - time.Duration(waits)*(f.Timeout+time.Second)) /
			time.Duration(len(f.candidates)-i+1)
		r := &replayer{fuzzer: f, ctx: ctx, wanted: c.suspicion, until: time.Now().Add(share)}
		if found := r.confirm(c, findings); found != nil {
			findings = append(findings, found)
		}
	}
	// One cause may show in several ways, of which not all come back.
	all := slices.Clone(findings)
	return slices.DeleteFunc(findings, func(flaky *Finding) bool {
		return flaky.Flaky && slices.ContainsFunc(all, func(other *Finding) bool {
			return !other.Flaky && other.Check == flaky.Check &&
				(other.Tool == flaky.Tool || slices.Contains(other.Also, flaky.Tool))
		})
	})
}

// find returns what shows of a suspicion in a trace, or nil.
func (f *fuzzer) find(t *trace, wanted *suspicion) *showing {
	for _, s := range f.judge(t) {
		// A server that ends a moment after one call is lost in whichever comes next.
		sameCrash := s.check == crash && wanted.check == crash && s.cause == wanted.cause
		if s.key == wanted.key || sameCrash {
			return &showing{suspicion: s, trace: t}
		}
	}
	return nil
}

// confirm returns the finding for a candidate, or nil if it is none or is one of the known ones.
func (r *replayer) confirm(c *candidate, known []*Finding) *Finding {
	// On a server that is in use, shrinking takes no restarts. Only if what is left
	// does not fail on a new one has it leaned on what earlier replays had made.
	doubt := "it did not come back on a new server"
	for _, r.anew = range []bool{false, true} {
		if !r.anew && (c.check == noise || strings.HasPrefix(c.key, stuck)) {
			continue
		}
		shown := r.reproduce(c)
		if shown == nil {
			continue
		}
		shown = r.shrink(shown)
		if r.isExplained(shown) {
			return nil
		}
		if same := slices.IndexFunc(known, func(other *Finding) bool { return other.hasCauseOf(shown) }); same >= 0 {
			known[same].add(shown.tool)
			return nil
		}
		finding := r.verify(shown)
		if !finding.Flaky {
			return finding
		}
		if c.check == hang && c.at.hurried && r.ctx.Err() == nil { // it was only slow
			return nil
		}
	}
	if r.find(c.trace, c.suspicion) == nil || c.check == hang && c.at.hurried && r.ctx.Err() == nil {
		return nil
	}
	if r.ctx.Err() != nil {
		doubt = "there was no time to replay it"
	} else if r.server.err != nil {
		doubt = "it could not be replayed, as the server no longer answers"
	}
	return r.flaky(c, doubt)
}

// reproduce looks for the shortest of three sequences that shows a candidate again.
func (r *replayer) reproduce(c *candidate) *showing {
	tried := 0
	end := slices.Index(c.journal, c.at.step) + 1
	sequences := [][]*step{c.core(), c.episode()}
	if r.anew {
		sequences = append(sequences, c.journal[:end])
	}
	for _, steps := range sequences {
		if len(steps) <= tried {
			continue
		}
		tried = len(steps)
		if shown := r.replay(steps); shown != nil {
			return shown
		}
	}
	return nil
}

// replay sends a sequence under new names, and returns what shows of the candidate in it.
func (r *replayer) replay(steps []*step) *showing { return r.find(r.run(steps), r.wanted) }

func (r *replayer) run(steps []*step) *trace {
	if r.anew && r.server.age > 0 {
		r.renew()
	}
	resalt := r.names.resalter()
	ep := &episode{fuzzer: r.fuzzer, trace: newTrace(), ctx: r.ctx, removed: map[*step]bool{}}
	for _, s := range rewritten(steps, func(_, next *step) { next.args = next.args.MapStrings(resalt) }) {
		if ep.isBroken() || r.ctx.Err() != nil {
			break
		}
		r.report(s.tool.Name)
		r.send(r.ctx, ep.trace, s, len(steps) < 50)
	}
	if last := ep.last(); r.wanted.check == crash && last != nil && !ep.isBroken() && r.server.isOurs {
		last.exit, last.stderr = r.server.open().AwaitExit(r.ctx, exitLag)
	}
	t := &trace{events: slices.Clone(ep.events), of: ep.of}
	if ep.isBroken() {
		r.renew()
	} else if !r.anew || r.server.remembers {
		ep.tidy()
	}
	return t
}

// exitLag is how long after its last reply a server is watched, in the replay of a crash.
const exitLag = 150 * time.Millisecond

// isExplained runs the control for a suspicion that needs one, and reports whether the server is cleared.
func (r *replayer) isExplained(s *showing) bool {
	steps := s.steps()
	switch {
	case strings.HasPrefix(s.key, stuck):
		// Without the refusals, the last call must work.
		kept := slices.DeleteFunc(slices.Clone(steps), func(step *step) bool {
			return s.trace.of[step].status == refused && step != s.at.step
		})
		last := r.run(withNeeds(steps, kept...)).last()
		return last == nil || last.tool != s.at.tool || last.status != worked
	case strings.HasPrefix(s.key, changed):
		// What changes among equal reads in a row is volatile.
		control := withNeeds(steps, append(stepsOf(writesAmong(s.trace.events[:s.at.index])), s.at.step)...)
		for range 6 {
			control = append(control, s.at.copy())
		}
		r.run(control)
		return r.find(s.trace, s.suspicion) == nil
	}
	return false
}

// hasCauseOf reports whether a finding is the same fault as a suspicion, as far as a client can tell.
func (f *Finding) hasCauseOf(s *showing) bool {
	if f.Flaky {
		return false
	}
	known := f.shown
	ofState := func(check string) bool {
		return slices.Contains([]string{lost, garbled, deleted, readOnly, idempotent, damage}, check)
	}
	sameOdd := slices.Equal(known.oddLabels(), s.oddLabels())
	switch {
	case ofState(known.check) && ofState(s.check) && known.tool == s.tool:
		return sameOdd || known.check == s.check && known.check != garbled
	case known.check != s.check:
		return false
	case known.key == s.key:
		return true
	}
	// Two tools share a fault if the same thing sets it off in both.
	sameWay := slices.Equal(known.writers(), s.writers()) && len(s.writers()) > 0
	return s.cause != "" && known.cause == s.cause &&
		(s.cause == "misfit" || sameOdd && (len(s.oddLabels()) > 0 || sameWay))
}

// oddLabels returns the last keys of the places that have odd values.
func (s *showing) oddLabels() []string {
	var labels []string
	for _, step := range s.steps() {
		for _, odd := range step.odd {
			labels = append(labels, odd.field.Name)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// writers returns the tools of the writes before the last step.
func (s *showing) writers() []string {
	var names []string
	for _, e := range writesAmong(s.trace.events[:s.at.index]) {
		names = append(names, e.tool.Name)
	}
	return names
}

func (f *Finding) add(t *tool) {
	if t.Name != f.Tool && !slices.Contains(f.Also, t.Name) {
		f.Also = append(f.Also, t.Name)
	}
}

// flaky returns a finding that does not count, with the steps as they went in the search.
func (r *replayer) flaky(c *candidate, doubt string) *Finding {
	shown := &showing{suspicion: c.suspicion, trace: c.trace}
	finding := r.newFinding(shown, c.core())
	finding.Flaky = true
	finding.Outcome = result.Scenario{Kind: result.KindCall, Verdict: result.Skipped, SkipReason: "flaky: " + doubt}
	for _, s := range c.core() {
		finding.Outcome.Steps = append(finding.Outcome.Steps, c.trace.of[s].result())
	}
	return finding
}
