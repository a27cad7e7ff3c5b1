package trial

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/secret"
	"github.com/mcprove/mcprove/internal/provider/wire"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/result"
)

// terms are the conditions of one conversation.
type terms struct {
	// system stands between the run's system prompt and the servers' instructions.
	system string
	// offer holds name patterns of the server's tools that the model gets. Nil is all.
	offer []string
	// maxReplies is how often the model may reply to each message of the user. Searches do not count.
	maxReplies int
	// followUps is set if the user may speak again.
	followUps bool
	// whole is set if the conversation goes on after the model has done what is expected.
	whole bool

	// answer gets the result of a call to a tool that the model has, or nil if nothing may answer it.
	answer func(ctx context.Context, call model.Call) (*model.Result, error)

	secrets secret.Scope
	// scratch is the server's scratch folder, which recorded answers must not depend on.
	scratch string
}

// modelReply is one reply of a model, less its searches.
type modelReply struct {
	text  string
	calls []modelCall
	// recorded is set for a reused answer, from which secrets have been redacted.
	recorded bool
}

// modelCall is a call, and how it stands to the tools that the model had.
type modelCall struct {
	model.Call
	// unknown is set if the model was offered no such tool.
	unknown bool
	// unloaded is set if the model had not loaded the tool yet. It gets an error, as in a client.
	unloaded bool
}

// ending is why a turn ended.
type ending int

const (
	// finished is a reply without a call.
	finished ending = iota
	// stopped is the wish of the turn's watcher.
	stopped
	outOfReplies
	// outOfSearches and leftUnanswered end the conversation too.
	outOfSearches
	leftUnanswered
)

// maxSearches bounds the replies to one message that only search.
const maxSearches = 10

// conversation is one trial's exchange with a model. It scores nothing. Its
// methods are for one goroutine.
type conversation struct {
	at    Slot
	terms terms
	tools *toolbox

	prompt string
	turns  []model.Turn
	// pending holds the calls of the last turn until they are answered.
	pending []pendingCall

	transcript []result.Message
	recorded   string
	unanswered string
}

type pendingCall struct {
	modelCall
	// own is the result of a call that never reaches the server.
	own *model.Result
	// entry is its index in the transcript.
	entry int
}

func newConversation(at Slot, terms terms) *conversation {
	return &conversation{at: at, terms: terms, tools: newToolbox(at, terms.offer)}
}

// turn sends a message of the user, and answers the model's calls until it has
// finished. watch sees each reply before its calls are answered. The calls
// of a reply that ends the turn wait for the next turn, or for answerCalls.
func (c *conversation) turn(ctx context.Context, prompt string, watch func(modelReply) (stop bool)) (ending, error) {
	answered, err := c.answerCalls(ctx)
	if !answered {
		return leftUnanswered, err
	}
	c.say(prompt)
	for replies, searches := 0, 0; ; {
		reply, err := c.ask(ctx)
		if err != nil {
			return stopped, err
		}
		onlySearched := len(reply.calls) == 0 && len(c.pending) > 0
		stop := false
		if onlySearched {
			searches++
		} else {
			replies++
			stop = watch(reply)
		}
		switch {
		case len(c.pending) == 0:
			return finished, nil
		case stop:
			return stopped, nil
		case replies == c.terms.maxReplies:
			return outOfReplies, nil
		case searches > maxSearches:
			return outOfSearches, nil
		}
		answered, err := c.answerCalls(ctx)
		if !answered {
			return leftUnanswered, err
		}
	}
}

func (c *conversation) say(prompt string) {
	if len(c.turns) == 0 {
		c.prompt = prompt
	} else {
		c.turns[len(c.turns)-1].FollowUp = prompt
	}
	c.transcript = append(c.transcript, result.Message{Role: result.RoleUser, Text: prompt})
}

func (c *conversation) request() *model.Request {
	req := c.at.Request(c.terms.system, c.prompt)
	req.System = paragraphs(req.System, c.tools.announcement)
	req.Tools = c.tools.shown()
	req.Turns = slices.Clone(c.turns) // a model may keep the request that it was given
	return req
}

