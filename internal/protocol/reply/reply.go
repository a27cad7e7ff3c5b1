// Package reply is what a server said to one request, before anyone judges it.
package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/conform"
	"github.com/mcprove/mcprove/result"
)

// The methods that a scenario's steps use.
const (
	CallTool     = "tools/call"
	ReadResource = "resources/read"
	GetPrompt    = "prompts/get"
)

// Target returns the tool, resource or prompt that a request's parameters ask for.
func Target(params *jsonval.Object) string { return params.Str("name") + params.Str("uri") }

// Reply is the observation of one request. Its Outcome says which of Result,
// Error and Problem is set. The methods are safe with any outcome.
type Reply struct {
	Method  string
	Outcome result.Outcome
	Result  *jsonval.Object // of a success or a tool error
	Error   *jsonval.Object // of a JSON-RPC error: code, message, data
	Problem string          // what went wrong, if there is no valid reply
	Detail  string          // the evidence for Problem

	// HTTPStatus is that of the answer to the request, or to the handshake that
	// kept it from being sent. It is 0 if none came, and off HTTP.
	HTTPStatus int

	// Faults are what is wrong with a live server's message. A stored reply has none.
	Faults []conform.Fault

	Bytes    int
	Duration time.Duration
	Notices  []string      // progress, logs and requests that came meanwhile
	Asked    []Question    // what the server asked of the client meanwhile
	Stderr   func() string // what the server has logged since the request; may be nil
	// Noise holds the first lines that were no messages, of those since the previous step's reply.
	Noise []string
	// Partial marks the replay of a log that kept only the first text block.
	Partial bool
	// OverMemory marks a request that was lost as the server was ended for its memory.
	OverMemory bool
}

// Failed returns the observation of a request that got no valid reply.
func Failed(method string, outcome result.Outcome, problem, detail string) *Reply {
	if outcome == result.Malformed { // its start is evidence enough
		detail = secret.Clip(detail, 1000)
	}
	return &Reply{Method: method, Outcome: outcome, Problem: problem, Detail: detail}
}

// FromResult reads the result of a JSON-RPC response.
func FromResult(method string, v any) *Reply {
	if problem := checkResult(method, v); problem != "" {
		return Failed(method, result.Malformed, "malformed reply: "+problem, jsonval.String(v))
	}
	r := &Reply{Method: method, Outcome: result.Success, Result: jsonval.AsObject(v)}
	if method == CallTool && r.Result.Bool("isError") {
		r.Outcome = result.ToolError
	}
	return r
}

// FromError reads the error of a JSON-RPC response.
func FromError(method string, v any) *Reply {
	e := jsonval.AsObject(v)
	code, _ := e.Get("code").(json.Number)
	if _, err := code.Int64(); err != nil || jsonval.Type(e.Get("message")) != "string" {
		const problem = "malformed reply: an error needs an integer code and a message"
		return Failed(method, result.Malformed, problem, jsonval.String(v))
	}
	return &Reply{Method: method, Outcome: result.RPCError, Error: e}
}

// Answered reports whether the server gave a valid reply, an error included.
func (r *Reply) Answered() bool { return r.Outcome == result.Success || r.IsError() }

// IsHTTPError reports whether the server answered with an HTTP error in place of a reply.
func (r *Reply) IsHTTPError() bool { return r.HTTPStatus >= 300 && !r.Answered() }

// IsError reports whether the reply is a tool error or a JSON-RPC error.
func (r *Reply) IsError() bool { return r.Outcome == result.ToolError || r.Outcome == result.RPCError }

// isErrorByRule reports whether the server sent a success, and errorWhen has made it a tool error.
func (r *Reply) isErrorByRule() bool {
	return r.Outcome == result.ToolError && !r.Result.Bool("isError")
}

// AsSent returns the reply without the judgement of errorWhen, as other clients see it.
func (r *Reply) AsSent() *Reply {
	if !r.isErrorByRule() {
		return r
	}
	sent := *r
	sent.Outcome = result.Success
	return &sent
}

