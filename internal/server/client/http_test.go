package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/internal/testkit/rogue"
	"github.com/mcprove/mcprove/result"
)

// web serves rogue over HTTP. fault sees each request first, and returns true if it has answered.
func web(t *testing.T, fault func(w http.ResponseWriter, r *http.Request, msg *jsonval.Object) bool) string {
	t.Helper()
	server := &rogue.Server{}
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		msg := jsonval.AsObject(jsonval.Of(body))
		switch {
		case fault(w, r, msg):
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case !msg.Has("id"):
			w.WriteHeader(http.StatusAccepted)
		default:
			w.Header().Set("Content-Type", "application/json")
			server.Handle(body, func(line string) { fmt.Fprint(w, line) })
		}
	}))
}

func listen(t *testing.T, h http.Handler) string {
	s := httptest.NewServer(h)
	t.Cleanup(func() { s.CloseClientConnections(); s.Close() })
	return s.URL
}

func TestHTTPFaults(t *testing.T) {
	stream := func(w http.ResponseWriter, chunks ...string) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, chunk := range chunks {
			fmt.Fprint(w, chunk)
			w.(http.Flusher).Flush()
		}
	}
	var resumed atomic.Value
	c := open(t, address.Server{Address: web(t, func(w http.ResponseWriter, r *http.Request, msg *jsonval.Object) bool {
		answer := `{"jsonrpc":"2.0","id":` + jsonval.String(msg.Get("id")) + `,"result":{"content":[{"type":"text","text":"whole"}]}}`
		switch msg.Obj("params").Str("name") + r.Header.Get("Last-Event-ID") {
		case "500":
			http.Error(w, "database is down", http.StatusInternalServerError)
		case "400":
			http.Error(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"bad header"}}`, http.StatusBadRequest)
		case "html":
			fmt.Fprint(w, "<html>Welcome</html>")
		case "empty":
			w.WriteHeader(http.StatusAccepted)
		case "crlf":
			stream(w, ": hello\r\n\r\n", "data: not json\r\n\r\n", "event: mess", "age\r\ndata: "+answer[:17]+"\r", "\ndata:"+answer[17:]+"\r\n", "\r\n")
		case "cut":
			stream(w, "data: "+answer[:10])
		case "resume":
			resumed.Store(answer)
			stream(w, "id: again\nretry: 1\ndata:\n\n")
		case "again":
			stream(w, "id: 2\ndata: "+resumed.Load().(string)+"\n\n")
		case "drop":
			panic(http.ErrAbortHandler)
		case "huge":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.Repeat(" ", maxReply+1))
		case "stall":
			<-r.Context().Done()
		default:
			if r.Method == http.MethodGet { // a standalone stream that never even sends headers
				<-r.Context().Done()
			}
			return false
		}
		return true
	})})
	for name, want := range map[string]struct {
		outcome result.Outcome
		says    []string
	}{
		"500":    {result.Lost, []string{"HTTP 500", "database is down"}},
		"400":    {result.Lost, []string{"HTTP 400", "bad header"}},
		"html":   {result.Lost, []string{"not MCP", "Welcome"}},
		"empty":  {result.Lost, []string{"202"}},
		"crlf":   {result.Success, []string{"whole"}},
		"resume": {result.Success, []string{"whole"}},
		"cut":    {result.Lost, []string{"without a reply"}},
		"drop":   {result.Lost, []string{"HTTP request failed"}},
		"huge":   {result.Lost, []string{"limit of 80 MiB"}},
	} {
		expect(t, c, tool(name, ""), want.outcome, want.says...)
		works(t, c)
	}
	stall := tool("stall", "")
	go c.Call(t.Context(), stall) // it holds up no other call
	stall.Timeout = 100 * time.Millisecond
	expect(t, c, stall, result.Timeout)
	works(t, c)
}

func TestRedirects(t *testing.T) {
	var leaked atomic.Bool
	elsewhere := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { leaked.Store(true) }))
	url := web(t, func(w http.ResponseWriter, r *http.Request, _ *jsonval.Object) bool {
		switch r.URL.Path {
		case "/mcp":
			http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
		case "/moved":
			http.Redirect(w, r, "/mcp/", http.StatusMovedPermanently)
		case "/away":
			http.Redirect(w, r, elsewhere, http.StatusPermanentRedirect)
		case "/sse":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			return r.Header.Get("X-Key") != "redirect-test-key"
		}
		return true
	})
	headers := map[string]string{"X-Key": "redirect-test-key"}
	works(t, open(t, address.Server{Address: url + "/mcp", Headers: headers}))
	for at, want := range map[string]string{url + "/away": "points to " + elsewhere, url + "/moved": "301", "sse" + url[4:] + "/sse": "another origin"} {
		if _, err := Open(t.Context(), address.Server{Address: at, Headers: headers}, Options{}); err == nil || leaked.Load() {
			t.Errorf("%s: error %v, reached the other origin: %v", at, err, leaked.Load())
		} else {
			holds(t, err.Error(), want)
		}
	}
}

func TestExpiredSession(t *testing.T) {
	var session atomic.Int64
	var always atomic.Bool
	c := open(t, address.Server{Address: web(t, func(w http.ResponseWriter, r *http.Request, msg *jsonval.Object) bool {
		if msg.Str("method") == methodInitialize {
			w.Header().Set(sessionHeader, fmt.Sprint(session.Add(1)))
		}
		expired := msg.Str("method") == "tools/call" && (always.Load() || r.Header.Get(sessionHeader) != fmt.Sprint(session.Load()))
		if expired {
			w.WriteHeader(http.StatusNotFound)
		}
		return expired
	})})
	works(t, c)
	session.Add(1)
	works(t, c)
	holds(t, warnings(c), "no longer knew the session", "connected again")
	always.Store(true)
	before := session.Load()
	if expect(t, c, tool("echo", ""), result.Lost, "404"); session.Load() != before+1 {
		t.Errorf("it connected %d times for one call", session.Load()-before)
	}
}

func TestServerThatIsDown(t *testing.T) {
	s := httptest.NewServer(nil)
	s.Close()
	_, err := Open(t.Context(), address.Server{Address: s.URL}, Options{})
	holds(t, fmt.Sprint(err), "cannot reach the server", "is the server running", "add --start COMMAND")
	_, err = Open(t.Context(), address.Server{Address: listen(t, http.NotFoundHandler())}, Options{})
	holds(t, fmt.Sprint(err), "HTTP 404", "page not found")
}

// Every revision, on every transport that has it, against the official server.
func TestRevisionsAndTransports(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "official", Version: "1"}, &mcp.ServerOptions{Instructions: "Be brief."})
	input := jsonval.Obj("type", "object", "properties", jsonval.Obj("region", jsonval.Obj("type", "string", "x-mcp-header", "Region")))
	server.AddTool(&mcp.Tool{Name: "where", InputSchema: jsonval.Marshal(input)}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(req.Params.Arguments)}}}, nil
	})
	get := func(*http.Request) *mcp.Server { return server }
	inMemory := func(ctx context.Context) (mcp.Transport, error) {
		ours, theirs := mcp.NewInMemoryTransports()
		_, err := server.Connect(ctx, theirs, nil)
		return ours, err
	}
	for name, c := range map[string]struct {
		server address.Server
		newest string
	}{
		"stateless":    {address.Server{Address: listen(t, mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true}))}, modern},
		"stateful":     {address.Server{Address: listen(t, mcp.NewStreamableHTTPHandler(get, nil))}, legacy},
		"SSE fallback": {address.Server{Address: listen(t, mcp.NewSSEHandler(get, nil))}, legacy},
		"in memory":    {address.Server{Dial: inMemory}, modern},
	} {
		for _, pinned := range append([]string{""}, address.Protocols...) {
			c.server.Protocol = pinned
			if pinned > c.newest {
				continue
			}
			client := open(t, c.server)
			expect(t, client, tool("where", `{"region":"eu"}`), result.Success, `"eu"`)
			expect(t, client, tool("nowhere", ""), result.RPCError, "-32602")
			cat, err := client.Catalog(t.Context())
			if err != nil || cat.Protocol != max(pinned, map[bool]string{true: c.newest}[pinned == ""]) || cat.Info.Str("name") != "official" || cat.Instructions != "Be brief." || warnings(client) != "" {
				t.Errorf("%s, %q: %+v, %v, %s", name, pinned, cat, err, warnings(client))
			}
			client.Close()
		}
	}
}
