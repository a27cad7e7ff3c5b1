package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/result"
)

const frameTime = 100 * time.Millisecond

// progress keeps one line up to date on a terminal. Elsewhere it is silent.
type progress struct {
	mu           sync.Mutex
	done, failed int
	last         string
	said         string // if set, it takes the place of the counts
	stop         func() // erases the line
	// update is the Progress of a project. It is nil where nothing is shown, which spares the run that work.
	update func(result.Scenario)
}

func (a *app) startProgress() *progress {
	p := &progress{stop: func() {}}
	if !fancy(a.stderr) {
		return p
	}
	p.update = p.count
	quit, finished := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(finished)
		start := time.Now()
		tick := time.Tick(frameTime)
		for {
			select {
			case <-tick:
				p.draw(a.stderr, time.Since(start))
			case <-quit:
				_, _ = io.WriteString(a.stderr, "\r\x1b[K")
				return
			}
		}
	}()
	p.stop = sync.OnceFunc(func() {
		close(quit)
		<-finished
	})
	return p
}

func (p *progress) count(s result.Scenario) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	p.last = s.Name
	if s.Verdict == result.Fail {
		p.failed++
	}
}

func (p *progress) say(words string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.said = words
}

func (p *progress) draw(w io.Writer, elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := spinner[int(elapsed/frameTime)%len(spinner)]
	line := fmt.Sprintf("%c %s  %d done, %d failed  %s", frame, elapsed.Truncate(time.Second), p.done, p.failed, text.Line(p.last))
	if p.said != "" {
		line = fmt.Sprintf("%c %s  %s", frame, elapsed.Truncate(time.Second), text.Line(p.said))
	}
	_, _ = fmt.Fprintf(w, "\r%s\x1b[K", text.Clip(line, max(10, terminalWidth(w)-2)))
}

// logInterval is how often a pipe is told what is being tried.
const logInterval = 3 * time.Second

// logSlowly prints the latest step at intervals, so that a log names a tool that hangs.
func (a *app) logSlowly() (note func(string), stop func()) {
	var latest atomic.Pointer[string]
	var running sync.WaitGroup
	quit := make(chan struct{})
	running.Go(func() {
		tick := time.Tick(logInterval)
		for {
			select {
			case <-quit:
				return
			case <-tick:
			}
			if step := latest.Swap(nil); step != nil {
				a.logf("%s\n", text.Line(*step))
			}
		}
	})
	stop = func() {
		close(quit)
		running.Wait()
	}
	return func(step string) { latest.Store(&step) }, stop
}
