package suite

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/scenario"
)

// Comments are written beside the keys of a scenario. Each is under its key's
// place, such as "golden" or "setup[0].arguments".
type Comments map[string]string

// YAML returns a scenario as one document of a scenario file. It writes all of a
// call scenario, and of a prompt scenario the phrasings and the tool to choose.
// The caller redacts it.
func YAML(s *scenario.Scenario, comments Comments) []byte {
	doc := section{Object: jsonval.Obj("name", s.Name), comments: comments}
	doc.setIf(s.Description != "", "description", s.Description)
	doc.setIf(len(s.Tags) > 0, "tags", jsonval.List(s.Tags))
	doc.setIf(s.NoGolden, "golden", false)
	doc.setIf(s.Skip != "", "skip", s.Skip)
	doc.setIf(s.KnownFailure != "", "knownFailure", s.KnownFailure)
	doc.setIf(s.MayWrite, "mayWrite", true)
	doc.setIf(s.Isolate != nil, "isolate", s.Isolate != nil && *s.Isolate)
	doc.setIf(len(s.Headers) > 0, "headers", writtenHeaders(s.Headers))
	doc.setSteps("setup", s.Setup)
	doc.setSteps("tools", s.Steps)
	doc.setSteps("teardown", s.Teardown)
	doc.setIf(len(s.Overrides) > 0, "mockOverride", writtenOverrides(s.Overrides))
	doc.setIf(s.IsPrompt(), "prompt", source.Block{Value: jsonval.List(s.Prompts)})
	doc.setIf(s.IsPrompt(), "expect", writtenChoice(&s.Expect))
	return source.YAML(doc.Object)
}

// section is a map that is being written.
type section struct {
	*jsonval.Object
	comments Comments
	prefix   string // of its keys in comments
}

func (s section) setIf(wanted bool, key string, v any) {
	if !wanted {
		return
	}
	if comment := s.comments[s.prefix+key]; comment != "" {
		v = source.Noted{Value: v, Note: comment}
	}
	s.Set(key, v)
}

func (s section) setSteps(key string, steps []scenario.Step) {
	var written []any
	for i, step := range steps {
		entry := section{Object: jsonval.Obj(), comments: s.comments, prefix: fmt.Sprintf("%s[%d].", key, i)}
		entry.setStep(&step)
		written = append(written, source.Block{Value: entry.Object})
	}
	s.setIf(len(steps) > 0, key, written)
}

func (s section) setStep(step *scenario.Step) {
	arguments := jsonval.AsObject(jsonval.Of(step.Arguments))
	s.setIf(step.Tool != "", "name", step.Tool)
	s.setIf(step.Resource != "", "resource", step.Resource)
	s.setIf(step.Prompt != "", "getPrompt", step.Prompt)
	s.setIf(step.List != "", "list", step.List)
	s.setIf(step.File != "", "file", step.File)
	s.setIf(step.Write != nil && utf8.Valid(step.Write), "write", string(step.Write))
	s.setIf(!utf8.Valid(step.Write), "writeBase64", base64.StdEncoding.EncodeToString(step.Write))
	s.setIf(step.Restart, "restart", true)
	s.setIf(arguments.Len() > 0, "arguments", arguments)
	s.setIf(step.Meta != nil, "meta", jsonval.Of(step.Meta))
	s.setIf(step.Timeout > 0, "timeout", step.Timeout.String())
	s.setIf(step.Within > 0, "within", step.Within.String())
	s.setIf(step.MayRefuse, "mayRefuse", true)
	s.setIf(len(step.Elicit) > 0, "elicit", parsedList(step.Elicit))
	s.setIf(len(step.Sample) > 0, "sample", parsedList(step.Sample))
	s.setIf(step.Roots != nil, "roots", jsonval.AsObject(jsonval.Of(step.Roots)).Get("roots"))
	s.setIf(len(step.Save) > 0, "save", writtenSaves(step.Save))
	s.setIf(len(step.Assertions) > 0, "assertions", source.Block{Value: writtenAssertions(step.Assertions)})
}

func writtenSaves(saves []scenario.Save) *jsonval.Object {
	written := jsonval.Obj()
	for _, save := range saves {
		switch {
		case save.Number:
			written.Set(save.Name, jsonval.Obj("match", save.Match, "as", "number"))
		case save.Match != "":
			written.Set(save.Name, jsonval.Obj("match", save.Match))
		default:
			written.Set(save.Name, save.Path)
		}
	}
	return written
}

func writtenAssertions(assertions []scenario.Assertion) []any {
	var written []any
	for _, a := range assertions {
		key := "expected"
		if a.Type == "json-schema" {
			key = "schema"
		}
		entry := section{Object: jsonval.Obj("type", a.Type)}
		entry.setIf(a.Path != "", "path", a.Path)
		entry.setIf(a.Expected != nil, key, jsonval.Of(a.Expected))
		entry.setIf(a.Not, "not", true)
		written = append(written, entry.Object)
	}
	return written
}

func writtenHeaders(headers map[string]*string) *jsonval.Object {
	written := jsonval.Obj()
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		written.Set(name, nil)
		if headers[name] != nil {
			written.Set(name, *headers[name])
		}
	}
	return written
}

func writtenOverrides(overrides []scenario.Override) []any {
	var written []any
	for _, o := range overrides {
		written = append(written, jsonval.Obj("toolName", o.Tool, "response", jsonval.Of(o.Result)))
	}
	return written
}

func writtenChoice(e *scenario.Expect) *jsonval.Object {
	switch {
	case e.NoTool:
		return jsonval.Obj("noTool", true)
	case len(e.Tools) == 1:
		return jsonval.Obj("tool", e.Tools[0])
	}
	return jsonval.Obj("tool", jsonval.List(e.Tools))
}

func parsedList(documents []json.RawMessage) []any {
	list := make([]any, len(documents))
	for i, document := range documents {
		list[i] = jsonval.Of(document)
	}
	return list
}
