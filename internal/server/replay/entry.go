package replay

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/result"
)

// Entry is one request and its reply.
type Entry struct{ *jsonval.Object }

// NewEntry records a request that got a reply or an expected HTTP error, without the secrets of the process.
func NewEntry(scenarioName string, params *jsonval.Object, r *reply.Reply, at time.Time) Entry {
	whole := jsonval.Obj("result", r.Content())
	if r.Error != nil {
		whole = jsonval.Obj("error", r.Error)
	}
	if r.Outcome == result.Refused {
		whole = jsonval.Obj("httpError", jsonval.Obj("message", r.Problem, "body", r.Detail))
	}
	if r.HTTPStatus != 0 {
		whole.Set("httpStatus", json.Number(strconv.Itoa(r.HTTPStatus)))
	}
	fields := jsonval.Obj(
		"scenarioName", scenarioName,
		"toolName", reply.Name(r.Method, params),
		"arguments", params.Obj("arguments").Without(),
		"response", r.Mcptest(),
		"timestamp", timestamp(at),
		"executionHash", "", // keeps the key's place: the hash is of the redacted request
		"reply", whole,
	)
	if r.Method != reply.CallTool {
		fields.Set("method", r.Method)
	}
	if meta := params.Obj("_meta"); meta.Len() > 0 {
		fields.Set("meta", meta)
	}
	e := Entry{fields}.Redacted(nil)
	e.Set("executionHash", executionHash(e.Name(), e.Arguments()))
	return e
}

// Redacted returns a copy without the given secrets.
func (e Entry) Redacted(secrets *secret.Set) Entry {
	clean := Entry{secrets.RedactValue(e.Object).(*jsonval.Object)}
	if clean.Key() != e.Key() { // or the hash would let a guess be checked
		clean.Set("executionHash", executionHash(clean.Name(), clean.Arguments()))
	}
	return clean
}

// Portable returns a copy in whose texts each value, such as a temporary folder,
// is replaced with the reference that it is given under.
func (e Entry) Portable(places map[string]string) Entry {
	portable := e.Object
	for _, reference := range slices.Backward(slices.Sorted(maps.Keys(places))) { // the folder's name may hold the port
		pattern := regexp.QuoteMeta(places[reference]) + `\b`
		if _, err := strconv.Atoi(places[reference]); err == nil {
			pattern = `\b` + pattern
		}
		place := regexp.MustCompile(pattern)
		portable = replaceIn(portable, place, reference).(*jsonval.Object)
	}
	e = Entry{portable.Without()}
	e.Set("executionHash", executionHash(e.Name(), e.Arguments()))
	return e
}

// replaceIn returns a copy of a JSON value with a pattern replaced in its strings and keys.
func replaceIn(v any, pattern *regexp.Regexp, with string) any {
	switch v := v.(type) {
	case string:
		return pattern.ReplaceAllLiteralString(v, with)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = replaceIn(item, pattern, with)
		}
		return items
	case *jsonval.Object:
		replaced := jsonval.Obj()
		for key, item := range v.All() {
			replaced.Set(pattern.ReplaceAllLiteralString(key, with), replaceIn(item, pattern, with))
		}
		return replaced
	}
	return v
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Method returns the request's method.
func (e Entry) Method() string { return cmp.Or(e.Str("method"), reply.CallTool) }

// Name returns the tool, resource or prompt that was asked for.
func (e Entry) Name() string { return e.Str("toolName") }

// Scenario returns the name of the scenario that made the request.
func (e Entry) Scenario() string { return e.Str("scenarioName") }

// MarkOwnHeaders notes that the request's scenario said who is calling.
func (e Entry) MarkOwnHeaders() { e.Set("ownHeaders", true) }

func (e Entry) hasOwnHeaders() bool { return e.Bool("ownHeaders") }

// isPlain reports whether a reader that knows neither identities nor HTTP can take the entry for a reply.
func (e Entry) isPlain() bool { return !e.hasOwnHeaders() && !e.Obj("reply").Has("httpError") }

// Arguments returns the request's arguments.
func (e Entry) Arguments() *jsonval.Object { return e.Obj("arguments").Without() }

// Meta returns what the request's step sent as _meta.
func (e Entry) Meta() *jsonval.Object { return e.Obj("meta").Without() }

// requestKey is the same for two requests exactly if they ask the same, apart from _meta.
func requestKey(method, name string, arguments *jsonval.Object) string {
	return jsonval.Key([]any{method, name, arguments.Without()})
}

// Key is the same for two entries exactly if they ask the same.
func (e Entry) Key() string {
	return requestKey(e.Method(), e.Name(), e.Arguments()) + jsonval.Key(e.Meta())
}

// String names the request for people.
func (e Entry) String() string { return e.Name() + " " + jsonval.String(e.Arguments()) }

// Reply rebuilds the reply. It is Partial if the log came from mcptest.
func (e Entry) Reply() *reply.Reply {
	var r *reply.Reply
	whole := e.Obj("reply")
	switch refusal := whole.Obj("httpError"); {
	case whole.Has("error"):
		r = reply.FromError(e.Method(), whole.Get("error"))
	case whole.Has("result"):
		r = reply.FromResult(e.Method(), whole.Get("result"))
	case refusal != nil:
		r = reply.Failed(e.Method(), result.Refused, refusal.Str("message"), refusal.Str("body"))
	default:
		r = reply.FromMcptest(e.Obj("response"))
	}
	r.HTTPStatus, _ = strconv.Atoi(jsonval.String(whole.Get("httpStatus"))) // 0 without one
	return r
}
