package mcpclient

import (
	"encoding/json"
	"hash/maphash"
	"slices"

	"valet/internal/loose"
)

// dropRepeats removes the text that servers add for clients which cannot read structured content.
func (r *Result) dropRepeats() {
	repeatsAll := func(c Content) bool { return c.IsText() && repeats(c.Text, r.Structured) }
	r.Content = slices.DeleteFunc(r.Content, repeatsAll)
	if !slices.ContainsFunc(r.Content, Content.IsText) {
		return
	}

	repeatsItem := func(c Content, item json.RawMessage) bool { return repeats(c.Text, item) }
	switch value := loose.Unwrap(r.Structured); { // The servers that wrap a value leave its text unwrapped.
	case value == nil:
	case len(r.Content) == 1 && value[0] == '"' && repeats(r.Content[0].Text, value):
		r.Structured = nil // It is prose, and reads better as such.
	case len(r.Content) == 1 && repeats(r.Content[0].Text, value),
		slices.EqualFunc(r.Content, loose.AsList(value), repeatsItem):
		r.Content = nil
	}
}

// repeats reports whether text says the same as value.
func repeats(text string, value json.RawMessage) bool {
	// No spacing or escaping explains more than this, and it keeps the cost of many small blocks linear.
	if len(value) > 16*len(text)+2 {
		return false
	}
	if value[0] == '"' {
		return text == loose.String(value)
	}
	if text == string(value) || sameButForSpace(text, value) {
		return true
	}
	document, ok := loose.Document(text) // Another encoder may have ordered or escaped it differently.
	return ok && fingerprint(loose.NewReader(document)) == fingerprint(loose.NewReader(value))
}

// sameButForSpace compares text with valid JSON, ignoring white space outside strings.
func sameButForSpace(text string, value json.RawMessage) bool {
	i, j := 0, 0
	for {
		for i < len(text) && text[i] <= ' ' {
			i++
		}
		for j < len(value) && value[j] <= ' ' {
			j++
		}
		if i == len(text) || j == len(value) {
			return i == len(text) && j == len(value)
		}
		length := 1
		if value[j] == '"' {
			length = loose.StringEnd(value, j) - j
		}
		if i+length > len(text) || text[i:i+length] != string(value[j:j+length]) {
			return false
		}
		i, j = i+length, j+length
	}
}

var hashSeed = maphash.MakeSeed()

// fingerprint hashes the next value regardless of its escapes and the order of its members, without building a tree.
func fingerprint(r *loose.Reader) (sum uint64) {
	mix := func(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }
	kind := r.Kind()
	if kind != '{' && kind != '[' {
		text, _ := loose.Scalar(r.Value())
		return mix(uint64(kind), maphash.String(hashSeed, text))
	}
	for key := range r.Entries {
		if kind == '{' {
			sum += mix(maphash.String(hashSeed, key), fingerprint(r))
		} else {
			sum = mix(sum, fingerprint(r))
		}
	}
	return mix(uint64(kind), sum)
}
