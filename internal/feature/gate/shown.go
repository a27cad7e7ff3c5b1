package gate

import (
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/format/baseline"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/model"
)

// shownIn returns what a plan shows its models.
func shownIn(plan trial.Plan) baseline.Shown {
	shown := baseline.Shown{System: plan.Options.System, Instructions: plan.Own.Instructions}
	for _, rival := range plan.Options.Rivals {
		if rival.Instructions != "" {
			shown.RivalInstructions = append(shown.RivalInstructions, rival.Instructions)
		}
	}
	all := plan.View.Catalog
	for _, name := range all.Names() {
		listed := all.Tool(name)
		tool := baseline.Tool{Name: name, Description: listed.Description, Rival: plan.View.IsRival(name)}
		tool.AlwaysLoad = plan.Options.ToolSearch && listed.Raw.Obj("_meta").Bool(trial.AlwaysLoad)
		if schema := listed.Raw.Get("inputSchema"); schema != nil {
			tool.InputSchema = jsonval.Marshal(schema)
		}
		shown.Tools = append(shown.Tools, tool)
	}
	return shown
}

// viewOf lays out an earlier wording as the plan lays out the present one. The
// annotations are today's: a file must not make a tool look read-only.
func viewOf(shown baseline.Shown, plan trial.Plan) *trial.View {
	own := &catalog.Catalog{Instructions: shown.Instructions}
	rivals := &catalog.Catalog{}
	for _, t := range shown.Tools {
		raw := jsonval.Obj("name", t.Name, "description", t.Description)
		raw.Set("_meta", jsonval.Obj(trial.AlwaysLoad, t.AlwaysLoad))
		if t.InputSchema != nil {
			raw.Set("inputSchema", jsonval.Of(t.InputSchema))
		}
		if live := plan.Own.Tool(t.Name); live != nil && live.Raw.Has("annotations") {
			raw.Set("annotations", live.Raw.Get("annotations"))
		}
		if t.Rival {
			rivals.Tools = append(rivals.Tools, catalog.NewTool(raw))
		} else {
			own.Tools = append(own.Tools, catalog.NewTool(raw))
		}
	}
	options := plan.Options
	options.System = shown.System
	options.Rivals = []*catalog.Catalog{rivals}
	for _, instructions := range shown.RivalInstructions {
		options.Rivals = append(options.Rivals, &catalog.Catalog{Instructions: instructions})
	}
	return trial.NewView(own, options)
}

// tokens estimates what a wording adds to each request.
func tokens(shown baseline.Shown) int {
	req := &model.Request{System: shown.System + shown.Instructions + strings.Join(shown.RivalInstructions, "")}
	for _, t := range shown.Tools {
		req.Tools = append(req.Tools, model.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema})
	}
	return provider.Estimate(req, false).Input
}
