package client

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"pgregory.net/rapid"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/protocol/catalog"
	"github.com/mcprove/mcprove/internal/server/address"
	"github.com/mcprove/mcprove/internal/testkit/seeded"
	"github.com/mcprove/mcprove/result"
)

func TestStartFailures(t *testing.T) {
	for _, c := range []struct {
		server  address.Server
		timeout time.Duration
		want    []string
	}{
		{address.Server{Address: "rogue fail"}, 0, []string{"did not start", "exit status 3", "DATABASE_URL is not set"}},
		{address.Server{Address: "no-such-program x"}, 0, []string{`"no-such-program" is not on PATH`}},
		{address.Server{Address: "rogue ignore-discover odd-revision"}, 0, []string{"1999-01-01"}},
		{address.Server{Address: "./missing.py"}, 0, []string{"does not exist"}},
		{address.Server{Address: "rogue", Dir: "nowhere"}, 0, []string{"working directory nowhere"}},
		{address.Server{Address: "rogue mute"}, 200 * time.Millisecond, []string{"no answer to the handshake within 200ms"}},
		{address.Server{Address: "rogue", Protocol: modern}, 0, []string{"does not speak the revision 2026-07-28", "offers 2025-06-18"}},
		{address.Server{Address: "rogue", Env: []string{"MCPROVE_TEST_UNSET"}}, 0, []string{"MCPROVE_TEST_UNSET is not set"}},
	} {
		if _, err := Open(t.Context(), c.server, Options{Timeout: c.timeout}); err == nil {
			t.Errorf("%s started", c.server.Address)
		} else {
			holds(t, err.Error(), c.want...)
		}
	}
}

func TestHandshakes(t *testing.T) {
	for faults, want := range map[string]string{
		"": "2025-06-18", "ignore-discover": "2025-06-18", "exit-on-discover": "2025-06-18",
		"modern": modern, "modern slow": modern, "modern late-discover": modern,
	} {
		t.Run(faults, func(t *testing.T) {
			t.Parallel()
			c := start(t, strings.Fields(faults)...)
			works(t, c)
			if cat, _ := c.Catalog(t.Context()); cat.Protocol != want || warnings(c) != "" {
				t.Errorf("revision %s, want %s; warnings: %s", cat.Protocol, want, warnings(c))
			}
		})
	}
}

func TestNoiseIsQuotedAndPassedOver(t *testing.T) {
	c := start(t, "banner")
	expect(t, c, tool("line", `{"text":"Working...{\"jsonrpc\":\"2.0\",\"id\":ID,\"result\":{\"content\":[]}}"}`), result.Success)
	holds(t, warnings(c), "3 lines to stdout", "Rogue server v1 ready", `"msg":"listening"`, "Working...  (during line)")
}

func TestFloodedStderrKeepsItsTail(t *testing.T) {
	c := start(t)
	expect(t, c, tool("flood", ""), result.Success)
	if r := expect(t, c, tool("crash", ""), result.Lost, "the last line", "out of cheese"); len(r.Detail) > 4000 {
		t.Errorf("the tail has %d bytes", len(r.Detail))
	}
}

func TestRecovery(t *testing.T) {
	brief := func(req Request) Request { req.Timeout = 200 * time.Millisecond; return req }
	for name, c := range map[string]struct {
		req     Request
		outcome result.Outcome
		says    string
		warns   string
	}{
		"crash":         {tool("crash", ""), result.Lost, "exit status 7", ""},
		"closed stdout": {tool("close", ""), result.Lost, "closed its stdout", ""},
		"hang":          {brief(tool("hang", "")), result.Timeout, "no reply within 200ms", ""},
		"deaf":          {brief(tool("wedge", "")), result.Timeout, "no reply", "stopped answering"},
		"exit after":    {tool("quit", ""), result.Success, "bye", "exit status 0"},
		"too large":     {tool("big", `{"n":81}`), result.Lost, "limit of 80 MiB", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := start(t)
			expect(t, client, c.req, c.outcome, c.says)
			works(t, client)
			if got := warnings(client); !strings.Contains(got, c.warns) || c.warns == "" && got != "" {
				t.Errorf("warnings: %q, want %q", got, c.warns)
			}
		})
	}
}

func TestTimeoutCancelsTheRequest(t *testing.T) {
	c := start(t)
	req := tool("hang", "")
	req.Timeout = 50 * time.Millisecond
	expect(t, c, req, result.Timeout)
	expect(t, c, tool("sleep", `{"n":100}`), result.Success)
	expect(t, c, tool("cancelled", ""), result.Success, "1")
}

