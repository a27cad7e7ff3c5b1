// Command users is a small MCP server, with a suite of scenarios beside it.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	address := flag.String("http", "", "serve HTTP at this address, such as 127.0.0.1:8080, in place of stdio")
	flag.Parse()
	server := newServer()
	if *address != "" {
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
		log.Fatal(http.ListenAndServe(*address, handler))
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
