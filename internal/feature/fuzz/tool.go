package fuzz

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/check/expect"
	"github.com/mcprove/mcprove/internal/protocol/sample"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/internal/server/address"
)

// tool is a tool of the plan, with what the search has learned of it.
type tool struct {
	*plan.Tool
	ways  []*way
	words []string // of its name
	// reads says that it is not expected to change anything. Safety does not rest on this.
	reads  bool
	alters bool

	calls, worked int
	quickest      time.Duration // among the calls that worked
	penalty       int           // grows with each crash, and more with each hang
	refusal       string        // the server's words on the first plain call that failed

	good      []string // the wordings of plain calls that worked
	isJSON    bool     // those were JSON
	wordings  map[string]status
	unknown   []string        // the wordings in which it answers about something that does not exist
	silent    bool            // such an answer does not repeat the name that was asked for
	volatile  map[string]bool // the labels of the leaves that differ between two equal reads
	opaque    map[string]bool // by wording, whether an error gives no reason
	changes   bool            // it is a read whose answer has differed from its first
	first     string          // that answer
	harmless  map[string]bool // the wordings that tell of no exception
	spared    string          // why it has no way, if that is for safety
	hasGetter bool
	letdowns  int     // the plain calls that were refused, though others had worked
	energy    float64 // grows with new kinds of reply
	traits
}

var reportingWords = strings.Fields("stat statistic summary summarize summarise report overview total average " +
	"history balance preview render whoami")

// way is a call of a tool, with the calls that must come before it. Its steps are
// patterns: they have placeholders for names, and are never sent themselves.
type way struct {
	*step
	options []option
	fields  []*field
	// full is the call with all the options that go together.
	full *step

	isGetter bool // it reads the one thing that it is given
	worked   bool
	steady   bool            // a read that has been asked the same thing in a row
	detours  []*step         // for a call that the plan could not make work: the same after another write
	variants []*step         // the call with each option, and with each choice
	paging   *paging         // nil unless it gives pages
	refusals map[string]bool // the wordings whose aftermath has been put on the agenda
}

// option is an optional parameter, and the call that has it.
type option struct {
	key string
	*step
}

// field is a place in a way's arguments, with the values that are still to be tried there.
type field struct {
	sample.Field
	way    *way
	option *option // nil unless the place is in one
	label  string  // as "items[].name"
	linked bool    // it takes the server's own values

	all          []probe // filled by probes
	early, later []probe
	ordinary     []probe // filled by ordinaryValues
	tries, kinds int
	counts       []int // the limits that refusals have named
	penalty      int
	wasRefused   bool // for a value that the schema allows
	wordings     map[string]bool
}

// labelOf names a place without its positions in arrays.
func labelOf(at jsonval.Path) string {
	var b strings.Builder
	for _, part := range at {
		if key, ok := part.(string); !ok {
			b.WriteString("[]")
		} else if b.Len() > 0 {
			b.WriteString("." + key)
		} else {
			b.WriteString(key)
		}
	}
	return b.String()
}

func hasWord(s string, words ...string) bool { return overlaps(text.Words(s), words) }

func overlaps(a, b []string) bool {
	return slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) })
}

func (t *tool) idleReason() string {
	switch {
	case t.worked > 0:
		return ""
	case len(t.ways) == 0:
		return cmp.Or(t.spared, "no call of it was found that is safe to send")
	case t.refusal != "":
		return "no call worked: " + expect.Clip(t.refusal)
	}
	return "the limits were reached before a call of it worked"
}

// addTools makes the ways to each tool of the plan.
func (f *fuzzer) addTools() {
	byName := map[string]*tool{}
	for _, planned := range f.plan.Tools {
		t := &tool{Tool: planned, words: text.Words(planned.Name), wordings: map[string]status{}, energy: 1}
		t.volatile = map[string]bool{}
		t.opaque = map[string]bool{}
		t.harmless = map[string]bool{}
		t.alters = planned.Alters()
		t.reads = !planned.Writes() || planned.Role == plan.Changes && !t.alters && overlaps(t.words, reportingWords)
		t.traits = traitsOf(t)
		f.tools = append(f.tools, t)
		byName[t.Name] = t
	}
	for _, t := range f.tools {
		for _, c := range []*plan.Call{f.onOwnThings(t), t.Base} {
			if c == nil || c.Unsafe() != "" {
				continue
			}
			if writesElsewhere(c) {
				t.spared = "it would fill a folder of the server's; let the server use " + address.ScratchReference
				continue
			}
			if apart := f.newWay(c, byName, true); apart != nil {
				t.ways = append(t.ways, apart)
			}
			t.ways = append(t.ways, f.newWay(c, byName, false))
		}
		f.ways = append(f.ways, t.ways...)
	}
	for _, w := range f.ways {
		if !w.tool.Works && !w.tool.reads && w.subject() != nil {
			w.detours = f.detoursTo(w)
		}
		if w.isGetter {
			w.subject().tool.hasGetter = true
		}
	}
}

// onOwnThings returns a call of a tool on what the run makes, unless its Base is one. It may be nil.
func (f *fuzzer) onOwnThings(t *tool) *plan.Call {
	worksOnOwn := t.Works && usesOwn(t.Base)
	standsAlone := t.Role == plan.Creates && (!t.Works || len(t.Base.Links) == 0)
	if t.AfterWrite != nil || !f.Plan.AllowWrites || worksOnOwn || standsAlone {
		return t.AfterWrite
	}
	return f.plan.OnOwn(t.Minimal)
}

func usesOwn(c *plan.Call) bool {
	return slices.ContainsFunc(c.Links, func(l plan.Link) bool { return l.Source().Own })
}
