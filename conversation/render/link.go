package render

import (
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/oauthlink"
)

// withhold removes authorization links. Whoever approves one hands their account to its author.
func withhold(words string) string {
	return replaceSignInLinks(words, func(string) string { return phrase.LinkWithheld })
}

func replaceSignInLinks(words string, replacement func(string) string) string {
	if !strings.ContainsAny(words, "=%") {
		return words
	}
	each := strings.Split(words, " ")
	for i, word := range each {
		if oauthlink.IsRequest(word) {
			each[i] = replacement(word)
		}
	}
	return strings.Join(each, " ")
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
