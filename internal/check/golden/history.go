package golden

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/scenario"
)

// History is what one run of a scenario has sent and saved. It only grows, and
// each entry has the index of its step, so that a Step is a view of it and no
// copy. It is not safe for concurrent use.
type History struct {
	scenario *scenario.Scenario
	firstUse map[string]int // of each target
	read     int            // how many steps have had their literals noted

	// What the scenario sent as it wrote it.
	literals    map[string]int // the first step, by folded text
	timesByKey  map[string][]*sentTime
	timesMinute map[int64][]*sentTime

	// What differs from run to run. A name is such as vars.id, env.USER or sent.ids[0].
	values map[string][]*variable // by name, the oldest first
	byText map[string][]*variable // by folded text
	byWord map[string][]*variable // by one of the value's words
	keys   map[string]bool        // a name and a key that it came from or went to, with a space between

	ports   []string
	scratch []string // the spellings of the folder
}

// variable is the value that a name had from one step on.
type variable struct {
	name  string
	value any
	text  string // "" unless it is text or a number
	since int
	saved bool // by the step at since
	// wordAt is where the word by which it is indexed starts in text.
	wordAt int
}

// sentPrefix begins the name of an argument that was made of variables.
const sentPrefix = "sent."

func (v *variable) isArgument() bool { return strings.HasPrefix(v.name, sentPrefix) }

// sentTime is a time in a request: a literal, or the value of an argument.
type sentTime struct {
	moment
	key      string
	since    int
	argument *variable
}

// The variables of a server that we start. They are masked by where they stand, not by their value alone.
const (
	portName    = "env.MCPROVE_PORT"
	scratchName = "env.MCPROVE_SCRATCH"
)

// NewHistory returns that of a scenario that has sent nothing yet.
func NewHistory(s *scenario.Scenario) *History {
	h := &History{
		scenario:    s,
		firstUse:    map[string]int{},
		literals:    map[string]int{},
		timesByKey:  map[string][]*sentTime{},
		timesMinute: map[int64][]*sentTime{},
		values:      map[string][]*variable{},
		byText:      map[string][]*variable{},
		byWord:      map[string][]*variable{},
		keys:        map[string]bool{},
	}
	for i := range slices.Backward(s.Steps) {
		h.firstUse[s.Steps[i].Target()] = i
	}
	return h
}

// After describes the step at an index, given the arguments that it sent and the
// values saved up to its end. The steps must come in order, and none that saves
// or sends a variable may be left out.
func (h *History) After(index int, arguments *jsonval.Object, saved vars.Saved) *Step {
	if h.read == 0 {
		h.noteStart(index, saved)
		for i := range h.scenario.Setup {
			h.noteWritten(&h.scenario.Setup[i], 0, saved)
		}
	}
	for ; h.read <= index; h.read++ {
		h.noteWritten(&h.scenario.Steps[h.read], h.read, saved)
	}
	step := &h.scenario.Steps[index]
	if vars.Has(string(step.Arguments)) {
		h.noteArguments("sent", "", jsonval.Of(step.Arguments), arguments, index)
	}
	for _, save := range step.Save {
		h.set(&variable{name: "vars." + save.Name, value: saved[save.Name], since: index, saved: true})
	}
	if port, ok := saved[portName].(string); ok && !slices.Contains(h.ports, port) {
		h.ports = append(h.ports, port)
	}
	if dir, ok := saved[scratchName].(string); ok && h.scratch == nil {
		h.scratch = spellings(dir)
	}
	return &Step{Scenario: h.scenario, Index: index, history: h}
}

// noteStart notes what was known before the step at an index, which is the first to come.
func (h *History) noteStart(index int, saved vars.Saved) {
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		savedNow := slices.ContainsFunc(h.scenario.Steps[index].Save, func(s scenario.Save) bool { return s.Name == key })
		if !savedNow {
			h.set(&variable{name: strings.Trim(vars.Reference(key), "${}"), value: saved[key]})
		}
	}
}

var (
	reference = regexp.MustCompile(`\$\{((?:vars|env)\.[\pL\d_-]+)\}`)
	// An id of 5 is not the echo of "limit: 5".
	amount    = regexp.MustCompile(`(?i)^(limit|count|offset|depth|page|per_?page|page_?size|max_?results)$`)
	notInWord = regexp.MustCompile(`[^\pL\d_-]+`)
)

