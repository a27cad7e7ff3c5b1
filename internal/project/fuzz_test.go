package project

import (
	"context"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/feature/fuzz"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run/engine"
	"github.com/mcprove/mcprove/internal/testkit/planted"
	"github.com/mcprove/mcprove/result"
)

var fuzzSeed = flag.Uint64("fuzz.seed", 1, "the seed of the tests on planted bugs")

// openInMemory opens a project that asks serve for the server of each connection.
func openInMemory(t *testing.T, s Settings, serve func() *mcp.Server) *Project {
	t.Helper()
	s.Server.Dial = func(ctx context.Context) (mcp.Transport, error) {
		ours, theirs := mcp.NewInMemoryTransports()
		_, err := serve().Connect(context.WithoutCancel(ctx), theirs, nil)
		return ours, err
	}
	p, err := Open(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func openPlanted(t *testing.T, switches ...string) *Project {
	t.Helper()
	return openInMemory(t, Settings{AllowWrites: true}, func() *mcp.Server { return planted.New(switches...) })
}

func findingsOf(t *testing.T, o fuzz.Options, folder string, switches ...string) []result.Scenario {
	t.Helper()
	return findingsIn(t, openPlanted(t, switches...), o, folder)
}

func findingsIn(t *testing.T, p *Project, o fuzz.Options, folder string) []result.Scenario {
	t.Helper()
	run, err := p.Fuzz(t.Context(), o, folder)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(run.Scenarios, func(s result.Scenario) bool { return s.Finding == nil })
}

func describeAll(findings []result.Scenario) string {
	var all []string
	for i := range findings {
		all = append(all, "["+findings[i].Finding.Check+"] "+report.Details(&findings[i]))
	}
	return strings.Join(all, "\n")
}

func TestFuzzFindsEachPlantedBug(t *testing.T) {
	for _, style := range []string{"markdown", planted.JSON} {
		for _, bug := range planted.Bugs {
			t.Run(style+"/"+bug.Name, func(t *testing.T) {
				t.Parallel()
				folder := t.TempDir()
				o := fuzz.Options{Seed: *fuzzSeed, MaxCalls: 3000}
				if os.Getenv("MCPROVE_SLOW") == "" {
					o.MaxCalls = 600
					o.Plan.Include = strings.Fields("create_board add_card " + bug.Tools)
				}
				findings := findingsOf(t, o, folder, style, bug.Name)
				if len(findings) != 1 || findings[0].Finding.Flaky || findings[0].Finding.Check != bug.Check ||
					len(findings[0].Steps) > 6 {
					t.Errorf("want one finding of %s, in six steps at most; got:\n%s", bug.Check,
						describeAll(findings))
				}
				saved, _ := suite.Load(folder)
				mended, _ := openPlanted(t, style).Run(t.Context(), saved, engine.Mode{})
				for i, s := range mended.Scenarios {
					if s.Verdict != result.Pass {
						t.Errorf("without the bug: %s\n%s", report.Details(&s), suite.YAML(&saved[i], nil))
					}
				}
			})
		}
	}
}

func TestFuzzRaisesNoAlarmOnAHealthyServer(t *testing.T) {
	for _, style := range []string{"markdown", planted.JSON} {
		if findings := findingsOf(t, fuzz.Options{Seed: *fuzzSeed, MaxCalls: 3000}, "", style); len(findings) > 0 {
			t.Errorf("%s:\n%s", style, describeAll(findings))
		}
	}
}
