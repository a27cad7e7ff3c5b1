package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/base/vars"
	"github.com/mcprove/mcprove/internal/check/golden"
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/format/runfile"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/run/plan"
	"github.com/mcprove/mcprove/internal/server/address"
)

// origin is where the value of a flag came from.
type origin int

const (
	fromDefault origin = iota
	fromConfig
	fromEnvironment
	fromFlag
)

// settings is what one command works with: its flags, the environment and
// mcprove.yaml, resolved.
type settings struct {
	options
	config  *config
	shared  suite.Shared
	origins map[string]origin // by the flag's name
	failed  *runfile.File     // of --failed
}

// typed reports whether the user typed a flag.
func (s *settings) typed(flag string) bool { return s.origins[flag] == fromFlag }

// namesServer reports whether a flag or the config names a server.
func (s *settings) namesServer() bool {
	return s.server.address != "" || !s.config.root.Get("server").IsNull()
}

func (s *settings) selection() project.Selection {
	return project.Selection{Paths: s.scenarioPaths, Options: s.suiteOptions(), Only: s.only, Tags: s.tags, Failed: s.failed}
}

func (s *settings) suiteOptions() suite.Options {
	return suite.Options{Saved: s.shared.Saved(), Fixture: s.server.fixture, SkipPython: true}
}

// needs says which parts of the config a command reads. The others may name
// variables that are not set.
type needs struct{ server, models bool }

// project returns the settings of the project.
func (s *settings) project(n needs) (project.Settings, error) {
	p := project.Settings{
		MaxTimeout:  s.maxTimeout,
		MaxMemory:   int64(s.server.maxMemory),
		ErrorWhen:   s.config.errorWhen,
		Parallel:    s.parallel,
		Strict:      s.strict || s.mode == "ci",
		Isolate:     s.isolate,
		Shared:      s.shared,
		AllowWrites: s.allowWrites,
		ReadOnly:    s.config.readOnly,
		Golden:      s.golden,
		Dir:         s.config.dir,
		GoldenDir:   s.config.resolve(golden.DefaultDir),
		MockData:    s.mockData,
		Mock:        s.mode == "mock",
	}
	if s.origins["timeout"] != fromDefault { // only then is a URL waited for
		p.Timeout = s.server.timeout
	}
	switch {
	case s.origins["mode"] != fromDefault && !slices.Contains([]string{"live", "mock", "ci"}, s.mode):
		return p, fmt.Errorf("unknown --mode %q; use live, mock or ci", s.mode)
	case p.Mock && p.MockData == "":
		return p, errors.New(`--mode mock needs --mock-data LOG; "mcprove record --export LOG" writes one`)
	}
	var err error
	if n.server && !p.Mock {
		p.Server, err = s.resolveServer()
		if err != nil {
			return p, err
		}
	}
	if n.models {
		p.Prompts, err = s.resolvePrompts()
	}
	return p, err
}

// resolveServer joins the flags with the config. Under --server the config's
// server is left out whole, so that its credentials never go to another one.
func (s *settings) resolveServer() (address.Server, error) {
	flags := &s.server
	server := address.Server{Address: flags.address, Headers: map[string]string{}}
	start := flags.start
	if flags.address != "" && s.origins["start"] == fromConfig {
		start = "" // it starts the config's server
	}
	if flags.address == "" && s.namesServer() {
		if err := s.config.readServer(&server, start != ""); err != nil {
			return server, err
		}
	}
	if start != "" {
		server.Start = nil
		server.StartLine = start
	}
	server.Transport = cmp.Or(flags.transport, server.Transport)
	server.Protocol = flags.protocol
	server.Fixture = flags.fixture
	server.KeepScratch = flags.keepScratch
	server.InheritEnv = server.InheritEnv || flags.inheritEnv

	sub := vars.Substitution{Saved: serverVariables(server.Start != nil || server.StartLine != "")}
	server.Address = sub.Text(server.Address)
	server.StartLine = sub.Text(server.StartLine)
	for _, entry := range flags.env {
		server.Env = append(server.Env, sub.Text(entry))
	}
	for _, header := range flags.headers {
		name, value, ok := strings.Cut(header, ":")
		name = strings.TrimSpace(name)
		if !ok || !text.IsHeaderName(name) {
			return server, errors.New(`--header takes "Name: value", with a colon`)
		}
		maps.DeleteFunc(server.Headers, func(other, _ string) bool { return strings.EqualFold(other, name) })
		server.Headers[name] = strings.TrimSpace(sub.Text(value))
	}
	return server, sub.Err
}

func (s *settings) resolvePrompts() (project.Prompts, error) {
	p := s.prompts
	if p.Retries < 0 {
		return p, errors.New("--retries takes a whole number from 0 up")
	}
	p.Retries = cmp.Or(p.Retries, -1) // to the project, 0 means the default
	if s.typed("refresh") && !s.typed("offline") {
		p.Offline = false // a typed flag wins over the file
	}
	if !p.Offline && !p.Refresh && s.triesOtherModel() {
		p.Answers = ""
	}
	for _, name := range s.rivals {
		rival := address.Server{Address: name}
		if !s.typed("rival") {
			rival.Dir = s.config.dir
		}
		p.Rivals = append(p.Rivals, rival)
	}
	var err error
	p.System, err = readSystemPrompt(s.systemFile)
	if err != nil {
		return p, fmt.Errorf("--system: %w", err)
	}
	p.Defined, err = s.config.models()
	return p, err
}

func readSystemPrompt(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	data, err := file.ReadText(path, file.MaxData)
	prompt := strings.TrimSpace(string(data))
	if err == nil && prompt == "" {
		err = fmt.Errorf("%s is empty; it should hold the text of a system prompt", path)
	}
	return prompt, err
}

// triesOtherModel reports whether the answers file is the config's, and none of
// the models is. Trying one out must not change a file that is committed.
func (s *settings) triesOtherModel() bool {
	if s.origins["answers"] != fromConfig {
		return false
	}
	own, _ := s.config.modelNames() // one whose variable is unset is not being tested
	return len(own) > 0 && !slices.ContainsFunc(own, func(name string) bool { return slices.Contains(s.prompts.Models, name) })
}

// generateOptions returns what the flags of generate and init both say.
func (s *settings) generateOptions() (generate.Options, error) {
	level := slices.Index(generate.Coverages, s.coverage)
	if level < 0 {
		return generate.Options{}, fmt.Errorf("unknown --coverage %q; %s", s.coverage, text.Suggest(s.coverage, generate.Coverages))
	}
	o, err := s.planOptions()
	return generate.Options{Coverage: generate.Coverage(level), Options: o}, err
}

// planOptions returns which tools to explore, and with which of the user's values.
func (s *settings) planOptions() (plan.Options, error) {
	o := plan.Options{Include: s.include, Exclude: s.exclude}
	var d source.Decoder
	for _, entry := range d.Entries(s.config.root.Get("values")) {
		o.Values = append(o.Values, plan.Hint{Name: entry.Key.Text, Value: entry.Value.JSON(), Place: entry.Key.Place()})
	}
	return o, d.Problems.Err()
}
