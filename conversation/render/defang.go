package render

import (
	"regexp"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"valet/channel"
)

var (
	wordPattern = regexp.MustCompile(`\S+`)
	// surroundings is what stands around an address in a sentence, and its scheme, which phones do not need.
	surroundings = regexp.MustCompile(
		`(?i)^(?:[^./@]*?https?://|[(\[<"'“‘«*_]*)(?:www\.)?(.*?)(?:['’]s)?[/.,;:!?)\]>"'”’»…*_。，）]{0,4}$`)
	// plainAddress matches a scheme, an IP address, or a host that is followed by a path, whatever its domain.
	plainAddress = regexp.MustCompile(`(?i)://|\bwww\.|\d(\.\d{1,3}){3}|[^.]\.[a-z]{2,}(:\d+)?[/?#][\w?%~]`)
	topLevel     = regexp.MustCompile(`^(xn--[a-z0-9]+|[a-z]+|\pL+)`)
)

// Defang breaks each link that given does not vouch for, so that it can be read but not opened:
// https[:]//example[.]com. given gets a link without "https://" and "www.".
// It works on rendered text, since Markdown can spell a link in many ways.
func Defang(text channel.Text, given func(link string) bool) (safe channel.Text, changed bool) {
	words := text.String()
	bracketed := map[int]bool{} // By offset in words.
	for _, at := range wordPattern.FindAllStringIndex(words, -1) {
		word := words[at[0]:at[1]]
		if !holdsLink(word) || given(surroundings.FindStringSubmatch(word)[1]) {
			continue
		}
		for i := range len(word) - 1 {
			if word[i] == '.' || strings.HasPrefix(word[i:], "://") {
				bracketed[at[0]+i] = true
			}
		}
	}
	start := 0
	for _, span := range text {
		var spelled strings.Builder
		for i, c := range []byte(span.Text) {
			if bracketed[start+i] {
				spelled.Write([]byte{'[', c, ']'})
			} else {
				spelled.WriteByte(c)
			}
		}
		if span.Style == channel.Link && spelled.Len() > len(span.Text) {
			span.Style = channel.Plain
		}
		start += len(span.Text)
		safe = safe.Add(span.Style, spelled.String())
	}
	return safe, len(bracketed) > 0
}

// holdsLink reports whether a phone might make a link of some part of a word. Even a bare host name
// carries data, to whoever answers for its domain.
func holdsLink(word string) bool {
	if plainAddress.MatchString(word) {
		return true
	}
	labels := strings.Split(strings.ToLower(word), ".")
	for i := 1; i < len(labels); i++ {
		domain, _ := idna.ToASCII(topLevel.FindString(labels[i])) // What cannot be encoded is on no list.
		if domain == "" || labels[i-1] == "" {
			continue
		}
		if suffix, icann := publicsuffix.PublicSuffix(labels[i-1] + "." + domain); icann || suffix != domain {
			return true
		}
	}
	return false
}
