package client

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// eventFilter reads a server's event stream into the tap, and is itself the
// stream that the SDK reads: the endpoint, the tap's responses and the last id.
type eventFilter struct {
	io.Closer
	in    *bufio.Reader
	out   bytes.Buffer
	tap   *tap
	via   *exchange       // the request that opened the stream, if any
	ended func(err error) // called once
	err   error

	resumable bool // the revision lets a stream go on from an event's id
	// The SDK needs only the last of each, and only when the stream ends early.
	lastID, retry string
}

func (f *eventFilter) Read(p []byte) (int, error) {
	f.until(func() bool { return f.out.Len() > 0 })
	if f.out.Len() == 0 {
		return 0, f.err
	}
	return f.out.Read(p)
}

// until handles events up to a condition, or the end of the stream.
func (f *eventFilter) until(done func() bool) {
	for !done() && f.err == nil {
		f.err = f.next()
		if f.err != nil {
			f.writeResumePoint()
			f.ended(f.err)
		}
	}
}

// discardRest reads to the end, so that the tap sees what follows a reply and the socket can be used again.
func (f *eventFilter) discardRest() {
	_, _ = io.Copy(io.Discard, f)
	_ = f.Close()
}

// next handles one event.
func (f *eventFilter) next() error {
	var name string
	var data []byte
	id := f.lastID // it counts once its event is whole
	for {
		line, err := readLine(f.in, maxReply-len(data))
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line = bytes.TrimRight(bytes.TrimPrefix(line, []byte("\uFEFF")), "\r\n")
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			name = string(value)
		case "data":
			data = append(append(data, value...), '\n')
		case "id":
			id = string(value)
		case "retry":
			f.retry = string(value)
		}
		if len(line) == 0 || err != nil {
			f.lastID = id
			f.dispatch(name, data)
			return err
		}
	}
}

// dispatch gives an event to the tap, and writes what the SDK should see of it.
func (f *eventFilter) dispatch(name string, data []byte) {
	switch name {
	case "endpoint":
		fmt.Fprintf(&f.out, "event: endpoint\ndata: %s\n\n", bytes.TrimSpace(data))
	case "", "message":
		for _, response := range f.tap.receive(data, f.via) {
			encoded, _ := jsonrpc.EncodeMessage(response) // the tap built it
			fmt.Fprintf(&f.out, "data: %s\n\n", encoded)
		}
	}
}

// writeResumePoint lets the SDK resume a request's stream, by an event without data.
func (f *eventFilter) writeResumePoint() {
	if !f.resumable || f.via == nil || f.lastID == "" {
		return
	}
	if f.retry != "" {
		fmt.Fprintf(&f.out, "retry: %s\n", f.retry)
	}
	fmt.Fprintf(&f.out, "id: %s\ndata: \n\n", f.lastID)
}
