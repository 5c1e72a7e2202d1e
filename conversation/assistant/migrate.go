package assistant

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"valet/conversation/assistant/completions"
	"valet/conversation/assistant/llm"
)

// historyV1 reads version 1: the length of an index, the index as JSON, each turn's messages as
// Chat Completions has them, each after a comma, and the text of each long result.
func (c *codec) historyV1() (s storedState, turns []turn) {
	var index struct {
		storedState
		Turns [][2]int64 // The time and the size of each.
		Long  []struct {
			longResult
			Size int64
		}
	}
	length := []byte(c.take(4))
	c.damaged = c.damaged || json.Unmarshal([]byte(c.take(int64(binary.BigEndian.Uint32(length)))), &index) != nil
	s = index.storedState
	for _, old := range index.Turns {
		messages, err := completions.ParseMessages([]byte("[" + strings.TrimPrefix(c.take(old[1]), ",") + "]"))
		c.damaged = c.damaged || err != nil
		t := turn{At: time.Unix(old[0], 0)}
		for _, m := range messages {
			t.Messages = append(t.Messages, message{Message: m})
		}
		turns = append(turns, t)
	}
	for _, old := range index.Long {
		old.Text = c.take(old.Size)
		s.Long = append(s.Long, old.longResult)
	}
	// It does not say which server wrote what, nor how many writes ran on a standing yes, or whether one failed.
	if len(turns) > 0 {
		s.Unattributed, s.Origins = true, []Origin{{}}
	}
	resolved := func(call openCall) bool { return strings.HasPrefix(call.Result, outcomeLabel) }
	closed := func(m message) bool { return m.Role == llm.Result && strings.HasPrefix(m.Text, outcomeLabel) }
	if slices.ContainsFunc(s.Progress.Open, resolved) ||
		len(turns) > 0 && slices.ContainsFunc(turns[len(turns)-1].Messages, closed) {
		s.Progress.Unasked = maxUnasked
	}
	return s, turns
}
