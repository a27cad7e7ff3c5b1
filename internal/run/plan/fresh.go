package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
)

// A call that makes something is made twice. What differs between its replies is
// new, in whatever language and layout, and what is the same may be real data.

// repeat is two runs of one call that have both worked, and their replies.
type repeat struct {
	first, second *Run
	before, after *reply.Reply
}

// identify returns the facts that name what a run has made, and the second run that
// it took, or nil. The caller cleans that up, once it knows how.
func (p *Plan) identify(ctx context.Context, run *Run, r *reply.Reply) (ids []*Fact, second *Run) {
	c := run.call
	if c.Tool.Role == Creates || len(c.madeUpPaths()) > 0 && !c.usesOwn() {
		ids = newIDs(run, r)
	}
	if !p.server.takesIDs {
		return ids, nil
	}
	second = p.newProbe(c)
	both := repeat{first: run, second: second, before: r, after: second.perform(ctx)}
	switch {
	case !p.Worked(c, both.after):
	case run.name != second.name && strings.Contains(both.after.Text(), run.name):
		// It answers with all that it has, where the first id may be anyone's.
		ids = listed(c, c.Tool, second.name, both.before, both.after)
	case len(ids) > 0:
		ids = append(ids, both.freshReferences(ids)...)
	default:
		ids = slices.DeleteFunc(newIDs(run, r), func(f *Fact) bool { return !both.isFresh(f) })
		ids = append(ids, both.freshReferences(ids)...)
		if len(ids) == 0 {
			ids = both.freshWord()
		}
	}
	return ids, second
}

// mayMake reports whether a call that has worked may have made something, though its tool's name does not say so.
func (c *Call) mayMake() bool {
	t := c.Tool
	takesOver := hasWord(t.Name, "next", "claim", "acquire", "take", "pick", "pop", "dequeue", "lock", "random")
	hasNewContent := slices.ContainsFunc(c.Fields(), func(f sample.Field) bool {
		s, _ := f.Value.(string)
		return IsOwnName(s) && !c.Linked(f.Path)
	})
	onOwn := c.usesOwn() && c.onlyOwn()
	return !takesOver && (hasWord(t.Name, startVerbs...) || !t.Alters() && (hasNewContent || onOwn))
}

// isFresh reports whether a fact differs between the runs, and was not known before the call.
func (b repeat) isFresh(f *Fact) bool {
	value := fmt.Sprint(f.value)
	other, found := f.in(b.after, b.second.name)
	if !found || fmt.Sprint(other) == value || b.first.wasSent(f) {
		return false
	}
	c := b.first.call
	if isWholeNumber(value) { // numbers of different things are equal by chance, so their names count too
		isSent := func(l Link) bool {
			sent, _ := sample.Get(b.first.Arguments(), l.Path)
			return fmt.Sprint(sent) == value && qualifier(f.key) == "" && c.Tool.Role != Creates
		}
		isReal := func(known *Fact) bool {
			return !known.own && fmt.Sprint(known.value) == value && known.name() == f.name()
		}
		return !slices.ContainsFunc(c.Links, isSent) && !slices.ContainsFunc(b.first.plan.facts, isReal)
	}
	tells := func(r *reply.Reply) bool { return r != nil && strings.Contains(r.Text(), value) }
	inSetup := slices.ContainsFunc(c.Steps(), func(step *Call) bool { return step != c && tells(b.first.Reply(step)) })
	inData := slices.ContainsFunc(b.first.plan.Tools, func(t *Tool) bool { return t.Role == Reads && tells(t.Answer) })
	return !inSetup && !inData
}

// freshReferences returns the new values that stand under the name of another tool's parameter, beside the known ids.
func (b repeat) freshReferences(known []*Fact) []*Fact {
	c := b.first.call
	var found []*Fact
	for _, f := range factsIn(c, b.before) {
		takers := c.Tool.server.takers[plainName(f.key)]
		isKnown := func(other *Fact) bool { return jsonval.Equal(other.value, f.value) && other.key == f.key }
		isTaken := len(takers) > 0 && !slices.Contains(takers, c.Tool) && (len(f.words()) > 1 || !isKey(f.key))
		isName := slices.Contains(nameKeys, last(f.words())) || IsOwnName(fmt.Sprint(f.value))
		if !isTaken || isName || !f.savable() || f.isInList() || f.kind != plain ||
			slices.ContainsFunc(known, isKnown) {
			continue
		}
		// The room that a booking was given differs too, and is real.
		isOthers := len(known) > 0 && !c.Tool.server.isCode(f.key) || c.Tool.isOthersID(f.key)
		if !isOthers && b.isFresh(f) {
			f.code = !isKey(f.key)
			found = append(found, f)
		}
	}
	return found
}

