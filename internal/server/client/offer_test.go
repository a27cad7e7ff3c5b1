package client

import (
	"encoding/json"
	"testing"

	"github.com/mcprove/mcprove/scenario"
)

func TestEveryStepCountsTowardsTheOffer(t *testing.T) {
	asks := []scenario.Step{{Tool: "t", Elicit: []json.RawMessage{[]byte(`{"action":"accept"}`)}}}
	for part, s := range map[string]scenario.Scenario{
		"setup": {Setup: asks}, "tools": {Steps: asks}, "verify": {Verify: asks}, "teardown": {Teardown: asks},
	} {
		if got := OfferFor(s); got != (Offer{Elicit: true}) {
			t.Errorf("%s: got %+v", part, got)
		}
	}
}
