package generate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

var ownNames = text.Pattern(`(mcprove.scratch).[0-9a-f]{6}\b`)

// brief makes a server's words fit for a comment or a line of the summary.
func brief(s string) string {
	s = ownNames().ReplaceAllString(strings.ReplaceAll(s, plan.ScratchFolder, "SCRATCH"), "$1")
	return text.Line(text.Clip(strings.Join(strings.Fields(secret.Redact(s)), " "), 140))
}

// write adds a tool's file to the suite.
func (g *generator) write(t *plan.Tool) error {
	sentence, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(t.Description), ". ", ".\n"), "\n")
	f := File{Name: t.Name, Comment: strings.TrimSuffix(brief(t.Name+": "+sentence), ":")}
	works := false
	why := ""
	for _, v := range g.variations(t) {
		written, judged := g.render(v)
		f.Scenarios = append(f.Scenarios, written)
		if judged.fault != "" {
			g.suite.Findings = append(g.suite.Findings, Finding{Name: v.name, Problem: brief(judged.fault)})
		}
		works = works || judged.works
		if judged.works && v.call.NeedsCleanData() && !slices.Contains(g.onlyOnce, t.Name) {
			g.onlyOnce = append(g.onlyOnce, t.Name)
		}
		why = cmp.Or(why, judged.fault, judged.skip, v.skip, strings.TrimPrefix(judged.note, "seen: "))
	}
	g.suite.Tools = append(g.suite.Tools, t.Name)
	if t.MayWrite && (!g.AllowWrites || g.Server == nil) {
		g.suite.Uncalled = append(g.suite.Uncalled, t.Name)
	} else if g.Server != nil && !works {
		g.suite.Unproven = append(g.suite.Unproven, Finding{Name: t.Name, Problem: brief(why), Hint: t.HintLine()})
	}
	return g.finish(f)
}

// finish hands a file over.
func (g *generator) finish(f File) error {
	g.suite.Scenarios += len(f.Scenarios)
	return g.Finished(f)
}

func newScenario(s *scenario.Scenario, comments suite.Comments) Scenario {
	return Scenario{Name: secret.Redact(s.Name), YAML: []byte(secret.Redact(string(suite.YAML(s, comments))))}
}

// render returns a variation as a scenario.
func (g *generator) render(v *variation) (Scenario, verdict) {
	h := g.history[v.call.ChainKey()]
	teardown := slices.DeleteFunc(v.call.Cleanup(), func(step *plan.Call) bool {
		failed := func(r *reply.Reply) bool { return !g.plan.Worked(step, r) }
		return h == nil || slices.ContainsFunc(h.replies(step), failed)
	})
	s := v.call.Scenario(teardown)
	s.Name = v.name
	own := &s.Steps[0]
	judged := g.judge(v, h, jsonval.AsObject(jsonval.Of(own.Arguments)))
	own.Assertions = judged.assertions
	comments := suite.Comments{"tools[0].arguments": v.guessed(), "tools[0].assertions": judged.comment()}

	for i, step := range v.call.Steps()[:len(s.Setup)] {
		switch {
		case h == nil || allEndedIn(h.replies(step), result.Success):
		case allEndedIn(h.replies(step), answered...):
			s.Setup[i].Assertions = []scenario.Assertion{wellFormed}
			comments[fmt.Sprintf("setup[%d].assertions", i)] = "an earlier run may have done this"
		case judged.fault == "":
			judged.skip = cmp.Or(judged.skip, "the call to "+step.Tool.Name+" does not work in every run")
		}
	}
	s.Skip = brief(cmp.Or(v.skip, judged.skip))
	if v.claim == refuses {
		s.Tags = []string{"invalid-input"}
		s.NoGolden = true // the wording of a refusal is the validation library's
	} else if why := g.whyNoGolden(h, v.call); why != "" {
		s.NoGolden = true
		comments["golden"] = why
	}
	// It has worked in two processes, so a new one is all that it needs to work again.
	if v.call.OnlyOnce() && g.Scratch && judged.works && judged.note == "" {
		s.Isolate = new(true)
		comments["isolate"] = "what it makes can be made only once"
	}
	return newScenario(&s, comments), judged
}

// guessed returns the comment that names the arguments for which nobody vouches.
func (v *variation) guessed() string {
	var places []string
	for _, f := range v.call.Guesses() {
		// The value that a scenario is about was chosen, not guessed.
		base, _ := sample.Get(v.call.Original().Args, f.Path)
		chosen := f.Name == v.field && !v.onlyAdds && !jsonval.Equal(base, f.Value)
		if !chosen {
			places = append(places, plan.Label(f.Path))
		}
	}
	switch {
	case len(places) == 0 || v.claim == refuses:
		return ""
	case v.call.ByModel:
		return "model-written: " + text.List(places, 4)
	}
	return "guessed: " + text.List(places, 4)
}

// comment returns what stands beside the assertions.
func (v verdict) comment() string {
	if v.fault != "" {
		return strings.TrimSuffix("failed when generated: "+brief(v.fault)+"; "+v.note, "; ")
	}
	return brief(v.note)
}

// whyNoGolden says why a golden file of a call would fail on a healthy server, or returns "".
func (g *generator) whyNoGolden(h *history, c *plan.Call) string {
	switch {
	case h == nil:
		return ""
	case formsVary(h.replies(c)):
		return repliesVary
	case !g.Isolate && slices.ContainsFunc(h.runs, func(r *plan.Run) bool { return r.ShowsOthers(c) }):
		return "the reply shows what other scenarios have made"
	}
	return ""
}

const repliesVary = "the reply differs from run to run"

// formsVary reports whether replies are successes that differ in form.
func formsVary(replies []*reply.Reply) bool {
	if !allEndedIn(replies, result.Success) {
		return false
	}
	return slices.ContainsFunc(replies, func(r *reply.Reply) bool { return formOf(r) != formOf(replies[0]) })
}

// formOf returns what a golden file cannot mask of a reply: of JSON its number of values, lines and records, and of prose all.
func formOf(r *reply.Reply) string {
	form := ownNames().ReplaceAllString(r.Text(), "$1")
	payload := expect.Payload(r)
	if _, isProse := payload.(string); isProse {
		return form
	}
	values := 0
	jsonval.Map(payload, func(v any) any {
		values++
		return v
	})
	return fmt.Sprint(values, strings.Count(form, "\n"), strings.Count(form, `\n`), strings.Count(form, "{"))
}
