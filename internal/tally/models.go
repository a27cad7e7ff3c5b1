package tally

import (
	"github.com/mcprove/mcprove/internal/hitrate"
	"github.com/mcprove/mcprove/result"
)

// models fills in what follows, for each model, from its prompt scenarios. For
// merged shards, run.Models holds the entries of them all.
func models(run *result.Run) { hitrate.Summarize(run) }
