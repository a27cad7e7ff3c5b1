package client

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
)

// The newest revision copies parts of a request into HTTP headers. They are set
// here, as the SDK encodes no name, knows no tasks, and drops a tool's headers
// if its schema holds a list of types.
const (
	nameHeader  = "Mcp-Name"
	paramHeader = "Mcp-Param-"

	codeHeaderMismatch = -32020
)

// mirror returns the headers that repeat parts of a request. tool may be nil.
func (conn *connection) mirror(method string, params *jsonval.Object, tool *catalog.Tool) http.Header {
	if conn.protocol < modern || conn.stdio != nil {
		return nil
	}
	headers := http.Header{}
	switch {
	case reply.IsStep(method):
		headers.Set(nameHeader, encodeHeader(reply.Target(params)))
	case strings.HasPrefix(method, "tasks/"):
		headers.Set(nameHeader, encodeHeader(params.Str("taskId")))
	}
	if tool != nil {
		mirrorArguments(headers, tool.Raw.Obj("inputSchema"), params.Obj("arguments"))
	}
	return headers
}

// mirrorArguments adds a header for each argument whose property has x-mcp-header, at any depth.
func mirrorArguments(headers http.Header, schema, arguments *jsonval.Object) {
	for key, value := range arguments.All() {
		property := schema.Obj("properties").Obj(key)
		name := property.Str("x-mcp-header")
		if s, ok := headerValue(value); ok && text.IsHeaderName(name) {
			headers.Set(paramHeader+name, encodeHeader(s))
		}
		mirrorArguments(headers, property, jsonval.AsObject(value))
	}
}

// headerValue spells a string, a number or a boolean. Other values get no header.
func headerValue(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case bool:
		return strconv.FormatBool(v), true
	case json.Number:
		if f, _ := v.Float64(); f == math.Trunc(f) && math.Abs(f) < 1<<53 {
			return strconv.FormatInt(int64(f), 10), true // 4.2e1 is 42
		}
		return v.String(), true
	}
	return "", false
}

// encodeHeader wraps in base64 a value that HTTP would change, or that looks wrapped already.
func encodeHeader(s string) string {
	const prefix, suffix = "=?base64?", "?="
	printable := !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	looksWrapped := strings.HasPrefix(s, prefix) && strings.HasSuffix(s, suffix)
	if printable && !looksWrapped && s == strings.TrimSpace(s) {
		return s
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(s)) + suffix
}

// mirroring sets those headers under a transport that has no httpTap.
type mirroring struct{ http.RoundTripper }

func (m mirroring) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	exchangeOf(req.Context()).addHeaders(req)
	return m.RoundTripper.RoundTrip(req)
}
