package generate

import (
	"cmp"
	"context"
	"slices"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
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
	resources, prompts := g.getAll(ctx, g.resources()), g.getAll(ctx, g.prompts())
	// They have been read after the writes of all scenarios, and are read again without.
	if g.Server != nil && g.AllowWrites && len(resources)+len(prompts) > 0 {
		g.Server.Renew()
	}
	files := []File{
		{Name: resourcesFile, Comment: "Resources and their templates.", Scenarios: g.renderAll(ctx, resources)},
		{Name: promptsFile, Comment: "MCP prompts.", Scenarios: g.renderAll(ctx, prompts)},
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

// gotten is an offering with the one request that its scenario makes.
type gotten struct {
	name  string
	step  scenario.Step
	reply *reply.Reply // nil unless it was a success
	verdict
}

// getAll asks for each offering that is safe to ask for.
func (g *generator) getAll(ctx context.Context, offerings []offering) []gotten {
	var all []gotten
	for _, o := range offerings {
		o.steps = slices.DeleteFunc(o.steps, func(step scenario.Step) bool {
			return sample.Unsafe("", []any{step.Resource, step.Prompt, jsonval.Of(step.Arguments)}) != ""
		})
		taken := slices.ContainsFunc(all, func(other gotten) bool { return other.name == o.name })
		if len(o.steps) > 0 && !taken {
			all = append(all, g.get(ctx, o))
		}
	}
	return all
}

// renderAll asks a second time for what has worked, and returns the scenarios.
func (g *generator) renderAll(ctx context.Context, all []gotten) []Scenario {
	var scenarios []Scenario
	for _, o := range all {
		if o.fault != "" {
			g.suite.Findings = append(g.suite.Findings, Finding{Name: o.name, Problem: brief(o.fault)})
		}
		s := &scenario.Scenario{Name: o.name, Steps: []scenario.Step{o.step}}
		s.Steps[0].Assertions = o.assertions
		comments := suite.Comments{"tools[0].assertions": o.comment()}
		if o.reply != nil && differs(o.reply, g.Server.Get(ctx, o.step)) {
			s.NoGolden = true
			comments["golden"] = repliesVary
		}
		scenarios = append(scenarios, newScenario(s, comments))
	}
	return scenarios
}

var clock = text.Pattern(`\d+:\d\d[\d:.]*`)

// differs compares a success with a second reply. That comes a moment later, so a time
// would differ only by chance, and the same server must give the same files.
func differs(first, second *reply.Reply) bool {
	timeless := func(r *reply.Reply) string { return clock().ReplaceAllString(formOf(r), "") }
	return second.Outcome != result.Success || timeless(first) != timeless(second)
}

// get returns the first of an offering's requests that works, or else the likeliest.
func (g *generator) get(ctx context.Context, o offering) gotten {
	succeeds := verdict{assertions: []scenario.Assertion{noError}}
	survives := verdict{assertions: []scenario.Assertion{wellFormed}}
	likeliest := func(v verdict) gotten { return gotten{name: o.name, step: o.steps[0], verdict: v} }
	switch {
	case g.Server == nil && o.guessed:
		return likeliest(survives)
	case g.Server == nil:
		return likeliest(succeeds)
	}
	g.Progress("trying " + o.name)
	var first *reply.Reply
	for _, step := range o.steps {
		r := g.Server.Get(ctx, step)
		if r.Outcome == result.Success {
			return gotten{name: o.name, step: step, reply: r, verdict: succeeds}
		}
		first = cmp.Or(first, r)
		if !r.Answered() || !o.guessed {
			break
		}
	}
	if o.guessed && first.Answered() && !plan.NamesException(first.Text()) {
		survives.note = "seen: " + first.Summary()
		return likeliest(survives)
	}
	succeeds.fault = first.Summary()
	return likeliest(succeeds)
}
