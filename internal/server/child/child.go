// Package child runs a server's process so that nothing of it outlives us and
// nothing that it does can block us.
package child

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// Process is a running server, with everything that it starts.
type Process struct {
	Stdin  io.Writer
	Stdout io.Reader
	Stderr *Tail // of a service, with its stdout

	terminateTime time.Duration // between being asked to end and being killed

	group         group
	memory        memoryGuard
	stdin, stdout *os.File
	// stdinReader is the child's end of its input. What is left in it shows which
	// requests the server never read, and those are safe to send again.
	stdinReader *os.File

	exited chan struct{} // closed once status and unread are set, which may be read only then
	status string
	unread int64
}

// The state of the whole program, for KillAll.
var (
	running   sync.Map    // of *Process
	subreaper atomic.Bool // orphaned descendants become our children
	started   atomic.Bool // a server has been started
)

// AdoptStrays lets KillAll reach descendants that have left their process group,
// where the system allows it. It changes the whole process, so only a command calls it.
func AdoptStrays() { subreaper.Store(becomeSubreaper()) }

// SpareStrays undoes AdoptStrays, for a program that starts something which must outlive it.
func SpareStrays() { subreaper.Store(false) }

// Start starts a server that speaks on stdio, in dir and with env as its whole environment.
func Start(command []string, dir string, env []string) (*Process, error) {
	return startProcess(command, dir, env, false)
}

// StartService starts a server that listens on a port. Its stdout is a log, like its stderr.
func StartService(command []string, dir string, env []string) (*Process, error) {
	// Python would hold its log back until it exits. Of two values the later wins.
	return startProcess(command, dir, append([]string{"PYTHONUNBUFFERED=1"}, env...), true)
}

func startProcess(command []string, dir string, env []string, isService bool) (*Process, error) {
	if _, err := os.Stat(dir); dir != "" && err != nil {
		return nil, fmt.Errorf("its working directory %s does not exist", dir)
	}
	cmd, err := newCommand(command, dir, env)
	if err != nil {
		return nil, startError(command[0], err)
	}
	// The pipes are our own, as those of exec.Cmd close with the process and lose what is in them.
	var stdin, stdout, stderr pipe
	closeAll := func() { closeFiles(stdin.r, stdin.w, stdout.r, stdout.w, stderr.r, stderr.w) }
	for _, p := range []*pipe{&stdin, &stdout, &stderr} {
		p.r, p.w, err = os.Pipe()
		if err != nil {
			closeAll()
			return nil, err
		}
	}
	cmd.Stdin = stdin.r
	cmd.Stdout = stdout.w
	cmd.Stderr = stderr.w
	log := &Tail{withStdout: isService}
	terminateTime := 500 * time.Millisecond
	if isService {
		cmd.Stdout = stderr.w
		terminateTime = time.Second // the signal is the first that it hears of the end
	}
	g, err := startGroup(cmd)
	if err != nil {
		closeAll()
		return nil, startError(command[0], err)
	}
	closeFiles(stdout.w, stderr.w) // or the output would never end
	p := &Process{
		Stdin: stdin.w, Stdout: stdout.r, Stderr: log, terminateTime: terminateTime,
		group: g, stdin: stdin.w, stdout: stdout.r, stdinReader: stdin.r, exited: make(chan struct{}),
	}
	running.Store(p, true)
	started.Store(true)
	go p.watch(cmd, stderr.r)
	return p, nil
}

type pipe struct{ r, w *os.File }

// closeFiles accepts files that are nil or closed.
func closeFiles(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// startError adds the remedy to the common failures.
func startError(name string, err error) error {
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("the command %q is not on PATH; install it, or give its full path", name)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s, or the interpreter that it names, does not exist", name)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not executable; put its interpreter first, as in \"python %s\"", name, name)
	}
	return err
}

// drainTime bounds the wait for output that a process outside the group holds open.
const drainTime = 250 * time.Millisecond

// watch collects stderr, and cleans up when the process ends, for whatever reason.
func (p *Process) watch(cmd *exec.Cmd, stderr *os.File) {
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(p.Stderr, stderr)
		close(drained)
	}()
	_ = cmd.Wait()
	p.group.kill() // its descendants
	running.Delete(p)
	p.group.release()
	p.status = cmd.ProcessState.String()

	deadline := time.Now().Add(drainTime)
	_ = stderr.SetReadDeadline(deadline)
	_ = p.stdout.SetReadDeadline(deadline)
	go closeFiles(p.stdin) // on Windows this waits for a blocked write, which the next line frees
	p.unread, _ = io.Copy(io.Discard, p.stdinReader)
	<-drained
	closeFiles(p.stdinReader, stderr)
	close(p.exited)
}

// Exited is closed once the process and its descendants are gone.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Exit waits for the end, and returns the exit status and the number of bytes
// of input that the process never read.
func (p *Process) Exit() (status string, unread int64) {
	<-p.exited
	return p.status, p.unread
}

// Backlog reports whether input is waiting that the process has not read. It
// is false where the system cannot tell.
func (p *Process) Backlog() bool { return readable(p.stdinReader) }

// WriteNow writes to the input as much as it takes without waiting, and returns how
// much that was. It is nothing where the system has no such write.
func (p *Process) WriteNow(data []byte) int { return writeNow(p.stdin, data) }

// Wait reports whether the process ends within the given time.
func (p *Process) Wait(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// Stop closes the input, then asks the process to end, then kills it. It
// reports whether the end of input, within grace, was enough.
func (p *Process) Stop(grace time.Duration) bool {
	defer closeFiles(p.stdout)
	go closeFiles(p.stdin) // it may block; see watch
	if p.Wait(grace) {
		return true
	}
	p.group.terminate()
	if !p.Wait(p.terminateTime) {
		p.group.kill()
		<-p.exited
	}
	return false
}

// KillAll ends every child at once, for a program that is about to exit.
func KillAll() {
	running.Range(func(p, _ any) bool {
		p.(*Process).group.kill()
		return true
	})
	if subreaper.Load() && started.Load() {
		killChildren()
	}
}
