package assistant

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// maxPastBytes bounds the turns before the current one.
const maxPastBytes = 64 << 10

// trim makes room for a new turn. Any change to old turns costs a miss in the provider's cache,
// so it does nothing until the bound is passed, and then frees half.
func (h *History) trim() {
	h.ageLongResults()
	if h.size() <= maxPastBytes {
		return
	}
	for i := range h.turns {
		if t := &h.turns[i]; i < len(h.turns)-1 || len(t.messages) > maxPastBytes/3 {
			t.dropLookups()
		}
	}
	for len(h.turns) > 1 && h.size() > maxPastBytes/2 || h.size() > maxPastBytes {
		h.turns = h.turns[1:]
	}
}

// dropLookups keeps only the request and the model's last reply, with whatever followed that.
func (t *turn) dropLookups() {
	t.messages = slices.Concat(t.messages[:t.askEnd], t.messages[t.lastAt:])
	t.lastAt = t.askEnd
}

// expire forgets past turns older than keep and, for the cache's sake, those that soon would be.
func (h *History) expire(now time.Time, keep time.Duration) {
	if keep <= 0 || now.Sub(h.turns[0].at) <= keep {
		return
	}
	for len(h.turns) > 1 && now.Sub(h.turns[0].at) > keep/4*3 {
		h.turns = h.turns[1:]
	}
	if len(h.turns) == 1 {
		h.long = slices.DeleteFunc(h.long, func(r longResult) bool { return r.Past })
	}
}

// retract forgets the current turn, so that a request that the provider will not take does not
// spoil the next. A turn that wrote is kept: the model must know of it.
func (h *History) retract() {
	if !h.progress.Wrote {
		h.turns, h.progress, h.withPhoto = h.turns[:len(h.turns)-1], progress{}, nil
	}
}

func (h *History) size() (total int) {
	for _, t := range h.turns {
		total += len(t.messages)
	}
	return total
}

// A stored History is a version byte, the length of an index, the index, and then the turns'
// messages and the long results as they are. Only the index is ever parsed.
const storedVersion = 1

type storedIndex struct {
	ReadOnly bool         `json:",omitempty"`
	Turns    [][4]int64   // Time, size, askEnd, lastAt.
	Progress progress     `json:",omitzero"`
	Long     []longResult `json:",omitempty"`
	Serial   int          `json:",omitempty"`

	Origins      []origins `json:",omitempty"` // One for each turn, except in a history from before they were kept.
	Sources      []string  `json:",omitempty"`
	Unattributed bool      `json:",omitempty"`
}

var errStored = errors.New("the stored history is damaged or from another version")

// MarshalBinary implements encoding.BinaryMarshaler.
func (h *History) MarshalBinary() ([]byte, error) {
	index := storedIndex{
		ReadOnly: h.ReadOnly, Progress: h.progress, Long: h.long, Serial: h.serial,
		Sources: h.sources, Unattributed: h.unattributed,
	}
	parts := make([][]byte, 2, 2+len(h.turns)+len(h.long))
	for _, t := range h.turns {
		index.Turns = append(index.Turns, [4]int64{t.at.Unix(), int64(len(t.messages)), int64(t.askEnd), int64(t.lastAt)})
		index.Origins = append(index.Origins, t.origins)
		parts = append(parts, t.messages)
	}
	for _, r := range h.long {
		parts = append(parts, r.text)
	}
	parts[1] = encode(index)
	parts[0] = binary.BigEndian.AppendUint32([]byte{storedVersion}, uint32(len(parts[1])))
	return slices.Concat(parts...), nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler. No data gives an empty History.
func (h *History) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		*h = History{}
		return nil
	}
	if len(data) < 5 || data[0] != storedVersion {
		return errStored
	}
	rest, intact := slices.Clone(data[5:]), true
	take := func(n int) (part []byte) {
		intact = intact && 0 <= n && n <= len(rest)
		if intact {
			part, rest = rest[:n:n], rest[n:]
		}
		return part
	}
	var index storedIndex
	if json.Unmarshal(take(int(binary.BigEndian.Uint32(data[1:]))), &index) != nil {
		return errStored
	}
	turns := make([]turn, len(index.Turns), len(index.Turns)+1)
	for i, t := range index.Turns {
		turns[i] = turn{at: time.Unix(t[0], 0), messages: take(int(t[1])), askEnd: int(t[2]), lastAt: int(t[3])}
		intact = intact && 0 <= t[2] && t[2] <= t[3] && t[3] <= t[1]
		if i < len(index.Origins) {
			turns[i].origins = index.Origins[i]
		}
	}
	for i, r := range index.Long {
		index.Long[i].text = take(r.Size)
	}
	if !intact || len(rest) > 0 || len(turns) == 0 && index.Progress.Unanswered {
		return errStored
	}
	*h = History{
		ReadOnly: index.ReadOnly, turns: turns, progress: index.Progress, long: index.Long, serial: index.Serial,
		sources: index.Sources, unattributed: index.Unattributed || len(index.Origins) < len(turns),
	}
	return nil
}
