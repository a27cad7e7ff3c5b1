package lint

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/schema"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
)

// anyOutputSince is the first revision in which a tool may return other values than objects.
const anyOutputSince = "2026-07-28"

// validity checks a tool against the protocol and JSON Schema.
func (c *checker) validity(t *catalog.Tool) {
	if c.Catalog.Tool(t.Name) != t {
		c.add("duplicate-name", t.Name, "/name", "an earlier tool has this name")
	}
	switch input := t.InputSchema(); {
	case input == nil:
		c.add("schema-root", t.Name, "/inputSchema", "the input schema is missing, or not an object")
	case input.Str("type") != "object":
		c.add("schema-root", t.Name, "/inputSchema/type", `the root's type is not "object"`)
	}
	if output := t.Raw.Obj("outputSchema"); output != nil && output.Str("type") != "object" && c.oldProtocol() {
		c.add("schema-root", t.Name, "/outputSchema/type",
			`the root's type is not "object", as protocol %s demands`, c.Catalog.Protocol)
	}
	c.schema(t, "inputSchema", t.Input)
	c.schema(t, "outputSchema", t.Output)
	c.headers(t)
}

// oldProtocol reports whether the server is known to speak a revision before anyOutputSince.
func (c *checker) oldProtocol() bool {
	return c.Catalog.Protocol != "" && c.Catalog.Protocol < anyOutputSince
}

func show(v any) string { return text.Clip(jsonval.String(secret.RedactValue(v)), 60) }

var standardDialect = regexp.MustCompile(
	`^https?://json-schema\.org/(draft-0[467]/|draft/2019-09/|draft/2020-12/)?schema#?$`)

// schema checks the schema under key, which compile compiles.
func (c *checker) schema(t *catalog.Tool, key string, compile func() (*schema.Schema, error)) {
	root, at := t.Raw.Obj(key), "/"+key
	if root == nil {
		return
	}
	nodes := schema.Nodes(root)
	before := len(c.findings)
	_, err := compile()
	dialect := root.Str("$schema")
	if err != nil && dialect != "" && !standardDialect.MatchString(dialect) {
		c.add("ref-external", t.Name, at+"/$schema", "%s is not a standard dialect", show(dialect))
	}
	// An inner $id moves the base of references; the compiler alone can judge those.
	rebased := slices.ContainsFunc(nodes[1:], func(n *schema.Node) bool {
		return n.Str("$id") != "" && n.Str("$id")[0] != '#'
	})
	for _, n := range nodes {
		ref := n.Str("$ref")
		_, found := schema.Follow(root, ref)
		switch {
		case found || rebased || standardDialect.MatchString(ref):
		case ref[0] != '#':
			c.add("ref-external", t.Name, at+n.Pointer+"/$ref", "%s is outside the schema", show(ref))
		default:
			f := c.add("ref-dangling", t.Name, at+n.Pointer+"/$ref", "%s is not in the schema", show(ref))
			if err == nil {
				f.Severity = Warning // in a definition that nothing uses
			}
		}
	}
	if invalid, ok := errors.AsType[*schema.Invalid](err); ok {
		for _, v := range invalid.Violations {
			c.add("schema-invalid", t.Name, at+pointer(v.Path), "%s", v.Message)
		}
	} else if err != nil && len(c.findings) == before { // no finding above explains the error
		c.add("schema-invalid", t.Name, at, "%v", err)
	}
	for _, n := range nodes {
		c.required(t, at, root, n)
	}
	if err == nil && !rebased {
		c.examples(t, at, nodes)
	}
}

func pointer(path jsonval.Path) string {
	p := ""
	for _, step := range path {
		p = schema.Step(p, fmt.Sprint(step))
	}
	return p
}

// headers checks the parameters that a client must copy into HTTP headers.
func (c *checker) headers(t *catalog.Tool) {
	seen := map[string]bool{}
	for _, n := range schema.Nodes(t.InputSchema()) {
		if !n.Has("x-mcp-header") {
			continue
		}
		name := n.Str("x-mcp-header")
		top := n
		for top.Keyword == "properties" {
			top = top.Parent
		}
		var fault string
		switch {
		case !text.IsHeaderName(name):
			fault = "is not the name of an HTTP header"
		case seen[strings.ToLower(name)]:
			fault = "is used twice"
		case top == n || top.Parent != nil:
			fault = "is not reached through properties alone"
		case !slices.Contains([]string{"string", "integer", "boolean"}, n.Str("type")):
			fault = "is on a parameter that is not a string, an integer or a boolean"
		}
		seen[strings.ToLower(name)] = true
		if fault != "" {
			at := "/inputSchema" + n.Pointer + "/x-mcp-header"
			c.add("header-invalid", t.Name, at, "%s %s", show(n.Get("x-mcp-header")), fault)
		}
	}
}
