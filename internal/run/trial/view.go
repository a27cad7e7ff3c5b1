package trial

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/model"
)

// shuffles is the number of random tool orders. Each is also used backwards, so
// of any two tools either comes first half the time. A few orders, not one for
// each trial, let providers go on caching the list.
const shuffles = 3

// Variant is a server as a model is to see it.
type Variant struct {
	Catalog *catalog.Catalog
	// Names gives tools other names, in the model's eyes only.
	Names map[string]string
}

// View is the tools and the text that a model is shown. It never changes, as
// providers and recorded answers know a tool list by its address.
type View struct {
	// Catalog holds the server's tools, and then those of its rivals.
	Catalog *catalog.Catalog
	// Notes say how what is shown differs from what the servers list.
	Notes []string

	rivals       map[string]bool
	hidden       map[string]string // the tools that no model can be shown, and why
	aliases      map[string]string // for the names that providers refuse
	orders       [][]model.Tool
	system       string
	instructions []string
	digest       func() []byte
	toolSearch   bool
	// lists holds the parts of orders that conversations have shown, by their names.
	lists sync.Map
}

// ViewOptions say what models see beside a server's own tools.
type ViewOptions struct {
	Rivals []*catalog.Catalog
	// Shuffle varies the order of the tools, as Seed decides.
	Shuffle bool
	Seed    uint64
	// System is a client's system prompt, which comes before all other text.
	System string
	// ToolSearch shows the tools' names, and a tool that loads their definitions.
	ToolSearch bool
}

// NewView lays a server's tools out for a model.
func NewView(own *catalog.Catalog, o ViewOptions) *View {
	v := &View{
		Catalog:      &catalog.Catalog{Tools: slices.Clone(own.Tools)},
		rivals:       map[string]bool{},
		hidden:       map[string]string{},
		system:       o.System,
		instructions: []string{own.Instructions},
		toolSearch:   o.ToolSearch,
	}
	v.digest = sync.OnceValue(v.hashText)
	for _, rival := range o.Rivals {
		v.addRival(rival)
	}
	tools := v.showableTools()
	v.aliases = wire.Aliases(tools)
	v.noteAliases()
	v.orders = [][]model.Tool{tools}
	if o.Shuffle {
		v.orders = shuffled(tools, o.Seed)
	}
	return v
}

// IsRival reports whether a tool belongs to a rival, and so is never called.
func (v *View) IsRival(tool string) bool { return v.rivals[tool] }

// OwnName returns the server's name for a tool that a model has called. Without
// tool search, the provider has put it back already.
func (v *View) OwnName(called string) string {
	for own, alias := range v.aliases {
		if alias == called && v.toolSearch {
			return own
		}
	}
	return called
}

func (v *View) addRival(rival *catalog.Catalog) {
	v.instructions = append(v.instructions, rival.Instructions)
	for _, own := range rival.Names() {
		name := own
		for v.Catalog.Tool(name) != nil {
			name = cmp.Or(rival.Info.Str("name"), "rival") + "_" + name
		}
		if name != own {
			v.Notes = append(v.Notes, fmt.Sprintf("a rival's tool %s is shown as %s, since its name is taken", own, name))
		}
		raw := rival.Tool(own).Raw.Without()
		raw.Set("name", name)
		v.Catalog.Tools = append(v.Catalog.Tools, catalog.NewTool(raw))
		v.rivals[name] = true
	}
}

func (v *View) showableTools() []model.Tool {
	var tools []model.Tool
	for _, name := range v.Catalog.Names() {
		tool := v.Catalog.Tool(name)
		if why := whyUnshowable(tool); why != "" {
			v.hidden[name] = fmt.Sprintf("models are not shown the tool %s: %s", name, why)
			v.Notes = append(v.Notes, v.hidden[name])
			continue
		}
		input := tool.InputSchema().Without()
		input.Set("type", "object")
		tools = append(tools, model.Tool{Name: name, Description: tool.Description, InputSchema: jsonval.Marshal(input)})
	}
	return tools
}

// whyUnshowable says why a provider would refuse the whole list for this tool's sake.
func whyUnshowable(tool *catalog.Tool) string {
	input := tool.InputSchema()
	notASchema := input == nil && tool.Raw.Get("inputSchema") != nil
	if notASchema || input.Has("type") && input.Get("type") != "object" {
		return "its inputSchema does not describe an object"
	}
	if _, err := tool.Input(); err != nil {
		return "its inputSchema is not valid"
	}
	return ""
}

func (v *View) noteAliases() {
	var list []string
	for name, alias := range v.aliases {
		list = append(list, name+" as "+alias)
	}
	if list != nil {
		slices.Sort(list)
		v.Notes = append(v.Notes, "providers refuse some tool names, so they are sent "+text.List(list, 3))
	}
}

func shuffled(tools []model.Tool, seed uint64) [][]model.Tool {
	var orders [][]model.Tool
	random := rand.New(rand.NewPCG(seed, 0))
	for range shuffles {
		order := slices.Clone(tools)
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		backwards := slices.Clone(order)
		slices.Reverse(backwards)
		orders = append(orders, order, backwards)
	}
	return orders
}

// order returns the tools as a trial sees them. Each phrasing meets each order.
func (v *View) order(at Slot) []model.Tool { return v.orders[(at.Phrasing+at.N)%len(v.orders)] }

// list returns the one copy of a list of the view's tools that all trials share.
func (v *View) list(tools []model.Tool) []model.Tool {
	var names strings.Builder
	for _, tool := range tools {
		names.WriteString(tool.Name + "\x00")
	}
	stored, _ := v.lists.LoadOrStore(names.String(), slices.Clone(tools))
	shared, _ := stored.([]model.Tool)
	return shared
}

// systemPrompt returns the run's text, a case's own, and the servers' instructions.
func (v *View) systemPrompt(own string) string {
	return paragraphs(append([]string{v.system, own}, v.instructions...)...)
}

func paragraphs(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, "\n\n")
}
