package mcprovetest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcprove/mcprove"
	"github.com/mcprove/mcprove/mcprovetest"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/scenario"
)

func TestParallelTestsShareAFileOfAnswers(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "MCPROVE_") {
			t.Setenv(name, "")
		}
	}
	var asked atomic.Int32
	echo := model.Func(func(_ context.Context, req *model.Request) (*model.Answer, error) {
		asked.Add(1)
		return &model.Answer{Calls: []model.Call{{Name: "search_users", Arguments: fmt.Sprintf(`{"query":%q}`, req.Prompt)}}}, nil
	})
	config := mcprove.Config{Server: mcprove.InProcess(newServer()), Prompts: mcprove.Prompts{
		Models: []string{"echo"}, Definitions: map[string]mcprove.Model{"echo": {Custom: echo}}, Answers: filepath.Join(t.TempDir(), "answers.jsonl"),
	}}
	for _, round := range []string{"record", "replay"} {
		t.Run(round, func(t *testing.T) {
			for _, name := range []string{"a", "b", "c"} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					bench := mcprovetest.New(t, config).Parallel()
					for _, prompt := range []string{name + "1", name + "2", name + "3"} {
						bench.Prompt(prompt, prompt, scenario.CalledTool("search_users"), scenario.ToolParam("query", scenario.Equals(prompt)))
					}
				})
			}
		})
		if got := asked.Load(); got != 45 {
			t.Errorf("after %s the model was asked %d times, want 45", round, got)
		}
	}
}
