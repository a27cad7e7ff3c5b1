package client

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/protocol/reply"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/result"
)

// The limits on one list, over all its pages.
const (
	maxPages     = 10_000
	maxListBytes = 128 << 20
)

// toolList is the result of listing the tools. Once currentTools has returned it, it does not change.
type toolList struct {
	catalog *catalog.Catalog
	err     error
	fetched time.Time
	life    time.Duration            // for which the server says that it stays fresh
	byName  map[string]*catalog.Tool // the first of each name
}

// currentTools lists the tools on first use, and again when they may have
// changed. If a later listing fails, the earlier one stands.
func (c *Client) currentTools(ctx context.Context) *toolList {
	c.toolsMu.Lock()
	defer c.toolsMu.Unlock()
	stale := c.toolsStale.Swap(false)
	switch {
	case c.tools == nil:
		c.tools = c.listTools(ctx)
		c.tools.err = c.withExitLog(ctx, c.tools.err)
	case c.tools.err != nil && c.tools.catalog.Protocol == "": // there was no connection
		c.tools = c.listTools(ctx)
	case c.tools.err != nil:
		// A server that cannot list its tools is not asked again: it might crash again.
	case stale:
		fresh := c.listTools(ctx)
		if fresh.err == nil {
			c.tools = fresh
		}
	}
	if l := c.tools; l.byName == nil {
		l.byName = map[string]*catalog.Tool{}
		for _, t := range l.catalog.Tools {
			l.byName[t.Name] = cmp.Or(l.byName[t.Name], t)
		}
	}
	return c.tools
}

// Catalog returns the server's identity and its current tools. With an error
// it still returns what is known.
func (c *Client) Catalog(ctx context.Context) (*catalog.Catalog, error) {
	l := c.currentTools(ctx)
	return l.catalog, l.err
}

// Tool returns the server's current tool of that name, or nil.
func (c *Client) Tool(ctx context.Context, name string) *catalog.Tool {
	return c.currentTools(ctx).byName[name]
}

func (c *Client) listTools(ctx context.Context) *toolList {
	cat := &catalog.Catalog{}
	conn, err := c.current(ctx)
	if err != nil {
		return &toolList{catalog: cat, err: err}
	}
	c.toolsStale.Store(false) // reconnecting sets it, and the list below is of the new connection
	cat.Info = cmp.Or(conn.hello.Obj("_meta").Obj(mcp.MetaKeyServerInfo), conn.hello.Obj("serverInfo"))
	cat.Protocol = conn.protocol
	cat.Instructions = conn.hello.Str("instructions")
	cat.Capabilities = conn.hello.Obj("capabilities")
	items, life, err := c.list(ctx, Request{Method: methodListTools}, cat, nil)
	cat.AddTools(items)
	if !cat.Capabilities.Has("tools") && len(items) == 0 {
		err = nil // it promised none
	}
	return &toolList{catalog: cat, err: err, fetched: time.Now(), life: life}
}

// withExitLog adds a child's stderr to the failure of the first tool list. It
// ends the child, as some log only as they leave. No tool has been called yet,
// so the next request loses nothing by starting it again.
func (c *Client) withExitLog(ctx context.Context, err error) error {
	c.connMu.Lock()
	defer c.connMu.Unlock()
	conn := c.conn
	if err == nil || ctx.Err() != nil || conn == nil || conn.stdio == nil {
		return err
	}
	c.disconnect(c.Grace)
	return conn.withStderr(err)
}

// List returns the entries of all pages of a list, and adds to cat's warnings.
// An error comes with what the server has logged.
func (c *Client) List(ctx context.Context, method string, cat *catalog.Catalog) ([]any, error) {
	items, _, err := c.list(ctx, Request{Method: method}, cat, nil)
	c.connMu.Lock()
	defer c.connMu.Unlock()
	if err != nil && c.conn != nil {
		err = c.conn.withStderr(err)
	}
	return items, err
}

