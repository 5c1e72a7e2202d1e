package assistant

import (
	"strings"
	"unicode/utf8"

	"valet/conversation/phrase"
	"valet/internal/oauthlink"
)

// fence marks text as data. No tag can stand inside it, so neither can its end.
func fence(data string) string { return "<data>\n" + escape(data) + "\n</data>" }

// escape writes "<" as JSON may, so that a JSON result keeps its meaning. It also disarms the
// control tokens of local models, such as <|im_end|>.
func escape(data string) string { return strings.ReplaceAll(data, "<", `\u003c`) }

const removedLink = phrase.LinkWithheld // The model may repeat it to the user.

// scrub removes OAuth requests and responses from text, which may be JSON. No provider or model is to see either.
func scrub(text string) string {
	var clean strings.Builder
	copied := 0
	for at := 0; ; {
		found := strings.Index(text[at:], "ttp") // A phone may capitalise the h.
		if found < 0 {
			break
		}
		start := at + found - 1
		at += found + len("ttp")
		if start < copied || text[start]|0x20 != 'h' || !strings.HasPrefix(strings.TrimPrefix(text[at:], "s"), ":") {
			continue
		}
		at = linkEnd(text, at)
		if link := jsonDelimiters.Replace(text[start:at]); oauthlink.IsRequest(link) || oauthlink.IsResponse(link) {
			clean.WriteString(text[copied:start])
			clean.WriteString(removedLink)
			copied = at
		}
	}
	if copied == 0 {
		return text
	}
	return clean.String() + text[copied:]
}

var jsonDelimiters = strings.NewReplacer(`\/`, "/", `\u0026`, "&", `\u003d`, "=", `\u003D`, "=")

func linkEnd(text string, at int) int {
	for ; at < len(text); at++ {
		c := text[at]
		escapedInJSON := strings.HasPrefix(text[at:], `\/`) || strings.HasPrefix(text[at:], `\u`)
		if c <= ' ' || c == '"' || c == '<' || c == '>' || c == '\\' && !escapedInJSON {
			break
		}
	}
	return at
}

// clip cuts text to at most limit bytes, between characters.
func clip(text string, limit int) string { return text[:boundary(text, limit)] }

// boundary is the start of the character at or before offset.
func boundary(text string, offset int) int {
	if offset >= len(text) {
		return len(text)
	}
	for back := 0; back < utf8.UTFMax && offset > 0 && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}
