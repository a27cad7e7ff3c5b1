package fuzz

import (
	"context"
	"errors"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/internal/server/client"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// server is the process that the fuzzer has to itself, or else its session.
type server struct {
	host    *session.Host
	options session.Options
	session *session.Session // nil until it is needed
	ready   bool             // the config's setup has run on the session
	timeout time.Duration

	isOurs bool // a new session is also a new process

	calls int
	// age and made count the calls that the current server has had, and the things that it has made.
	age, made int
	// remembers says that what the run makes outlasts a new server.
	remembers bool
	slowest   time.Duration // among the calls that were answered
	hasHung   bool
	err       error // it no longer starts
}

func newServer(host *session.Host, o *Options) *server {
	own := &scenario.Scenario{Name: "fuzzing", Isolate: new(true), Steps: []scenario.Step{{}}}
	options := session.Options{Scenario: own, MayWrite: o.Plan.AllowWrites, ReadOnly: o.Plan.ReadOnly}
	isOurs := host.HasOwnServer(own)
	return &server{host: host, options: options, timeout: o.Timeout, isOurs: isOurs, remembers: !isOurs}
}

func (s *server) open() *session.Session {
	if s.session == nil {
		s.session = s.host.Open(s.options)
	}
	return s.session
}

func (s *server) hasScratch() bool { return s.open().Scratch() != "" }

// connect returns the session once the server has answered, and the config's setup has run.
func (s *server) connect(ctx context.Context) *session.Session {
	live := s.open()
	if s.ready {
		return live
	}
	s.ready = true
	err := live.Connect(ctx)
	for _, chore := range live.Chores(session.Setup) {
		_, findings := live.TryChore(ctx, chore)
		if len(findings) > 0 && findings[0].Effect != session.Warns && err == nil {
			err = errors.New(findings[0].Message)
		}
	}
	if ctx.Err() == nil {
		s.err = err
	}
	return live
}

// close ends the server, so that the next call meets a new one.
func (s *server) close() {
	if s.session == nil {
		return
	}
	for _, chore := range s.session.Chores(session.Teardown) {
		if s.ready {
			s.session.TryChore(context.Background(), chore)
		}
	}
	s.session.Close()
	s.session = nil
	s.ready = false
	s.age = 0
	if !s.remembers {
		s.made = 0
	}
}

// patience returns how long to wait for a reply. After the first hang that is
// short, as every hang is held to the whole timeout before it is reported.
func (s *server) patience() time.Duration {
	if !s.hasHung {
		return s.timeout
	}
	return min(s.timeout, max(400*time.Millisecond, 4*s.slowest))
}

// call sends arguments in which plan.ScratchFolder stands for the scratch folder.
func (s *server) call(ctx context.Context, tool string, arguments *jsonval.Object, awaitsNoise bool) *reply.Reply {
	live := s.connect(ctx)
	if s.err != nil {
		return reply.Failed(reply.CallTool, result.NotSent, s.err.Error(), "")
	}
	if folder := live.Scratch(); folder != "" {
		arguments = arguments.Replace(plan.ScratchFolder, folder)
	}
	req := client.ToolCall(tool, arguments)
	req.Timeout = s.patience()
	req.AwaitsNoise = awaitsNoise
	s.calls++
	s.age++
	r := live.Send(ctx, req)
	s.hasHung = s.hasHung || r.Outcome == result.Timeout
	if r.Answered() {
		s.slowest = max(s.slowest, min(r.Duration, s.timeout/20))
	}
	return r
}

// explorer is the server as a plan wants it.
type explorer struct {
	*server
	// ctx outlasts the exploration's, so that its end cuts off no call.
	ctx    context.Context
	before func(tool string)
}

func (e *explorer) Call(_ context.Context, tool string, arguments *jsonval.Object) *reply.Reply {
	e.before(tool)
	r := *e.call(e.ctx, tool, arguments, false)
	if plan.OfferRoots(&e.options, e.session, &r) {
		e.close()
		r = *e.call(e.ctx, tool, arguments, false)
	}
	if folder := e.session.Scratch(); folder != "" {
		r.Result = r.Result.Replace(folder, plan.ScratchFolder)
		r.Error = r.Error.Replace(folder, plan.ScratchFolder)
	}
	if r.Outcome == result.Timeout || r.Outcome == result.Lost {
		e.close()
	}
	return &r
}

func (e *explorer) Get(context.Context, scenario.Step) *reply.Reply {
	return reply.Failed(reply.ReadResource, result.NotSent, "only tools are fuzzed", "")
}

func (e *explorer) Restart(context.Context) error {
	e.close()
	e.connect(e.ctx)
	return e.err
}

func (e *explorer) Renew() { e.close() }
