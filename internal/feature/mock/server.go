// Package mock serves an execution log as a real MCP server.
package mock

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/server/replay"
	"github.com/mcprove/mcprove/result"
)

// Server returns an MCP server that replays the log. The SDK speaks the
// protocol, and the results pass by its types, which would change them.
// All clients of one server share one position in the log.
func Server(player *replay.Player) *mcp.Server {
	c := player.Catalog
	info := &mcp.Implementation{
		Name:    cmp.Or(c.Info.Str("name"), "mcprove-mock"),
		Version: cmp.Or(c.Info.Str("version"), "0"),
	}
	server := mcp.NewServer(info, &mcp.ServerOptions{Instructions: c.Instructions, Capabilities: capabilities(c)})
	r := &responder{lists: listResults(c), cursor: player.Cursor("")}
	server.AddReceivingMiddleware(r.middleware)
	return server
}

// capabilities promises only what a log can give: no notifications and no subscriptions.
func capabilities(c *catalog.Catalog) *mcp.ServerCapabilities {
	caps := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	if c.Capabilities.Has("resources") {
		caps.Resources = &mcp.ResourceCapabilities{}
	}
	if c.Capabilities.Has("prompts") {
		caps.Prompts = &mcp.PromptCapabilities{}
	}
	return caps
}

// listResults returns the result of each list method. An empty list is [], never null.
func listResults(c *catalog.Catalog) map[string]*jsonval.Object {
	var tools []*jsonval.Object
	for _, tool := range c.Tools {
		entry := tool.Raw.Without("execution") // a task's result is replayed at once
		if !entry.Has("inputSchema") {
			entry.Set("inputSchema", jsonval.Obj("type", "object"))
		}
		tools = append(tools, entry)
	}
	list := func(key string, entries []*jsonval.Object) *jsonval.Object {
		return jsonval.Obj(key, append([]*jsonval.Object{}, entries...))
	}
	return map[string]*jsonval.Object{
		"tools/list":               list("tools", tools),
		"resources/list":           list("resources", c.Resources),
		"resources/templates/list": list("resourceTemplates", c.ResourceTemplates),
		"prompts/list":             list("prompts", c.Prompts),
	}
}

// responder answers the methods that a log covers, and leaves the others to the SDK.
type responder struct {
	lists  map[string]*jsonval.Object // by method
	cursor *replay.Cursor
}

func (r *responder) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		body, isList := r.lists[method]
		if !isList && !reply.IsStep(method) {
			return next(ctx, method, req)
		}
		params := jsonval.AsObject(jsonval.Of(jsonval.Marshal(req.GetParams())))
		if !isList {
			answer := r.cursor.Answer(method, params)
			if answer.Result == nil {
				return nil, rpcError(answer)
			}
			body = answer.Result
		}
		if params.Obj("_meta").Has(mcp.MetaKeyProtocolVersion) {
			body = withStatelessFields(method, body)
		}
		return &rawResult{body: body}, nil
	}
}

// withStatelessFields adds what the stateless revision requires of a result.
// It makes a copy, as requests share the body.
func withStatelessFields(method string, body *jsonval.Object) *jsonval.Object {
	body = body.Without()
	body.Set("resultType", "complete")
	if method != reply.CallTool && method != reply.GetPrompt {
		body.Set("ttlMs", 0)
		body.Set("cacheScope", "private")
	}
	return body
}

// rpcError returns the recorded error, or the one for a request that the log lacks.
func rpcError(r *reply.Reply) error {
	if r.Outcome != result.RPCError {
		return &jsonrpc.Error{Code: replay.CodeUnrecorded, Message: r.Problem}
	}
	err := &jsonrpc.Error{Code: r.Code(), Message: r.Text()}
	if data, ok := r.Error.Lookup("data"); ok {
		err.Data = jsonval.Marshal(data)
	}
	return err
}

// rawResult is a result that the SDK sends as it is.
type rawResult struct {
	mcp.ResultBase
	body *jsonval.Object
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return jsonval.Marshal(r.body), nil }
