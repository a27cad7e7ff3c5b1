package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/server/address"
)

// connectWhenUp is connect for a server that may still be starting. The caller holds connMu.
func (c *Client) connectWhenUp(ctx context.Context) (*connection, error) {
	if c.service != nil {
		return c.connectToService(ctx)
	}
	deadline := time.Now().Add(c.Timeout)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		conn, err := c.connect(ctx)
		if !c.waitsForURL || !answerOf(err).refused {
			c.waitsForURL = false // a server that goes away later is not starting
			return conn, err
		}
		if time.Now().After(deadline) {
			c.waitsForURL = false
			return nil, fmt.Errorf("after %s of waiting: %w", c.Timeout, err)
		}
		sleep(ctx, pause)
	}
}

// The pauses between attempts to connect.
const (
	firstPause   = 10 * time.Millisecond
	longestPause = 50 * time.Millisecond
)

// connectToService starts the server if need be, and waits until it answers.
func (c *Client) connectToService(ctx context.Context) (*connection, error) {
	run, err := c.service.running()
	if err != nil {
		return nil, &startError{err}
	}
	if c.instance != run {
		c.instance = run
		c.useEndpoint(run.target)
	}
	deadline := time.Now().Add(c.Timeout)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		conn, err := c.connect(ctx)
		if ctx.Err() != nil && err != nil {
			return nil, err
		}
		if run.answered.Load() || !answerOf(err).mayBeStarting() {
			run.answered.Store(true)
			return conn, err
		}
		exited := run.proc.Wait(pause)
		if exited || time.Now().After(deadline) {
			err = &startError{c.explainStart(run, answerOf(err))}
			c.service.stop()
			return nil, err
		}
	}
}

// mayBeStarting reports whether a handshake came to nothing but a closed port,
// or a proxy that is there before the server behind it.
func (o outcome) mayBeStarting() bool {
	unavailable := o.status == http.StatusBadGateway || o.status == http.StatusServiceUnavailable
	return o.refused || o.cutOff || unavailable
}

// startError says that a service did not come up.
type startError struct{ error }

// explainStart says why a process has not come up, with all that it has logged.
func (c *Client) explainStart(run *instance, last outcome) error {
	logged := indented(run.proc.Stderr.Since(0))
	where := c.target.Secrets.Redact(c.endpoint.url.String())
	switch exit := exitOf(run.proc); {
	case strings.HasSuffix(exit, "(exit status 0)"):
		return fmt.Errorf("%s before %s answered; its command must stay in the foreground%s", exit, where, logged)
	case exit != "":
		return errors.New(exit + logged)
	case last.refused:
		return fmt.Errorf("nothing listened at %s within %s; check that the server takes that host and port, "+
			"or raise --timeout%s", where, c.Timeout, logged)
	}
	return fmt.Errorf("%s was not ready within %s: %s%s", where, c.Timeout, last.failure.Summary(), logged)
}

// Serve starts an HTTP server and waits until it answers, be it with a refusal.
// It returns the URL with its port, and the function that ends the server.
func Serve(ctx context.Context, server address.Server, opts Options) (_ *url.URL, stop func(), _ error) {
	c, err := New(server, opts)
	if err != nil {
		return nil, nil, err
	}
	err = c.Connect(ctx)
	if c.instance == nil || !c.instance.answered.Load() {
		c.Close()
		return nil, nil, cmp.Or(err, errors.New("the server is not one that mcprove starts"))
	}
	return c.instance.target.URL, func() { c.Close() }, nil
}
