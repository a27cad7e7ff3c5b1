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
)

// remark is something about a hit that its reader should know.
type remark struct{ text, example string }

// argument is a parameter of a tool, as a model spelled it.
type argument struct{ tool, name string }

// maxUnnamed is how many arguments that no schema names a scenario lists.
const maxUnnamed = 10

// unnamedArguments returns those of some calls that their tools' schemas do not name.
func unnamedArguments(view *View, calls []modelCall) map[argument]bool {
	found := map[argument]bool{}
	for _, call := range calls {
		tool := view.Catalog.Tool(call.Name)
		arguments, err := jsonval.Parse([]byte(call.Arguments))
		if tool == nil || err != nil || call.unloaded { // without loading a tool, the model has not seen its schema
			continue
		}
		for _, name := range schema.Unnamed(tool.InputSchema(), arguments) {
			found[argument{call.Name, name}] = true
		}
	}
	return found
}

// remarks turns what trials have noticed into warnings. It is safe for concurrent use.
type remarks struct {
	mu       sync.Mutex
	trials   int
	counts   map[string]int
	examples map[string]string
	unnamed  map[argument]int
	ofSteps  []string
}

// add takes in a scored trial.
func (r *remarks) add(noticed []remark, unnamed map[argument]bool, hit bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trials++
	if !hit {
		return // a miss has its own reason
	}
	if r.counts == nil {
		r.counts = map[string]int{}
		r.examples = map[string]string{}
		r.unnamed = map[argument]int{}
	}
	for a := range unnamed {
		r.unnamed[a]++
	}
	seen := map[string]bool{}
	for _, n := range noticed {
		if seen[n.text] {
			continue
		}
		seen[n.text] = true
		r.counts[n.text]++
		// The least, so that it does not depend on which trial ends first.
		r.examples[n.text] = min(cmp.Or(r.examples[n.text], n.example), n.example)
	}
}

// addOnce takes in the warning of a step, which every trial may repeat.
func (r *remarks) addOnce(warning string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.ofSteps, warning) {
		r.ofSteps = append(r.ofSteps, warning)
	}
}

func (r *remarks) warnings() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	inTrials := func(n int) string { return fmt.Sprintf("in %d of %s ", n, text.Count(r.trials, "trial")) }
	commonest := slices.SortedFunc(maps.Keys(r.unnamed), func(a, b argument) int {
		return cmp.Or(r.unnamed[b]-r.unnamed[a], cmp.Compare(a.tool, b.tool), cmp.Compare(a.name, b.name))
	})
	var warnings []string
	for _, a := range commonest[:min(len(commonest), maxUnnamed)] {
		const gave = "the model gave %s the argument %q, which its schema does not name, so a server would drop it"
		warnings = append(warnings, inTrials(r.unnamed[a])+fmt.Sprintf(gave, a.tool, secret.Clip(a.name, 100)))
	}
	warnings = append(warnings, slices.Sorted(slices.Values(r.ofSteps))...)
	for _, said := range slices.Sorted(maps.Keys(r.counts)) {
		warning := inTrials(r.counts[said]) + said
		if example := r.examples[said]; example != "" {
			warning += ": " + example
		}
		warnings = append(warnings, warning)
	}
	return warnings
}
