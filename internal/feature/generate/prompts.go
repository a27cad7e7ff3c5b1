package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/scenario"
)

const (
	promptRules = "Each is a message in everyday words, and has every detail that is needed to act on it, such as ids. " +
		"Never use the name " +
		`of a tool or its wording. Do not call a tool. Reply in this form: {"prompts": ["first message", "second message"]}`
	askPrompts = "%s\n\nWrite %d things that a person might say to an assistant, " +
		"which this tool, and no other, answers. Vary their length and tone. " + promptRules
	askNearMiss = "%s\n\nIt is easily confused with this one:\n%s\n\n" +
		"Write %d things that a person might say to an assistant, " +
		"which sound like a job for the second tool, but which only the first one answers. " + promptRules
	askNoTool = "An assistant has these tools:\n%s\nWrite %d things that a person might ask it on the same subject, " +
		"which it should answer from its own knowledge, with no tool. " + promptRules
)

// The names of the files of prompt scenarios.
const (
	promptsSuffix = ".prompts" // follows the name of a tool
	noToolFile    = "no-tool"
)

// draft is a prompt scenario that waits for its phrasings.
type draft struct {
	file, name, question string
	expect               scenario.Expect
	wanted               int
	tools                []string // whose names must not show
	prompts              []string
}

func (g *generator) drafts() (drafts []*draft) {
	if g.Prompts == 0 {
		return nil
	}
	names, similar, overview := g.Catalog.Names(), catalog.Similar(g.Catalog), ""
	for _, name := range names {
		if !g.Takes(name) {
			continue
		}
		t := g.Catalog.Tool(name)
		drafts = append(drafts, &draft{
			file:     t.Name,
			name:     t.Name + ": chosen for a plain request",
			expect:   scenario.Expect{Tools: []string{t.Name}},
			question: fmt.Sprintf(askPrompts, present(t), g.Prompts),
		})
		if at := slices.IndexFunc(similar, func(p catalog.Pair) bool { return p.Has(t.Name) }); at >= 0 {
			rival := g.Catalog.Tool(similar[at].Other(t.Name))
			drafts = append(drafts, &draft{
				file:     t.Name,
				name:     t.Name + ": chosen over " + rival.Name,
				expect:   scenario.Expect{Tools: []string{t.Name}},
				question: fmt.Sprintf(askNearMiss, present(t), present(rival), g.Prompts),
			})
		}
	}
	for _, t := range g.Catalog.Tools {
		overview += "- " + t.Name + ": " + brief(t.Description) + "\n"
	}
	drafts = append(drafts, &draft{
		file: noToolFile, name: "no tool is chosen where none is needed", expect: scenario.Expect{NoTool: true},
		question: fmt.Sprintf(askNoTool, overview, g.Prompts),
	})
	for _, d := range drafts {
		d.wanted, d.tools = g.Prompts, names
	}
	return drafts
}

func (d *draft) take(answer *jsonval.Object) (problem string) {
	problem = `"prompts" must list that many different texts`
	for _, entry := range append(answer.List("prompts"), answer.Str("prompts")) {
		prompt, _ := entry.(string)
		prompt = strings.TrimSpace(prompt)
		// A name of one plain word, such as "search", is hard to avoid and gives little away.
		spoken := " " + strings.Join(text.Words(prompt), " ") + " "
		named := slices.IndexFunc(d.tools, func(name string) bool {
			words := text.Words(name)
			return strings.Contains(spoken, " "+strings.Join(words, " ")+" ") &&
				(len(words) > 1 || strings.Contains(spoken, " tool "))
		})
		switch {
		case named >= 0:
			problem = fmt.Sprintf("%q gives away the name %s", prompt, d.tools[named])
		case prompt == "first message" || prompt == "second message":
		case len(text.Words(prompt)) > 0 && !strings.Contains(prompt, "${") &&
			!slices.Contains(d.prompts, prompt) && len(d.prompts) < d.wanted:
			d.prompts = append(d.prompts, prompt)
		}
	}
	if len(d.prompts) == d.wanted {
		return ""
	}
	return fmt.Sprintf("only %d of %d could be used; %s", len(d.prompts), d.wanted, problem)
}

func (g *generator) promptFiles(drafts []*draft) (files []File) {
	for _, d := range drafts {
		if len(d.prompts) == 0 {
			continue
		}
		if name := d.file + promptsSuffix; len(files) == 0 || files[len(files)-1].Name != name {
			comment := "Model-written, by " + g.ModelName + ". Check that each request calls for what it expects."
			files = append(files, File{Name: name, Comment: comment})
		}
		s := &scenario.Scenario{Name: d.name, Tags: []string{"model-written"}, Prompts: d.prompts, Expect: d.expect}
		last := &files[len(files)-1]
		last.Scenarios = append(last.Scenarios, newScenario(s, nil))
	}
	return files
}
