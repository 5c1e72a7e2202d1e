package assistant

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/assistant/llm"
)

// passage is a piece of the conversation, in lower case, and who wrote it.
type passage struct {
	author author
	server string // For byServer.
	text   string
}

type author int

const (
	byUser  author = iota
	byQuote        // A message that the user replied to, which anybody may have written.
	byServer
	byModel // The arguments of one of its calls.
)

// listPassages lists what the model has been given and has asked for, oldest first.
func (r *run) listPassages() (all []passage) {
	add := func(by author, server, text string) { all = append(all, passage{by, server, strings.ToLower(text)}) }
	for _, s := range r.box.servers {
		add(byServer, s.Name, unescape(s.briefing()))
	}
	for _, t := range r.h.turns {
		add(byUser, "", t.Typed)
		add(byQuote, "", t.Messages[0].Text)
		for _, m := range t.Messages {
			if m.From != "" {
				add(byServer, m.From, unescape(m.Text))
			}
			for _, call := range m.Calls {
				add(byModel, "", unescape(strings.Join(scalars([]byte(call.Arguments)), "\n")))
			}
		}
	}
	return all
}

// briefing is what the system prompt holds of a server's own words, apart from its tools.
func (s serverTools) briefing() string {
	parts := []string{s.Context, resolveLinks(s.Skill, s.SkillURI), s.SkillURI}
	if s.Catalog != nil {
		parts = append(parts, s.Catalog.Instructions)
		for _, resource := range s.Catalog.Resources {
			parts = append(parts, resource.URI)
		}
	}
	return strings.Join(parts, "\n")
}

func (s serverTools) hasBriefing() bool {
	return s.Context != "" || s.Skill != "" ||
		s.Catalog != nil && (s.Catalog.Instructions != "" || len(s.Catalog.Resources) > 0)
}

// gaveLink reports whether a server or the user wrote a link before the model did.
// The order matters, because a search echoes whatever it is asked for.
func gaveLink(passages []passage, link string) bool {
	if strings.ContainsAny(link, `"<>|`) { // It runs on from one field of a result into the next.
		return false
	}
	link = strings.ToLower(link)
	for _, p := range passages {
		switch {
		case p.author == byModel && strings.Contains(p.text, link):
			return false
		case containsPhrase(p.text, link):
			return true
		}
	}
	return false
}

// scalars lists the keys, strings and numbers of a JSON value.
func scalars(value []byte) (list []string) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), llm.Lenient)
	for {
		token, err := decoder.ReadToken()
		if err != nil { // The end: arguments are valid JSON by now.
			return list
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			list = append(list, token.String())
		}
	}
}

// unescape undoes the escapes of JSON, Markdown and HTML in which results carry their words and links.
func unescape(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for text = strings.ReplaceAll(text, "&amp;", "&"); ; {
		before, rest, found := strings.Cut(text, `\`)
		if plain.WriteString(before); !found {
			return plain.String()
		}
		char, _, tail, err := strconv.UnquoteChar(text[len(before):], '"')
		switch {
		case err == nil && strings.ContainsAny(rest[:1], "nrtu"):
			plain.WriteRune(char)
			text = tail
		case rest != "" && strings.ContainsAny(rest[:1], asciiPunctuation):
			plain.WriteByte(rest[0])
			text = rest[1:]
		default:
			plain.WriteByte('\\')
			text = rest
		}
	}
}

const asciiPunctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

// containsPhrase reports whether phrase stands in text without splitting a word.
func containsPhrase(text, phrase string) bool {
	first, _ := utf8.DecodeRuneInString(phrase)
	last, _ := utf8.DecodeLastRuneInString(phrase)
	for from := 0; ; {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			return false
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(phrase):])
		splitsWord := inWord(before) && inWord(first) || inWord(last) && inWord(after)
		if !splitsWord {
			return true
		}
		from = at + 1
	}
}

// inWord is false in scripts that do not show where a word ends.
func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
