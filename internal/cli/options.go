package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/run/trial"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/internal/server/client"
)

// options holds the value of every flag that is also a setting. A command
// registers the flags that it takes, and the others keep their zero.
type options struct {
	server serverOptions

	scenarioPaths []string // given by --scenarios
	only          string
	tags          []string
	shard         shardValue

	parallel    int
	maxTimeout  time.Duration
	strict      bool
	allowWrites bool
	isolate     bool

	golden   string
	mode     string
	mockData string

	prompts    project.Prompts
	rivals     []string
	systemFile string
	dryRun     bool

	output outputOptions

	// For record.
	fuzzy, keep, anyOrder []string
	tolerance             float64
	exact                 bool
	export                string

	// For generate, init and fuzz.
	coverage         string
	include, exclude []string
	fuzz             fuzzOptions
}

// serverOptions say how to reach a server.
type serverOptions struct {
	address, start      string
	transport, protocol string
	fixture             string
	keepScratch         bool
	env, headers        []string
	inheritEnv          bool
	timeout             time.Duration
	maxMemory           memoryValue
}

// withoutStart returns the options less --start, and less what needs its port.
func (s serverOptions) withoutStart() serverOptions {
	needsPort := func(value string) bool { return strings.Contains(value, address.PortReference) }
	s.start = ""
	s.env = slices.DeleteFunc(slices.Clone(s.env), needsPort)
	s.headers = slices.DeleteFunc(slices.Clone(s.headers), needsPort)
	return s
}

func (o *options) addServerFlags(f *pflag.FlagSet) {
	f.StringVarP(&o.server.address, "server", "S", "", "the `server`: a command line, a URL, CONFIG#NAME or a description file")
	markSettings(f, "server")
	o.addConnectionFlags(f)
}

// addConnectionFlags adds all but --server, for a command whose arguments name servers.
func (o *options) addConnectionFlags(f *pflag.FlagSet) {
	s := &o.server
	o.addStartFlags(f)
	f.StringVarP(&s.transport, "transport", "t", "", "use this `transport`: stdio, streamable-http or sse (default detected)")
	f.StringArrayVar(&s.headers, "header", nil, "send an HTTP header, as `'Name: value'` (repeatable)")
	f.StringVar(&s.protocol, "protocol", "", "speak only this `revision` of MCP, such as 2025-06-18")
	f.Var(&s.maxMemory, "max-memory", "end a server whose processes pass this size, such as 300MiB; auto is half of the machine's")
	markSettings(f, "transport", "header", "protocol", "max-memory")
	addConfigFlag(f)
}

// addStartFlags adds what it takes to start a server and wait for it.
func (o *options) addStartFlags(f *pflag.FlagSet) {
	s := &o.server
	s.timeout = client.DefaultTimeout
	f.StringVar(&s.start, "start", "", "start the HTTP server with this `command`, wait for its URL, and end it afterwards")
	f.StringArrayVarP(&s.env, "env", "e", nil, "give the server a variable, as `KEY=VALUE` or KEY (repeatable)")
	f.StringVar(&s.fixture, "fixture", "", "fill the server's scratch folder with the contents of this `folder`")
	markPaths(f, "fixture")
	f.BoolVar(&s.inheritEnv, "inherit-env", false, "give the server all variables but the keys of model providers")
	f.Var((*timeValue)(&s.timeout), "timeout", "the longest wait for the server's start, and for each call")
	markSettings(f, "start", "env", "inherit-env", "timeout")
}

func (o *options) addPathFlags(f *pflag.FlagSet) {
	f.StringArrayVarP(&o.scenarioPaths, "scenarios", "s", nil, "read scenarios from this `path`, like an argument (repeatable)")
	addConfigFlag(f)
}

// addSuiteFlags adds the flags that say which scenarios a command works on.
func (o *options) addSuiteFlags(f *pflag.FlagSet) {
	o.addPathFlags(f)
	f.StringVar(&o.only, "only", "", "take only scenarios whose name matches this `regex`")
	f.StringSliceVar(&o.tags, "tag", nil, "take only scenarios with this `tag` (repeatable: any of them)")
	markSettings(f, "only", "tag")
}

// addCallFlags adds the flags for calling a server's tools.
func (o *options) addCallFlags(f *pflag.FlagSet) {
	o.addSessionFlags(f)
	f.BoolVar(&o.strict, "strict", false, "turn warnings into failures")
	markSettings(f, "strict")
}

// addSessionFlags adds those of them that play no part in a verdict.
func (o *options) addSessionFlags(f *pflag.FlagSet) {
	o.addServerFlags(f)
	o.parallel = 1
	f.Var((*countValue)(&o.parallel), "parallel", "run this many call scenarios, look-ups or isolated trials at once")
	f.BoolVar(&o.allowWrites, "allow-writes", false, "also run the scenarios that are marked mayWrite")
	f.Var((*timeValue)(&o.maxTimeout), "max-timeout", "let progress start a call's timeout again, up to this in all")
	f.BoolVar(&o.isolate, "isolate", false, "give each call scenario, and each trial with state, a new server and scratch folder")
	f.BoolVar(&o.server.keepScratch, "keep-scratch", false, "leave the scratch folders in place, and name them")
	markSettings(f, "isolate", "keep-scratch")
	markSettings(f, "parallel", "allow-writes", "max-timeout")
}

// addReplayFlags adds the flags of a run that uses what was recorded.
func (o *options) addReplayFlags(f *pflag.FlagSet) {
	f.StringVarP(&o.golden, "golden", "g", "", "check every reply against the golden files in this `folder`")
	markPaths(f, "golden")
	o.addMockFlags(f)
}

