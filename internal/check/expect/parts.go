package expect

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/result"
)

// parts is all that a reply says, without the protocol's own keys.
type parts struct {
	structured any      // structuredContent, or the error; nil if there is neither
	texts      []string // of blocks, resources and links, as they were sent
	documents  []any    // the JSON in those texts, and the reply's other fields
	prose      []string // what is left of the texts, which may be JSON that did not parse
	innerProse []string // the same of the strings that expand has met
}

func split(r *reply.Reply) *parts {
	p := &parts{structured: r.Structured()}
	if r.Error != nil {
		p.structured = r.Error
		p.addText(r.Text())
		p.addValue(r.Error.Get("data"))
		return p
	}
	if reply.IsList(r.Method) || r.Method == reply.ReadFile || r.Outcome == result.Refused {
		p.addText(r.Text())
		return p
	}
	for _, item := range r.Items() {
		block := jsonval.AsObject(item)
		if r.Method == reply.GetPrompt {
			block = block.Obj("content")
		}
		p.addBlock(block)
	}
	rest := r.Content()
	for key, v := range rest.Without("content", "contents", "messages", "structuredContent", "isError").All() {
		if key == "_meta" {
			v = jsonval.AsObject(v).Without("fastmcp") // which says how the result is wrapped
		}
		p.addValue(v)
	}
	return p
}

// addBlock takes a content block or a resource's contents. Images and audio hold no text.
func (p *parts) addBlock(block *jsonval.Object) {
	for key, v := range block.Without("type", "mimeType", "annotations", "icons", "size", "data").All() {
		switch key {
		case "resource":
			p.addBlock(jsonval.AsObject(v))
		case "blob":
			if data, err := base64.StdEncoding.DecodeString(block.Str(key)); err == nil && utf8.Valid(data) {
				p.addText(string(data))
			}
		default:
			p.addValue(v)
		}
	}
}

func (p *parts) addValue(v any) {
	if v != nil && !isEmpty(v) {
		p.addText(asText(v))
	}
}

func (p *parts) addText(s string) {
	p.texts = append(p.texts, s)
	documents, prose := findJSON(s)
	p.documents = append(p.documents, documents...)
	if prose != "" {
		p.prose = append(p.prose, prose)
	}
}

// hasJSON reports whether the reply has JSON, and does not open with some that is broken.
func (p *parts) hasJSON() bool {
	return p.structured != nil || len(p.documents) > 0 && !slices.ContainsFunc(p.prose, looksLikeJSON)
}

// expand returns a copy of v in which each string that holds JSON is that JSON.
func (p *parts) expand(v any) any {
	return jsonval.Map(v, func(scalar any) any {
		s, ok := scalar.(string)
		if !ok || !strings.ContainsAny(s, `{[("'`) {
			return scalar
		}
		documents, prose := findJSON(s)
		if prose != "" {
			p.innerProse = append(p.innerProse, prose)
		}
		switch {
		case len(documents) == 0:
			return scalar
		case len(documents) == 1:
			return p.expand(documents[0])
		}
		return p.expand(documents)
	})
}

// unwrap returns what an SDK has put under "result", as structuredContent had to be an object.
func unwrap(r *reply.Reply) (inner any, ok bool) {
	wrapper := jsonval.AsObject(r.Structured())
	return wrapper.Get("result"), wrapper.Len() == 1 && wrapper.Has("result")
}

var (
	// jsonStart leaves out [1] and {}, which prose has too.
	jsonStart  = regexp.MustCompile(`\{\s*"|\[\s*[{"]`)
	brokenJSON = regexp.MustCompile(`^\s*(\{\s*"|\[[\s\[]*(\{\s*)?"|\[\s*-?[\d.]+\s*,)`)
)

func looksLikeJSON(prose string) bool { return brokenJSON.MatchString(prose) }

// findJSON separates the JSON in a text from the rest. It reads no byte more than a few times.
func findJSON(s string) (documents []any, prose string) {
	if v, ok := jsonval.ParseText(s); ok {
		return []any{v}, ""
	}
	var rest strings.Builder
	for {
		start := jsonStart.FindStringIndex(s)
		if start == nil {
			break
		}
		rest.WriteString(s[:start[0]])
		s = s[start[0]:]
		length := jsonLength(s)
		if v, ok := jsonval.ParseText(s[:length]); ok {
			documents = append(documents, v)
		} else {
			rest.WriteString(s[:length])
		}
		s = s[length:]
	}
	rest.WriteString(s)
	return documents, unescape(strings.TrimSpace(rest.String()))
}

// jsonLength returns how far s reads as one JSON value: to its end, or to its first fault.
func jsonLength(s string) int {
	var raw json.RawMessage
	err := json.NewDecoder(strings.NewReader(s)).Decode(&raw)
	if err == nil {
		return len(raw)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return min(max(int(syntax.Offset)-1, 1), len(s))
	}
	return len(s)
}

var escape = regexp.MustCompile(`(\\u[0-9a-fA-F]{4})+|\\["\\/nrt]`)

// unescape reads JSON's escapes in a text that is not JSON.
func unescape(s string) string {
	return escape.ReplaceAllStringFunc(s, func(written string) string {
		meant, _ := jsonval.Of([]byte(`"` + written + `"`)).(string)
		return meant
	})
}

// spellings returns every way to read a value as text: as it is written, and each
// key and scalar in it, through any JSON inside strings.
func spellings(v any) []string {
	var all []string
	var visit func(v any)
	visit = func(v any) {
		switch v := v.(type) {
		case *jsonval.Object:
			for key, item := range v.All() {
				all = append(all, key)
				visit(item)
			}
		case []any:
			for _, item := range v {
				visit(item)
			}
		case string:
			all = append(all, v)
			if !strings.ContainsAny(v, `"\`) {
				return
			}
			documents, prose := findJSON(v)
			visit(documents)
			if strings.Contains(v, `\`) && prose != "" {
				all = append(all, prose)
			}
		default:
			all = append(all, jsonval.String(v))
		}
	}
	if isContainer(v) {
		all = append(all, jsonval.String(v))
	}
	visit(v)
	return all
}
