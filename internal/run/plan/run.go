package plan

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/result"
)

// Run is one performance of a call, with its setup and cleanup.
type Run struct {
	plan *Plan
	call *Call
	name string  // stands for sample.Mark
	undo []*Call // the cleanup that is still to do

	// In these two, a variation stands in for its original.
	sent    map[*Call]*jsonval.Object
	replies map[*Call]*reply.Reply
	byKey   map[string]*reply.Reply // outlasts a change of the original
}

// Perform makes a call with its setup and cleanup, under the names that its Scenario has.
// One that NeedsCleanData gets other names, so that the scenario's own are still free.
func (p *Plan) Perform(ctx context.Context, c *Call) *Run {
	run := p.newRun(c, c.ownName(""))
	if c.NeedsCleanData() {
		run = p.newProbe(c)
	}
	p.noteRule(c, run.perform(ctx))
	run.cleanUp(ctx)
	return run
}

// Reply returns what a step got, or nil if it was not sent.
func (r *Run) Reply(step *Call) *reply.Reply { return r.byKey[step.Key()] }

// ShowsOthers reports whether the reply to a step has a name that another run made up.
func (r *Run) ShowsOthers(step *Call) bool {
	answer := r.Reply(step)
	own := strings.NewReplacer(r.name, "", strings.ReplaceAll(r.name, "-", "_"), "", sample.Table, "")
	return answer != nil && IsOwnName(own.Replace(answer.Text()))
}

// Arguments returns what the call itself was sent with.
func (r *Run) Arguments() *jsonval.Object { return r.sent[r.call.Original()] }

// newProbe returns a run of discovery. Its names are random, so that it meets
// nothing which an earlier call has left, and no file depends on them.
func (p *Plan) newProbe(c *Call) *Run {
	p.probes++
	if p.options.Salt != "" {
		return p.newRun(c, c.ownName(fmt.Sprint(p.options.Salt, "-", p.probes)))
	}
	return p.newRun(c, c.ownName(rand.Text()))
}

func (p *Plan) newRun(c *Call, name string) *Run {
	return &Run{
		plan:    p,
		call:    c,
		name:    name,
		undo:    c.Cleanup(),
		sent:    map[*Call]*jsonval.Object{},
		replies: map[*Call]*reply.Reply{},
		byKey:   map[string]*reply.Reply{},
	}
}

// perform runs the steps and returns the reply to the last, or nil if it was not reached.
func (r *Run) perform(ctx context.Context) (last *reply.Reply) {
	for _, step := range r.call.Steps() {
		last = r.send(ctx, step)
	}
	return last
}

// send makes one request. It returns nil if a value for it is missing.
func (r *Run) send(ctx context.Context, c *Call) *reply.Reply {
	p := r.plan
	args, complete := c.arguments(r.name, r.sent, r.told)
	if !complete || p.err != nil || ctx.Err() != nil || c.Tool.MayWrite && !p.options.AllowWrites {
		return nil
	}
	answer := p.deliver(ctx, c, args)
	if answer.Outcome == result.NotSent {
		// Either this call cannot be made, or the server no longer starts.
		if err := p.options.Server.Restart(ctx); err != nil {
			p.err = errors.Join(fmt.Errorf("the server is gone while calling %s", c.Tool.Name), err)
		}
	}
	p.server.asksRoots = p.server.asksRoots || p.server.scratch && askedForRoots(answer)
	r.sent[c.Original()] = args
	r.replies[c.Original()] = answer
	r.byKey[c.Key()] = answer
	return answer
}

// told returns the value that an earlier step's reply has for a link in this run.
func (r *Run) told(l Link) (any, bool) {
	from := r.replies[l.Fact.from]
	if from == nil || from.Outcome != result.Success {
		return nil, false
	}
	v, found := l.Fact.in(from, r.name)
	return v, found && sample.Unsafe(l.Fact.key, v) == ""
}

func (r *Run) cleanUp(ctx context.Context) {
	own := r.replies[r.call.Original()]
	succeeded := own != nil && own.Outcome == result.Success
	for _, step := range r.undo {
		if step != r.call.Original().undo || succeeded {
			r.send(ctx, step)
		}
	}
	r.undo = nil
}

// Cleanup returns the calls that take back the writes of c and its setup, the last write first.
func (c *Call) Cleanup() []*Call {
	takesEffect := c.Valid()
	var calls []*Call
	for _, step := range slices.Backward(c.Steps()) {
		undo := step.Original().undo
		switch {
		case undo == nil:
		case step == c && !takesEffect:
		case step != c && takesEffect && undo.Tool == c.Tool: // c itself takes the step back
		default:
			calls = append(calls, undo)
		}
	}
	return calls
}

// OnlyOnce reports whether c or its setup makes something that cannot be made twice.
func (c *Call) OnlyOnce() bool {
	return slices.ContainsFunc(c.Steps(), func(step *Call) bool { return step.Tool.unique })
}

// NeedsCleanData reports whether c takes a value from the reply to a step that cannot be made twice.
func (c *Call) NeedsCleanData() bool {
	isToldOnce := func(f *Fact) bool { return f.from != nil && f.from.Tool.unique && !f.sent && !f.fixed }
	return slices.ContainsFunc(c.Steps(), func(step *Call) bool { return step.uses(isToldOnce) })
}

// ownName returns what stands for sample.Mark in c and its setup. No other call
// has it, so none can depend on another. Files outside the scratch folder share
// their names where they can, as they may be left behind.
func (c *Call) ownName(salt string) string {
	steps := c.Steps()
	isOutside := func(step *Call) bool { return len(step.madeUpPaths()) > 0 && !inScratch(step.Args) }
	if slices.ContainsFunc(steps, isOutside) && !c.OnlyOnce() {
		return sample.Mark
	}
	requests := salt
	for _, step := range steps {
		var args any = step.Args
		for _, l := range step.Links {
			if l.Fact.from != nil {
				args = sample.Set(args, l.Path, nil) // it may differ in each run
			}
		}
		requests += step.Tool.Name + jsonval.Key(args)
	}
	return fmt.Sprintf("%s-%.3x", sample.Mark, sha256.Sum256([]byte(requests)))
}

// arguments returns what a step sends, with name for sample.Mark. sent holds the
// arguments of the steps before it, and told looks a fact up in their replies.
func (c *Call) arguments(
	name string, sent map[*Call]*jsonval.Object, told func(Link) (any, bool),
) (_ *jsonval.Object, complete bool) {
	var args any = c.Args
	renamed := replaceText(args, sample.Mark, name)
	renamed = replaceText(renamed, sample.Table, strings.ReplaceAll(name, "-", "_"))
	if c.Tool.Schema.Accepts(renamed) == c.Valid() {
		args = renamed
	}
	for _, l := range c.Links {
		if l.Fact.from == nil || l.Fact.fixed {
			continue
		}
		v, found := sample.Get(sent[l.Fact.from], l.Fact.path)
		if !l.Fact.sent {
			v, found = told(l)
		}
		if !found {
			return nil, false
		}
		args = sample.Set(args, l.Path, v)
	}
	return jsonval.AsObject(args), true
}
