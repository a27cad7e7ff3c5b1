package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

// Other files of this package add to these in init.
var (
	// programs run as real processes, by name.
	programs = map[string]func(){"mcprove": main}
	// commands run inside the script.
	commands = map[string]func(ts *testscript.TestScript, neg bool, args []string){"status": status, "same": same}
)

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// TestScripts runs testdata/*.txtar. A script's environment holds no key.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: commands, UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("DATA", os.Getenv("MCPROVE_TESTDATA"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			return nil
		},
		Condition: func(cond string) (bool, error) {
			if cond != "data" {
				return false, errors.New("unknown condition")
			}
			return os.Getenv("MCPROVE_TESTDATA") != "", nil
		},
	})
}

// status CODE PROGRAM ARGS… runs a program and checks its exact exit code.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

var elapsed = regexp.MustCompile(`( in |\()(\d+m)?[\d.]+m?s(\.|\))`)

// same stdout FILE is cmp, with every elapsed time written as TIME.
func same(ts *testscript.TestScript, _ bool, args []string) {
	got := elapsed.ReplaceAllString(ts.ReadFile(args[0]), "${1}TIME${3}")
	if want := ts.ReadFile(args[1]); got != want && *update {
		rewrite(ts, args[1], got)
	} else if got != want {
		ts.Fatalf("%s differs from %s, and is:\n%s", args[0], args[1], got)
	}
}

func rewrite(ts *testscript.TestScript, name, content string) {
	path := filepath.Join("testdata", ts.Name()+".txtar")
	archive, err := txtar.ParseFile(path)
	ts.Check(err)
	for i, f := range archive.Files {
		if f.Name == name {
			archive.Files[i].Data = []byte(content)
		}
	}
	ts.Check(os.WriteFile(path, txtar.Format(archive), 0o644))
}
