package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// verify runs the scenario for a suspicion on a new server. The finding is flaky unless that fails at its last step.
func (r *replayer) verify(s *showing) *Finding {
	finding := r.newFinding(s, s.steps())
	r.renew()
	finding.Outcome = r.Replay(r.ctx, finding.Scenario)
	r.server.calls += len(finding.Outcome.Steps)
	own := slices.DeleteFunc(slices.Clone(finding.Outcome.Steps), func(step result.Step) bool {
		return step.Phase != ""
	})
	failures := finding.Outcome.Failures
	finding.Flaky = finding.Outcome.Verdict != result.Fail || len(own) < len(finding.Scenario.Steps) ||
		finding.Outcome.Steps[max(failures[0].Step-1, 0)].Name != finding.Scenario.Steps[len(own)-1].Tool
	if r.server.remembers { // the names that it has just used may be taken
		finding.Scenario = r.newFinding(s, s.steps()).Scenario
	}
	return finding
}

func (r *replayer) newFinding(s *showing, steps []*step) *Finding {
	w := scriptWriter{showing: s, at: map[*step]int{}, resalt: func(s string) string { return s }}
	if r.server.remembers {
		w.resalt = r.names.resalter()
	}
	for _, step := range steps {
		w.add(step)
	}
	for e, save := range s.saves {
		written := &w.steps[w.at[e.step]]
		written.Save = append(written.Save, w.resalted(save))
	}
	last := &w.steps[len(w.steps)-1]
	w.conclude(last)
	if r.known.refusesInSuccess {
		w.markAcceptance(steps[:len(steps)-1])
	}
	if s.check == hang || s.check == memory {
		last.Timeout = r.Timeout
	}
	w.steps[0].Roots = r.server.options.Roots
	own := len(w.steps)
	if r.server.remembers {
		r.addTeardown(&w, steps)
	}
	return &Finding{
		Finding: result.Finding{Check: s.check, Tool: s.tool.Name},
		shown:   s,
		Scenario: scenario.Scenario{
			Name:        w.resalt(s.tool.Name + " " + s.title),
			Description: w.resalt(s.sentence),
			Tags:        []string{"fuzz"},
			NoGolden:    true,
			MayWrite:    slices.ContainsFunc(steps, func(s *step) bool { return s.tool.MayWrite }),
			Isolate:     new(true),
			Steps:       w.steps[:own:own],
			Teardown:    w.steps[own:],
		},
	}
}

// addTeardown removes what the steps make, from a server that would keep it.
func (r *replayer) addTeardown(w *scriptWriter, steps []*step) {
	for _, thing := range slices.Backward(steps) {
		removal := r.removal(thing.tool)
		removesIt := func(s *step) bool { return s.removes(thing) }
		if removal == nil || w.trace.of[thing].status != worked ||
			len(thing.odd) > 0 && !keepsName(w.trace.of[thing]) || slices.ContainsFunc(steps, removesIt) {
			continue
		}
		s := removal.copy()
		s.links = slices.Clone(s.links)
		complete := true
		for i := range s.links {
			l := &s.links[i]
			l.from = scopeOf(thing)[l.from.tool]
			v := r.valueOf(w.trace, *l)
			complete = complete && v != nil && mayPass(s.tool, *l, w.trace.of[l.maker()], v)
		}
		if complete {
			w.add(s)
			w.steps[len(w.steps)-1].Assertions = []scenario.Assertion{anyAnswer}
		}
	}
}

// anyAnswer lets a step be refused without ending its scenario.
var anyAnswer = scenario.Assertion{Type: "well-formed"}

// scriptWriter turns steps into those of a scenario.
type scriptWriter struct {
	*showing
	steps  []scenario.Step
	at     map[*step]int
	resalt func(string) string
}

