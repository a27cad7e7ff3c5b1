package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/model"
)

// maxUnnamed is how many such arguments a scenario lists.
const maxUnnamed = 10

// argument is a parameter of a tool, as a model spelled it.
type argument struct{ tool, name string }

// unnamedArguments counts the trials that hit with an argument that the tool's
// schema does not name. It is safe for concurrent use.
type unnamedArguments struct {
	mu     sync.Mutex
	trials int
	counts map[argument]int
}

// add takes in a scored trial.
func (u *unnamedArguments) add(view *View, calls []modelCall, hit bool) {
	found := map[argument]bool{}
	for _, call := range calls {
		if call.unloaded {
			continue // it had not seen the schema
		}
		for _, name := range unnamedIn(view, call.Call) {
			found[argument{call.Name, name}] = true
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.trials++
	if !hit {
		return // a miss has its own reason
	}
	if u.counts == nil {
		u.counts = map[argument]int{}
	}
	for a := range found {
		u.counts[a]++
	}
}

func unnamedIn(view *View, call model.Call) []string {
	tool := view.Catalog.Tool(call.Name)
	arguments, err := jsonval.Parse([]byte(call.Arguments))
	if tool == nil || err != nil {
		return nil
	}
	return schema.Unnamed(tool.InputSchema(), arguments)
}

// warnings names the arguments, the commonest first.
func (u *unnamedArguments) warnings() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	sorted := slices.SortedFunc(maps.Keys(u.counts), func(a, b argument) int {
		return cmp.Or(u.counts[b]-u.counts[a], cmp.Compare(a.tool, b.tool), cmp.Compare(a.name, b.name))
	})
	var warnings []string
	for _, a := range sorted[:min(len(sorted), maxUnnamed)] {
		warnings = append(warnings, fmt.Sprintf(
			"in %d of %s the model gave %s the argument %q, which its schema does not name, so a server would drop it",
			u.counts[a], text.Count(u.trials, "trial"), a.tool, secret.Clip(a.name, 100)))
	}
	return warnings
}
