package action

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
)

// Fact is one value of a context that an approval rests on.
type Fact struct {
	Topic    string `json:"topic"` // What to call it when it changes.
	Digest   string `json:"digest"`
	Identity bool   `json:"identity,omitempty"` // It says who or where, so no change to it is overlooked.
	Figure   bool   `json:"figure,omitempty"`   // It has digits and is no id, like a clock or a counter.
}

// facts are keyed by a digest of their place in the context.
type facts map[string]Fact

// maxFactDepth bounds the cost of a context. What lies deeper is compared as a whole.
const maxFactDepth = 8

// add records each scalar in a value.
func (f facts) add(topic, place string, value json.RawMessage) {
	shallow := strings.Count(place, "\x00") < maxFactDepth
	if record := asObject(value); shallow && len(record) > 0 {
		for key, member := range record {
			f.add(topic, place+"\x00"+key, member)
		}
	} else if list := asList(value); shallow && len(list) > 0 {
		for i, item := range list {
			f.add(topic, place+"\x00"+strconv.Itoa(i), item)
		}
	} else {
		f[digest([]byte(place))] = Fact{Topic: topic, Digest: digest(value),
			Figure: bytes.ContainsAny(value, "0123456789") && !strings.HasSuffix(fold(place), "id")}
	}
}

// identify records what says who or where.
func (f facts) identify(topic string, words ...string) {
	listed, _ := json.Marshal(words) // Strings always encode.
	f[digest([]byte("identity of "+topic))] = Fact{Topic: topic, Digest: digest(listed), Identity: true}
}

func (f facts) fingerprint() string {
	encoded, _ := json.Marshal(f) // Plain fields always encode, and a map's keys are sorted.
	return digest(encoded)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// ChangedError means that a proposal's account is no longer the current one. Nothing was sent.
type ChangedError struct {
	Topics  []string // What changed, in words that are safe to show.
	Drifted []string // For the next Proposal of this write.
}

func (*ChangedError) Error() string { return "the account changed after the proposal" }

const maxTopics = 4

// changes compares a proposal's context with two that were just read back to back. It overlooks a value that differs
// in all three, and a figure that had already moved under an earlier yes: either would block the write for good.
func (p Proposal) changes(first, second facts) *ChangedError {
	approved, all := p.Account.Facts, facts{}
	maps.Copy(all, approved)
	maps.Copy(all, second)
	changed := ChangedError{Drifted: slices.Clone(p.Drifted)}
	for place, fact := range all {
		restless := approved[place] != first[place] && first[place] != second[place]
		drifting := approved[place].Figure && second[place].Figure && slices.Contains(p.Drifted, place)
		if approved[place] == second[place] || !fact.Identity && (restless || drifting) {
			continue
		}
		changed.Topics = append(changed.Topics, render.Line(fact.Topic, nameLength))
		if fact.Figure {
			changed.Drifted = append(changed.Drifted, place)
		}
	}
	if changed.Topics == nil {
		return nil
	}
	slices.Sort(changed.Topics)
	changed.Topics = slices.Compact(changed.Topics)
	changed.Topics = changed.Topics[:min(len(changed.Topics), maxTopics)]
	return &changed
}

var (
	volatileKey = regexp.MustCompile(`(_at|[a-z]At|_time|[a-z]Time|[tT]imestamp)$|(?i:^(now|time|ts|as_?of|nonce|etag|ttl|uptime|expires_?in|` +
		`last_?(seen|active|activity|login)|(request|trace|span|correlation)[_-]?id|(elapsed|duration|latency|took)(_?ms)?)$)`)
	timeValue = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?`)
)

// steady returns a value without its timestamps and request ids, and with its keys in order.
func steady(value json.RawMessage) json.RawMessage {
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