// add writes a step so that it passes on a server that has been mended, whether that takes the call or refuses it.
func (w *scriptWriter) add(s *step) {
	arguments := s.args
	for _, l := range s.links {
		arguments = jsonval.AsObject(sample.Set(arguments, l.at, w.reference(l)))
	}
	arguments = arguments.MapStrings(w.resalt).Replace(plan.ScratchFolder, address.ScratchReference)
	written := scenario.Step{Tool: s.tool.Name}
	if arguments.Len() > 0 {
		written.Arguments = jsonval.Marshal(arguments)
	}
	switch e := w.trace.of[s]; {
	case e == nil:
	case e.status == refused || s.repeats:
		written.Assertions = []scenario.Assertion{anyAnswer}
	case !s.sure && (!s.tool.reads || len(s.odd) > 0 || s.varied || s.page != nil):
		written.MayRefuse = true
	}
	w.at[s] = len(w.steps)
	w.steps = append(w.steps, written)
}

var opening = text.Pattern(`^\W*\pL+( \pL+)?`)

// markAcceptance has each write that may be refused save the words with which it was taken. A
// refusal within a success lacks them, in whatever language, and so ends the scenario.
func (w *scriptWriter) markAcceptance(steps []*step) {
	for i, s := range steps {
		e, written := w.trace.of[s], &w.steps[i]
		if !written.MayRefuse || len(written.Save) > 0 || s.tool.reads || e.read().isJSON {
			continue
		}
		if words, _, _ := strings.Cut(opening().FindString(e.text), stem); hasLetterOrDigit(words) {
			written.Save = []scenario.Save{{Name: fmt.Sprint("taken_", i+1), Match: "^(" + quote(words) + ")"}}
		}
	}
}

// conclude gives the last step the assertions that fail now.
func (w *scriptWriter) conclude(last *scenario.Step) {
	last.MayRefuse = false
	last.Assertions = nil
	switch {
	case w.mustWork:
	case len(w.assertions) == 0 || w.check == exception || w.check == noise || w.check == crash:
		last.Assertions = []scenario.Assertion{anyAnswer}
	case w.check != readOnly && w.check != idempotent && !strings.HasPrefix(w.key, changed):
		last.MayRefuse = true
	}
	for _, a := range w.assertions {
		if a.Expected != nil {
			a.Expected = []byte(w.resalt(string(a.Expected)))
		}
		last.Assertions = append(last.Assertions, a)
	}
}

func (w *scriptWriter) resalted(save scenario.Save) scenario.Save {
	save.Path = w.resalt(save.Path)
	save.Match = w.resalt(save.Match)
	return save
}

// reference returns what a scenario has at a link's place, and has its source save that.
func (w *scriptWriter) reference(l link) any {
	source := &w.steps[w.at[l.from]]
	if l.Save == nil {
		v, _ := sample.Get(jsonval.Of(source.Arguments), l.Argument)
		return v
	}
	save := w.resalted(w.trace.of[l.from].taken[*l.Save].save)
	for _, other := range source.Save {
		if other.Path == save.Path && other.Match == save.Match {
			return vars.Reference(other.Name)
		}
	}
	isTaken := func(step scenario.Step) bool {
		return slices.ContainsFunc(step.Save, func(other scenario.Save) bool { return other.Name == save.Name })
	}
	for n := 2; slices.ContainsFunc(w.steps, isTaken); n++ {
		save.Name = fmt.Sprintf("%s_%d", l.Save.Name, n)
	}
	source.Save = append(source.Save, save)
	return vars.Reference(save.Name)
}

// result returns an event as a run file has it.
func (e *event) result() result.Step {
	return result.Step{
		Method:     reply.CallTool,
		Name:       e.tool.Name,
		Arguments:  jsonval.Marshal(e.sent.MapStrings(expect.Clip)),
		Outcome:    e.reply.Outcome,
		DurationMs: float64(e.reply.Duration.Microseconds()) / 1000,
		Reply:      expect.Clip(e.reply.Summary()),
	}
}
