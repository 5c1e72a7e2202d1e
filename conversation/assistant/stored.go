package assistant

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// A stored History is this byte, and then what codec.history lists. Any change to that list needs a new version.
const storedVersion = 2

// storedState is the small part of a History, which is stored as JSON.
type storedState struct {
	ReadOnly     bool         `json:",omitzero"`
	Progress     progress     `json:",omitzero"`
	Long         []longResult `json:",omitzero"`
	Serial       int          `json:",omitzero"`
	Sources      []string     `json:",omitzero"`
	Unattributed bool         `json:",omitzero"`
	Origins      []Origin     `json:",omitzero"`
	Declined     bool         `json:",omitzero"`
}

var errStored = errors.New("the stored history is damaged or from a later version")

// MarshalBinary implements encoding.BinaryMarshaler.
func (h *History) MarshalBinary() ([]byte, error) {
	c := codec{out: append(make([]byte, 0, h.size()+1<<10), storedVersion)}
	state := storedState{h.ReadOnly, h.progress, h.long, h.serial, h.sources, h.unattributed, h.origins, h.declined}
	c.history(&state, &h.turns)
	return c.out, nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler. No data gives an empty History.
func (h *History) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		*h = History{}
		return nil
	}
	var s storedState
	var turns []turn
	c := codec{in: string(data[1:])}
	switch data[0] {
	case storedVersion:
		c.history(&s, &turns)
	case 1:
		s, turns = c.historyV1()
	default:
		return errStored
	}
	hasNoRequest := func(t turn) bool { return len(t.Messages) == 0 }
	if c.damaged || c.in != "" || slices.ContainsFunc(turns, hasNoRequest) || len(turns) == 0 && s.Progress.Unanswered {
		return errStored
	}
	*h = History{
		ReadOnly: s.ReadOnly, turns: turns, progress: s.Progress, long: s.Long, serial: s.Serial,
		sources: s.Sources, unattributed: s.Unattributed, origins: s.Origins, declined: s.Declined,
	}
	return nil
}

// codec writes values to out or, if that is nil, reads them from in. A number is a varint, and a text or a list
// follows its length. With the messages in JSON, a turn of a long conversation took a third more CPU.
type codec struct {
	out     []byte
	in      string
	damaged bool
}

func (c *codec) history(s *storedState, turns *[]turn) {
	state := string(encode(s))
	c.texts(&state)
	if c.out == nil && json.Unmarshal([]byte(state), s) != nil {
		c.damaged = true
	}
	for i := range s.Long {
		c.texts(&s.Long[i].Text)
	}
	for i := range list(c, turns) {
		t := &(*turns)[i]
		if at := c.number(t.At.Unix()); c.out == nil {
			t.At = time.Unix(at, 0)
		}
		c.texts(&t.Typed)
		for j := range list(c, &t.Messages) {
			c.message(&t.Messages[j])
		}
	}
}

func (c *codec) message(m *message) {
	c.texts((*string)(&m.Role), &m.Text, &m.CallID, &m.From, &m.Opaque.API, &m.Opaque.Data)
	for i := range list(c, &m.Calls) {
		call := &m.Calls[i]
		c.texts(&call.ID, &call.Name, (*string)(&call.Arguments), &call.Opaque.API, &call.Opaque.Data)
	}
}

// list writes or reads the length of a list, and returns it.
func list[T any](c *codec, items *[]T) int {
	if n := c.number(int64(len(*items))); c.out == nil && c.holds(n) {
		*items = make([]T, n)
	}
	return len(*items)
}

func (c *codec) texts(fields ...*string) {
	for _, text := range fields {
		if n := c.number(int64(len(*text))); c.out == nil {
			*text = c.take(n)
		} else {
			c.out = append(c.out, *text...)
		}
	}
}

func (c *codec) number(n int64) int64 {
	if c.out != nil {
		c.out = binary.AppendVarint(c.out, n)
		return n
	}
	n, size := binary.Varint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	c.take(int64(cmp.Or(size, -1))) // A size of zero means that the input has ended.
	return n
}

func (c *codec) take(n int64) (part string) {
	if c.holds(n) {
		part, c.in = c.in[:n], c.in[n:]
	}
	return part
}

func (c *codec) holds(n int64) bool {
	c.damaged = c.damaged || n < 0 || n > int64(len(c.in))
	return !c.damaged
}
