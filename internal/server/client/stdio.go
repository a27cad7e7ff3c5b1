package client

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/server/child"
)

// stdioConn is the SDK's Connection to a child process. Unlike the stock one
// it reads past noise, never blocks on a write, and knows how the child ended.
type stdioConn struct {
	proc     *child.Process
	tap      *tap
	incoming chan jsonrpc.Message
	outgoing chan []byte
	ended    chan struct{}
	end      func()

	writerDone chan struct{}

	// mu makes each request either known to the tap before the output ends, or aborted by Write.
	mu      sync.Mutex
	why     func(*exchange) outcome // set once the output has ended
	queued  int64                   // bytes that are written or wait for the writer
	written int64
}

func newStdioConn(proc *child.Process, t *tap) *stdioConn {
	c := &stdioConn{
		proc: proc, tap: t, ended: make(chan struct{}), writerDone: make(chan struct{}),
		incoming: make(chan jsonrpc.Message, 64), outgoing: make(chan []byte, 1024),
	}
	c.end = sync.OnceFunc(func() { close(c.ended) })
	go c.write()
	go c.read()
	return c
}

func (c *stdioConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *stdioConn) SessionID() string                               { return "" }

// Close only ends reading: it is connection.close that stops the process.
func (c *stdioConn) Close() error {
	c.end()
	return nil
}

func (c *stdioConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.incoming:
		return msg, nil
	case <-c.ended:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *stdioConn) Write(ctx context.Context, msg jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() {
		ex := exchangeOf(ctx)
		ex.offset = c.queued
		if c.why != nil {
			ex.abort(c.why(ex))
			return nil
		}
		c.tap.expect(ex, req.ID)
	}
	c.send(append(data, '\n'))
	return nil
}

// send writes a line, and leaves to the writer what cannot go at once. The caller holds mu.
func (c *stdioConn) send(line []byte) {
	if c.written == c.queued { // waking the writer would take longer than the write
		n := c.proc.WriteNow(line)
		c.written += int64(n)
		c.queued += int64(n)
		line = line[n:]
	}
	if len(line) == 0 {
		return
	}
	select {
	case c.outgoing <- line:
		c.queued += int64(len(line))
	default: // the server has stopped reading, and the request will time out
	}
}

// write feeds the child's input. It alone may block on a server that does not read.
func (c *stdioConn) write() {
	defer close(c.writerDone)
	for {
		select {
		case data := <-c.outgoing:
			n, err := c.proc.Stdin.Write(data)
			c.mu.Lock()
			c.written += int64(n)
			c.mu.Unlock()
			if err != nil {
				return
			}
		case <-c.proc.Exited():
			return
		}
	}
}

// read passes the child's output through the tap, and at its end aborts what is still open.
func (c *stdioConn) read() {
	r := bufio.NewReaderSize(c.proc.Stdout, 64<<10)
	var err error
	for err == nil {
		var line []byte
		line, err = readLine(r, maxReply)
		for _, response := range c.tap.receive(line, nil) {
			select {
			case c.incoming <- response:
			case <-c.ended:
			}
		}
	}
	why := c.cause(err)
	c.mu.Lock()
	c.why = why
	c.mu.Unlock()
	c.tap.abortAll(why)
	c.end()
}

// cause explains the end of the output to each request that it left open.
func (c *stdioConn) cause(err error) func(*exchange) outcome {
	if errors.Is(err, errTooLarge) {
		c.proc.Stop(0)
		return func(ex *exchange) outcome { return ex.lost(tooLarge, "") }
	}
	problem := ""
	if !c.proc.Wait(500 * time.Millisecond) {
		problem = "the server closed its stdout"
		c.proc.Stop(0)
	}
	_, unread := c.proc.Exit()
	problem = cmp.Or(overLimit(c.proc), problem, exitOf(c.proc))
	<-c.writerDone
	c.mu.Lock()
	consumed := c.written - unread
	c.mu.Unlock()
	return func(ex *exchange) outcome {
		o := ex.lost(problem, c.proc.Stderr.Since(0))
		o.resend = ex.offset >= consumed // the server read no byte of it
		return o
	}
}
