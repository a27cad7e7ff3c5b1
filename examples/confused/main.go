// Confused is an MCP server for a shop's help desk. Its two tools work, but
// their descriptions overlap, so models call the wrong one. docs/fixing.md
// walks from that failure to a fix.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type query struct {
	Order int `json:"order" jsonschema:"The order number"`
}

var (
	payments = map[int]string{1001: "2 mugs, $24.00, paid by card", 1002: "1 teapot, $38.50, refunded"}
	parcels  = map[int]string{1001: "left the depot in Leeds, due on Friday", 1002: "returned to the sender"}
)

func lookIn(table map[int]string) mcp.ToolHandlerFor[query, any] {
	return func(_ context.Context, _ *mcp.CallToolRequest, q query) (*mcp.CallToolResult, any, error) {
		entry, ok := table[q.Order]
		if !ok {
			return nil, nil, fmt.Errorf("there is no order %d", q.Order)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: entry}}}, nil, nil
	}
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "confused", Version: "1.0.0"}, nil)
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	mcp.AddTool(server, &mcp.Tool{
		Name:        "order_details",
		Description: "Get the items and the payment of an order. Use it to find out where an order is.",
		Annotations: readOnly,
	}, lookIn(payments))
	mcp.AddTool(server, &mcp.Tool{
		Name:        "order_events",
		Description: "Get the events of an order.",
		Annotations: readOnly,
	}, lookIn(parcels))
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
