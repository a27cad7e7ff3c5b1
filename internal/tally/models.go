package tally

import "github.com/mcprove/mcprove/result"

// models fills in what follows, for each model, from its prompt scenarios.
func models(*result.Run) {}