// isOthersID reports whether a key names another kind of thing than the one that t makes.
func (t *Tool) isOthersID(key string) bool {
	thing := qualifier(key)
	hasOwnKind := len(t.server.takers[t.thing()+"_id"]) > 0 && t.Role == Creates
	return isKey(key) && thing != t.thing() && (hasOwnKind || slices.Contains(t.server.made, thing))
}

var (
	// wordWithDigit matches a word that has a digit, with the word before it, and with the rest of a time or a decimal.
	wordWithDigit = text.Pattern(`(?:(\pL+(?: is)?)[^\pL\pN\n]{1,6}?)??` +
		`([A-Za-z_]*(?:-[A-Za-z_]+)*-?\d[\w-]*)((?:[:./]\d+)*)`)
	// measure matches a date or a quantity, which differ from run to run and name nothing.
	measure     = text.Pattern(`^\d{4}-\d\d-\d\d(T|$)|^\d+[a-zA-Z]{1,2}$`)
	letterStart = text.Pattern(`^[A-Za-z]+[-_]`)
)

// freshWord returns the first word of a reply in prose that looks like an id and
// differs in each run. A bare number may be a count, and so the id of something
// real: it must follow a word for the thing, as in "Notiz 7".
func (b repeat) freshWord() []*Fact {
	c := b.first.call
	said, _ := expect.Payload(b.before).(string)
	labelled := factsIn(c, b.before)
	h := &collector{call: c}
	for _, m := range wordWithDigit().FindAllStringSubmatch(said, labelsPerText) {
		label, value := m[1], m[2]
		namesIt := hasWord(label, c.Tool.nouns...) || hasWord(label, "id", "no", "nr", "ref", "number", "code")
		if m[3] != "" || measure().MatchString(value) || IsOwnName(value) || isWholeNumber(value) && !namesIt {
			continue
		}
		isOthers := func(f *Fact) bool { return f.value == value && len(c.Tool.server.takers[plainName(f.key)]) > 0 }
		if slices.ContainsFunc(labelled, isOthers) {
			continue
		}
		for _, pattern := range patternsFor(label, value) {
			f := &Fact{value: value, key: "id", about: c.Tool.subject, pattern: pattern}
			own, _ := f.in(b.before, b.first.name)
			if own == any(value) && b.isFresh(f) {
				h.inText(*f)
				return h.facts
			}
		}
	}
	return nil
}

// patternsFor returns patterns that may find a value like this one: by the word before it, and by its form.
func patternsFor(label, value string) []string {
	var patterns []string
	if label != "" {
		patterns = append(patterns, regexp.QuoteMeta(label)+`\W{1,6}`+withDigit)
	}
	if start := letterStart().FindString(value); start != "" {
		patterns = append(patterns, `\b(`+start+`[\w-]+)`)
	}
	const shortestRandom = 8
	if len(value) >= shortestRandom && len(value) <= longestFact {
		patterns = append(patterns, fmt.Sprintf(`(?:^|[^\w-])([\w-]{%d})(?:[^\w-]|$)`, len(value)))
	}
	return patterns
}

// inOtherType returns a whole number in a reply's JSON as text, or the other way
// round, for a tool that takes it so. It returns nil for any other fact.
func (f *Fact) inOtherType(r *reply.Reply) *Fact {
	digits := fmt.Sprint(f.value)
	if len(f.path) == 0 || !isWholeNumber(digits) {
		return nil
	}
	other := f.under(f.key)
	other.path = nil
	other.pattern = `"` + regexp.QuoteMeta(f.key) + `":\s*"?(\d+)`
	other.value = digits
	if _, isText := f.value.(string); isText {
		other.value = json.Number(digits)
	}
	if found, _ := other.in(r, ""); found != other.value {
		return nil
	}
	return other
}
