// Package fuzz looks for bugs that nobody wrote a test for.
//
// The plan gives a way to each tool (tool.go, way.go). The search (search.go) plays
// episodes (episode.go, moves.go, probing.go, pagewalk.go): a few steps that make what
// they need, with odd values (probe.go) that safety.go allows. The checks (listed in
// check.go) read the trace of an episode, and nothing else but what has been learned of
// the server (learn.go). What they suspect is replayed (confirm.go), shrunk, and written
// as a scenario (scenario.go) that must fail on a new server to count.
package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// The defaults. The first two hold together, if neither limit is set.
const (
	DefaultCalls   = 3000
	defaultTime    = time.Minute
	DefaultTimeout = 5 * time.Second
)

// Options say what to fuzz, and for how long.
type Options struct {
	Plan     plan.Options // less its Server
	Seed     uint64
	MaxCalls int
	MaxTime  time.Duration
	// Timeout is how long a call may take before it counts as a hang.
	Timeout time.Duration
	// SkipChecks holds entries such as "pages" and "exception:run_*".
	SkipChecks []string
	Progress   func(Progress) // may be nil
	// Replay runs a scenario as "mcprove run" would.
	Replay func(context.Context, scenario.Scenario) result.Scenario
}

const replaying = "replaying"

// Progress is how far a run has come.
type Progress struct {
	Stage    string // "exploring", "fuzzing" or "replaying"
	Tool     string
	Calls    int
	Suspects int
}

// Finding is a bug, with the scenario that shows it.
type Finding struct {
	result.Finding
	Scenario scenario.Scenario
	// Outcome is what came of the scenario on a new server. That of a flaky finding is skipped.
	Outcome result.Scenario

	shown *showing
}

// Tool is what came of one tool.
type Tool struct {
	result.FuzzedTool
	// Idle says why no call of it worked, if none did.
	Idle string
}

// Outcome is what a run has found.
type Outcome struct {
	Findings       []*Finding
	Tools          []Tool
	Calls, Replays int
	Warnings       []string
}

// fuzzer is the state of one run.
type fuzzer struct {
	Options
	server  *server
	rand    *rand.Rand
	names   *names
	plan    *plan.Plan
	planned []*plan.Tool // with those that are spared
	tools   []*tool
	ways    []*way // of all tools
	known   knowledge

	agenda []move
	basics int // how many of its first moves must come before any odd value

	deadline   time.Time // of the search
	journal    []*step   // what the current server has been sent
	candidates []*candidate
	stage      string
}

// Run fuzzes the server of a host. Once the search has begun, it returns what it has found even with an error.
func Run(ctx context.Context, host *session.Host, o Options) (*Outcome, error) {
	if err := checkSkips(o.SkipChecks, o.Plan.Catalog.Names()); err != nil {
		return nil, err
	}
	start := time.Now()
	allowance := cmp.Or(o.MaxTime, defaultTime)
	f := newFuzzer(host, o)
	f.deadline = start.Add(f.MaxTime)
	defer f.server.close()

	// A call that is under way at the deadline may still turn out to be a hang.
	bounded, cancel := context.WithDeadline(ctx, f.deadline.Add(allowance))
	defer cancel()
	if err := f.explore(bounded); err != nil {
		return nil, err
	}
	f.search(bounded)
	out := &Outcome{Calls: f.server.calls, Warnings: f.plan.Warnings}

	bounded, cancel = context.WithTimeout(bounded, allowance)
	defer cancel()
	gone := f.server.err
	out.Findings = f.confirmAll(bounded)
	out.Replays = f.server.calls - out.Calls
	out.Tools = f.summary()
	return out, cmp.Or(ctx.Err(), gone)
}

func newFuzzer(host *session.Host, o Options) *fuzzer {
	if o.MaxCalls == 0 && o.MaxTime == 0 {
		o.MaxCalls = DefaultCalls
		o.MaxTime = defaultTime
	}
	o.MaxCalls = cmp.Or(o.MaxCalls, math.MaxInt)
	o.MaxTime = cmp.Or(o.MaxTime, 365*24*time.Hour)
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	random := rand.New(rand.NewPCG(o.Seed, 0))
	return &fuzzer{Options: o, server: newServer(host, &o), rand: random, names: newNames(random),
		known: newKnowledge()}
}

func (f *fuzzer) report(tool string) {
	if f.Progress != nil {
		f.Progress(Progress{Stage: f.stage, Tool: tool, Calls: f.server.calls, Suspects: len(f.candidates)})
	}
}

// explore finds a way to each tool. It takes half of the calls and of the time at most.
func (f *fuzzer) explore(ctx context.Context) error {
	f.stage = "exploring"
	exploring, stop := context.WithCancel(ctx)
	defer stop()
	o := f.Plan
	o.Salt = fmt.Sprint(f.Seed)
	o.Scratch = f.server.hasScratch()
	o.Server = &explorer{server: f.server, before: func(tool string) {
		f.report(tool)
		if f.server.calls+1 >= f.MaxCalls/2 || time.Until(f.deadline) < f.MaxTime/2 {
			stop()
		}
	}, ctx: ctx}
	var err error
	f.plan, err = plan.New(o)
	if err != nil {
		return err
	}
	f.planned = slices.Clone(f.plan.Tools)
	f.plan.Tools = slices.DeleteFunc(f.plan.Tools, func(t *plan.Tool) bool { return f.spareReason(t) != "" })
	f.plan.DiscoverReads(exploring)
	f.plan.DiscoverWrites(exploring)
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	f.addTools()
	return f.server.err
}

// summary tells of each tool that the options take.
func (f *fuzzer) summary() []Tool {
	var tools []Tool
	for _, planned := range f.planned {
		entry := Tool{FuzzedTool: result.FuzzedTool{Name: planned.Name}, Idle: f.spareReason(planned)}
		at := slices.IndexFunc(f.tools, func(t *tool) bool { return t.Name == planned.Name })
		if at >= 0 {
			t := f.tools[at]
			entry.Calls = t.calls
			entry.Worked = t.worked
			entry.Idle = t.idleReason()
		}
		tools = append(tools, entry)
	}
	return tools
}