// Code returns the code of a JSON-RPC error, or 0.
func (r *Reply) Code() int64 {
	number, _ := r.Error.Get("code").(json.Number)
	code, _ := number.Int64()
	return code
}

// Texts returns the text blocks of a tool's reply, a resource or a prompt. A
// list is one block of JSON, and the body of an HTTP error is one too.
func (r *Reply) Texts() []string {
	switch {
	case r.Outcome == result.Refused:
		return []string{r.Detail}
	case r.Method == ReadFile:
		return r.fileTexts()
	case r.Result != nil && IsList(r.Method):
		return []string{jsonval.String(r.Content())}
	}
	var texts []string
	for _, item := range r.Result.List(listKeys[r.Method]) {
		block := jsonval.AsObject(item)
		if r.Method == GetPrompt {
			block = block.Obj("content")
		}
		if s, ok := block.Get("text").(string); ok && (r.Method == ReadResource || block.Str("type") == "text") {
			texts = append(texts, s)
		}
	}
	return texts
}

// Text returns all text blocks, joined by newlines, or an error's message.
func (r *Reply) Text() string {
	if r.Error != nil {
		return r.Error.Str("message")
	}
	return strings.Join(r.Texts(), "\n")
}

// First returns the first text block, parsed if it is JSON, and nil if there
// is none. It is what mcptest calls the result.
func (r *Reply) First() any {
	texts := r.Texts()
	if len(texts) == 0 {
		return nil
	}
	if v, ok := jsonval.ParseText(texts[0]); ok {
		return v
	}
	return texts[0]
}

// Structured returns structuredContent. Many servers write null for "none".
func (r *Reply) Structured() any { return r.Result.Get("structuredContent") }

// Value returns the structured content; failing that the first text block as
// JSON; failing that the text. The value of a JSON-RPC error is the error object.
func (r *Reply) Value() any {
	if r.Error != nil {
		return r.Error
	}
	if v := r.Structured(); v != nil {
		return v
	}
	if texts := r.Texts(); len(texts) > 0 {
		if v, ok := jsonval.ParseText(texts[0]); ok {
			return v
		}
	}
	return r.Text()
}

// Content returns the result less the fields that belong to the protocol's
// envelope, which change with the revision and not with the server.
func (r *Reply) Content() *jsonval.Object {
	content := r.Result.Without("resultType", "ttlMs", "cacheScope")
	meta := r.Result.Obj("_meta").Without()
	for _, key := range meta.Keys() {
		if strings.HasPrefix(key, "io.modelcontextprotocol/") {
			meta.Delete(key)
		}
	}
	if meta.Len() > 0 {
		content.Set("_meta", meta)
	} else {
		content.Delete("_meta")
	}
	return content
}

// Summary says in a phrase what happened, with the reply's own words.
func (r *Reply) Summary() string {
	switch r.Outcome {
	case result.Success:
		if said := r.Text(); said != "" {
			return said
		}
		return jsonval.String(r.Content())
	case result.ToolError:
		if r.isErrorByRule() {
			return "tool error, by errorWhen: " + r.AsSent().Summary()
		}
		return "tool error: " + r.Text()
	case result.RPCError:
		return fmt.Sprintf("JSON-RPC error %d: %s", r.Code(), r.Text())
	}
	return r.Problem
}

// Err returns nil for a success, and otherwise what happened with its evidence.
func (r *Reply) Err() error {
	switch {
	case r.Outcome == result.Success:
		return nil
	case r.Detail != "":
		return fmt.Errorf("%s\n%s", r.Summary(), excerpt(r.Detail))
	}
	return errors.New(r.Summary())
}

// Items returns the list that the reply's method is about.
func (r *Reply) Items() []any { return r.Result.List(listKeys[r.Method]) }

// excerpt returns the start of a server's text, without secrets and indented.
func excerpt(s string) string { return text.Indent(secret.Clip(s, 4000), "    ") }
