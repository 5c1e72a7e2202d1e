package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
)

var (
	volatileKey = pattern(`(_at|[a-z]At|_time|[a-z]Time|[tT]imestamp)$|` +
		`(?i:^(now|time|ts|as_?of|nonce|etag|ttl|uptime|expires_?in|last_?(seen|active|activity|login)|` +
		`(request|trace|span|correlation)[_-]?id|(elapsed|duration|latency|took)(_?ms)?)$)`)
	timeValue = pattern(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?`)
)

// WithoutVolatile returns a value without its timestamps and request ids, and with its keys in order.
func WithoutVolatile(value json.RawMessage) []byte {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return bytes.Clone(value)
	}
	dropVolatile(tree)
	encoded, _ := json.Marshal(tree) // It was just decoded.
	return timeValue().ReplaceAll(encoded, nil)
}

// WithoutTimes returns text without its timestamps.
func WithoutTimes(text string) string { return timeValue().ReplaceAllString(text, "") }

func dropVolatile(tree any) {
	switch node := tree.(type) {
	case map[string]any:
		maps.DeleteFunc(node, func(key string, _ any) bool { return volatileKey().MatchString(key) })
		for _, child := range node {
			dropVolatile(child)
		}
	case []any:
		for _, child := range node {
			dropVolatile(child)
		}
	}
}

// Digest is a short hash, for telling whether content has changed.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
