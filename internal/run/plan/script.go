package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/scenario"
)

// Scenario returns c as ordinary steps, with some or all of its Cleanup as their
// teardown. The setup has a step for each of Steps but the last.
func (c *Call) Scenario(teardown []*Call) scenario.Scenario {
	calls := c.Steps()
	all := slices.Concat(calls, teardown)
	name := c.ownName("")
	sent := map[*Call]*jsonval.Object{}
	saves := variables{name: name, byStep: map[*Call][]scenario.Save{}}
	steps := make([]scenario.Step, len(all))
	for i, step := range all {
		args, _ := step.arguments(name, sent, saves.reference) // a reference is never missing
		args = args.Replace(ScratchFolder, address.ScratchReference)
		sent[step.Original()] = args
		if step.content != nil {
			steps[i] = step.fileStep(args)
			continue
		}
		steps[i].Tool = step.Tool.Name
		if args.Len() > 0 {
			steps[i].Arguments = jsonval.Marshal(args)
		}
	}
	for i, step := range calls {
		steps[i].Save = saves.byStep[step.Original()]
	}
	if c.Tool.server.asksRoots {
		steps[slices.IndexFunc(all, func(step *Call) bool { return step.content == nil })].Roots = scratchRoots
	}
	own := len(calls) - 1
	return scenario.Scenario{
		Name:     c.Tool.Name,
		MayWrite: c.NeedsWrites(),
		Setup:    slices.Clone(steps[:own]),
		Steps:    []scenario.Step{steps[own]},
		Teardown: steps[own+1:],
	}
}

// variables holds what each step of a scenario saves.
type variables struct {
	name   string // the scenario's own
	byStep map[*Call][]scenario.Save
}

var variableName = text.Pattern(`^[a-z][A-Za-z_]*$`)

// reference returns the variable for a link's fact, and has its step save it.
func (v variables) reference(l Link) (any, bool) {
	save := l.Fact.save(v.name)
	stem := save.Name
	for n := 2; ; n++ {
		if slices.Contains(v.byStep[l.Fact.from], save) {
			break
		}
		if !v.has(save.Name) {
			v.byStep[l.Fact.from] = append(v.byStep[l.Fact.from], save)
			break
		}
		save.Name = fmt.Sprintf("%s_%d", stem, n)
	}
	return vars.Reference(save.Name), true
}

func (v variables) has(name string) bool {
	for _, saves := range v.byStep {
		if slices.ContainsFunc(saves, func(s scenario.Save) bool { return s.Name == name }) {
			return true
		}
	}
	return false
}

// save returns the entry of "save" that takes a fact from a reply, in the run with a name.
func (f *Fact) save(name string) scenario.Save {
	save := scenario.Save{Name: f.name()}
	if !variableName().MatchString(save.Name) {
		save.Name = "value"
	}
	switch {
	case f.pattern != "":
		save.Match = strings.ReplaceAll(f.pattern, sample.Mark, name)
		save.Number = jsonval.Type(f.value) == "number"
	case f.filter != "":
		save.Path = strings.ReplaceAll(f.filter, sample.Mark, name)
	default:
		save.Path = f.path.String()
	}
	return save
}