// noteWritten notes the literals of a step, and the variables that it names.
func (h *History) noteWritten(step *scenario.Step, index int, saved vars.Saved) {
	note := func(key string, v any) {
		written, ok := plainText(v)
		if !ok {
			return
		}
		if jsonval.Type(v) != "number" || !amount.MatchString(key) {
			h.noteLiteral(key, written, index)
		}
		if !vars.Has(written) {
			return
		}
		for _, match := range reference.FindAllStringSubmatch(written, -1) {
			name := match[1]
			h.keys[name+" "+key] = true
			if value, err := saved.String(match[0]); err == nil && strings.HasPrefix(name, "env.") && h.values[name] == nil {
				h.set(&variable{name: name, value: value, since: index})
			}
		}
	}
	for _, raw := range append(slices.Concat(step.Elicit, step.Sample), step.Arguments, step.Meta, step.Roots) {
		if raw != nil {
			eachScalar("", jsonval.Of(raw), note)
		}
	}
	if step.Resource != "" {
		note("", step.Resource)
		h.noteWords(step.Resource, index)
	}
	for _, save := range step.Save {
		words := notInWord.Split(strings.TrimRight(save.Path, `'"]`), -1)
		h.keys["vars."+save.Name+" "+save.Name] = true
		h.keys["vars."+save.Name+" "+words[len(words)-1]] = true
	}
}

// eachScalar visits the scalars of a value, each with the nearest key above it.
func eachScalar(key string, v any, visit func(key string, v any)) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			eachScalar(key, item, visit)
		}
	case *jsonval.Object:
		for k, item := range v.All() {
			eachScalar(k, item, visit)
		}
	default:
		visit(key, v)
	}
}

func (h *History) noteLiteral(key, written string, index int) {
	h.addLiteral(written, index)
	eachUUID(written, func(start int) { h.addLiteral(written[start:start+uuidLength], index) })
	if isPath := strings.Contains(written, "/") && !strings.Contains(written, " "); isPath && isLocator(key) {
		h.noteWords(written, index)
	}
	if m, ok := unixTime(written); ok {
		h.addTime(&sentTime{moment: m, key: key, since: index})
	}
	eachMoment(written, func(_ int, m *moment) { h.addTime(&sentTime{moment: *m, key: key, since: index}) })
}

var locator = regexp.MustCompile(`(?i)(uri|url|path|endpoint|resource)$`)

// isLocator reports whether a key holds an address, of which an id may be a part.
func isLocator(key string) bool { return isIDKey(key) || locator.MatchString(key) }

func (h *History) noteWords(address string, index int) {
	for _, word := range notInWord.Split(address, -1) {
		h.addLiteral(word, index)
	}
}

func (h *History) addLiteral(written string, index int) {
	folded := fold(written)
	if _, known := h.literals[folded]; !known {
		h.literals[folded] = index
	}
}

// fold returns what the spellings of an id share: ABC and abc, or 42 and 42.0.
func fold(s string) string { return strings.ToLower(strings.TrimSuffix(s, ".0")) }

func (h *History) addTime(t *sentTime) {
	h.timesByKey[t.key] = append(h.timesByKey[t.key], t)
	for _, reading := range slices.CompactFunc(t.readings(), time.Time.Equal) {
		minute := reading.Unix() / 60
		h.timesMinute[minute] = append(h.timesMinute[minute], t)
	}
}

// noteArguments gives a name to each scalar that was sent in place of a variable.
// It covers the items of a saved list, a text made of several variables, and a
// value that its own step saves anew.
func (h *History) noteArguments(name, key string, written, sent any, index int) {
	template, isText := written.(string)
	if isText && !vars.Has(template) {
		return
	}
	switch sent := sent.(type) {
	case []any:
		items, _ := written.([]any)
		for i, item := range sent {
			if i < len(items) {
				written = items[i]
			}
			h.noteArguments(name+"["+strconv.Itoa(i)+"]", key, written, item, index)
		}
	case *jsonval.Object:
		members := jsonval.AsObject(written)
		for k, item := range sent.All() {
			if members != nil {
				written = members.Get(k)
			}
			h.noteArguments(name+"."+notInWord.ReplaceAllString(k, "_"), k, written, item, index)
		}
	default:
		if !isText || amount.MatchString(key) {
			return
		}
		v := &variable{name: name, value: sent, since: index}
		h.set(v)
		if m, ok := timeOf(v.text); ok {
			h.addTime(&sentTime{moment: m, key: key, since: index, argument: v})
		}
	}
}

// timeOf reads a text that is a time and nothing else.
func timeOf(s string) (moment, bool) {
	if m, ok := unixTime(s); ok {
		return m, true
	}
	m, ok := momentAt(s, 0)
	return m, ok && m.end == len(s)
}

func (h *History) set(v *variable) {
	if v.name == portName || v.name == scratchName {
		return
	}
	h.values[v.name] = append(h.values[v.name], v)
	written, ok := plainText(v.value)
	if !ok {
		return
	}
	v.text = written
	h.byText[fold(v.text)] = append(h.byText[fold(v.text)], v)
	if v.isArgument() {
		return
	}
	rarest := ""
	eachWord(v.text, func(start int, word string) {
		if rarest == "" || len(h.byWord[word]) < len(h.byWord[rarest]) {
			rarest = word
			v.wordAt = start
		}
	})
	h.byWord[rarest] = append(h.byWord[rarest], v)
}
