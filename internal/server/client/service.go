package client

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/internal/server/child"
)

// service is an HTTP server that we start. The clients of all identities share it.
type service struct {
	target    address.Target
	maxMemory int64

	mu      sync.Mutex // guards current, and is held while a process starts or stops
	current *instance  // nil before the first start, and after a stop
}

// instance is one process of a service.
type instance struct {
	proc   *child.Process
	target address.Target // with the port filled in
	port   string         // the value of MCPROVE_PORT

	answered    atomic.Bool            // it has come up
	stopReason  atomic.Pointer[string] // why we have given up on it
	endReported atomic.Bool            // a failure or a warning has told of its end
}

// running returns the service's process, and starts one if need be. One that
// has exited before it came up is returned until stop is called, so that it is reported.
func (s *service) running() (*instance, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run := s.current; run != nil && (run.ended() == "" || !run.answered.Load()) {
		return run, nil
	}
	s.stopLocked()
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	t := s.target.AtPort(port)
	if isListening(t.URL) { // that server would be tested in place of this one
		return nil, fmt.Errorf("the port %s is in use; stop the process that has it, "+
			"or write %s for the port in the URL and in the server's settings", portOf(t.URL), address.PortReference)
	}
	env, err := child.Env(t.Env, t.InheritEnv, t.Secrets)
	if err != nil {
		return nil, err
	}
	proc, err := child.StartService(t.Start, t.Dir, env)
	if err != nil {
		return nil, err
	}
	proc.LimitMemory(s.maxMemory)
	s.current = &instance{proc: proc, target: t, port: port}
	return s.current, nil
}

// stop ends the service's processes. The next connection starts them again.
func (s *service) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		s.current.endReported.Store(true) // it is no news
	}
	s.stopLocked()
}

func (s *service) stopLocked() {
	run := s.current
	if run == nil {
		return
	}
	s.current = nil
	run.proc.Stop(0)
	// A descendant that was killed holds the port for a moment longer.
	deadline := time.Now().Add(time.Second)
	for run.answered.Load() && isListening(run.target.URL) && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
}

// Port returns the value of MCPROVE_PORT for the process that was started last, or "".
func (c *Client) Port() string {
	if c.service == nil {
		return ""
	}
	c.service.mu.Lock()
	defer c.service.mu.Unlock()
	if c.service.current == nil {
		return ""
	}
	return c.service.current.port
}

// giveUp makes the next connection replace the process. The first reason stands.
func (run *instance) giveUp(why string) { run.stopReason.CompareAndSwap(nil, &why) }

// ended returns why the process is of no more use, or "".
func (run *instance) ended() string {
	if why := run.stopReason.Load(); why != nil {
		return *why
	}
	return exitOf(run.proc)
}

// diagnose finds out whether a request broke off because the server is gone, and returns how.
func (run *instance) diagnose() string {
	// A supervisor such as nodemon outlives the server that it started.
	if !run.proc.Wait(500*time.Millisecond) && !isListening(run.target.URL) {
		run.giveUp("the server stopped listening")
	}
	return run.ended()
}

// exitOf tells of the end of a process, or returns "" while it runs.
func exitOf(proc *child.Process) string {
	if problem := overLimit(proc); problem != "" {
		return problem
	}
	select {
	case <-proc.Exited():
		status, _ := proc.Exit()
		return fmt.Sprintf("the server exited (%s)", status)
	default:
		return ""
	}
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("cannot find a free port: %w", err)
	}
	defer func() { _ = listener.Close() }()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), nil
}

func portOf(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

func isListening(u *url.URL) bool {
	conn, err := net.DialTimeout("tcp", net.JoinHostPort(u.Hostname(), portOf(u)), time.Second)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}
