package plan

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/protocol/sample"
)

// Fact is a value that the server is known to have.
type Fact struct {
	value  any
	key    string   // its name
	about  []string // what it belongs to, such as "user"
	kind   kind
	own    bool  // the run made it, so a write may touch it
	code   bool  // it identifies a thing, though its key does not say so
	group  *Call // the facts of one call belong together
	copyOf *Fact // the fact that it repeats under another key

	// A fact with from is taken anew in each scenario: from that call's
	// arguments if sent, and otherwise from its reply. In pattern and filter,
	// sample.Mark stands for the run's own name.
	from    *Call
	path    jsonval.Path
	sent    bool
	pattern string // finds it in the reply's text, where no path leads
	filter  string // a JSONPath that finds it in a list
	fixed   bool   // from makes it, and always under this name

	keyWords []string // filled by words
	keyIsID  bool
}

// words returns those of the key. Each fact is compared with every field, so they are kept.
func (f *Fact) words() []string {
	if f.keyWords == nil {
		f.keyWords = text.Words(f.key)
		f.keyIsID = sample.IsID(f.key)
	}
	return f.keyWords
}

func (f *Fact) isID() bool { return len(f.words()) > 0 && (f.keyIsID || f.code) }

// name says what sort of value a fact is, such as "note_id".
func (f *Fact) name() string {
	words := f.words()
	if len(words) == 1 && len(f.about) > 0 {
		words = []string{last(f.about), words[0]}
	}
	return strings.Join(words, "_")
}

// source returns the fact as it was first learned.
func (f *Fact) source() *Fact {
	for f.copyOf != nil {
		f = f.copyOf
	}
	return f
}

// under returns a fact like f with another key.
func (f *Fact) under(key string) *Fact {
	other := *f
	other.key = key
	other.keyWords = nil
	return &other
}

func (f *Fact) isInList() bool {
	return slices.ContainsFunc(f.path, func(step any) bool { return step == 0 || step == 1 })
}

func (f *Fact) savable() bool { return len(f.path) > 0 || f.pattern != "" || f.filter != "" }

// owner returns the words for what a fact names: the owner_id of a project is no project's id.
func (f *Fact) owner() []string {
	if key := f.words(); len(key) > 1 {
		return key[:len(key)-1]
	}
	return f.about
}

// takesCallTo reports whether a fact can be had only by calling a tool.
func (f *Fact) takesCallTo(t *Tool) bool { return f.from != nil && f.from.involves(t) }

// in returns the fact's value in a reply to the call that told it, in the run with a name.
func (f *Fact) in(r *reply.Reply, name string) (any, bool) {
	save := f.save(name)
	if save.Match != "" {
		m := regexp.MustCompile(save.Match).FindStringSubmatch(r.Text())
		switch {
		case m == nil:
			return nil, false
		case save.Number:
			return json.Number(m[1]), isWholeNumber(m[1])
		}
		return m[1], true
	}
	query, err := jsonval.ParseQuery(save.Path)
	if err != nil {
		return nil, false
	}
	document, _ := expect.Enter(query, r.Value())
	found := expect.Select(query, document)
	if len(found) != 1 {
		return nil, false
	}
	return found[0], true
}

// forget drops the facts that a tool has given.
func (p *Plan) forget(t *Tool) {
	p.facts = slices.DeleteFunc(p.facts, func(f *Fact) bool { return f.group != nil && f.group.Tool == t })
}

// learnFromRead keeps what two replies to one read told. An id is saved anew in
// each run, as is any other value that differed between them.
func (p *Plan) learnFromRead(c *Call, first, second *reply.Reply) {
	if c.NeedsWrites() && len(c.Steps()) > 1 {
		return // it tells of what its own setup has made
	}
	again := factsIn(c, second)
	facts := factsIn(c, first)
	facts = append(facts, p.server.asCodes(c, facts)...)
	// A text file is the safest one to read.
	slices.SortStableFunc(facts, func(a, b *Fact) int { return count(b.isTextFile()) - count(a.isTextFile()) })
	for _, f := range facts {
		stable := slices.ContainsFunc(again, func(other *Fact) bool { return jsonval.Equal(other.value, f.value) })
		if f.savable() && !stable || len(f.path) > 0 && f.isID() {
			f.from = c
		} else if !stable {
			continue
		}
		p.facts = append(p.facts, f)
	}
	p.regroup(c)
}

func (f *Fact) isTextFile() bool {
	name, _ := f.value.(string)
	return path.Ext(name) == ".md" || path.Ext(name) == ".txt"
}