func TestWriteToAServerThatStoppedReading(t *testing.T) {
	c := start(t)
	works(t, c)
	go c.Call(t.Context(), tool("wedge", ""))
	time.Sleep(100 * time.Millisecond)
	req := ToolCall("hang", jsonval.Obj("text", strings.Repeat("x", 4<<20)))
	req.Timeout = 200 * time.Millisecond
	expect(t, c, req, result.Timeout)
	works(t, c)
}

// A request that is larger than the pipe goes in parts, and no other may come between them.
func TestLargeAndSmallRequestsAtOnce(t *testing.T) {
	c := start(t)
	var calls sync.WaitGroup
	for _, size := range []int{1, 1, 1, 300 << 10} {
		calls.Go(func() {
			for range 40 {
				req := ToolCall("sleep", jsonval.Obj("n", 0, "text", strings.Repeat("x", size)))
				req.Timeout = 5 * time.Second
				if r := c.Call(t.Context(), req); r.Outcome != result.Success {
					t.Errorf("%d bytes: %s", size, r.Summary())
					return
				}
			}
		})
	}
	calls.Wait()
}

func TestMalformedReplies(t *testing.T) {
	c := start(t)
	for line, want := range map[string]string{
		`"result":{}`:               "result.content is missing",
		`"result":null`:             "result is null",
		`"result":{"content":null}`: "result.content is null",
		`"result":{"content":[{"type":"text","text":5}]}`:                     "result.content[0].text is 5",
		`"result":{"content":[{"type":"video"}]}`:                             `type is "video"`,
		`"result":{"content":[{"type":"image","data":"?","mimeType":"a/b"}]}`: "must be base64",
		`"result":{"content":[],"isError":"yes"}`:                             "result.isError",
		`"result":{"content":[],"structuredContent":{"x":NaN}}`:               "not JSON",
		`"error":"it broke"`: `error is "it broke"`,
		`"result":{"content":[]},"error":{"code":1,"message":"and this, too"}`: "beside an error",
		`"other":1`: "neither",
	} {
		expect(t, c, ToolCall("line", jsonval.Obj("text", `{"jsonrpc":"2.0","id":ID,`+line+`}`)), result.Malformed, want)
	}
	deep := `{"result":{"content":[],"structuredContent":{"a":` + strings.Repeat("[", 1500) + strings.Repeat("]", 1500) + `}}}`
	expect(t, c, tool("raw", deep), result.Malformed, "limit of 1000 levels")
	works(t, c)
}

func TestTheWireIsTheTruth(t *testing.T) {
	c := start(t)
	const exact = `{"z":9007199254740993,"a":1.10,"big":1e400}`
	r := expect(t, c, tool("raw", `{"result":{"content":[],"structuredContent":`+exact+`,"unknown":true}}`), result.Success)
	if got := jsonval.String(r.Value()); got != exact || !r.Result.Bool("unknown") {
		t.Errorf("got %s", jsonval.String(r.Result))
	}
	expect(t, c, tool("wire", ""), result.Success, `"arguments":{}`)
	expect(t, c, tool("hello", ""), result.Success, `"capabilities":{}`)
	for _, code := range []string{"-32003", "-32004", "-32005"} { // the SDK gives these its own meanings
		expect(t, c, ToolCall("line", jsonval.Obj("text", `{"jsonrpc":"2.0","id":ID,"error":{"code":`+code+`,"message":"m"}}`)), result.RPCError, code)
	}
	expect(t, c, ToolCall("line", jsonval.Obj("text", `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"m"}}`)), result.Malformed, "-32700")
	if r := expect(t, c, tool("big", `{"n":20}`), result.Success); len(r.Text()) != 20<<20 {
		t.Errorf("read %d bytes", len(r.Text()))
	}
}

func TestLists(t *testing.T) {
	for faults, c := range map[string]struct{ names, says string }{
		"repeat-cursor":            {"echo typed", `repeats the cursor "again"`},
		"empty-cursor":             {"echo typed", "empty nextCursor"},
		"empty-cursor second-page": {"echo typed last", ""},
		"broken-schema":            {"broken odd echo typed", "entry without a name: 7"},
		"null-list":                {"", "malformed reply: result.tools is null"},
		"endless-list":             {"", "limit of 10000 pages"},
	} {
		cat, err := start(t, strings.Fields(faults)...).Catalog(t.Context())
		said := strings.Join(catalog.Messages(cat.Warnings), "\n")
		if err != nil {
			said = err.Error()
		}
		if got := strings.Join(cat.Names(), " "); got != c.names || (err != nil) != (c.names == "") {
			t.Errorf("%s: tools %q, error %v", faults, got, err)
		}
		holds(t, said, c.says)
		if faults == "repeat-cursor" {
			holds(t, said, `"echo" is listed more than once`)
		}
	}
}

