package assistant

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"valet/conversation/assistant/completions"
	"valet/conversation/assistant/llm"
)

// A stored History is this byte, and then a storedHistory as JSON.
const storedVersion = 2

type storedHistory struct {
	ReadOnly     bool `json:",omitzero"`
	Turns        []turn
	Progress     progress     `json:",omitzero"`
	Long         []longResult `json:",omitzero"`
	Serial       int          `json:",omitzero"`
	Sources      []string     `json:",omitzero"`
	Unattributed bool         `json:",omitzero"`
}

var errStored = errors.New("the stored history is damaged or from a later version")

// MarshalBinary implements encoding.BinaryMarshaler.
func (h *History) MarshalBinary() ([]byte, error) {
	s := storedHistory{h.ReadOnly, h.turns, h.progress, h.long, h.serial, h.sources, h.unattributed}
	data, err := jsonv2.Marshal(&s, llm.Lenient)
	return append([]byte{storedVersion}, data...), err
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler. No data gives an empty History.
func (h *History) UnmarshalBinary(data []byte) error {
	var s storedHistory
	intact := len(data) == 0 ||
		data[0] == storedVersion && jsonv2.Unmarshal(data[1:], &s, llm.Lenient) == nil ||
		data[0] == 1 && s.readV1(data[1:])
	hasNoRequest := func(t turn) bool { return len(t.Messages) == 0 }
	if !intact || slices.ContainsFunc(s.Turns, hasNoRequest) || len(s.Turns) == 0 && s.Progress.Unanswered {
		return errStored
	}
	*h = History{
		ReadOnly: s.ReadOnly, turns: s.Turns, progress: s.Progress, long: s.Long, serial: s.Serial,
		sources: s.Sources, unattributed: s.Unattributed,
	}
	return nil
}

// readV1 reads version 1: the length of an index, the index as JSON, each turn's messages as Chat Completions
// has them, each after a comma, and the text of each long result.
func (s *storedHistory) readV1(rest []byte) (intact bool) {
	intact = true
	take := func(n int) (part []byte) {
		if intact = intact && 0 <= n && n <= len(rest); intact {
			part, rest = rest[:n], rest[n:]
		}
		return part
	}
	index := struct {
		*storedHistory
		Turns [][2]int64 // Its time and its size.
		Long  []struct {
			longResult
			Size int
		}
	}{storedHistory: s}
	if length := take(4); !intact || json.Unmarshal(take(int(binary.BigEndian.Uint32(length))), &index) != nil {
		return false
	}
	wrote := slices.ContainsFunc(s.Progress.Open, func(c openCall) bool { return c.Proposed != "" && c.Result != "" })
	for i, old := range index.Turns {
		list := "[" + strings.TrimPrefix(string(take(int(old[1]))), ",") + "]"
		messages, err := completions.ParseMessages([]byte(list))
		if err != nil {
			return false
		}
		t := turn{At: time.Unix(old[0], 0).UTC()}
		for _, m := range messages {
			t.Messages = append(t.Messages, message{Message: m})
			wrote = wrote || i == len(index.Turns)-1 && m.Role == llm.Result && strings.HasPrefix(m.Text, outcomeLabel)
		}
		s.Turns = append(s.Turns, t)
	}
	for _, old := range index.Long {
		old.Text = string(take(old.Size))
		s.Long = append(s.Long, old.longResult)
	}
	s.Unattributed = len(s.Turns) > 0 // It does not say which server wrote what.
	if wrote {                        // Nor how many writes ran on a standing yes, or whether one failed.
		s.Progress.Unasked = maxUnasked
	}
	return intact && len(rest) == 0
}
