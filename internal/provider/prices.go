package provider

import (
	"cmp"
	"strconv"

	"github.com/mcprove/mcprove/model"
)

// pricesDate is the month in which the built-in prices were read.
const pricesDate = "2026-12"

// Prices are US dollars for a million tokens. A cache price that is zero is
// the input price.
type Prices struct {
	Input, Output, CacheRead, CacheWrite float64
	// Date is set for built-in prices.
	Date string

	long longPrices
}

// longPrices are the factors for a request of more than so many input tokens.
type longPrices struct {
	above         int
	input, output float64
}

// docs/models.md says which of these figures the vendors' pages did not confirm.
var claudePrices = map[string]Prices{
	"claude-haiku-5-5": {
		Input: 0.10, Output: 0.50, CacheRead: 0.01, CacheWrite: 0.125,
		long: longPrices{above: 100_000, input: 5, output: 5},
	},
	"claude-sonnet-5":   {Input: 2, Output: 10, CacheRead: 0.20, CacheWrite: 2.50},
	"claude-sonnet-5-5": {Input: 2, Output: 10, CacheRead: 0.20, CacheWrite: 2.50},
	"claude-sonnet-5-6": {Input: 2, Output: 10, CacheRead: 0.20, CacheWrite: 2.50},
	"claude-opus-5":     {Input: 5, Output: 25, CacheRead: 0.50, CacheWrite: 6.25},
	"claude-opus-5-5":   {Input: 4, Output: 20, CacheRead: 0.20, CacheWrite: 5},
	"claude-opus-5-6":   {Input: 4, Output: 20, CacheRead: 0.20, CacheWrite: 5},
	"claude-fable-5":    {Input: 10, Output: 50, CacheRead: 1, CacheWrite: 12.50},
	"claude-fable-5-1":  {Input: 10, Output: 50, CacheRead: 0.25, CacheWrite: 12.50},
	"claude-fable-5-2":  {Input: 8, Output: 40, CacheRead: 0.20, CacheWrite: 10},
}

var longGPT = longPrices{above: 272_000, input: 2, output: 1.5}

var gptPrices = map[string]Prices{
	"gpt-5.6-luna":  {Input: 0.20, Output: 1.20, CacheRead: 0.02, CacheWrite: 0.25, long: longGPT},
	"gpt-6-luna":    {Input: 0.10, Output: 0.50, CacheRead: 0.01, CacheWrite: 0.125, long: longGPT},
	"gpt-6.1-terra": {Input: 1, Output: 5, CacheRead: 0.05, CacheWrite: 1.25, long: longGPT},
	"gpt-6-sol":     {Input: 2, Output: 10, CacheRead: 0.20, CacheWrite: 2.50, long: longGPT},
	"gpt-6.2-sol":   {Input: 2, Output: 10, CacheRead: 0.10, CacheWrite: 2.50, long: longGPT},
	"gpt-6.3-astra": {Input: 8, Output: 40, CacheRead: 0.40, CacheWrite: 10, long: longGPT},
}

func listPrices(list map[string]Prices, id string) *Prices {
	prices, ok := list[id]
	if !ok {
		return nil
	}
	prices.Date = pricesDate
	return &prices
}

// PriceAdvice shows the lines that give the named model its prices.
func PriceAdvice(name string) string {
	return "add them to mcprove.yaml, in US dollars for a million tokens:\n" +
		"  models:\n" +
		"    " + strconv.Quote(name) + ":\n" +
		"      prices: {input: PRICE, output: PRICE, cacheRead: PRICE, cacheWrite: PRICE}"
}

// Cost returns the dollars for one request, or 0 where prices are unknown.
func (p *Prices) Cost(u model.Usage) float64 {
	if p == nil {
		return 0
	}
	uncached := u.Input - u.CacheRead - u.CacheWrite
	input := float64(uncached)*p.Input +
		float64(u.CacheRead)*cmp.Or(p.CacheRead, p.Input) +
		float64(u.CacheWrite)*cmp.Or(p.CacheWrite, p.Input)
	output := float64(u.Output) * p.Output
	if p.long.above > 0 && u.Input > p.long.above {
		input *= p.long.input
		output *= p.long.output
	}
	return (input + output) / 1e6
}