// CallList is Call for a list. Its reply holds the entries of all pages, or is that of the page that failed.
func (c *Client) CallList(ctx context.Context, req Request) *reply.Reply {
	var faults catalog.Catalog
	var first, last *reply.Reply
	var duration time.Duration
	var noise []string
	items, _, err := c.list(ctx, req, &faults, func(page *reply.Reply) {
		first = cmp.Or(first, page)
		last = page
		duration += page.Duration
		noise = append(noise, page.Noise...)
	})
	for _, w := range faults.Warnings {
		c.warn(w.Code, w.Message)
	}
	switch {
	case first.Outcome != result.Success:
		return first
	case err != nil && last.Outcome != result.Success:
		return last
	case err != nil:
		return reply.Failed(req.Method, result.Malformed, err.Error(), "")
	}
	whole := first.WithItems(items)
	whole.Duration = duration
	whole.Noise = noise
	return whole
}

// list also returns the shortest ttlMs of the pages. observe, which may be nil, gets the reply to each.
func (c *Client) list(
	ctx context.Context, req Request, cat *catalog.Catalog, observe func(*reply.Reply),
) (items []any, life time.Duration, _ error) {
	method := req.Method
	var firstPage string // its entries, as JSON
	var size int
	params := req.Params.Without()
	seen := map[string]bool{} // cursors
	for page := 1; ; page++ {
		req.Params = params
		r := c.Call(ctx, req)
		if observe != nil {
			observe(r)
		}
		cursor, more := r.Result.Get("nextCursor").(string)
		// Some servers end with an empty cursor, and answer it with an error or the first page.
		if params.Get("cursor") == "" && (r.IsError() || jsonval.String(r.Items()) == firstPage) {
			cat.Warn(catalog.BadCursor, "%s ends with an empty nextCursor, which sends clients back for duplicates; "+
				"leave the key out on the last page", method)
			return items, life, nil
		}
		if r.Code() == jsonrpc.CodeMethodNotFound && method == "resources/templates/list" {
			return items, life, nil
		}
		if err := r.Err(); err != nil {
			return items, life, fmt.Errorf("%s failed: %w", method, err)
		}
		if page == 1 && more {
			firstPage = jsonval.String(r.Items())
		}
		items = append(items, r.Items()...)
		size += r.Bytes
		if ttl := milliseconds(r.Result.Get("ttlMs")); page == 1 || ttl < life {
			life = ttl
		}
		switch {
		case !more:
			return items, life, nil
		case seen[cursor]:
			cat.Warn(catalog.BadCursor, "%s repeats the cursor %q, so mcprove stopped there",
				method, text.Clip(cursor, 60))
			return items, life, nil
		case page == maxPages || size > maxListBytes:
			return nil, 0, fmt.Errorf("%s does not end within the limit of %d pages or %d MiB",
				method, maxPages, maxListBytes>>20)
		}
		seen[cursor] = true
		params = params.Without()
		params.Set("cursor", cursor)
	}
}

// Describe returns all that the server offers: tools, resources and prompts.
func (c *Client) Describe(ctx context.Context) (*catalog.Catalog, error) {
	tools, err := c.Catalog(ctx)
	if err != nil || !c.Live() {
		return tools, err
	}
	cat := *tools
	for _, l := range []struct {
		capability, method string
		into               *[]*jsonval.Object
	}{
		{"resources", "resources/list", &cat.Resources},
		{"resources", "resources/templates/list", &cat.ResourceTemplates},
		{"prompts", "prompts/list", &cat.Prompts},
	} {
		if !cat.Capabilities.Has(l.capability) {
			continue
		}
		items, err := c.List(ctx, l.method, &cat)
		if err != nil {
			cat.Warn(catalog.ListFailed, "%v", err)
		}
		for _, item := range items {
			if entry := jsonval.AsObject(item); entry != nil {
				*l.into = append(*l.into, entry)
			}
		}
	}
	return &cat, ctx.Err()
}

// Describe connects to a server, or reads its description file, and returns
// all that it offers. The catalog's warnings include the client's.
func Describe(ctx context.Context, server address.Server, opts Options) (*catalog.Catalog, error) {
	c, err := Open(ctx, server, opts)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	cat, err := c.Describe(ctx)
	if err != nil {
		return nil, err
	}
	cat.Warnings = append(cat.Warnings, c.Warnings()...)
	return cat, nil
}
