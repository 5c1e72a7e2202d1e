package interpret

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	if record := loose.AsObject(value); shallow && len(record) > 0 {
		for key, member := range record {
			s.add(topic, place+"\x00"+key, member)
		}
	} else if list := loose.AsList(value); shallow && len(list) > 0 {
		for i, item := range list {
			s.add(topic, place+"\x00"+strconv.Itoa(i), item)
		}
	} else {
		s[digest([]byte(place))] = watched{Topic: topic, Digest: digest(value),
			Figure: bytes.ContainsAny(value, "0123456789") && !strings.HasSuffix(loose.Fold(place), "id")}
	}
}

// identify records what says who or where.
func (s snapshot) identify(topic string, words ...string) {
	listed, _ := json.Marshal(words) // Strings always encode.
	s[digest([]byte("identity of "+topic))] = watched{Topic: topic, Digest: digest(listed), Identity: true}
}

func (s snapshot) fingerprint() string {
	encoded, _ := json.Marshal(s) // Plain fields always encode, and a map's keys are sorted.
	return digest(encoded)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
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

var (
	volatileKey = regexp.MustCompile(`(_at|[a-z]At|_time|[a-z]Time|[tT]imestamp)$|` +
		`(?i:^(now|time|ts|as_?of|nonce|etag|ttl|uptime|expires_?in|last_?(seen|active|activity|login)|` +
		`(request|trace|span|correlation)[_-]?id|(elapsed|duration|latency|took)(_?ms)?)$)`)
	timeValue = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?`)
)

// withoutVolatile returns a value without its timestamps and request ids, and with its keys in order.
func withoutVolatile(value json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return value
	}
	dropVolatile(tree)
	encoded, _ := json.Marshal(tree) // It was just decoded.
	return timeValue.ReplaceAll(encoded, nil)
}

func dropVolatile(tree any) {
	switch node := tree.(type) {
	case map[string]any:
		maps.DeleteFunc(node, func(key string, _ any) bool { return volatileKey.MatchString(key) })
		for _, child := range node {
			dropVolatile(child)
		}
	case []any:
		for _, child := range node {
			dropVolatile(child)
		}
	}
}
