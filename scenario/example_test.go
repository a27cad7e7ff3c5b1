package scenario_test

import (
	"fmt"

	"github.com/mcprove/mcprove/scenario"
)

func ExamplePrompt() {
	s := scenario.Prompt("user wants a specific record", "get me user 42",
		scenario.CalledTool("get_user"),
		scenario.ToolParam("user_id", scenario.Equals(42)),
		scenario.NeverCalled("delete_user"),
		func(s *scenario.Scenario) { s.MaxTurns = 3 }, // any field can be set like this
	)
	fmt.Println(s.Expect.Tools, string(s.Expect.Params[0].Matcher.Equals), s.MaxTurns)
	// Output: [get_user] 42 3
}
