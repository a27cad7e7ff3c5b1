package trial

import (
	"strings"

	"github.com/mcprove/mcprove/internal/format/suite"
	"github.com/mcprove/mcprove/model"
	"github.com/mcprove/mcprove/scenario"
)

// Opening returns the request with which a trial of a scenario would begin, and whether
// it says that the conversation may go on.
func (at Slot) Opening(s *scenario.Scenario) (req *model.Request, continues bool) {
	c := newConversation(at, termsOf(s))
	c.say(s.Prompts[at.Phrasing])
	return c.request(), c.continues()
}

// Replies returns how often a model replies in a trial: if it hits with one call in
// each reply and one search for each message, and if it uses all that it may.
func Replies(s *scenario.Scenario, toolSearch bool) (least, most int) {
	terms := termsOf(s)
	for _, e := range suite.Expectations(s) {
		replies := max(len(e.Calls), len(e.Sequence), min(len(e.Tools), 1))
		if terms.whole || replies == 0 {
			replies++
		}
		least += min(replies, terms.maxReplies)
		most += terms.maxReplies
		if toolSearch {
			least++
			most += maxSearches
		}
	}
	return least, most
}

// TypicalJudging returns a request as large as one to a judge usually is.
func TypicalJudging() *model.Request {
	const transcriptBytes = 2000
	return &model.Request{System: judgeRole, Prompt: judgeQuestion + strings.Repeat(" ", transcriptBytes)}
}
