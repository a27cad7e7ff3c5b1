package bridge

import (
	"context"
	"slices"
	"testing"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/session"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

func TestAFunctionSeesTheCallOfAnAliasUnderToolSearch(t *testing.T) {
	host, err := session.NewHost(session.Settings{Server: address.Server{Address: "never-started"}})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	tools := &catalog.Catalog{}
	tools.AddTools([]any{jsonval.Obj("name", "bills.get", "inputSchema", jsonval.Obj("type", "object"))})
	replies := []model.Call{
		{Name: "search_tools", Arguments: `{"query":"bills_get"}`},
		{Name: "bills_get", Arguments: `{"id":7}`},
	}
	subject := model.Func(func(_ context.Context, req *model.Request) (*model.Answer, error) {
		return &model.Answer{Calls: []model.Call{replies[len(req.Turns)]}}, nil
	})
	open := &openTrial{
		function: &Function{},
		scenario: &scenario.Scenario{},
		repeats:  map[string]int{},
		at: trial.Slot{
			View:  trial.NewView(tools, trial.ViewOptions{ToolSearch: true}),
			Model: &provider.Handle{Model: subject},
		},
		hold: func(s *scenario.Scenario, at trial.Slot) (result.Trial, error) {
			return trial.Prompt(s, host.SecretsOf(s), host, trial.Scoring{}).Try(t.Context(), at)
		},
	}

	got, err := open.ask(question{Prompt: "my bill", Expected: "bills.get"})
	want := []result.Call{{Tool: "bills.get", Arguments: `{"id":7}`}}
	if err != nil || !slices.Equal(got.Calls, want) {
		t.Errorf("got %+v, %v; want the calls %+v", got, err, want)
	}
}
