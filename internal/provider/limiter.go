package provider

import (
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/mcprove/mcprove/internal/provider/wire"
)

// limiter decides which request goes out next. It keeps to a limit that halves
// when the provider pushes back and creeps up again, and it lets one request
// go ahead for each tool list: a provider's cache can be read only once the
// first reply has begun, and a bad key or schema then costs one request.
type limiter struct {
	ceiling int // the limit starts here, and never passes it
	// mayStart can refuse a request at the moment when its turn comes. It is called with mu held.
	mayStart func(*ticket) error

	mu      sync.Mutex // guards the fields below, and the cuts of each ticket
	limit   float64    // of open requests; it grows by fractions
	open    int
	cuts    int       // how often the limit was halved
	waiting []*ticket // by rank, and then by arrival
	// first holds the request that goes ahead for a tool list, until the list is warm.
	first map[wire.ListID]*ticket
	// warm holds the tool lists for which the model has answered.
	warm map[wire.ListID]bool
}

// ticket is one request's place at the limiter, across its attempts.
type ticket struct {
	list  wire.ListID
	topic string
	rank  int
	// turn gets one value for each attempt. It needs room for it, as the limiter sends under its lock.
	turn chan error
	// cuts is how often the limit had been cut when the attempt began.
	cuts int
}

func newLimiter(limit int, mayStart func(*ticket) error) *limiter {
	return &limiter{
		ceiling:  limit,
		mayStart: mayStart,
		limit:    float64(limit),
		first:    map[wire.ListID]*ticket{},
		warm:     map[wire.ListID]bool{},
	}
}

// change applies f under the lock, and then starts every waiting request that
// may now go. All changes pass through here, so none leaves a request waiting in vain.
func (l *limiter) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
	stillWaiting := l.waiting[:0]
	for _, t := range l.waiting {
		if l.mustWait(t) {
			stillWaiting = append(stillWaiting, t)
		} else {
			t.turn <- l.start(t)
		}
	}
	l.waiting = stillWaiting
}

func (l *limiter) mustWait(t *ticket) bool {
	first := l.first[t.list]
	return l.open >= int(l.limit) || first != nil && first != t
}

// start counts t as open, unless it is refused. The caller holds mu.
func (l *limiter) start(t *ticket) error {
	if err := l.mayStart(t); err != nil {
		return err
	}
	l.open++
	t.cuts = l.cuts
	if !l.warm[t.list] {
		l.first[t.list] = t
	}
	return nil
}

// enter waits for t's turn. Unless it fails, leave must follow.
func (l *limiter) enter(ctx context.Context, t *ticket) error {
	l.change(func() {
		at := sort.Search(len(l.waiting), func(i int) bool { return l.waiting[i].rank > t.rank })
		l.waiting = slices.Insert(l.waiting, at, t)
	})
	select {
	case err := <-t.turn:
		return err
	case <-ctx.Done():
		l.change(func() {
			if at := slices.Index(l.waiting, t); at >= 0 {
				l.waiting = slices.Delete(l.waiting, at, at+1)
				return
			}
			// The turn came at the same moment. Give it back.
			refusal := <-t.turn
			if refusal == nil {
				l.open--
			}
		})
		return ctx.Err()
	}
}

// leave ends an attempt.
func (l *limiter) leave(t *ticket, err error) {
	l.change(func() {
		l.open--
		switch {
		case answered(err):
			l.limit = min(l.limit+1/l.limit, float64(l.ceiling))
			l.warm[t.list] = true
			delete(l.first, t.list)
		case wire.ClassOf(err) == wire.Limited && t.cuts == l.cuts:
			// One burst of refusals is one signal.
			l.limit = max(l.limit/2, 1)
			l.cuts++
		}
	})
}

// discard ends a request. If it went ahead in vain, another one takes over.
func (l *limiter) discard(t *ticket) {
	l.change(func() {
		if l.first[t.list] == t {
			delete(l.first, t.list)
		}
	})
}

// answered reports whether the model itself replied, usably or not.
func answered(err error) bool { return err == nil || wire.ClassOf(err) == wire.Unusable }
