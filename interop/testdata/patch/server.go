// A server whose descriptions are written in each of Go's ways.
package main

import (
	"context"
	"encoding/json"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type query struct {
	Text string `json:"text" jsonschema:"The words to look for"`
}

const listing = `List the notes,
newest first.`

func answer(context.Context, *mcp.CallToolRequest, query) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{}, nil, nil
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search", Description: "Search the notes " +
		"by \"keyword\"."}, answer)
	mcp.AddTool(server, &mcp.Tool{Name: "list", Description: listing, InputSchema: json.RawMessage(`{
		"type": "object", "properties": {"text": {"type": "string", "description": "A folder's name"}}
	}`)}, answer)
	mcp.AddTool(server, &mcp.Tool{Name: "count", Description: "Count the notes.", InputSchema: json.RawMessage(`{"type": "object"}`)}, answer)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
