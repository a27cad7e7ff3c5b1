package main

import (
	"os"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcprove/mcprove/internal/rogue"
)

func init() {
	programs["rogue"] = rogue.Main
	// await FILE waits until a background process has written a file.
	commands["await"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for range 3000 {
			if info, err := os.Stat(ts.MkAbs(args[0])); err == nil && info.Size() > 0 {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		ts.Fatalf("%s never appeared", args[0])
	}
}
