package feedback

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"valet/internal/loose"
)

const (
	// harmless matches what resembles something private: an id, a date, "the password is wrong".
	harmless = `\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d{4}-\d\d-\d\d\b|\b\d\d?[.-]\d\d?[.-]\d{4}\b` +
		`|\b` + secretName + `\s+(?:is|was)\s+(?:not|never|wrong|right|correct|incorrect|invalid|valid|` +
		`expired|rejected|refused|missing|required|shown|too)\b`
	secretName = `(?:pass(?:word|code|phrase)|pin|secret|token|api[_ ]?key)`
	credential = `\bbearer\s+\S+|\b` + secretName + `(?:\s*[:=]|\s+(?:is|was)\b:?)\s*\S+|\beyJ[\w.-]{20,}|\?\w+=\S+` +
		`|\b[a-z]{2,8}[-_][\w-]*[a-z\d]{20,}[\w-]*|\b[a-z\d]{32,}\b`
	mailAddress = `[\w.+-]+@[\w-]+\.[\w.-]*\w`
	phoneNumber = `\+\d[\d ().-]{7,}\d|(?:\(|\b)\d(?:\)?[ .-]?\d){8,14}\b|\b\d{3}-\d{4}\b`
)

var private = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + mailAddress + `|(` + harmless + `)|` + credential + `|` + phoneNumber)
})

// redact hides what looks private in every text of a report. Its idempotency key stays.
func redact(value json.RawMessage) json.RawMessage {
	if fields := loose.AsObject(value); fields != nil {
		for key := range fields {
			if !strings.Contains(loose.Fold(key), "idempot") {
				fields[key] = redact(fields[key])
			}
		}
		value = fields.Encode()
	} else if list := loose.AsList(value); list != nil {
		for i := range list {
			list[i] = redact(list[i])
		}
		value, _ = json.Marshal(list) // It was just decoded.
	} else if text := loose.String(value); text != "" {
		value, _ = json.Marshal(private().ReplaceAllStringFunc(text, hide)) // A string always encodes.
	}
	return value
}

func hide(match string) string {
	if parts := private().FindStringSubmatch(match); parts != nil && parts[1] != "" {
		return match
	}
	return "[redacted]"
}
