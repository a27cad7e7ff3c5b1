package replay

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/result"
)

// Player is a log that is ready to answer. It never changes, so it is safe for concurrent use.
type Player struct {
	Catalog   *catalog.Catalog
	entries   []Entry
	byKey     map[string][]Entry
	scenarios map[string]bool
}

// Open reads a log.
func Open(path string) (*Player, error) {
	log, err := Read(path)
	if err != nil {
		return nil, err
	}
	p := &Player{
		Catalog:   log.Catalog(),
		entries:   log.Entries,
		byKey:     map[string][]Entry{},
		scenarios: map[string]bool{},
	}
	for _, e := range log.Entries {
		key := requestKey(e.Method(), e.Name(), e.Arguments())
		p.byKey[key] = append(p.byKey[key], e)
		p.scenarios[e.Scenario()] = true
	}
	return p, nil
}

// Has reports whether the log holds calls of a scenario.
func (p *Player) Has(scenarioName string) bool {
	return p.scenarios[StoredName(p.scenarios, scenarioName)]
}

// StoredName returns the key under which a log has a scenario: its name, or its
// name with a secret redacted.
func StoredName[T any](stored map[string]T, scenarioName string) string {
	if _, ok := stored[scenarioName]; ok {
		return scenarioName
	}
	best := ""
	for name := range stored {
		// The longest has the least redacted.
		if secret.Matches(name, scenarioName) && cmp.Or(len(name)-len(best), strings.Compare(name, best)) > 0 {
			best = name
		}
	}
	return cmp.Or(best, scenarioName)
}

// Cursor is one client's position in a Player.
type Cursor struct {
	// OwnHeaders says that the scenario has headers. What one identity was answered says nothing of another.
	OwnHeaders bool
	// ExactMeta says that a request's _meta is all a step's. Other clients add keys of their own.
	ExactMeta bool

	player   *Player
	scenario string
	mu       sync.Mutex     // guards served
	served   map[string]int // how often each request has been answered, by Key
}

// Cursor starts at the beginning. It prefers the entries of the named scenario,
// so that a scenario replays the same whichever others run.
func (p *Player) Cursor(scenarioName string) *Cursor {
	return &Cursor{player: p, scenario: StoredName(p.scenarios, scenarioName), served: map[string]int{}}
}

// Answer returns the reply to a request. Repeats get the recorded replies in
// their order, and then the last again. An unrecorded request is NotSent.
func (c *Cursor) Answer(method string, params *jsonval.Object) *reply.Reply {
	name := reply.Name(method, params)
	args := params.Obj("arguments").Without()
	found := c.player.byKey[requestKey(method, name, args)]
	if found == nil { // the log may have the request with its secrets redacted
		found = slices.DeleteFunc(slices.Clone(c.player.entries), func(e Entry) bool {
			return e.Method() != method || !secret.Matches(e.Name(), name) || !fits(e.Arguments(), args)
		})
	}
	if len(found) == 0 {
		return reply.Failed(method, result.NotSent, c.player.describeUnrecorded(method, name, args), "")
	}
	found = slices.DeleteFunc(slices.Clone(found), func(e Entry) bool {
		return e.hasOwnHeaders() != c.OwnHeaders || c.OwnHeaders && e.Scenario() != c.scenario
	})
	if len(found) == 0 {
		return reply.Failed(method, result.NotSent, "the log has this call only under other headers; record it again", "")
	}
	found = c.withMeta(found, params.Obj("_meta"))
	if len(found) == 0 {
		return reply.Failed(method, result.NotSent, `the log has this call only with another "meta"; record it again`, "")
	}
	own := slices.DeleteFunc(slices.Clone(found), func(e Entry) bool { return e.Scenario() != c.scenario })
	if len(own) > 0 {
		found = own
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := found[0].Key()
	c.served[key]++
	return found[min(c.served[key], len(found))-1].Reply()
}

// withMeta returns the entries whose meta a request has, and of those the ones with the most keys.
func (c *Cursor) withMeta(entries []Entry, asked *jsonval.Object) []Entry {
	var best []Entry
	for _, e := range entries {
		recorded := e.Meta()
		compared := asked.Without()
		if !c.ExactMeta {
			compared = asked.Without(asked.Without(recorded.Keys()...).Keys()...)
		}
		switch {
		case !fits(recorded, compared):
		case best == nil || recorded.Len() > best[0].Meta().Len():
			best = []Entry{e}
		case recorded.Len() == best[0].Meta().Len():
			best = append(best, e)
		}
	}
	return best
}

// fits is Equal, except that a redacted secret stands for any value.
func fits(recorded, asked any) bool {
	switch recorded := recorded.(type) {
	case string:
		s, ok := asked.(string)
		return recorded == secret.Mark || ok && secret.Matches(recorded, s)
	case []any:
		list, ok := asked.([]any)
		return ok && slices.EqualFunc(recorded, list, fits)
	case *jsonval.Object:
		o := jsonval.AsObject(asked)
		if o == nil || o.Len() != recorded.Len() {
			return false
		}
		for key, v := range o.All() {
			if !recorded.Has(key) || !fits(recorded.Get(key), v) {
				return false
			}
		}
		return true
	}
	return jsonval.Equal(recorded, asked)
}
