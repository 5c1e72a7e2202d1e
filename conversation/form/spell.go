package form

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Spell writes a form's Values as name=value, to remind a user of them. It is foreign text.
func Spell(values json.RawMessage) string {
	object, err := decodeArguments(values)
	if err != nil {
		return ""
	}
	for v := range object.All {
		if typed, ok := asTypedTime(v); ok {
			v.Text = typed.Words
		}
	}
	var pairs []string
	for i, v := range object.Members {
		text := v.String()
		if v.Is('"') && (text == "" || strings.ContainsAny(text, " \n")) {
			text = strconv.Quote(text)
		}
		pairs = append(pairs, object.Keys[i]+"="+text)
	}
	return strings.Join(pairs, " ")
}

// HoldsFile reports whether arguments have a placeholder among them.
func HoldsFile(arguments json.RawMessage) bool {
	object, err := decodeArguments(arguments)
	if err != nil {
		return false
	}
	for v := range object.All {
		if isPlaceholder(v.Text) {
			return true
		}
	}
	return false
}