func TestEnvironment(t *testing.T) {
	for name, value := range map[string]string{"PLAIN_SETTING": "plain", "ANTHROPIC_API_KEY": "not-a-real-key", "PASSED_ON": "yes", "LANG": "C"} {
		t.Setenv(name, value)
	}
	for _, c := range []struct {
		server address.Server
		want   map[string]string
	}{
		{address.Server{Env: []string{"PASSED_ON", "SUM=a=b"}}, map[string]string{"PLAIN_SETTING": "", "ANTHROPIC_API_KEY": "", "PASSED_ON": "yes", "SUM": "a=b", "LANG": "C"}},
		{address.Server{InheritEnv: true}, map[string]string{"PLAIN_SETTING": "plain", "ANTHROPIC_API_KEY": ""}},
		{address.Server{Env: []string{"ANTHROPIC_API_KEY"}}, map[string]string{"ANTHROPIC_API_KEY": "not-a-real-key"}},
	} {
		c.server.Address = "rogue"
		client := open(t, c.server)
		for name, want := range c.want {
			if got := client.Call(t.Context(), ToolCall("env", jsonval.Obj("name", name))).Text(); got != want {
				t.Errorf("%+v: %s is %q, want %q", c.server, name, got, want)
			}
		}
	}
}

// However the bytes arrive, and whatever noise lies between, each request gets its own result.
func TestFramingProperty(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var stream bytes.Buffer
		tap := quietTap()
		var exchanges []*exchange
		texts := rapid.SliceOfN(rapid.String(), 1, 6).Draw(t, "texts")
		for i, text := range texts {
			_, ex := newExchange(t.Context(), "m", nil)
			tap.expect(ex, makeID(float64(i+1)))
			exchanges = append(exchanges, ex)
			stream.WriteString(rapid.StringMatching(`([a-z {\["]*\n)*[a-z ]*`).Draw(t, "noise"))
			stream.Write(jsonval.Marshal(jsonval.Obj("jsonrpc", "2.0", "id", i+1, "result", text)))
			stream.WriteString(rapid.SampledFrom([]string{"\n", "\r\n", "\n\n"}).Draw(t, "end"))
		}
		drain(tap, bufio.NewReaderSize(iotest.HalfReader(&stream), 16))
		for i, ex := range exchanges {
			if ex.result != texts[i] {
				t.Fatalf("request %d got %q, want %q", i+1, ex.result, texts[i])
			}
		}
	})
}

func quietTap() *tap {
	return &tap{warn: func(catalog.Code, string) {}, noise: func([]byte) {}, inbound: func(*jsonval.Object, []byte) {}}
}

func drain(t *tap, r *bufio.Reader) (responses []*jsonrpc.Response, read []byte) {
	for {
		line, err := readLine(r, 1<<20)
		read = append(read, line...)
		responses = append(responses, t.receive(line, nil)...)
		if err != nil {
			return responses, read
		}
	}
}

func FuzzFraming(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"inputSchema":{"x-mcp-header":1}}]}}` + "\n", `hi{"jsonrpc":"2.0","id":1,"result":1}`,
		`[{"jsonrpc":"2.0","id":"1","error":{}},3]`, `{"jsonrpc":"2.0","id":1,"result":NaN}`, "id: 4\r\ndata: {\"id\":1,\r\ndata: \"result\":2}\r\n\r\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fresh := func() (*tap, *exchange) {
			tap := quietTap()
			_, ex := newExchange(t.Context(), methodListTools, nil)
			tap.expect(ex, makeID(1.0))
			return tap, ex
		}
		tap, ex := fresh()
		responses, read := drain(tap, bufio.NewReaderSize(bytes.NewReader(data), 16))
		if len(data) < 1<<20 && !slices.Equal(read, data) {
			t.Fatal("bytes were lost")
		}
		if len(responses) > 1 || len(responses) == 1 && !ex.finished() {
			t.Fatalf("%d responses to one request", len(responses))
		}
		if ex.finished() {
			ex.reply(methodListTools).Summary()
		}
		tap, ex = fresh()
		filter := &eventFilter{in: bufio.NewReader(bytes.NewReader(data)), tap: tap, via: ex, ended: func(error) {}}
		if _, err := io.ReadAll(filter); err != nil && !errors.Is(err, errTooLarge) {
			t.Fatal(err)
		}
	})
}
