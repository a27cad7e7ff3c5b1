package wire

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"sync/atomic"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/model"
)

// Tools is a tool list in the form of one API.
type Tools struct {
	// JSON is nil for an empty list.
	JSON    json.RawMessage
	list    []model.Tool
	aliases map[string]string // by the server's name
	// accepted is set once the provider has taken a request with this list.
	accepted atomic.Bool
}

// Accept notes that the provider has taken the list, so that no later refusal is blamed on it.
func (t *Tools) Accept() { t.accepted.Store(true) }

// Encode builds a list from the entry that format makes of each tool's name,
// description and schema.
func Encode(list []model.Tool, format func(i int, name, description string, schema *jsonval.Object) any) *Tools {
	tools := &Tools{list: list, aliases: Aliases(list)}
	if len(list) == 0 {
		return tools
	}
	entries := make([]any, len(list))
	for i, tool := range list {
		schema := jsonval.AsObject(jsonval.Of(tool.InputSchema))
		if schema == nil {
			schema = jsonval.Obj("type", "object")
		}
		entries[i] = format(i, tools.alias(tool.Name), tool.Description, schema)
	}
	tools.JSON = jsonval.Marshal(entries)
	return tools
}

// Function describes a tool as both OpenAI formats do. They refuse a schema
// without properties, so an empty set is added, as MCP clients add it.
func Function(name, description string, schema *jsonval.Object) *jsonval.Object {
	if !schema.Has("properties") {
		schema.Set("properties", jsonval.Obj())
	}
	return jsonval.Obj("name", name, "description", description, "parameters", schema)
}

// alias returns the name under which the provider knows a tool.
func (t *Tools) alias(name string) string { return cmp.Or(t.aliases[name], name) }

// Name returns the server's name for the tool that a model called.
func (t *Tools) Name(alias string) string {
	for name, a := range t.aliases {
		if a == alias {
			return name
		}
	}
	return alias
}

const maxName = 64

var (
	portableName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]*$`)
	foreignRune  = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// Aliases maps each name that some provider refuses to one that all accept
// and that no other tool has.
func Aliases(tools []model.Tool) map[string]string {
	taken := map[string]bool{}
	for _, tool := range tools {
		taken[tool.Name] = true
	}
	aliases := map[string]string{}
	for _, tool := range tools {
		if portableName.MatchString(tool.Name) && len(tool.Name) <= maxName {
			continue
		}
		alias := foreignRune.ReplaceAllString(tool.Name, "_")
		if !portableName.MatchString(alias) {
			alias = "_" + alias
		}
		for len(alias) > maxName || taken[alias] {
			sum := sha256.Sum256([]byte(tool.Name + alias))
			alias = fmt.Sprintf("%s_%x", alias[:min(len(alias), maxName-len("_abcdef"))], sum[:3])
		}
		taken[alias] = true
		aliases[tool.Name] = alias
	}
	return aliases
}
