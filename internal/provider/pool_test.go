package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/internal/testkit/fakeapi"
	"github.com/mcprove/mcprove/model"
)

// askMany makes n requests at once and returns the errors.
func askMany(ctx context.Context, m model.Model, n int, list []model.Tool) (failures []error) {
	var wg sync.WaitGroup
	var mu sync.Mutex
	for i := range n {
		wg.Go(func() {
			if _, err := m.Ask(ctx, &model.Request{Tools: list, Prompt: "hi", Trial: i}); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failures = append(failures, err)
			}
		})
	}
	wg.Wait()
	return failures
}

func slow(d time.Duration, answer *model.Answer, err error) model.Model {
	return model.Func(func(context.Context, *model.Request) (*model.Answer, error) {
		time.Sleep(d)
		return answer, err
	})
}

func TestOneRequestGoesAheadThenAllFanOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		askMany(t.Context(), provider.NewPool(slow(time.Second, &model.Answer{}, nil), nil, provider.Limits{}), 100, tools)
		if took := time.Since(start); took != 8*time.Second {
			t.Errorf("100 requests took %v of simulated time, want 1 round and then 7 of 16", took)
		}
	})
}

func TestToolListIsPaidForOnce(t *testing.T) {
	serve(t, &fakeapi.Server{})
	pool, err := provider.Open(provider.Default, nil)
	if err != nil {
		t.Fatal(err)
	}
	large := []model.Tool{{Name: "t", Description: strings.Repeat("word ", 8000), InputSchema: json.RawMessage(`{}`)}}
	ctx, booked := provider.Booked(t.Context())
	if failures := askMany(ctx, pool, 100, large); failures != nil {
		t.Fatal(failures[0])
	}
	spent := booked()
	if spent.Usage.CacheRead != 99*spent.Usage.CacheWrite {
		t.Errorf("usage is %+v, want one write and 99 reads", spent.Usage)
	}
	input, uncached := spent.Cost-float64(spent.Usage.Output)*10/1e6, float64(spent.Usage.Input)*2/1e6
	if share := input / uncached; math.Abs(share-0.115) > 0.01 {
		t.Errorf("input cost %.3f of the uncached price", share)
	}
}

func TestHopelessProvidersAreLeftAlone(t *testing.T) {
	limited := wire.Errorf(wire.Limited, "later")
	limited.RetryAfter = new(time.Hour)
	for _, c := range []struct {
		err      error
		requests int
		within   time.Duration
	}{
		{wire.Errorf(wire.Fatal, "bad key"), 1, 0},
		{errors.New("a custom model is down"), 6, 0},
		{wire.Errorf(wire.Transient, "down"), 6, 10 * time.Second},
		{limited, 6, 190 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, pool := time.Now(), provider.NewPool(slow(0, nil, c.err), nil, provider.Limits{})
			ctx, booked := provider.Booked(t.Context())
			failures := askMany(ctx, pool, 50, tools)
			if n := booked().Requests; len(failures) != 50 || n != c.requests || time.Since(start) > c.within {
				t.Errorf("%v: %d failures after %d requests and %v", c.err, len(failures), n, time.Since(start))
			}
		})
	}
}

func TestConcurrencyFallsWhileLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var open atomic.Int32
		pool := provider.NewPool(model.Func(func(context.Context, *model.Request) (*model.Answer, error) {
			defer open.Add(-1)
			if open.Add(1) > 3 {
				return nil, wire.Errorf(wire.Limited, "slow down")
			}
			time.Sleep(time.Second)
			return &model.Answer{}, nil
		}), nil, provider.Limits{})
		ctx, booked := provider.Booked(t.Context())
		if failures := askMany(ctx, pool, 200, tools); failures != nil || booked().Failed > 100 {
			t.Errorf("%d requests were lost and %d refused", len(failures), booked().Failed)
		}
	})
}

func TestBudgets(t *testing.T) {
	cent := slow(time.Second, &model.Answer{Usage: model.Usage{Input: 10_000}}, nil)
	for flag, budget := range map[string]func() *provider.Budget{
		"--max-requests": func() *provider.Budget { return provider.NewBudget(7, 0) },
		"--max-cost":     func() *provider.Budget { return provider.NewBudget(0, 0.075) },
	} {
		synctest.Test(t, func(t *testing.T) {
			pool := provider.NewPool(cent, &provider.Prices{Input: 1}, provider.Limits{Budget: budget()})
			ctx, booked := provider.Booked(t.Context())
			failures := askMany(ctx, pool, 50, tools)
			if n := booked().Requests; n != 7 || len(failures) != 43 || !strings.Contains(failures[0].Error(), flag) {
				t.Errorf("%s: %d requests, failures %v", flag, n, failures)
			}
		})
	}
}

func TestCancelReleasesWaitingRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := provider.NewPool(slow(time.Minute, &model.Answer{}, nil), nil, provider.Limits{Concurrency: 1})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if failures := askMany(ctx, pool, 10, tools); len(failures) != 9 {
			t.Errorf("%d requests were cancelled, want 9", len(failures))
		}
		if failures := askMany(t.Context(), pool, 2, tools); failures != nil {
			t.Errorf("the pool is stuck: %v", failures)
		}
	})
}
