package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/result"
)

// Many servers refuse within a success. Beside the signs that expect knows, such
// a reply is told by its likeness to answers about things that cannot exist.

var (
	nothingFound = text.Pattern(`(?i)^no .*\bfound\b`)
	madeUpName   = text.Pattern(`mcprove.scratch`)
	// varyingWord matches a number, an id or a made-up name, with the path that it stands in.
	varyingWord = text.Pattern(`[\w./\\-]*(\d|mcprove.scratch)[\w./\\-]*`)
)

// Worked reports whether a call did what it was asked. One that is about a thing
// which is not there has not, whatever the reply says and in whatever language.
func (p *Plan) Worked(c *Call, r *reply.Reply) bool {
	if r == nil || r.Outcome != result.Success {
		return false
	}
	if c.content != nil {
		return true
	}
	if refused, _ := p.hiddenRefusal(c, r); refused {
		return false
	}
	doubtful := c.doubtfulReferences()
	madeUp := slices.ContainsFunc(doubtful, func(f sample.Field) bool {
		return !c.Linked(f.Path) && !slices.Contains(choicesIn(f.Description+"\n"+c.Tool.Description), f.Value)
	})
	if madeUp && c.Tool.Writes() {
		return false
	}
	return len(doubtful) == 0 || c.Tool.aboutNothing == "" || wording(c, r) != c.Tool.aboutNothing
}

// doubtfulReferences returns the fields that must name something, and hold a guess or a value that hardly fits.
func (c *Call) doubtfulReferences() []sample.Field {
	fields := c.Guesses()
	for _, f := range c.Fields() {
		if l := c.linkAt(f.Path); l != nil && l.Score == weak {
			fields = append(fields, f)
		}
	}
	return slices.DeleteFunc(fields, func(f sample.Field) bool { return !c.Tool.mustExist(f) })
}

// wording returns a reply's text less what varies with the call, so that two
// replies which say the same of different things are equal.
func wording(c *Call, r *reply.Reply) string {
	said := r.Text()
	for _, f := range c.Fields() {
		if s, _ := f.Value.(string); len(s) > 2 && !IsOwnName(s) {
			said = strings.ReplaceAll(said, s, "0")
		}
	}
	return varyingWord().ReplaceAllString(said, "…")
}

// hiddenRefusal reports whether a success is a refusal. rule, if not nil, is an
// entry for errorWhen that would tell it.
func (p *Plan) hiddenRefusal(c *Call, r *reply.Reply) (refused bool, rule *jsonval.Object) {
	if refused, rule := expect.ReadsAsRefusal(r); refused {
		return true, rule
	}
	if c.Tool.Writes() && countsNothing(jsonval.AsObject(expect.Payload(r))) {
		return true, nil
	}
	if !isShort(r) {
		return false, nil
	}
	words := wording(c, r)
	if p.refusals[words] > 1 {
		byLength := func(a, b string) int { return cmp.Compare(len(a), len(b)) }
		longest := slices.MaxFunc(strings.Split(words, "…"), byLength)
		return true, jsonval.Obj("type", "matches", "expected", regexp.QuoteMeta(strings.TrimSpace(longest)))
	}
	// To find nothing is an answer for a read, and no work for a write.
	said, _ := expect.Payload(r).(string)
	foundNothing := c.Tool.Writes() && nothingFound().MatchString(said)
	return foundNothing || words != "" && words == c.Tool.refusal, nil
}

// countsNothing reports whether a write's reply counts what it did, and each count is 0.
func countsNothing(o *jsonval.Object) bool {
	counted := false
	for key, v := range o.All() {
		isCount := hasWord(key, "added", "created", "inserted", "imported", "updated", "replaced", "deleted", "removed",
			"successful", "succeeded")
		if isCount && v != json.Number("0") {
			return false
		}
		counted = counted || isCount
	}
	return counted && !o.Has("id")
}

func isShort(r *reply.Reply) bool { return len([]rune(r.Text())) <= expect.LongestRefusal }

// impossible returns c with values that name nothing in the given fields, or nil.
func (c *Call) impossible(fields []sample.Field) *Call {
	for _, f := range fields {
		madeUp, _ := f.Node.Value()
		candidates := []any{sample.Mark, madeUp}
		if jsonval.Type(f.Value) == "number" {
			candidates = []any{json.Number(sample.NoSuchID)}
		}
		at := slices.IndexFunc(candidates, f.Accepts)
		if at < 0 {
			return nil
		}
		c = c.With(f.Path, candidates[at])
	}
	if !c.Valid() || c.Unsafe() != "" {
		return nil
	}
	return c.standalone()
}

// learnAboutNothing asks a tool, once, about something that cannot exist in place
// of c's doubtful references. The same answer to c then shows no work.
func (p *Plan) learnAboutNothing(ctx context.Context, c *Call) {
	t := c.Tool
	doubtful := c.doubtfulReferences()
	if len(doubtful) == 0 || t.askedAboutNothing {
		return
	}
	unknown := c.impossible(doubtful)
	if unknown == nil {
		return
	}
	t.askedAboutNothing = true
	run := p.newProbe(unknown)
	defer run.cleanUp(ctx)
	r := run.perform(ctx)
	// A server that gives a record for any id has answered all the same.
	if r != nil && r.Outcome == result.Success && !jsonval.AsObject(expect.Payload(r)).Has("id") {
		t.aboutNothing = wording(unknown, r)
	}
}

// learnRefusal asks a tool that has worked on something real about something
// that cannot exist. If the answer differs, that is how the tool refuses, in
// whatever language. Once two tools share a wording, it is the server's.
func (p *Plan) learnRefusal(ctx context.Context, t *Tool) {
	refers := slices.ContainsFunc(t.Base.Links, func(l Link) bool { return l.Score >= likely })
	if t.compared || !refers || t.Role == Creates {
		return
	}
	t.compared = true
	mayExist := slices.DeleteFunc(t.Minimal.Guesses(), func(f sample.Field) bool {
		return f.Value != "example" && (jsonval.Type(f.Value) != "number" || !t.Base.Linked(f.Path) || t.Writes())
	})
	unknown := t.Minimal.impossible(mayExist)
	if unknown == nil {
		return
	}
	r := p.newProbe(unknown).perform(ctx)
	if r == nil || r.Outcome != result.Success || !isShort(r) {
		return
	}
	p.noteRule(unknown, r)
	// An answer that holds data, or only the question, is no refusal.
	words := wording(unknown, r)
	_, isText := expect.Payload(r).(string)
	if isText && strings.ContainsFunc(words, unicode.IsLetter) && words != wording(t.Base, t.Answer) {
		t.refusal = words
		p.refusals[words]++
	}
}

// noteRule keeps the errorWhen entry that would tell a refusal from a success.
func (p *Plan) noteRule(c *Call, r *reply.Reply) {
	if r == nil || r.Outcome != result.Success {
		return
	}
	_, rule := p.hiddenRefusal(c, r)
	if rule == nil {
		return
	}
	line := strings.TrimSpace(secret.Redact(inline(rule)))
	if !slices.Contains(p.ErrorWhen, line) {
		p.ErrorWhen = append(p.ErrorWhen, line)
	}
}

// inline returns a value as YAML on one line.
func inline(v *jsonval.Object) string {
	written := strings.TrimSpace(string(source.YAML(jsonval.Obj("v", v))))
	if line, ok := strings.CutPrefix(written, "v: "); ok && !strings.Contains(line, "\n") {
		return line
	}
	return jsonval.String(v)
}
