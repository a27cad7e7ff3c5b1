package generate

import (
	"cmp"
	"context"
	"slices"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// The names of the files for what is not a tool.
const (
	resourcesFile = "mcp-resources"
	promptsFile   = "mcp-prompts"
)

// mostResources bounds the listed resources that are read: they may be a database's rows.
const mostResources = 20

// offering is a resource or an MCP prompt, with the requests that may get it.
type offering struct {
	name    string
	steps   []scenario.Step // the likeliest first
	guessed bool
}

// offerings returns the files for resources, templates and MCP prompts. Include asks for tools alone.
func (g *generator) offerings(ctx context.Context) []File {
	if len(g.Include) > 0 {
		return nil
	}
	files := []File{
		{Name: resourcesFile, Comment: "Resources and their templates.", Scenarios: g.getAll(ctx, g.resources())},
		{Name: promptsFile, Comment: "MCP prompts.", Scenarios: g.getAll(ctx, g.prompts())},
	}
	return slices.DeleteFunc(files, func(f File) bool { return len(f.Scenarios) == 0 })
}

func (g *generator) resources() []offering {
	var offerings []offering
	for _, resource := range g.Catalog.Resources[:min(len(g.Catalog.Resources), mostResources)] {
		uri := resource.Str("uri")
		if !plan.IsOwnName(uri) { // it may be gone tomorrow
			offerings = append(offerings, offering{name: "resource " + uri, steps: []scenario.Step{{Resource: uri}}})
		}
	}
	for _, listed := range g.Catalog.ResourceTemplates {
		template, err := uritemplate.New(listed.Str("uriTemplate"))
		if err != nil {
			g.warn("the template %s has no scenario: %v", brief(listed.Str("uriTemplate")), err)
			continue
		}
		o := offering{name: "template " + template.Raw(), guessed: true}
		for try := range triesPerOffering {
			values := uritemplate.Values{}
			for _, name := range template.Varnames() {
				values.Set(name, uritemplate.String(g.textFor(name, "", try)))
			}
			if uri, err := template.Expand(values); err == nil {
				o.steps = append(o.steps, scenario.Step{Resource: uri})
			}
		}
		offerings = append(offerings, o)
	}
	return offerings
}

func (g *generator) prompts() []offering {
	var offerings []offering
	for _, prompt := range g.Catalog.Prompts {
		o := offering{name: "prompt " + prompt.Str("name")}
		for try := range triesPerOffering {
			args := jsonval.Obj()
			for _, entry := range prompt.List("arguments") {
				if argument := jsonval.AsObject(entry); argument.Bool("required") {
					args.Set(argument.Str("name"), g.textFor(argument.Str("name"), argument.Str("description"), try))
					o.guessed = true
				}
			}
			o.steps = append(o.steps, scenario.Step{Prompt: prompt.Str("name"), Arguments: jsonval.Marshal(args)})
		}
		offerings = append(offerings, o)
	}
	return offerings
}

// triesPerOffering bounds the values that are tried for the variables of one template or prompt.
const triesPerOffering = 3

// textFor returns the value of a variable in one of the tries.
func (g *generator) textFor(name, description string, try int) string {
	values := g.plan.TextsFor(name, description)
	return plainText(values[min(try, len(values)-1)])
}

// getAll returns a scenario for each offering that is safe to ask for.
func (g *generator) getAll(ctx context.Context, offerings []offering) []Scenario {
	var scenarios []Scenario
	for _, o := range offerings {
		o.steps = slices.DeleteFunc(o.steps, func(step scenario.Step) bool {
			return sample.Unsafe("", []any{step.Resource, step.Prompt, jsonval.Of(step.Arguments)}) != ""
		})
		taken := slices.ContainsFunc(scenarios, func(s Scenario) bool { return s.Name == o.name })
		if len(o.steps) == 0 || taken {
			continue
		}
		step, v := g.get(ctx, o)
		if v.fault != "" {
			g.suite.Findings = append(g.suite.Findings, Finding{Name: o.name, Problem: brief(v.fault)})
		}
		step.Assertions = v.assertions
		s := &scenario.Scenario{Name: o.name, Steps: []scenario.Step{step}}
		scenarios = append(scenarios, newScenario(s, suite.Comments{"tools[0].assertions": v.comment()}))
	}
	return scenarios
}

// get returns the first of an offering's requests that works, or else the likeliest.
func (g *generator) get(ctx context.Context, o offering) (scenario.Step, verdict) {
	succeeds := verdict{assertions: []scenario.Assertion{noError}}
	survives := verdict{assertions: []scenario.Assertion{wellFormed}}
	switch {
	case g.Server == nil && o.guessed:
		return o.steps[0], survives
	case g.Server == nil:
		return o.steps[0], succeeds
	}
	g.Progress("trying " + o.name)
	var first *reply.Reply
	for _, step := range o.steps {
		r := g.Server.Get(ctx, step)
		if r.Outcome == result.Success {
			return step, succeeds
		}
		first = cmp.Or(first, r)
		if !r.Answered() || !o.guessed {
			break
		}
	}
	if o.guessed && first.Answered() && !plan.NamesException(first.Text()) {
		survives.note = "seen: " + first.Summary()
		return o.steps[0], survives
	}
	succeeds.fault = first.Summary()
	return o.steps[0], succeeds
}
