package provider

import (
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/mcprove/mcprove/internal/provider/wire"
)

// gate decides which request goes out next. It keeps to a limit that halves
// when the provider pushes back and creeps up again, and it lets one request
// go ahead for each tool list: a provider's cache can be read only once the
// first reply has begun, and a bad key or schema then costs one request.
type gate struct {
	ceiling int
	// admit may refuse a request at the moment when its turn comes.
	admit func() error

	mu      sync.Mutex
	limit   float64
	open    int
	cuts    int
	waiting []*ticket
	scouts  map[wire.ListID]*ticket
	warm    map[wire.ListID]bool
}

// ticket is one request's place at the gate, across its attempts.
type ticket struct {
	list wire.ListID
	rank int
	turn chan error
	// cuts is how often the limit had been cut when the attempt began.
	cuts int
}

func newGate(limit int, admit func() error) *gate {
	return &gate{ceiling: limit, limit: float64(limit), admit: admit, scouts: map[wire.ListID]*ticket{}, warm: map[wire.ListID]bool{}}
}

// change applies f, then admits every waiting request that may now go.
func (g *gate) change(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f()
	g.waiting = slices.DeleteFunc(g.waiting, func(t *ticket) bool {
		if scout := g.scouts[t.list]; g.open >= int(g.limit) || scout != nil && scout != t {
			return false
		}
		err := g.admit()
		if err == nil {
			g.open++
			t.cuts = g.cuts
			if !g.warm[t.list] {
				g.scouts[t.list] = t
			}
		}
		t.turn <- err
		return true
	})
}

// enter waits for t's turn. Unless it fails, leave must follow.
func (g *gate) enter(ctx context.Context, t *ticket) error {
	g.change(func() {
		at := sort.Search(len(g.waiting), func(i int) bool { return g.waiting[i].rank > t.rank })
		g.waiting = slices.Insert(g.waiting, at, t)
	})
	select {
	case err := <-t.turn:
		return err
	case <-ctx.Done():
		g.change(func() {
			if at := slices.Index(g.waiting, t); at >= 0 {
				g.waiting = slices.Delete(g.waiting, at, at+1)
			} else if <-t.turn == nil {
				g.open--
			}
		})
		return ctx.Err()
	}
}

// leave ends an attempt.
func (g *gate) leave(t *ticket, err error) {
	g.change(func() {
		g.open--
		switch {
		case answered(err):
			g.limit = min(g.limit+1/g.limit, float64(g.ceiling))
			g.warm[t.list] = true
			delete(g.scouts, t.list)
		case wire.ClassOf(err) == wire.Limited && t.cuts == g.cuts:
			// One burst of refusals is one signal.
			g.limit = max(g.limit/2, 1)
			g.cuts++
		}
	})
}

// discard ends a request. If it went ahead in vain, another one takes over.
func (g *gate) discard(t *ticket) {
	g.change(func() {
		if g.scouts[t.list] == t {
			delete(g.scouts, t.list)
		}
	})
}

// answered reports whether the model itself replied, usably or not.
func answered(err error) bool { return err == nil || wire.ClassOf(err) == wire.Unusable }
