package provider

import "context"

// Booked returns a context whose requests are booked as an account's are, and their totals so far.
func Booked(ctx context.Context) (context.Context, func() spending) {
	counter := &spendingCounter{}
	return context.WithValue(ctx, spendingKey{}, counter), counter.total
}
