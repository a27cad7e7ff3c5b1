package provider

import (
	"context"
	"errors"
	"sync"

	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
)

// Account is what one run asks of a roster's models. Runs that overlap each
// have their own. Its methods are for one goroutine; its models are for many.
type Account struct {
	roster *Roster
	opened []accountEntry
}

type accountEntry struct {
	handle *Handle
	spent  *spendingCounter
}

// NewAccount returns an account on which nothing is spent yet.
func (r *Roster) NewAccount() *Account { return &Account{roster: r} }

// Open returns the named model. One that lacks its key is refused with an
// *UnavailableError, unless recorded answers may make up for it.
func (a *Account) Open(name string) (*Handle, error) {
	for _, entry := range a.opened {
		if entry.handle.Name == name {
			return entry.handle, nil
		}
	}
	shared, err := a.roster.open(name)
	if err != nil {
		return nil, err
	}
	spent := &spendingCounter{}
	handle := shared.Through(model.Func(func(ctx context.Context, req *model.Request) (*model.Answer, error) {
		return shared.Ask(context.WithValue(ctx, spendingKey{}, spent), req)
	}))
	a.opened = append(a.opened, accountEntry{handle, spent})
	return handle, nil
}

// OpenIfAvailable is Open for a model that may not be asked at all. One that lacks
// its key is not refused, but fails each request.
func (a *Account) OpenIfAvailable(name string) (*Handle, error) {
	handle, err := a.Open(name)
	if _, unavailable := errors.AsType[*UnavailableError](err); !unavailable {
		return handle, err
	}
	handle = &Handle{Name: name, Model: model.Func(func(context.Context, *model.Request) (*model.Answer, error) {
		return nil, wire.Errorf(wire.Fatal, "%v", err)
	})}
	a.opened = append(a.opened, accountEntry{handle, &spendingCounter{}})
	return handle, nil
}

// Check returns the error that Open would, and leaves the model off the account.
func (a *Account) Check(name string) error {
	_, err := a.roster.open(name)
	return err
}

// Settle saves the recorded answers, and returns what each model was asked.
func (a *Account) Settle() ([]result.Model, error) {
	var models []result.Model
	for _, entry := range a.opened {
		spent := entry.spent.total()
		m := result.Model{
			Name:           entry.handle.Name,
			Baseline:       entry.handle.Baseline,
			Requests:       spent.Requests,
			FailedRequests: spent.Failed,
			Tokens:         spent.Usage,
		}
		if prices := entry.handle.prices; prices != nil {
			m.Cost = &spent.Cost
			m.PricesDate = prices.Date
		}
		models = append(models, m)
	}
	if a.roster.Answers == nil {
		return models, nil
	}
	return models, a.roster.Answers.Flush()
}

// spending is what a model was asked for, and what that cost.
type spending struct {
	// Requests counts every attempt, and Failed those that brought no answer.
	Requests, Failed int
	Usage            model.Usage
	Cost             float64
}

// spendingKey finds, in a request's context, the counter of the account that asked.
type spendingKey struct{}

type spendingCounter struct {
	mu  sync.Mutex
	sum spending
}

func (c *spendingCounter) add(s spending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sum.Requests += s.Requests
	c.sum.Failed += s.Failed
	c.sum.Usage = c.sum.Usage.Plus(s.Usage)
	c.sum.Cost += s.Cost
}

func (c *spendingCounter) total() spending {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sum
}
