package assistant

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"valet/conversation/assistant/llm"
	"valet/conversation/interpret"
)

// Shown is a result that the user has seen and the model has not, such as a command's or a schedule's.
type Shown struct {
	Server, Tool string
	Name         string // Of a resource or a prompt, which has no Tool.
	Arguments    json.RawMessage
	Result       *interpret.Result
	Reads        bool // The tool is known only to read, even if its server is now down.
	First        int  // The number beside its first record, if they had numbers.
	Opened       bool // Result is just the record that the user has opened.
}

// addShown makes a past turn of it, which is trimmed like any other and counts as its server's words.
// It is no tool call, since providers want a model's signature on those.
func (h *History) addShown(s Shown, at time.Time) {
	f := findingOf(s.Result)
	note := "[From the bot] The user was shown the result of this call"
	if s.Opened {
		note = "[From the bot] The user opened this record, from the result of this call"
	} else if s.First > 0 {
		note += fmt.Sprintf(", with its records numbered from %d", s.First)
	}
	call := fmt.Sprintf("%s %s %s", s.Server, cmp.Or(s.Tool, s.Name), s.Arguments)
	f.note = note + ":\n" + fence(clip(scrub(call), maxIndexBytes)) + "\n" + f.note
	h.addSource(s.Server)
	h.addOrigin(s.Server, s.Tool, s.Reads)
	h.turns = append(h.turns, turn{At: at, Messages: []message{
		{llm.Message{Role: llm.User, Text: h.show(f, s.Server)}, s.Server},
		{Message: llm.Message{Role: llm.Assistant, Text: "Noted."}},
	}})
}
