package client

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/result"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
)

// httpTap is the RoundTripper under the SDK's two HTTP transports. Their
// connections stay unwrapped, because a wrapper hides a hook that they need.
type httpTap struct {
	*endpoint
	conn   *connection
	legacy bool // the SSE transport, whose replies all come on one stream
}

// RoundTrip sends a request of the SDK. A failure or a refusal finishes its exchange, if it has one.
func (h *httpTap) RoundTrip(req *http.Request) (*http.Response, error) {
	ex, isCall, err := h.register(req)
	if err != nil {
		return nil, err
	}
	if isWithheld(req) {
		return &http.Response{StatusCode: http.StatusAccepted, Body: http.NoBody, Request: req}, nil
	}
	resp, err := h.send(h.prepare(req, ex))
	if err == nil && req.Header.Get(versionHeader) >= modern {
		// That revision has no sessions. An older server may refuse the probe with
		// the id of one that it has ended, and the SDK would send initialize on it.
		resp.Header.Del(sessionHeader)
	}
	if err == nil && isCall {
		ex.accepted.Store(int32(resp.StatusCode))
	}
	if err == nil && resp.StatusCode < 300 {
		return h.capture(resp, ex, isCall)
	}
	about := ex
	if ex == nil {
		about = &exchange{} // a notification, or the opening of a stream
	}
	var o outcome
	switch {
	case err != nil && ex != nil && !isCall: // the request itself had arrived
		o = ex.dropped("the reply broke off, and cannot be resumed: "+transportFault(ex, err).failure.Problem, "")
	case err != nil:
		o = transportFault(about, err)
	default:
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
		_ = resp.Body.Close()
		if isCall && carriesRPCError(req, resp, body) {
			return h.respond(resp, body, ex)
		}
		o = h.refusal(about, req, resp, string(body))
	}
	if req.Context().Err() != nil {
		return nil, req.Context().Err()
	}
	if ex != nil {
		ex.finish(o)
	}
	if ex != nil && !isCall {
		ex.cancel() // the SDK would go on trying to resume
	}
	return nil, &refusalError{o}
}

// pythonSession matches the session ids of the Python SDK.
var pythonSession = regexp.MustCompile(`^[0-9a-f]{32}$`)

// isWithheld reports whether a request of the SDK is better not sent.
func isWithheld(req *http.Request) bool {
	protocol := req.Header.Get(versionHeader)
	if req.Method == http.MethodDelete {
		// Ending a session is optional, and it brings down a server on the Python
		// SDK before 1.10, which is the release that added revision 2025-06-18.
		return protocol < "2025-06-18" && pythonSession.MatchString(req.Header.Get(sessionHeader))
	}
	// On the newest revision, closing a request's stream is what cancels it.
	return protocol >= modern && req.Header.Get("Mcp-Method") == methodCancelled
}

// carriesRPCError reports whether a refusal is really a reply: the newest
// revision pairs some JSON-RPC errors with a 400 or 404.
func carriesRPCError(req *http.Request, resp *http.Response, body []byte) bool {
	if resp.StatusCode != http.StatusBadRequest && resp.StatusCode != http.StatusNotFound {
		return false
	}
	return req.Header.Get(versionHeader) >= modern && jsonval.AsObject(jsonval.Of(body)).Obj("error").Has("code")
}

// refusalError carries an outcome through the SDK when there is no exchange to hold it.
type refusalError struct{ outcome }

func (r *refusalError) Error() string { return r.failure.Err().Error() }

// register returns the exchange that an HTTP request opens or resumes.
func (h *httpTap) register(req *http.Request) (ex *exchange, isCall bool, err error) {
	ex = exchangeOf(req.Context())
	if ex == nil || req.GetBody == nil {
		if req.Header.Get("Last-Event-ID") == "" {
			ex = nil
		}
		return ex, false, nil
	}
	body, err := req.GetBody()
	if err != nil {
		return nil, false, err
	}
	data, _ := io.ReadAll(body) // from memory
	msg := jsonval.AsObject(jsonval.Of(data))
	if !msg.Has("id") || !msg.Has("method") {
		return nil, false, nil
	}
	h.conn.tap.expect(ex, makeID(msg.Get("id")))
	return ex, true, nil
}

// prepare ties a request's life to the connection. The stream of an answered
// request gets a moment to end, or its socket could not be used again.
func (h *httpTap) prepare(req *http.Request, ex *exchange) *http.Request {
	ctx, cancel := context.WithCancel(context.WithValue(h.conn.ctx, exchangeKey{}, ex))
	if req.Method == http.MethodDelete {
		time.AfterFunc(time.Second, cancel)
	}
	context.AfterFunc(req.Context(), func() {
		if ex != nil && ex.finished() {
			time.AfterFunc(time.Second, cancel)
		} else {
			cancel()
		}
	})
	req = req.Clone(ctx)
	ex.addHeaders(req)
	return req
}

// transportFault tells a request that never left from one that may have arrived.
func transportFault(ex *exchange, err error) outcome {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		cause := strings.TrimPrefix(op.Err.Error(), "connect: ")
		problem := "cannot connect: " + cause + "; is the server running at that address?"
		o := ex.failed(result.NotSent, problem, "")
		_, unknownHost := errors.AsType[*net.DNSError](err)
		o.refused = !unknownHost
		return o
	}
	if _, ok := errors.AsType[*unauthorised](err); ok {
		o := ex.failed(result.NotSent, err.Error(), "")
		o.status = http.StatusUnauthorized
		return o
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return ex.failed(result.NotSent, "the server's certificate is signed by an unknown authority; "+
			"add that to the system's certificates, or on Linux name its PEM file in SSL_CERT_FILE", "")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return ex.failed(result.NotSent, err.Error(), "")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return ex.failed(result.NotSent, "the server does not speak TLS; write http:// in its URL", "")
	}
	return ex.dropped("the HTTP request failed: "+err.Error(), "")
}

