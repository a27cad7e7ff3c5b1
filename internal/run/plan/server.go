package plan

import (
	"context"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// Server is a running server, whose scratch folder is always ScratchFolder.
type Server interface {
	Call(ctx context.Context, tool string, arguments *jsonval.Object) *reply.Reply
	// Get takes a step that calls no tool.
	Get(ctx context.Context, step scenario.Step) *reply.Reply
	// Restart connects anew, and says whether the server still starts.
	Restart(ctx context.Context) error
	// Renew gives later calls a new process and scratch folder, or failing that a new session.
	Renew()
}

// Connect gives the options a Server with a process of its own on a live host.
// The caller must call disconnect when it has done with the plan's calls.
func (o *Options) Connect(host *session.Host) (disconnect func()) {
	own := &scenario.Scenario{Name: "exploring", Isolate: new(true), Steps: []scenario.Step{{}}}
	s := &hostServer{host: host, options: session.Options{Scenario: own, MayWrite: o.AllowWrites, ReadOnly: o.ReadOnly}}
	s.session = host.Open(s.options)
	o.Server = s
	o.Scratch = s.session.Scratch() != ""
	return func() { s.session.Close() }
}

type hostServer struct {
	host    *session.Host
	options session.Options
	session *session.Session
}

func (s *hostServer) Renew() {
	s.session.Close()
	s.session = s.host.Open(s.options)
}

func (s *hostServer) Restart(ctx context.Context) error { return s.session.Restart(ctx) }

// scratchRoots offers a server the scratch folder as the client's only root.
var scratchRoots = jsonval.Marshal(jsonval.Obj("roots", []any{jsonval.Obj("uri", "file://"+address.ScratchReference)}))

func askedForRoots(r *reply.Reply) bool { return reply.CountAsked(r.Asked, "roots/list") > 0 }

// OfferRoots adds the scratch folder to the options as a root once a server has asked for
// roots, and not before, as one that is offered roots may drop the folders that it was
// started with. It reports whether it did, and the call then takes a new process.
func OfferRoots(o *session.Options, current *session.Session, r *reply.Reply) bool {
	if !askedForRoots(r) || o.Roots != nil || current.Scratch() == "" {
		return false
	}
	o.Roots = scratchRoots
	o.Scenario.Steps[0].Roots = scratchRoots
	return true
}

func (s *hostServer) Call(ctx context.Context, tool string, arguments *jsonval.Object) *reply.Reply {
	r := s.call(ctx, tool, arguments)
	if !OfferRoots(&s.options, s.session, r) {
		return r
	}
	s.Renew()
	again := s.call(ctx, tool, arguments)
	again.Asked = r.Asked
	return again
}

func (s *hostServer) call(ctx context.Context, tool string, arguments *jsonval.Object) *reply.Reply {
	folder := s.session.Scratch()
	if folder == "" {
		return s.session.Call(ctx, tool, arguments)
	}
	r := *s.session.Call(ctx, tool, arguments.Replace(ScratchFolder, folder))
	r.Result = r.Result.Replace(folder, ScratchFolder)
	r.Error = r.Error.Replace(folder, ScratchFolder)
	return &r
}

func (s *hostServer) Get(ctx context.Context, step scenario.Step) *reply.Reply {
	seen := s.session.Do(ctx, &step)
	if seen.Reply == nil {
		return reply.Failed(seen.Request.Method, result.NotSent, seen.Unusable.Error(), "")
	}
	return seen.Reply
}
