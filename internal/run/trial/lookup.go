package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
)

// maxLookup is the most of a tool's reply, in bytes, that a model is sent.
const maxLookup = 100_000

// answerCall answers a model's call: from the scenario's replies, else from a recorded log, else
// from the server if the tool only reads or the session may write. It returns nil if nothing may.
func (a *attempt) answerCall(ctx context.Context, call model.Call) (*model.Result, error) {
	r, err := a.reply(ctx, call)
	if r == nil || err != nil {
		return nil, err
	}
	r = a.host.ErrorWhen().Apply(r)
	said := r.Text()
	if said == "" && r.Structured() != nil {
		said = jsonval.String(r.Structured())
	}
	if suite.IsConversation(a.scenario) { // the answers that are recorded for a choice of tool go by the text alone
		said = paragraphs(append([]string{said}, otherBlocks(r)...)...)
	}
	// Recorded answers are found by this text, so other scenarios' secrets are left to the provider's side.
	said = text.Clip(a.secrets.Own.Redact(said), maxLookup)
	return &model.Result{Text: cmp.Or(said, "(no text)"), IsError: r.IsError()}, nil
}

// otherBlocks returns the text of each resource in a tool's reply, and names what has none.
func otherBlocks(r *reply.Reply) []string {
	var parts []string
	for _, item := range r.Result.List("content") {
		block := jsonval.AsObject(item)
		switch kind, resource := block.Str("type"), block.Obj("resource"); {
		case kind == "text":
		case resource.Has("text"):
			parts = append(parts, resource.Str("text"))
		default:
			what := cmp.Or(block.Str("uri"), resource.Str("uri"), block.Str("mimeType"))
			parts = append(parts, "("+kind+": "+what+")")
		}
	}
	return parts
}

// reply returns nil for a call that nothing may answer.
func (a *attempt) reply(ctx context.Context, call model.Call) (*reply.Reply, error) {
	if scripted, ok := a.written.Replies[call.Name]; ok {
		r := reply.FromResult(reply.CallTool, jsonval.Of(scripted))
		return r, replyError(ctx, call, r)
	}
	tool := a.at.View.Catalog.Tool(call.Name)
	if tool == nil || a.at.View.IsRival(call.Name) {
		return nil, nil
	}
	arguments, _ := parseArguments(call.Arguments)
	if arguments == nil {
		refusal := jsonval.Obj("code", json.Number("-32602"), "message", "The arguments must be a JSON object.")
		return reply.FromError(reply.CallTool, refusal), nil
	}
	// A log knows nothing of what this trial has set up or written.
	if a.session != nil && a.host.Live() && a.session.MayCall(tool) {
		r := a.session.Call(ctx, call.Name, arguments)
		return r, replyError(ctx, call, r)
	}
	if r := a.host.Recorded(call.Name, arguments); r != nil {
		return r, nil
	}
	if !a.host.Live() || !a.host.OnlyReads(tool) {
		return nil, nil
	}
	return a.lookUp(ctx, call, arguments)
}

// lookUp makes a call that only reads. One that a crash or a hang cuts off beside
// others is made again alone, so that only the culprit fails.
func (a *attempt) lookUp(ctx context.Context, call model.Call, arguments *jsonval.Object) (r *reply.Reply, err error) {
	try := func(alone bool) (again bool, err error) {
		ticket, err := a.host.Queue(ctx, alone)
		if err != nil {
			return false, err
		}
		defer ticket.Return()
		if earlier := a.halted.Load(); earlier != nil {
			return false, *earlier
		}
		live := a.host.Open(session.Options{Secrets: a.secrets})
		defer live.Close()
		r = live.Call(ctx, call.Name, arguments)
		if ticket.MustRepeatAlone(r) {
			return true, nil
		}
		err = replyError(ctx, call, r)
		if endsSeries(err) {
			a.halted.CompareAndSwap(nil, &err)
		}
		return false, err
	}
	again, err := try(false)
	if again {
		_, err = try(true)
	}
	return r, err
}

// replyError returns the error of a trial in which a call got no valid reply, or nil.
func replyError(ctx context.Context, call model.Call, r *reply.Reply) error {
	message := "the model called " + call.Name + ": " + r.Problem
	switch {
	case r.Answered():
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case r.Outcome == result.NotSent: // neither the model's miss nor the server's failure
		return &UnjudgedError{result.Failure{Message: message}}
	}
	arguments := "arguments: " + secret.Clip(compact(cmp.Or(call.Arguments, "{}")), 2000)
	return &ServerError{Message: message, Detail: strings.TrimSpace(arguments + "\n" + r.Detail)}
}
