package main

import (
	"os"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["awaittext"] = awaitText }

// awaittext PATTERN FILE waits until a program in the background has written a match.
func awaitText(ts *testscript.TestScript, _ bool, args []string) {
	var data []byte
	for range 3000 {
		if data, _ = os.ReadFile(ts.MkAbs(args[1])); regexp.MustCompile(args[0]).Match(data) {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	ts.Fatalf("%s never matched, and is:\n%s", args[1], data)
}
