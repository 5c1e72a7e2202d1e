package render

import (
	"bytes"
	"regexp"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/loose"
	"valet/internal/oauthlink"
)

// withhold removes authorization links. Whoever approves one hands their account to its author.
func withhold(words string) string {
	return replaceSignInLinks(words, withholdInWord)
}

// signInPart finds more of a link, or a secret that comes with one.
var signInPart = regexp.MustCompile(`(?i)[&#]\w+=|\\u00(26|3d)|%26|code|token|secret|verifier`)

// withholdInWord keeps what quotation marks set apart from a link, since compact JSON is all one word. Where the link
// may run across such a mark, or more of the sign-in may stand beside it, nothing is kept.
func withholdInWord(word string) string {
	pieces := strings.Split(word, `"`)
	for i, piece := range pieces {
		if link := strings.TrimRight(piece, `\`); oauthlink.IsRequest(clean(link)) {
			pieces[i] = phrase.LinkWithheld + piece[len(link):]
		} else if signInPart.MatchString(clean(piece)) {
			return phrase.LinkWithheld
		}
	}
	safe := strings.Join(pieces, `"`)
	for rest := range strings.FieldsSeq(safe) {
		if oauthlink.IsRequest(clean(rest)) {
			return phrase.LinkWithheld
		}
	}
	return safe
}

func replaceSignInLinks(words string, replacement func(string) string) string {
	if !strings.ContainsAny(words, "=%") {
		return words
	}
	var safe strings.Builder
	copied, end := 0, 0
	for word := range strings.FieldsSeq(words) {
		start := end + strings.Index(words[end:], word)
		if end = start + len(word); oauthlink.IsRequest(clean(word)) {
			safe.WriteString(words[copied:start] + replacement(word))
			copied = end
		}
	}
	return safe.String() + words[copied:]
}

// withholdInJSON reads each string as a viewer of JSON would, and changes only those that hold a sign-in link.
func withholdInJSON(data []byte) (safe []byte) {
	copied := 0
	for at := 0; at < len(data); at++ {
		if data[at] != '"' {
			continue
		}
		quoted := data[at:loose.StringEnd(data, at)]
		if bytes.ContainsAny(quoted, `=%\`) {
			if text := loose.String(quoted); withhold(text) != text {
				safe = append(append(safe, data[copied:at]...), loose.Quote(withhold(text))...)
				copied = at + len(quoted)
			}
		}
		at += len(quoted) - 1
	}
	if safe == nil {
		return data
	}
	return append(safe, data[copied:]...)
}

// safeLine cleans one line of foreign spans and marks the addresses in it.
func safeLine(foreign channel.Text) channel.Text {
	cleaned := make(channel.Text, 0, len(foreign))
	for len(foreign) > 0 {
		run := 1
		for run < len(foreign) && foreign[run].Style == foreign[0].Style {
			run++
		}
		cleaned = cleaned.Add(foreign[0].Style, clean(foreign[:run].String()))
		foreign = foreign[run:]
	}
	// The whole line is searched, since a link can be spread over several styles.
	words := cleaned.String()
	if safe := withhold(words); safe != words {
		return addLinked(nil, channel.Plain, safe)
	}
	if !strings.Contains(words, "://") {
		return cleaned
	}
	var linked channel.Text
	for _, span := range cleaned {
		if span.Style == channel.Code || span.Style == channel.Block {
			linked = append(linked, span)
		} else {
			linked = addLinked(linked, span.Style, span.Text)
		}
	}
	return linked
}
