// Command mcprove tests MCP servers.
package main

import (
	"os"

	"github.com/mcprove/mcprove/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
