package replay

import (
	"bytes"
	"fmt"
	"path/filepath"
	"time"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/reply"
)

// FitsReplay reports whether a replay file can hold the entry. That format has
// no place for identities, HTTP errors, files or a list that changes.
func (e Entry) FitsReplay() bool {
	return e.isPlain() && !reply.IsList(e.Method()) && e.Method() != reply.ReadFile
}

// EncodeReplay returns the log as the JSON Lines that mcpmock replays: each
// request, then its response. The first line also carries the rest of the log.
func (l *Log) EncodeReplay() []byte {
	var out []byte
	for i, e := range l.Entries {
		params := jsonval.Obj("name", e.Name(), "arguments", e.Arguments())
		if e.Method() == reply.ReadResource {
			params = jsonval.Obj("uri", e.Name())
		}
		request := jsonval.Obj(
			"timestamp", e.Get("timestamp"), "direction", "request", "id", i+1,
			"method", e.Method(), "params", params, "scenarioName", e.Scenario(),
		)
		if e.Meta().Len() > 0 {
			request.Set("meta", e.Meta())
		}
		if i == 0 {
			request.Set(ownKey, l.root.Without("executions"))
		}
		response := jsonval.Obj("timestamp", e.Get("timestamp"), "direction", "response", "id", i+1)
		if r := e.Reply(); r.Error != nil {
			response.Set("error", r.Error)
		} else {
			response.Set("result", r.Result)
		}
		out = fmt.Appendf(out, "%s\n%s\n", jsonval.Marshal(request), jsonval.Marshal(response))
	}
	return out
}

// readReplay returns nil and no error for a file of another kind.
func readReplay(path string) (*Log, error) {
	data, err := file.ReadText(path, file.MaxData)
	if err != nil {
		return nil, err
	}
	var l *Log
	requests := map[string]*jsonval.Object{} // by id
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		o := jsonval.AsObject(jsonval.Of(line))
		switch {
		case !o.Has("direction") && l == nil:
			return nil, nil
		case !o.Has("direction"):
			return nil, fmt.Errorf("%s:%d: not a line of a replay file; record it again", path, number)
		case l == nil:
			l = &Log{root: o.Obj(ownKey).Without(), dir: filepath.Dir(path)}
			if err := l.checkVersion(path); err != nil {
				return nil, err
			}
		}
		id := jsonval.String(o.Get("id"))
		if o.Str("direction") == "request" {
			requests[id] = o
			continue
		}
		if request := requests[id]; reply.IsStep(request.Str("method")) {
			at, _ := time.Parse(time.RFC3339, o.Str("timestamp"))
			l.Entries = append(l.Entries, entryFromLines(request, o, at))
		}
	}
	return l, nil
}

// entryFromLines joins the line of a request and that of its response.
func entryFromLines(request, response *jsonval.Object, at time.Time) Entry {
	r := reply.FromResult(request.Str("method"), response.Get("result"))
	if response.Get("error") != nil {
		r = reply.FromError(request.Str("method"), response.Get("error"))
	}
	if !r.Answered() { // "mcpmock import" writes mcptest's bare result
		r = reply.FromMcptest(jsonval.Obj("success", true, "result", response.Get("result")))
	}
	params := request.Obj("params").Without()
	params.Set("_meta", request.Obj("meta")) // in captured traffic, _meta is the client's own
	e := NewEntry(request.Str("scenarioName"), params, r, at)
	if r.Partial {
		e.Delete("reply") // it would pass for the whole reply
	}
	return e
}
