package client

import (
	"runtime"
	"time"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/server/child"
	"github.com/mcprove/mcprove/result"
)

// AutoMemory is the MaxMemory that means half of what the machine or its container has.
const AutoMemory = -1

// memoryLimit returns MaxMemory in bytes.
func (o Options) memoryLimit() int64 {
	if o.MaxMemory == AutoMemory {
		return child.MachineMemory() / 2
	}
	return o.MaxMemory
}

// warnOfUnusedLimit says so if MaxMemory cannot be kept.
func (c *Client) warnOfUnusedLimit() {
	isStarted := c.target.Program() != nil
	switch {
	case c.MaxMemory > 0 && !isStarted && c.Live():
		c.warn(catalog.UnusedSetting, "--max-memory has no effect, as mcprove does not start the server")
	case c.MaxMemory != 0 && isStarted && !child.CanMeasureMemory:
		c.warn(catalog.UnusedSetting, "the server's memory is not limited, as mcprove cannot measure it on "+runtime.GOOS)
	}
}

// startProcess starts a server that speaks on stdio.
func (c *Client) startProcess() (*child.Process, error) {
	proc, err := child.Start(c.target.Command, c.target.Dir, c.env)
	if err == nil {
		proc.LimitMemory(c.memoryLimit())
	}
	return proc, err
}

// overLimit tells of a process that was ended for its memory, or returns "".
func overLimit(proc *child.Process) string {
	limit := proc.PassedLimit()
	if limit == 0 {
		return ""
	}
	return "the server took more than " + text.Memory(limit) + " of memory (--max-memory), and was ended"
}

// quickCall is the time up to which an answered call is followed by no measurement.
const quickCall = 2 * time.Millisecond

// lostToLimit returns the observation of a request after which the server is over its limit,
// or nil. It measures once more, or the next request would be blamed for what this one took.
func (conn *connection) lostToLimit(method string, got *reply.Reply, took time.Duration) *reply.Reply {
	proc := conn.process()
	if proc == nil {
		return nil
	}
	// A measurement costs as much as a quick call, in which a process can take only a few megabytes.
	if !got.Answered() || took > quickCall {
		proc.CheckMemory()
	}
	problem := overLimit(proc)
	if problem == "" {
		return nil
	}
	r := reply.Failed(method, result.Lost, problem, proc.Stderr.Since(0))
	r.OverMemory = true
	return r
}
