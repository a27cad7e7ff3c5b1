package mcprove

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Handler returns a Server that sends streamable HTTP to h at the given path,
// such as "/mcp". The handler may come from any SDK and have any middleware. It
// is served in memory, so no port is opened.
func Handler(h http.Handler, path string) Server {
	client := &http.Client{Transport: inMemory{&http.Transport{
		DisableKeepAlives: true, // each connection ends with its request, and nothing is left to close
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			go func() { _ = http.Serve(&oneConn{conn: theirs}, h) }()
			return ours, nil
		},
	}}}
	return Server{Dial: func(context.Context) (mcp.Transport, error) {
		ref, err := url.Parse(path)
		if err != nil {
			return nil, err
		}
		endpoint := (&url.URL{Scheme: "http", Host: "localhost", Path: "/"}).ResolveReference(ref)
		endpoint.Scheme = "http"
		return &mcp.StreamableClientTransport{Endpoint: endpoint.String(), HTTPClient: client}, nil
	}}
}

type inMemory struct{ http.RoundTripper }

// RoundTrip keeps a 401 from starting OAuth, which would look for the handler on the network.
func (m inMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := m.RoundTripper.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusUnauthorized {
		_ = resp.Body.Close()
		return nil, errors.New("the handler answered HTTP 401; put the credentials that it takes in Server.Headers")
	}
	return resp, err
}

// oneConn is a listener that gives one connection. Serving it goes on after
// Accept has failed.
type oneConn struct {
	conn net.Conn
	once sync.Once
}

func (l *oneConn) Accept() (conn net.Conn, err error) {
	err = net.ErrClosed
	l.once.Do(func() { conn, err = l.conn, nil })
	return conn, err
}

func (l *oneConn) Close() error   { return nil }
func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }
