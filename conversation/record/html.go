package record

import (
	"bytes"
	"encoding/json"
	"html"
	"strings"

	"valet/internal/loose"
)

var (
	htmlLink  = pattern(`(?s)<a\s[^<>]*href="(https?://[^"]+)"[^<>]*>(.*?)</a>`)
	htmlBreak = pattern(`(?:\s*(?:</(?:p|div|li|h\d)>|<br ?/?>))+\s*`)
	htmlTag   = pattern(`</?(?:p|div|span|a|b|i|u|em|strong|mark|font|ul|ol|li|h\d|blockquote)(?:\s[^<>]*)?>`)
)

// fromHTML returns the words of a string that is formatted in HTML, as a comment or a search's snippet may be.
// One that only speaks of HTML, in code or among lines of plain text, is not.
func fromHTML(value json.RawMessage) (text string, ok bool) {
	if !bytes.Contains(value, []byte("/")) {
		return "", false
	}
	text = loose.String(value)
	if !strings.Contains(text, "</") || strings.Contains(text, "`") || text[0] != '<' && strings.Contains(text, "\n") {
		return "", false
	}
	text = htmlLink().ReplaceAllString(text, "$2 ($1)")
	text = htmlTag().ReplaceAllString(htmlBreak().ReplaceAllString(text, "\n"), "")
	return strings.TrimSpace(html.UnescapeString(text)), !strings.Contains(text, "</")
}