func (c *conversation) continues() bool {
	return c.terms.maxReplies != 1 || c.terms.followUps || c.tools.searchTool != ""
}

// ask gets the model's next reply, and makes its searches.
func (c *conversation) ask(ctx context.Context) (modelReply, error) {
	hints := wire.HintsOf(ctx)
	hints.Continues = c.continues()
	hints.FollowUps = c.terms.followUps
	hints.Whole = c.terms.whole
	hints.SearchTool = c.tools.searchTool
	hints.Secrets = c.terms.secrets
	hints.Scratch = c.terms.scratch
	answer, err := c.at.Model.Ask(wire.WithHints(ctx, hints), c.request())
	if err != nil {
		return modelReply{}, err
	}
	c.turns = append(c.turns, model.Turn{Answer: answer})
	c.recorded = cmp.Or(c.recorded, answer.Recorded)
	if answer.Text != "" {
		c.transcript = append(c.transcript, result.Message{Role: result.RoleModel, Text: answer.Text})
	}

	// A search does not count for the calls beside it, which were written without its result.
	for _, call := range answer.Calls {
		c.pending = append(c.pending, pendingCall{modelCall: c.tools.classify(call)})
	}
	reply := modelReply{text: answer.Text, recorded: answer.Recorded != ""}
	for i := range c.pending {
		call := &c.pending[i]
		call.entry = len(c.transcript)
		if c.tools.isSearch(call.Name) {
			c.search(call)
			continue
		}
		if call.unloaded {
			call.own = c.tools.refuseUnloaded(call.Name)
		}
		reply.calls = append(reply.calls, call.modelCall)
		c.transcript = append(c.transcript, result.Message{
			Role:       result.RoleCall,
			Tool:       cmp.Or(call.Name, brokenCall),
			Arguments:  compact(call.Arguments),
			Unanswered: true,
		})
	}
	return reply, nil
}

func (c *conversation) search(call *pendingCall) {
	query := queryIn(call.Arguments)
	found, said := c.tools.search(query)
	call.own = said
	c.transcript = append(c.transcript, result.Message{Role: result.RoleSearch, Text: query, Found: found})
}

func compact(arguments string) string {
	if value, err := jsonval.Parse([]byte(arguments)); err == nil {
		return jsonval.String(value)
	}
	return arguments
}

// answerCalls answers the calls that are waiting, and reports whether all had an answer.
func (c *conversation) answerCalls(ctx context.Context) (bool, error) {
	if c.unanswered != "" {
		return false, nil
	}
	for _, call := range c.pending {
		said, err := c.answer(ctx, call)
		if said == nil {
			c.unanswered = cmp.Or(call.Name, brokenCall)
			return false, err
		}
		turn := &c.turns[len(c.turns)-1]
		turn.Results = append(turn.Results, *said)
		if entry := &c.transcript[call.entry]; entry.Role == result.RoleCall {
			entry.Text = said.Text
			entry.IsError = said.IsError
			entry.Unanswered = false
		}
	}
	c.pending = nil
	return true, nil
}

func (c *conversation) answer(ctx context.Context, call pendingCall) (*model.Result, error) {
	if call.own != nil || call.unknown {
		return call.own, nil
	}
	return c.terms.answer(ctx, call.Call)
}

// trial returns the conversation as a trial without a score.
func (c *conversation) trial() result.Trial {
	trial := result.Trial{Recorded: c.recorded}
	if len(c.turns) > 0 {
		trial.Text = secret.Clip(c.turns[len(c.turns)-1].Answer.Text, 300)
	}
	for _, m := range c.transcript {
		m = clipped(m)
		trial.Transcript = append(trial.Transcript, m)
		if m.Role == result.RoleCall {
			trial.Calls = append(trial.Calls, result.Call{Tool: m.Tool, Arguments: m.Arguments})
		}
	}
	return trial
}

// clipped returns an entry as a result holds it.
func clipped(m result.Message) result.Message {
	m.Text = secret.Clip(m.Text, 2000)
	m.Arguments = secret.Clip(m.Arguments, 2000)
	return m
}
