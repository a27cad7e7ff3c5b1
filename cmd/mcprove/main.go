// Command mcprove tests MCP servers.
package main

import (
	"os"
	"runtime/debug"

	"github.com/mcprove/mcprove/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // the heap is small, and each call leaves garbage in the SDK
	}
	os.Exit(cli.Main(os.Args[1:]))
}
