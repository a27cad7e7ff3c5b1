// Package guide holds the reference texts that the command prints.
package guide

import (
	_ "embed"
)

// The JSON Schemas. ConfigSchema lacks the keys that flags stand for.
var (
	//go:embed scenario.schema.json
	ScenarioSchema []byte
	//go:embed config.schema.json
	ConfigSchema []byte
)

// The texts. Examples is a scenario file, and the others are Markdown.
var (
	//go:embed examples.yaml
	Examples string
	//go:embed reference.md
	Reference string
	//go:embed writing.md
	writing string
	//go:embed overview.md
	Overview string
	//go:embed workflow.md
	Workflow string
	//go:embed copilot.md
	Copilot string
)

// ForAssistant is all that an assistant needs in order to write scenarios.
func ForAssistant() string {
	return writing + "\n" + Reference + "\n# Examples\n\n```yaml\n" + Examples + "```\n"
}
