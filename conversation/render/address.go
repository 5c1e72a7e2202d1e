package render

import (
	"strings"

	"valet/channel"
)

// addressEnd returns the length of the address, or the rest of one, that text starts with.
// Brackets belong to it only in pairs, and punctuation at its end belongs to the sentence.
func addressEnd[T string | []byte](text T) int {
	end := 0
	for open := 0; end < len(text); end++ {
		c := text[end]
		switch c {
		case '(', '[':
			open++
		case ')', ']':
			open--
		}
		if open < 0 || c <= ' ' || c == '<' || c == '>' {
			break
		}
	}
	return len(strings.TrimRight(string(text[:end]), `.,;:!?'"”’…`))
}

// nextLink returns where the first web address in words starts and ends, or their length twice.
func nextLink(words string) (start, end int) {
	for from := 0; ; {
		at := strings.Index(words[from:], "://")
		if at < 0 {
			return len(words), len(words)
		}
		at += from
		from = at + len("://")
		for _, scheme := range []string{"https", "http"} {
			if start = at - len(scheme); start >= 0 && strings.EqualFold(words[start:at], scheme) {
				return start, from + addressEnd(words[from:])
			}
		}
	}
}

// addLinked appends words in a style, but the web addresses among them as links.
func addLinked(text channel.Text, style channel.Style, words string) channel.Text {
	for words != "" {
		start, end := nextLink(words)
		text, words = text.Add(style, words[:start]).Add(channel.Link, words[start:end]), words[end:]
	}
	return text
}

// pastLink moves a cut that falls inside a web address to the end of that address.
func pastLink(words string, cut int) int {
	for from := 0; from < cut; {
		start, end := nextLink(words[from:])
		if from+start < cut && cut < from+end {
			return from + end
		}
		from += end
	}
	return cut
}
