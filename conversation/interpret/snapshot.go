package interpret

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"valet/conversation/record"
	"valet/conversation/render"
	"valet/internal/loose"
)

// watched is one value of a context that an approval rests on.
type watched struct {
	Topic    string `json:"topic"` // What to call it when it changes.
	Digest   string `json:"digest"`
	Identity bool   `json:"identity,omitempty"` // It says who or where, so no change to it is overlooked.
	Figure   bool   `json:"figure,omitempty"`   // It has digits and is no id, like a clock or a counter.
}

// snapshot is keyed by a digest of each value's place in the context.
type snapshot map[string]watched

// maxDepth bounds the cost of a context. What lies deeper is compared as a whole.
const maxDepth = 8

// add records each scalar in a value.
func (s snapshot) add(topic, place string, value json.RawMessage) {
	shallow := strings.Count(place, "\x00") < maxDepth
	if object := loose.AsObject(value); shallow && len(object) > 0 {
		for key, member := range object {
			s.add(topic, place+"\x00"+key, member)
		}
	} else if list := loose.AsList(value); shallow && len(list) > 0 {
		for i, item := range list {
			s.add(topic, place+"\x00"+strconv.Itoa(i), item)
		}
	} else {
		s[record.Digest([]byte(place))] = watched{Topic: topic, Digest: record.Digest(value),
			Figure: bytes.ContainsAny(value, "0123456789") && !strings.HasSuffix(loose.Fold(place), "id")}
	}
}

// identify records what says who or where.
func (s snapshot) identify(topic string, words ...string) {
	listed, _ := json.Marshal(words) // Strings always encode.
	s[record.Digest([]byte("identity of "+topic))] = watched{Topic: topic, Digest: record.Digest(listed), Identity: true}
}

func (s snapshot) fingerprint() string {
	encoded, _ := json.Marshal(s) // Plain fields always encode, and a map's keys are sorted.
	return record.Digest(encoded)
}

const maxTopics = 4

// Change is how a context differs from the one that was approved.
type Change struct {
	Topics  []string // What changed, in words that are safe to show. Nil if nothing did.
	Drifted []string // The places of the figures that have moved, for the next comparison.
}

// Compare holds an approved context against two that were just read back to back. It overlooks a value that differs
// in all three, and a figure that had already drifted under an earlier yes: either would block the write for good.
func Compare(approved, first, second Account, drifted []string) Guess[Change] {
	all := snapshot{}
	maps.Copy(all, approved.Snapshot)
	maps.Copy(all, second.Snapshot)
	change := Change{Drifted: slices.Clone(drifted)}
	for place, value := range all {
		was, between, is := approved.Snapshot[place], first.Snapshot[place], second.Snapshot[place]
		volatile := was != between && between != is
		drifting := was.Figure && is.Figure && slices.Contains(drifted, place)
		if was == is || !value.Identity && (volatile || drifting) {
			continue
		}
		change.Topics = append(change.Topics, render.Line(value.Topic, nameLength))
		if value.Figure {
			change.Drifted = append(change.Drifted, place)
		}
	}
	topics := slices.Compact(slices.Sorted(slices.Values(change.Topics)))
	change.Topics = topics[:min(len(topics), maxTopics)]
	return guess(change)
}
