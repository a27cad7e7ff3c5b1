package provider

import (
	"errors"
	"fmt"
	"sync"

	"github.com/mcprove/mcprove/internal/provider/answers"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
)

// Roster opens each model of a session once, and keeps their accounts. Set the
// exported fields before the first call.
type Roster struct {
	Defined map[string]Spec
	Limits  Limits
	// Answers is nil if none are recorded. With Offline no model is asked.
	Answers *answers.Store
	Offline bool

	mu     sync.Mutex
	opened []*Handle
}

// Handle is a model that is ready for trials.
type Handle struct {
	model.Model
	Name string
	// Baseline is set for keyword.
	Baseline bool

	prices   *Prices
	pool     *Pool
	reported Spending
}

// Open returns the named model. One that lacks its key is refused with an
// *UnavailableError, unless recorded answers may make up for it.
func (r *Roster) Open(name string) (*Handle, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, h := range r.opened {
		if h.Name == name {
			return h, nil
		}
	}
	spec, err := Resolve(name, r.Defined)
	if err != nil {
		return nil, err
	}
	h := &Handle{Name: name, Baseline: spec.API == Keyword, prices: spec.Prices}
	live, err := spec.Connect(name)
	_, unavailable := errors.AsType[*UnavailableError](err)
	recorded := r.recorded(name, spec)
	switch {
	case h.Baseline:
		h.Model = live
	case r.Offline:
		h.Model, recorded.Remedy = recorded, "run without --offline to ask the model"
	case unavailable && recorded != nil && r.Answers.Has(name):
		h.Model, recorded.Remedy = recorded, "to ask again, the "+err.Error()
	case err != nil:
		return nil, err
	case spec.Prices == nil && r.Limits.Budget != nil && r.Limits.Budget.maxCost > 0:
		return nil, fmt.Errorf("--max-cost needs the prices of %s; give them under models in mcprove.yaml, or use --max-requests", name)
	default:
		h.pool = NewPool(live, spec.Prices, r.Limits)
		if h.Model = h.pool; recorded != nil {
			h.Model, recorded.Live = recorded, h.pool
		}
	}
	r.opened = append(r.opened, h)
	return h, nil
}

func (r *Roster) recorded(name string, spec Spec) *answers.Model {
	if r.Answers == nil {
		return nil
	}
	return &answers.Model{Store: r.Answers, Name: name, Settings: spec.Settings()}
}

// Settle saves the recorded answers, and returns what each model has spent
// since the last call.
func (r *Roster) Settle() (accounts []result.Model, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, h := range r.opened {
		account := result.Model{Name: h.Name, Baseline: h.Baseline}
		if h.pool != nil {
			now := h.pool.Spending()
			account.Requests, account.FailedRequests = now.Requests-h.reported.Requests, now.Failed-h.reported.Failed
			account.Tokens = model.Usage{
				Input: now.Usage.Input - h.reported.Usage.Input, Output: now.Usage.Output - h.reported.Usage.Output,
				CacheRead: now.Usage.CacheRead - h.reported.Usage.CacheRead, CacheWrite: now.Usage.CacheWrite - h.reported.Usage.CacheWrite,
			}
			if h.prices != nil {
				account.Cost, account.PricesDate = new(now.Cost-h.reported.Cost), h.prices.Date
			}
			h.reported = now
		}
		accounts = append(accounts, account)
	}
	if r.Answers != nil {
		err = r.Answers.Flush()
	}
	return accounts, err
}

// Quote adds up what requests would cost, without making them.
type Quote struct {
	result.Model

	prices   *Prices
	recorded *answers.Model
	warm     map[wire.ListID]bool
}

// Quote starts an estimate for the named model, which needs no key.
func (r *Roster) Quote(name string) (*Quote, error) {
	spec, err := Resolve(name, r.Defined)
	q := &Quote{Model: result.Model{Name: name, Baseline: spec.API == Keyword}, prices: spec.Prices, recorded: r.recorded(name, spec), warm: map[wire.ListID]bool{}}
	if spec.Prices != nil && !q.Baseline {
		q.Cost, q.PricesDate = new(0.0), spec.Prices.Date
	}
	return q, err
}

// Add counts the first request of a trial, which lasts so many turns.
func (q *Quote) Add(req *model.Request, continues bool, turns int) {
	if q.Baseline {
		return
	}
	if q.recorded != nil && q.recorded.Knows(req, continues) {
		q.Reused++
		return
	}
	for range turns {
		usage := Estimate(req, q.warm[wire.IDOf(req.Tools)])
		q.warm[wire.IDOf(req.Tools)] = true
		q.Requests, q.Tokens = q.Requests+1, q.Tokens.Plus(usage)
		if q.Cost != nil {
			*q.Cost += q.prices.Cost(usage)
		}
	}
}