// refusal describes an HTTP status that is no success.
func (h *httpTap) refusal(ex *exchange, req *http.Request, resp *http.Response, body string) outcome {
	o := ex.lost("the server answered HTTP "+resp.Status+h.auth.Advice(resp), strings.TrimSpace(body))
	o.status = resp.StatusCode
	if to, err := resp.Location(); err == nil {
		o.failure.Problem += " and points to " + to.Redacted() +
			"; only a 307 or 308 within one origin is followed, so name that address if you trust it"
	}
	if ex.method != "" && req.Method == http.MethodPost && h.forgotSession(req, resp.StatusCode, body) {
		o.resend = true
		h.conn.markEnded("the server no longer knew the session (HTTP " + resp.Status + ")")
	}
	return o
}

// forgotSession reports whether a request was refused for its session, and so
// was not carried out. The protocol's status for that is 404. Many servers send
// 400, which counts only if a ping in the same session gets it too.
func (h *httpTap) forgotSession(req *http.Request, status int, body string) bool {
	switch {
	case req.Header.Get(sessionHeader) == "":
		return false
	case status == http.StatusNotFound:
		return true
	case status != http.StatusBadRequest || !strings.Contains(strings.ToLower(body), "session"):
		return false
	}
	const message = `{"jsonrpc":"2.0","id":"mcprove-session","method":"ping"}`
	ping, _ := http.NewRequestWithContext(req.Context(), http.MethodPost, req.URL.String(), strings.NewReader(message))
	ping.Header = req.Header.Clone()
	resp, err := h.send(ping)
	if err != nil {
		return false
	}
	_ = resp.Body.Close()
	return resp.StatusCode == status
}

// capture passes the body of a successful response through the tap.
func (h *httpTap) capture(resp *http.Response, ex *exchange, isCall bool) (*http.Response, error) {
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	switch {
	case kind == "text/event-stream" && (!h.legacy || resp.Request.Method == http.MethodGet):
		f := h.filter(resp.Body, ex)
		f.resumable = resp.Request.Header.Get(versionHeader) < modern
		if isCall && !sdkReads(ex.method) {
			f.until(ex.finished)
			if ex.finished() {
				go f.discardRest()
				return nil, errCaptured
			}
		}
		resp.Body = f // the SDK resumes a stream that has ended early
		return resp, nil
	case !isCall || h.legacy:
		return resp, nil
	}
	defer func(body io.Closer) { _ = body.Close() }(resp.Body)
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case len(body) > maxReply:
		ex.finish(ex.lost(tooLarge, ""))
		return nil, errTooLarge
	case err != nil:
		ex.finish(ex.dropped("the reply broke off: "+err.Error(), ""))
		return nil, err
	case kind != "application/json":
		problem := fmt.Sprintf(
			"the server answered HTTP %s with the content type %q, which is not MCP; check the URL's path",
			resp.Status, kind)
		ex.finish(ex.lost(problem, string(body)))
		return nil, errors.New("not MCP")
	}
	return h.respond(resp, body, ex)
}

// respond hands a JSON body to the tap, and the tap's response to the SDK.
func (h *httpTap) respond(resp *http.Response, body []byte, ex *exchange) (*http.Response, error) {
	responses := h.conn.tap.receive(body, ex)
	if len(responses) == 0 {
		ex.finish(ex.malformed("the body is not a JSON-RPC response", string(body)))
		return nil, errors.New("malformed reply")
	}
	if !sdkReads(ex.method) {
		return nil, errCaptured
	}
	encoded, err := jsonrpc.EncodeMessage(responses[0])
	resp.StatusCode = http.StatusOK
	resp.Body = io.NopCloser(bytes.NewReader(encoded))
	resp.ContentLength = int64(len(encoded))
	resp.Header.Set("Content-Type", "application/json")
	return resp, err
}

// filter wraps an event stream. With the legacy transport, its end is the end of the connection.
func (h *httpTap) filter(body io.ReadCloser, ex *exchange) *eventFilter {
	t := &h.conn.tap
	return &eventFilter{Closer: body, in: bufio.NewReader(body), tap: t, via: ex, ended: func(err error) {
		problem := "the server's event stream broke off: " + err.Error()
		if errors.Is(err, errTooLarge) {
			problem = tooLarge
		}
		switch {
		case h.legacy:
			h.conn.markEnded(problem)
			t.abortAll(func(ex *exchange) outcome { return ex.dropped(problem, "") })
		case ex != nil && errors.Is(err, errTooLarge):
			ex.abort(ex.lost(problem, ""))
		}
	}}
}

// listen reads the stream on which a server sends what belongs to no request.
// The SDK would open it too, but hangs or dies when a server mishandles it.
func (h *httpTap) listen(sessionID, protocol string, opened chan<- struct{}) {
	req, _ := http.NewRequestWithContext(h.conn.ctx, http.MethodGet, h.url.String(), nil) // the URL has been parsed
	req.Header.Set("Accept", "text/event-stream")
	req.Header.Set(versionHeader, protocol)
	if sessionID != "" {
		req.Header.Set(sessionHeader, sessionID)
	}
	resp, err := h.send(req)
	close(opened)
	if err != nil {
		return
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		_, _ = io.Copy(io.Discard, h.filter(resp.Body, nil))
	}
}
