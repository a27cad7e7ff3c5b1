package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/model"
)

// Defaults of Limits.
const (
	DefaultConcurrency = 16
	DefaultRetries     = 5
)

const (
	firstBackoff = 250 * time.Millisecond
	longestWait  = 30 * time.Second
	// longestQuotaWait covers a quota that is counted by the minute.
	longestQuotaWait = time.Minute
)

// Limits bound the requests to a model. Zero values are the defaults.
type Limits struct {
	Concurrency int
	// Retries is the number of further attempts; a negative one means none.
	Retries int
	Budget  *Budget
}

// Pool is a model behind retries, a limit on concurrency and a budget. After
// a fatal error it makes no further request.
type Pool struct {
	inner   model.Model
	prices  *Prices
	retries int
	budget  *Budget
	limiter *limiter

	// stopped ends the waits between attempts, and holds the fatal error.
	stopped context.Context
	stop    context.CancelCauseFunc

	mu        sync.Mutex // guards the rest
	streak    streak
	abandoned map[string]error // the topics that are asked no more
	dearest   float64          // the highest cost of one request so far
	quotaBack time.Time        // until then the provider refuses every request
}

// NewPool wraps inner. Its prices are nil if they are unknown.
func NewPool(inner model.Model, prices *Prices, limits Limits) *Pool {
	p := &Pool{
		inner:     inner,
		abandoned: map[string]error{},
		prices:    prices,
		retries:   cmp.Or(limits.Retries, DefaultRetries),
		budget:    cmp.Or(limits.Budget, NewBudget(0, 0)),
	}
	p.stopped, p.stop = context.WithCancelCause(context.Background())
	p.limiter = newLimiter(cmp.Or(limits.Concurrency, DefaultConcurrency), func(t *ticket) error {
		if err := p.whyNotAsked(t.topic); err != nil {
			return err
		}
		return p.budget.count()
	})
	return p
}

func (p *Pool) whyNotAsked(topic string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(context.Cause(p.stopped), p.abandoned[topic])
}

// Open returns the named language model with the default limits, for a feature
// that asks it questions.
func Open(name string, defined map[string]Spec) (*Pool, error) {
	spec, err := Resolve(name, defined)
	if err != nil {
		return nil, err
	}
	if spec.API == Keyword {
		return nil, errors.New("keyword is no language model and cannot write text; name another model")
	}
	inner, err := spec.Connect(name)
	if err != nil {
		return nil, err
	}
	return NewPool(inner, spec.Prices, Limits{}), nil
}

// CountTokens asks the provider for the exact input tokens of req. It returns
// errors.ErrUnsupported for any API but Anthropic's.
func (p *Pool) CountTokens(ctx context.Context, req *model.Request) (int, error) {
	counter, ok := p.inner.(interface {
		CountTokens(ctx context.Context, req *model.Request) (int, error)
	})
	if !ok {
		return 0, fmt.Errorf("only Anthropic's API counts tokens: %w", errors.ErrUnsupported)
	}
	for attempt := 0; ; attempt++ {
		n, err := counter.CountTokens(ctx, req)
		if !p.retryable(err, attempt) {
			return n, err
		}
		if err := p.sleep(ctx, backoff(err, attempt)); err != nil {
			return 0, err
		}
	}
}

// Ask gets an answer, in several attempts if need be.
func (p *Pool) Ask(ctx context.Context, req *model.Request) (*model.Answer, error) {
	hints := wire.HintsOf(ctx)
	t := &ticket{
		list:  wire.IDOf(req.Tools),
		topic: cmp.Or(hints.Topic, req.Prompt),
		rank:  hints.Rank,
		turn:  make(chan error, 1),
	}
	defer p.limiter.discard(t)
	for attempt := 0; ; attempt++ {
		if err := p.limiter.enter(ctx, t); err != nil {
			return nil, err
		}
		answer, err := p.attempt(ctx, req, t.topic)
		again := p.retryable(err, attempt)
		if !again && !answered(err) && ctx.Err() == nil {
			err = p.giveUp(t.topic, err)
		}
		p.limiter.leave(t, err)
		if !again {
			return answer, err
		}
		if err := p.sleep(ctx, backoff(err, attempt)); err != nil {
			return nil, err
		}
	}
}

