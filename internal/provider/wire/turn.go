package wire

import (
	"strings"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/model"
)

// PlainReply returns an earlier answer as a message that all the APIs take, or nil if it
// has calls and must go back as it came. A recorded answer may have nothing but its
// text, and the APIs refuse an empty one.
func PlainReply(answer *model.Answer) *jsonval.Object {
	switch {
	case len(answer.Calls) > 0:
		return nil
	case strings.TrimSpace(answer.Text) == "":
		return jsonval.Obj("role", "assistant", "content", "(no text)")
	}
	return jsonval.Obj("role", "assistant", "content", answer.Text)
}

var thinking = text.Pattern(`(?s)<think>.*?</think>`)

// WithoutThinking returns an answer's text less the thinking that some models write into it.
func WithoutThinking(said string) string { return thinking().ReplaceAllString(said, "") }
