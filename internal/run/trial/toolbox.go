package trial

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider/keyword"
	"github.com/mcprove/mcprove/model"
)

// What a model reads here is part of the keys of recorded answers, so other words make those stale.
const (
	searchToolName = "search_tools" // some providers reserve tool_search for their own
	searchPurpose  = "Loads tools so that you can call them. Give exact tool names, separated by commas, " +
		"or a few words that say what you need."
	searchSchema = `{"type":"object","properties":{"query":{"type":"string",` +
		`"description":"Tool names, or words to search for"}},"required":["query"]}`
	deferredNotice = "These tools exist, but are not loaded yet. Before you call one, load it with %s:\n%s"
)

// AlwaysLoad is the key of _meta that exempts a tool from tool search.
const AlwaysLoad = "anthropic/alwaysLoad"

// searchResults is how many tools a search by words loads.
const searchResults = 5

// toolbox is the tools of one conversation: those on offer, and of them those that the model has loaded.
type toolbox struct {
	view    *View
	offered []model.Tool
	// renamed holds the names that a wrapper of the model gives some tools.
	renamed map[string]string

	// The rest is set only under tool search.
	searchTool   string
	announcement string
	loaded       map[string]bool
}

func newToolbox(at Slot, offer []string) *toolbox {
	b := &toolbox{view: at.View, offered: at.View.order(at)}
	if at.Model != nil {
		b.renamed = at.Model.ToolNames
	}
	if len(offer) > 0 {
		b.offered = b.view.list(slices.DeleteFunc(slices.Clone(b.offered), func(tool model.Tool) bool {
			return !catalog.MatchName(offer, tool.Name) && !b.view.IsRival(tool.Name)
		}))
	}
	if b.view.toolSearch {
		b.deferTools()
	}
	return b
}

// deferTools leaves the model the search tool, and the names of the others.
func (b *toolbox) deferTools() {
	b.searchTool = searchToolName
	for b.view.Catalog.Tool(b.searchTool) != nil {
		b.searchTool = "client_" + b.searchTool
	}
	b.loaded = map[string]bool{}
	var deferred []string
	for _, tool := range b.offered {
		if b.view.Catalog.Tool(tool.Name).Raw.Obj("_meta").Bool(AlwaysLoad) {
			b.loaded[tool.Name] = true
		} else {
			deferred = append(deferred, b.nameShown(tool.Name))
		}
	}
	if deferred != nil {
		b.announcement = fmt.Sprintf(deferredNotice, b.searchTool, strings.Join(deferred, "\n"))
	}
}

// nameShown returns the name under which the model knows a tool under tool search. A provider
// would choose aliases only for the tools that are loaded, so they are chosen here.
func (b *toolbox) nameShown(tool string) string {
	return cmp.Or(b.renamed[tool], b.view.aliases[tool], tool)
}

// shown returns the tools whose definitions the model sees now. They keep the order of
// the whole list, so that trials which load the same tools share a provider's cache.
func (b *toolbox) shown() []model.Tool {
	if b.searchTool == "" {
		return b.offered
	}
	tools := []model.Tool{{Name: b.searchTool, Description: searchPurpose, InputSchema: json.RawMessage(searchSchema)}}
	for _, tool := range b.offered {
		if b.loaded[tool.Name] {
			tool.Name = b.nameShown(tool.Name)
			tools = append(tools, tool)
		}
	}
	return b.view.list(tools)
}

func (b *toolbox) offers(name string) bool { return position(b.offered, []string{name}) >= 0 }

func (b *toolbox) isSearch(name string) bool { return name != "" && name == b.searchTool }

// hasLoaded reports whether the model has seen the definition of any of these tools.
func (b *toolbox) hasLoaded(names ...string) bool {
	return b.searchTool == "" || slices.ContainsFunc(names, func(name string) bool { return b.loaded[name] })
}

func (b *toolbox) classify(call model.Call) modelCall {
	call.Name = b.view.OwnName(call.Name)
	offered := b.offers(call.Name)
	return modelCall{Call: call, unknown: !offered, unloaded: offered && !b.hasLoaded(call.Name)}
}

func (b *toolbox) refuseUnloaded(tool string) *model.Result {
	said := fmt.Sprintf("%s is not loaded. Load it with %s, then call it again.", b.nameShown(tool), b.searchTool)
	return &model.Result{Text: said, IsError: true}
}

// search loads the tools that a query finds. It returns their names, and what the model is told.
func (b *toolbox) search(query string) (found []string, said *model.Result) {
	if query == "" {
		return nil, &model.Result{Text: `Give a "query": tool names, or words to search for.`, IsError: true}
	}
	known := slices.Clone(b.offered)
	for i, tool := range known {
		known[i].Name = b.nameShown(tool.Name)
	}
	var told []string
	for _, i := range keyword.Search(known, query, searchResults) {
		tool := b.offered[i]
		b.loaded[tool.Name] = true
		found = append(found, tool.Name)
		told = append(told, known[i].Name)
	}
	if found == nil {
		return nil, &model.Result{Text: "No tool matches. Try other words, or an exact name."}
	}
	return found, &model.Result{Text: "Loaded, and ready to be called: " + strings.Join(told, ", ")}
}

// queryIn returns the query of a search, which some models write as a list.
func queryIn(arguments string) string {
	value, _ := jsonval.Parse([]byte(arguments))
	object := jsonval.AsObject(value)
	var parts []string
	for _, item := range append(slices.Clip(object.List("query")), object.Get("query")) {
		if part, ok := item.(string); ok {
			parts = append(parts, part)
		}
	}
	return strings.TrimSpace(strings.Join(parts, ", "))
}