// attempt makes one request and books it.
func (p *Pool) attempt(ctx context.Context, req *model.Request, topic string) (*model.Answer, error) {
	p.mu.Lock()
	likelyCost := max(p.dearest, p.prices.Cost(Estimate(req, false)))
	untilQuota := time.Until(p.quotaBack)
	p.mu.Unlock()
	if untilQuota > 0 { // or each waiting request would use up its retries on the same quota
		if err := p.sleep(ctx, untilQuota); err != nil {
			return nil, err
		}
	}
	if err := p.budget.reserve(ctx, likelyCost); err != nil {
		return nil, err
	}
	answer, err := p.inner.Ask(ctx, req)
	if failure, ok := errors.AsType[*wire.Error](err); ok && failure.Class == wire.BrokenCall {
		answer, err = wire.BrokenAnswer(failure), nil // asking until it works would hide the model's fault
	}
	if err == nil && answer == nil {
		err = errors.New("the model returned neither an answer nor an error")
	}

	spent := spending{Requests: 1}
	if failure, ok := errors.AsType[*wire.Error](err); ok {
		spent.Usage = failure.Usage
	} else if err == nil {
		spent.Usage = answer.Usage
	}
	spent.Cost = p.prices.Cost(spent.Usage)
	if !answered(err) && ctx.Err() == nil {
		spent.Failed = 1
	}
	p.book(ctx, spent, topic, err)

	if err == nil && spent.Usage == (model.Usage{}) {
		p.budget.settle(likelyCost, likelyCost) // a provider that reports no usage is not free
	} else {
		p.budget.settle(likelyCost, spent.Cost)
	}
	return answer, err
}

func (p *Pool) book(ctx context.Context, spent spending, topic string, err error) {
	if account, ok := ctx.Value(spendingKey{}).(*spendingCounter); ok {
		account.add(spent)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dearest = max(p.dearest, spent.Cost)
	if failure, ok := errors.AsType[*wire.Error](err); ok && failure.QuotaSpent {
		p.quotaBack = time.Now().Add(min(*failure.RetryAfter, longestQuotaWait))
	}
	if answered(err) || spent.Failed > 0 { // and not cancelled
		p.streak.add(topic, err)
	}
}

func (p *Pool) retryable(err error, attempt int) bool {
	class := wire.ClassOf(err)
	return (class == wire.Transient || class == wire.Limited) && attempt < p.retries
}

// giveUp returns the final error of a request. If no other request can do better it
// stops the pool, and if none of the same topic can, it abandons that.
func (p *Pool) giveUp(topic string, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case wire.ClassOf(err) == wire.Fatal:
	case p.streak.outage(err):
		err = gaveUp(p.streak.total, err)
	case p.streak.hopeless(topic):
		p.abandoned[topic] = gaveUp(p.streak.byTopic[topic], err)
		return p.abandoned[topic]
	default:
		return err
	}
	p.stop(err)
	return context.Cause(p.stopped)
}

func gaveUp(failures int, last error) error {
	return wire.Errorf(wire.Fatal, "gave up after %d failed requests in a row: %v", failures, last)
}

// sleep waits before an attempt, unless the request or the pool ends first.
func (p *Pool) sleep(ctx context.Context, wait time.Duration) error {
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.stopped.Done():
		return context.Cause(p.stopped)
	}
}

// backoff is what the provider asked for, or else a wait that doubles. Jitter
// keeps requests that failed together from returning together.
func backoff(failure error, attempt int) time.Duration {
	wait := firstBackoff << min(attempt, 10)
	if e, ok := errors.AsType[*wire.Error](failure); ok && e.RetryAfter != nil {
		wait = *e.RetryAfter
	}
	wait = min(wait, longestWait)
	return wait + rand.N(wait/4+time.Millisecond)
}