// learnFromCreation keeps what the run now owns: the ids of the new things, and the values that it made up.
func (p *Plan) learnFromCreation(c *Call, r *reply.Reply, ids []*Fact) {
	p.forget(c.Tool)
	ids = append(ids, p.server.asCodes(c, ids)...)
	for _, f := range ids {
		if other := f.inOtherType(r); other != nil {
			ids = append(ids, other)
		}
	}
	for _, f := range ids {
		if name := plainName(f.key); f.code && p.server.issuers[name] == nil {
			p.server.issuers[name] = c.Tool
		}
		f.from = c
		f.group = c
		f.own = true
		p.facts = append(p.facts, f)
	}
	for _, f := range c.Guesses() {
		made := &Fact{value: f.Value, key: f.Name, about: c.Tool.subject, own: true, group: c, from: c}
		made.kind = c.Tool.wants(f)
		made.code = p.server.isCode(f.Name) || slices.Contains([]string{"key", "slug", "email"}, f.Name)
		switch s, _ := f.Value.(string); {
		case strings.Contains(s, sample.Mark):
			made.path = f.Path
			made.sent = true
			if f.Name == c.Tool.thing() { // the table of create_table
				made.key += "_name"
			}
		case strings.HasPrefix(s, "CREATE TABLE"):
			made.value = sample.Table
			made.key = "table_name"
			made.fixed = true
		case c.Tool.chosenCode(f):
			made.fixed = true
		default:
			continue
		}
		p.facts = append(p.facts, made)
	}
	p.regroup(c)
}

// newIDs returns the facts of a reply that identify what a run's call has made.
// Other ids in it belong to real data, or to the setup.
func newIDs(run *Run, r *reply.Reply) []*Fact {
	c := run.call
	isOld := func(f *Fact) bool { return run.wasSent(f) || !c.made(f) }
	ids := slices.DeleteFunc(factsIn(c, r), isOld)
	said, isProse := expect.Payload(r).(string)
	if isProse && len(ids) == 0 {
		return slices.DeleteFunc(unlabelledIDs(c, said), isOld)
	}
	return ids
}

// wasSent reports whether a fact only repeats an argument of the run's call.
func (r *Run) wasSent(f *Fact) bool {
	return slices.ContainsFunc(r.call.Tool.Schema.Fields(r.Arguments()), func(arg sample.Field) bool {
		if slices.Equal(text.Words(arg.Name), f.words()) {
			return r.call.Linked(arg.Path) || jsonval.Equal(arg.Value, f.value)
		}
		// Small numbers are equal by chance, so a labelled one is taken at its word.
		isLabelled := f.pattern == "" || strings.Contains(strings.ToLower(f.pattern), "id")
		byChance := isWholeNumber(fmt.Sprint(f.value)) && (isLabelled || !r.call.Linked(arg.Path))
		return fmt.Sprint(arg.Value) == fmt.Sprint(f.value) && !byChance
	})
}

// made reports whether a fact in the reply to c identifies the thing that c has made.
func (c *Call) made(f *Fact) bool {
	const deepest = 3
	words := f.words()
	if !f.savable() || len(f.path) > deepest {
		return false
	}
	// Among the parts of something that was there before, the first is not the new one.
	inList := f.isInList()
	if last(words) == "index" { // a place within something of the run's own
		return !inList && len(c.Links) > 0 && c.onlyOwn()
	}
	// A list that was sent, and that comes back with ids, holds new things too.
	inSentList := len(f.path) == deepest && c.Args.List(fmt.Sprint(f.path[0])) != nil && len(c.Links) == 0
	nouns := slices.Concat(c.Tool.subject, c.Tool.nouns)
	bare := len(words) == 1 && (len(nouns) == 0 || overlaps(f.about, nouns) || inSentList)
	return f.isID() && (bare || overlaps(words, nouns)) && (!inList || c.onlyOwn())
}

func (c *Call) onlyOwn() bool { return !c.uses(func(f *Fact) bool { return !f.own }) }

// regroup files what c was given with what it told, under c's own names for it:
// an issue's id is of use only with its project's.
func (p *Plan) regroup(c *Call) {
	for _, f := range c.Fields() {
		l := c.linkAt(f.Path)
		if l == nil || sample.Head(f.Name) == "query" {
			continue
		}
		if l.Fact.kind != plain && !l.Fact.own || l.Score == weak && l.Fact.isID() {
			continue
		}
		keys := []string{f.Name}
		if hasWord(f.Name, relations...) { // a source_id is still a note's id
			keys = append(keys, l.Fact.key)
		}
		for _, key := range keys {
			given := l.Fact.under(key)
			given.copyOf = l.Fact
			given.group = c
			p.facts = append(p.facts, given)
		}
	}
}
