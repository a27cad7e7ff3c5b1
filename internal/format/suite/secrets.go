package suite

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/scenario"
)

// AddSecrets registers the secrets that a scenario holds or will take from the
// environment, so that they are known before any server can echo them.
func AddSecrets(secrets *secret.Set, s *scenario.Scenario) {
	a := secretFinder{secrets}
	for name, value := range s.Headers {
		if value != nil {
			a.header(name, *value)
		}
	}
	for _, step := range AllSteps(s) {
		a.step(&step)
	}
	for _, o := range s.Overrides {
		a.json("", o.Result)
	}
	for _, prompt := range s.Prompts {
		a.text(prompt)
	}
	for _, turn := range s.FollowUps {
		a.text(turn.Prompt)
	}
	a.text(s.System)
	for _, raw := range s.Replies {
		a.json("", raw)
	}
	for _, param := range allParams(s) {
		a.matcher(LastKey(param.Name), param.Matcher)
	}
	for _, e := range Expectations(s) {
		if e.Answer != nil {
			a.matcher("", e.Answer.Matcher)
			a.text(e.Answer.Judge)
		}
	}
}

// LastKey returns the name with which a JSONPath ends.
func LastKey(path string) string { return path[strings.LastIndexAny(path, ".[")+1:] }

type secretFinder struct{ secrets *secret.Set }

func (a secretFinder) header(name, written string) {
	if filled := a.text(written); !vars.Has(filled) {
		a.secrets.AddHeader(name, strings.TrimSpace(filled))
	}
}

func (a secretFinder) matcher(name string, m scenario.Matcher) {
	a.json(name, m.Equals)
	a.json("", m.Contains) // a part of a secret, such as a prefix, is none
	a.text(m.Matches)
	for _, option := range m.OneOf {
		a.json(name, option)
	}
}

func (a secretFinder) step(step *scenario.Step) {
	a.text(step.Target())
	a.json("", step.Arguments)
	a.json("", step.Meta)
	a.json("", step.Roots)
	for _, raw := range slices.Concat(step.Elicit, step.Sample) {
		a.json("", raw)
	}
	for _, assertion := range step.Assertions {
		a.text(assertion.Path)
		switch {
		case assertion.Type == "equals" && !assertion.Not:
			a.json(LastKey(assertion.Path), assertion.Expected)
		case assertion.Type == "json-schema": // its properties are names without values
			a.text(string(assertion.Expected))
		default:
			a.json("", assertion.Expected)
		}
	}
}

// text registers the secrets in a text, and returns it with the variables of the environment filled in.
func (a secretFinder) text(written string) string {
	sub := vars.Substitution{Secrets: a.secrets}
	filled := sub.Text(written)
	if sub.Err != nil {
		return written // it needs a saved value, and the step that uses it learns the rest
	}
	a.secrets.AddNamed("", filled)
	return filled
}

// json registers the secrets in a value that stands under a name.
func (a secretFinder) json(name string, raw json.RawMessage) {
	if raw == nil {
		return
	}
	filled := jsonval.MapStrings(jsonval.Of(raw), a.text)
	a.secrets.AddFields(jsonval.Obj(name, filled))
}

// hideSecrets returns the secrets that a file's steps send, and takes them out of
// its lines. Those are shown as they are written, where no set would know every
// way in which YAML can spell a value.
func hideSecrets(docs []*source.Node) *secret.Set {
	secrets := secret.New()
	var sent []*source.Node
	for _, doc := range docs {
		for _, s := range doc.Each() {
			sent = append(sent, s.Get("headers"), s.Get("cases"))
			for name, value := range jsonval.AsObject(s.Get("headers").JSON()).All() {
				if written, ok := value.(string); ok && !vars.Has(written) {
					secrets.AddHeader(name, written)
				}
			}
			for _, step := range stepsIn(s) {
				sent = append(sent, step.Get("arguments"), step.Get("meta"), step.Get("elicit"))
			}
		}
	}
	for _, n := range sent {
		secrets.AddFields(n.JSON())
	}
	if secrets.Len() == 0 {
		return secrets
	}
	var hidden []*source.Node
	for _, n := range sent {
		hidden = append(hidden, changedScalars(n, secrets.RedactValue(n.JSON()))...)
	}
	source.HideAsWritten(hidden, secret.Mark)
	return secrets
}

// changedScalars returns the scalars in n that are a whole secret in its redacted copy.
func changedScalars(n *source.Node, redacted any) []*source.Node {
	if n == nil {
		return nil
	}
	if redacted == secret.Mark {
		return []*source.Node{n}
	}
	var found []*source.Node
	for i, item := range n.Items {
		found = append(found, changedScalars(item, redacted.([]any)[i])...)
	}
	for _, f := range n.Fields {
		found = append(found, changedScalars(f.Value, jsonval.AsObject(redacted).Get(f.Key.Text))...)
	}
	return found
}
