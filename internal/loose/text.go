package loose

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	fastjson "github.com/segmentio/encoding/json"
)

// Document returns text as JSON, if it is an object or an array within MaxDepth.
func Document(text string) (json.RawMessage, bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	document := json.RawMessage(text)
	return document, !TooDeep(document) && fastjson.Valid(document)
}

// Passage is a stretch of a text: either words or a Document.
type Passage struct {
	Text string
	JSON json.RawMessage
}

// maxProse is the most bytes of words around a document. With more, it is an example in an article.
const maxProse = 1000

var (
	// opening is a document with a key in it, after a colon or at the start of a line, and its fence if it has one.
	opening = regexp.MustCompile("(?m)(?:^|: )[ \t]*(```(?:json[a-z]?|JSON)?\\s*)?((?:\\[\\s*)?\\{\\s*\")")
	closing = regexp.MustCompile("\\A(?:\\s*```)?[ \t\r]*(?:\n|\\z)")
)

// Passages splits a text into the documents that it holds and the few words around them. Any other text is one passage.
func Passages(text string) []Passage {
	if document, ok := Document(text); ok {
		return []Passage{{JSON: document}}
	}
	whole := []Passage{{Text: text}}
	if head := text[:min(len(text), maxProse)]; !strings.Contains(head, "{") || !opening.MatchString(head) {
		return whole
	}
	var passages []Passage
	for rest := []byte(text); len(passages) < MaxEntries; {
		before, document, after := cutDocument(rest)
		if document == nil && len(rest) > maxProse {
			break
		}
		if words := bytes.TrimSpace(before); len(words) > 0 {
			passages = append(passages, Passage{Text: string(words)})
		}
		if document == nil {
			return passages
		}
		passages, rest = append(passages, Passage{JSON: document}), after
	}
	return whole
}

func cutDocument(text []byte) (before []byte, document json.RawMessage, after []byte) {
	at := opening.FindSubmatchIndex(text[:min(len(text), maxProse)])
	if at == nil {
		return text, nil, nil
	}
	fence, start := at[2], at[4]
	value := NewReader(text[start:]).Value()
	end := start + len(value)
	closed := closing.Find(text[end:min(len(text), end+maxProse)])
	if value == nil || closed == nil || TooDeep(value) {
		return text, nil, nil
	}
	if before = text[:start]; fence >= 0 {
		before = text[:fence]
	}
	return before, value, text[end+len(closed):]
}
