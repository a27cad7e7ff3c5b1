package provider_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/internal/testkit/fakeapi"
	"github.com/mcprove/mcprove/model"
)

func TestBrokenCallIsAnAnswer(t *testing.T) {
	const chat = "ollama/test"
	for _, c := range []struct {
		model  string
		status int
		body   string
	}{
		{chat, 200, `{"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL","message":{}}]}`},
		{chat, 200, `{"choices":[{"finish_reason":"malformed_function_call"}]}`},
		{chat, 200, `{"choices":[{"finish_reason":"UNEXPECTED_TOOL_CALL","message":{"content":"Here"}}]}`},
		{chat, 200, `{"choices":[{"finish_reason":"error","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`},
		{chat, 200, `{"choices":[{"finish_reason":"error","error":{"message":"Tool call validation failed"}}]}`},
		{chat, 500, `{"error":"error parsing tool call: raw='{', err=unexpected end of JSON input"}`},
		{chat, 500, `{"error":{"message":"XML syntax error on line 3: unexpected EOF"}}`},
		{chat, 500, `{"error":{"message":"expected element type \u003cfunction\u003e but have \u003cparameter\u003e"}}`},
		{chat, 500, `{"error":{"code":500,"message":"Failed to parse tool call arguments as JSON: parse error"}}`},
		{chat, 500, `{"error":{"code":500,"message":"Failed to parse input at pos 12: <tool_call>"}}`},
		{chat, 400, `{"error":{"message":"Not in request.tools","code":"tool_use_failed","failed_generation":"<f>"}}`},
		{"gpt-test", 500, `{"error":{"message":"The model produced invalid content.","type":"model_error"}}`},
		{"gpt-test", 200, `{"status":"failed","error":{"code":"tool_use_failed","message":"no"}}`},
		{provider.Default, 200, `{"stop_reason":"malformed_tool_use","content":[]}`},
		{provider.Default, 500, `{"type":"error","error":{"message":"error parsing tool call: invalid character"}}`},
	} {
		serve(t, &fakeapi.Server{Answer: func(*fakeapi.Request) fakeapi.Reply {
			return fakeapi.Reply{Status: c.status, Body: c.body, RetryAfter: "0"}
		}})
		pool := provider.NewPool(connect(t, c.model, nil), nil, provider.Limits{})
		ctx, booked := provider.Booked(t.Context())
		answer, err := pool.Ask(ctx, &model.Request{Tools: tools, Prompt: "hi"})
		spent := booked()
		if err != nil || len(answer.Calls) != 1 || !wire.IsBroken(answer.Calls[0]) || spent.Requests != 1 || spent.Failed != 0 {
			t.Errorf("%s: got %+v, %v after %+v", c.body, answer, err, spent)
		}
	}
}

func TestOnlyAnOutageStopsThePool(t *testing.T) {
	crash := wire.Errorf(wire.Transient, "HTTP 500")
	crash.MaybePrompt = true
	for _, c := range []struct {
		err     error
		prompts int
		stops   bool
	}{
		{wire.Errorf(wire.Rejected, "no"), 20, false},
		{crash, 2, false},
		{crash, 3, true},
		{wire.Errorf(wire.Transient, "connection refused"), 1, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			pool := provider.NewPool(model.Func(func(_ context.Context, req *model.Request) (*model.Answer, error) {
				if req.Prompt == "fine" {
					return &model.Answer{}, nil
				}
				return nil, c.err
			}), nil, provider.Limits{})
			for i := range 10 * c.prompts {
				_, _ = pool.Ask(t.Context(), &model.Request{Prompt: fmt.Sprint(i / 10)})
			}
			if _, err := pool.Ask(t.Context(), &model.Request{Prompt: "fine"}); (err != nil) != c.stops {
				t.Errorf("after %d prompts failed with %v, another got %v", c.prompts, c.err, err)
			}
		})
	}
}