func (o *options) addMockFlags(f *pflag.FlagSet) {
	f.StringVar(&o.mode, "mode", "live", "the `mode`: live, mock (replay --mock-data) or ci (live and --strict)")
	f.StringVar(&o.mockData, "mock-data", "", "the execution `log` that answers in a mock run, and answers a model's lookups")
	markSettings(f, "mode")
	markPaths(f, "mock-data")
}

func (o *options) addAdvisorFlag(f *pflag.FlagSet) {
	f.StringVar(&o.prompts.Advisor, "advisor", "", "the `model` that diagnoses and rewrites (default the one under test)")
	markSettings(f, "advisor")
}

// addModelFlags adds the flags that run, baseline and fix all take.
func (o *options) addModelFlags(f *pflag.FlagSet) {
	p := &o.prompts
	p.Policy = trial.DefaultPolicy
	p.Concurrency = provider.DefaultConcurrency
	f.StringSliceVar(&p.Models, "model", nil, "the `model` to test (default "+provider.Default+"); keyword needs no key")
	f.Var(&numberValue{&p.Threshold, 0, 1}, "threshold", "the hit `rate` that passes")
	f.Var(&numberValue{&p.Margin, 0.001, 0.5}, "margin", "a sequential test is reliable for a true `rate` this far from the threshold")
	f.Var((*countValue)(&p.MaxRuns), "max-runs", "end a sequential test after this many trials")
	f.StringVar(&p.Descriptions, "descriptions", "", "show models the wording in this `file`, in place of the server's")
	f.StringArrayVar(&o.rivals, "rival", nil, "show models the tools of this `server` too (repeatable)")
	f.Var((*countValue)(&p.Concurrency), "concurrency", "keep this many requests open to each model")
	f.IntVar(&p.Retries, "retries", provider.DefaultRetries, "repeat a failed model request `N` times")
	f.Var((*countValue)(&p.MaxRequests), "max-requests", "stop after this many model requests")
	f.Var(&numberValue{&p.MaxCost, 1e-6, 1e6}, "max-cost", "stop before models cost more than these US `dollars`")
	markSettings(f, "model", "threshold", "margin", "max-runs", "rival")
	markSettings(f, "concurrency", "retries", "max-requests", "max-cost")
	markPaths(f, "descriptions")
	f.StringVar(&o.systemFile, "system", "", "give models the system prompt in this `file`, as a client would")
	f.BoolVar(&p.ToolSearch, "tool-search", false, "show models only the tools' names, and a search that loads the rest")
	f.StringVar(&p.Score, "score", "all", "`what` counts: all that is expected, or the choice of tool alone (tool)")
	f.StringVar(&p.Judge, "judge", "", "the `model` that judges answers (default the one under test)")
	markSettings(f, "tool-search", "score", "judge")
	markPaths(f, "system")
}

// addPromptFlags adds what run and baseline take for prompt scenarios.
func (o *options) addPromptFlags(f *pflag.FlagSet) {
	p := &o.prompts
	p.Runs = trial.DefaultPolicy.Runs
	f.Var((*runsValue)(&p.Runs), "runs", "the trials of each prompt scenario; auto runs until the verdict is clear")
	o.addModelFlags(f)
	f.Lookup("model").Usage += " (repeatable)"
	f.BoolVar(&p.Shuffle, "shuffle", false, "vary the order of the tools, and report scenarios that depend on it")
	f.Uint64Var(&p.Seed, "seed", 0, "the `number` that decides the orders of --shuffle")
	o.addAnswerFlags(f)
	markSettings(f, "runs", "shuffle", "seed", "offline", "refresh")
}

// addAnswerFlags adds the flags that spare requests.
func (o *options) addAnswerFlags(f *pflag.FlagSet) {
	p := &o.prompts
	f.StringVar(&p.Answers, "answers", "", "record model answers in this `file`, and reuse those it has")
	f.BoolVar(&p.Offline, "offline", false, "use only recorded answers; needs no key")
	f.BoolVar(&p.Refresh, "refresh", false, "ask again, and replace the recorded answers")
	f.BoolVar(&o.dryRun, "dry-run", false, "estimate requests, tokens and cost, and run nothing")
	markPaths(f, "answers")
}

// addVerdictFlags adds the flags that say how prompt scenarios are judged and explained.
func (o *options) addVerdictFlags(f *pflag.FlagSet) {
	o.addAdvisorFlag(f)
	f.BoolVar(&o.prompts.Diagnose, "diagnose", false, "ask the advisor to explain each confusion")
	f.StringVar(&o.prompts.Baseline, "baseline", "", "fail a prompt scenario only if it got worse than in this `file`")
	markSettings(f, "diagnose")
	markPaths(f, "baseline")
}

// addGeneratorFlags adds the flags that generate and init both take.
func (o *options) addGeneratorFlags(f *pflag.FlagSet) {
	o.server.maxMemory = client.AutoMemory // nobody has read the arguments that it sends
	o.addServerFlags(f)
	f.StringVarP(&o.coverage, "coverage", "c", "basic", "the `level` of variation: basic, full or edge-cases")
	markSettings(f, "coverage")
	o.addToolFlags(f)
}

// addToolFlags adds the flags that say which tools get made-up calls.
func (o *options) addToolFlags(f *pflag.FlagSet) {
	f.StringSliceVar(&o.include, "include", nil, "take only the tools that match this `pattern`, such as get_* (repeatable)")
	f.StringSliceVar(&o.exclude, "exclude", nil, "leave out the tools that match this `pattern` (repeatable)")
	f.BoolVar(&o.allowWrites, "allow-writes", false, "also call the tools that may write; use scratch data")
	markSettings(f, "include", "exclude", "allow-writes")
}
