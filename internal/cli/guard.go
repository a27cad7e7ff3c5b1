package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/source"
	"github.com/mcprove/mcprove/internal/feature/generate"
	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/internal/format/wording"
	"github.com/mcprove/mcprove/internal/project"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/internal/server/replay"
)

// guard is file.Guard for a command with settings. Beside the given inputs it spares
// all that the settings name, and the answers count as one more output.
func (s *settings) guard(ps project.Settings, outputs []file.Output, inputs ...string) (release func(), err error) {
	prompts := &ps.Prompts
	inputs = slices.Concat(inputs, s.scenarioPaths, []string{s.config.path, ps.MockData, prompts.Descriptions, prompts.Baseline})
	inputs = append(inputs, s.systemFile)
	if len(outputs) > 0 || prompts.Answers != "" { // finding them takes a reading of the whole suite
		inputs = append(inputs, suite.CaseFiles(s.scenarioPaths...)...)
	}
	for _, server := range append([]address.Server{ps.Server}, prompts.Rivals...) {
		inputs = append(inputs, address.Files(server)...)
	}
	answers := file.Output{Flag: "--answers", Path: prompts.Answers, Shared: true}
	written := outputs
	if !prompts.Offline {
		written = append(written, answers)
	}
	if err := s.checkOutsideFixture(written); err != nil {
		return nil, err
	}
	return file.Guard(append(outputs, answers), inputs)
}

// checkOutsideFixture refuses an output with which every later scratch folder would start.
func (s *settings) checkOutsideFixture(outputs []file.Output) error {
	fixture := s.server.fixture
	if fixture == "" {
		return nil
	}
	for _, o := range outputs {
		if o.Path != "" && file.Within(file.RealPath(o.Path), file.RealPath(fixture)) {
			return fmt.Errorf("%s %s is inside the fixture %s, and would change it for later runs; name a path outside it",
				o.Flag, o.Path, fixture)
		}
	}
	return nil
}

// outputFiles returns the files of --output.
func outputFiles(paths []string, kind file.Kind) []file.Output {
	var outputs []file.Output
	for _, path := range paths {
		outputs = append(outputs, file.Output{Flag: "--output", Path: path, Kind: kind})
	}
	return outputs
}

// goldenFolder is where record writes. Each new file takes the folder's lock.
func goldenFolder(path string) file.Output {
	return file.Output{Flag: "--golden", Path: path, Files: "*.golden.json", Shared: true}
}

// suiteOutputs are the outputs of a generated suite. Its folder knows which of
// the scenario files in it may be replaced.
func suiteOutputs(flag, folder string) []file.Output {
	return []file.Output{
		{Flag: flag, Path: folder, Files: "*.yaml"},
		{Flag: flag, Path: filepath.Join(folder, generate.SchemaFile), Kind: schemaFile},
	}
}

// The kinds of files that commands replace. A pattern for text holds to the start or
// the end of the file, so that a page that quotes a report is not taken for one.
var (
	runReport = kind("a report of a run",
		hasText(`\A(\{\s*"version": ?\d+,\s*"mcprove":|version: \d+\nmcprove: )`),
		hasText(`\A<\?xml [^>]*>\s*<testsuites name="mcprove"`),
		hasText(`(?s)\A<!doctype html>.*<pre id="plain">.*<script id="data" type="application/json">`),
		hasText(`\A### \S* mcprove: `),
		hasText(`\Aname,kind,model,verdict,hits,`),
		hasText(`(?m)^(Interrupted: )?\d+ passed.* in \S+s\.( \d+ of .* covered\.)?\n`+
			`((Called|Prompted|Neither|Not covered|Rerun|Then|Accept|Misses): .*\n)*(error: (?s:.*))?\z`),
		hasText(`(?m)^(Interrupted: )?\d+ findings?.* with seed \d+; .* worked\.\n(Rerun: .*\n)?(error: (?s:.*))?\z`),
		hasText(`\A(warning: |error: |Shard \d+/\d+ has nothing to run)`), // of a run without scenarios
		hasKeys("version", "mcprove", "scenarios"),                        // last, as parsing a large report takes much memory
	)
	lintReport = kind("a report of lint",
		hasKeys("version", "findings", "constraintsChecked"),
		hasText(`(?s)\A\{\s*"\$schema": "[^"]*sarif.*"driver": \{\s*"name": "mcprove"`),
		hasText(`\A## mcprove lint\n`),
		hasText(`(?m)^\d+ errors?, \d+ warnings? and \d+ hints? in .*\n\z`),
	)
	diffReport = kind("a report of diff",
		hasKeys("version", "passed", "changes"),
		hasText(`\A## mcprove diff\n`),
		hasText(`(?m)^Tokens, estimated: .*\n.*\n\z`),
	)
	description      = kind("an mcpdesc file", hasKeys("mcpdesc"))
	executionLog     = kind("an execution log", hasKeys("executions"))
	replayFile       = kind("a replay file", isReplayFile)
	descriptionsFile = kind("a descriptions file", isWording)
	schemaFile       = kind("a JSON Schema", hasKeys("$schema"))
	completionFile   = kind("a completion script", hasText(`(?m)^# \w+ completion (V2 )?for mcprove`))
)

// kind is the kind of the files that pass any of the tests.
func kind(name string, tests ...func(path string) bool) file.Kind {
	return file.Kind{Name: name, Matches: func(path string) bool {
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(path) })
	}}
}

// hasKeys tests for a JSON or YAML object with all of the keys.
func hasKeys(keys ...string) func(path string) bool {
	return func(path string) bool {
		value, _ := source.ReadValue(path)
		return !slices.ContainsFunc(keys, func(key string) bool { return !jsonval.AsObject(value).Has(key) })
	}
}

func hasText(pattern string) func(path string) bool {
	return func(path string) bool {
		data, _ := file.ReadText(path, file.MaxData)
		return regexp.MustCompile(pattern).Match(data)
	}
}

func isReplayFile(path string) bool {
	_, err := replay.Read(path)
	return err == nil && !executionLog.Matches(path)
}

func isWording(path string) bool {
	_, err := wording.Read(path)
	return err == nil
}
