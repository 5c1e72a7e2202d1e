package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/locale"
	"valet/internal/loose"
)

// MaxArguments is the most characters of arguments that a user is asked to approve.
const MaxArguments = 12_000

// ErrTooLong means that the arguments cannot be shown in full, so approval must not be asked.
var ErrTooLong = phrase.ArgumentsTooLong(MaxArguments).Err()

// Arguments shows every argument of a call exactly, for the user to approve. It is empty if there are none.
// JSON that two readers could take differently, such as a repeated key, is refused. The error is a phrase.Refusal.
func Arguments(arguments json.RawMessage, language locale.Language) (channel.Text, error) {
	return NamedArguments(arguments, nil, language)
}

// NamedArguments is Arguments with the name of what an id stands for beside it: "412 (Login fails on Safari)".
// A key of names is an argument's key, or a path such as "parent.page_id" or "ids.0".
func NamedArguments(
	arguments json.RawMessage, names map[string]string, language locale.Language,
) (channel.Text, error) {
	if trimmed := string(bytes.TrimSpace(arguments)); trimmed == "" || trimmed == "null" {
		return nil, nil
	}
	object, err := jsontree.Decode(arguments, loose.MaxDepth)
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		return nil, ErrTooLong
	case err != nil:
		return nil, phrase.Verbatim(Line(err.Error(), maxTitle)).Err() // The decoder's own words say where.
	case !object.Is('{'):
		return nil, phrase.ArgumentsNoObject.Err()
	}
	list := argumentList{names: names, language: language}
	if list.members(object, "", ""); list.shown > MaxArguments {
		return nil, ErrTooLong
	}
	return list.text.Text(), nil
}

type argumentList struct {
	names    map[string]string
	language locale.Language
	text     channel.Builder
	shown    int // In characters.
}

func (l *argumentList) add(style channel.Style, words string) {
	l.shown += utf8.RuneCountInString(words)
	l.text.Add(style, words)
}

// members shows an object or array, one member to a line, until there is too much.
func (l *argumentList) members(parent *jsontree.Value, path, indent string) {
	for i, member := range parent.Members {
		if l.shown > MaxArguments {
			return
		} else if l.shown > 0 {
			l.add(channel.Plain, "\n"+indent)
		}
		key := strconv.Itoa(i)
		if parent.Is('[') {
			l.add(channel.Plain, strconv.Itoa(i+1)+".")
		} else {
			key = parent.Keys[i]
			l.add(channel.Plain, "• ")
			l.key(key)
			l.add(channel.Plain, ":")
		}
		l.value(member, path+key+".", indent+"   ")
		if name := Line(l.names[path+key], maxRecordTitle); name != "" {
			l.add(channel.Plain, " (")
			l.literal(name)
			l.add(channel.Plain, ")")
		}
	}
}

func endsWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }

func (l *argumentList) key(name string) {
	unusual := func(r rune) bool { return endsWord(r) && r != '-' }
	if name == "" || strings.ContainsFunc(name, unusual) {
		name = "“" + name + "”"
	}
	l.literal(spell(name, l.language))
}

func (l *argumentList) value(v *jsontree.Value, path, indent string) {
	switch _, small, ambiguous := TwoWays(v.Text); {
	case v.Members != nil:
		l.members(v, path, indent)
	case v.Is('{'):
		l.add(channel.Plain, " "+phrase.EmptyObject.In(l.language))
	case v.Is('['):
		l.add(channel.Plain, " "+phrase.EmptyList.In(l.language))
	case len(v.Text) > utf8.UTFMax*MaxArguments:
		l.shown += len(v.Text) // Too long to be worth spelling.
	case v.Is('"'):
		l.string(v.Text, indent)
	case ambiguous:
		l.add(channel.Plain, " "+phrase.NumberMeans(v.Text, l.language.Decimal(small)).In(l.language))
	default:
		l.add(channel.Plain, " "+v.Text)
	}
}

// string quotes text that could be taken for anything else. Its further lines stand behind a bar.
func (l *argumentList) string(value, indent string) {
	if value == "" || value != strings.TrimSpace(value) || json.Valid([]byte(value)) ||
		strings.HasPrefix(value, "“") || strings.HasPrefix(value, "(") {
		value = "“" + value + "”"
	}
	lead := " "
	for each := range strings.SplitSeq(value, "\n") {
		l.add(channel.Plain, lead)
		l.literal(spell(each, l.language))
		lead = "\n" + indent + "│ "
	}
}

// literal keeps a phone from formatting words. It takes no underscore inside a word for markup.
func (l *argumentList) literal(words string) {
	style := channel.Plain
	for word := range strings.FieldsFuncSeq(words, endsWord) {
		if strings.Trim(word, "_") != word {
			style = channel.Code
		}
	}
	if strings.ContainsAny(words, "*~`") || strings.Contains(words, phrase.LinkWithheld) { // Code is never translated.
		style = channel.Code
	}
	l.add(style, words)
}

// spell writes out what would be invisible or misleading, so that nothing is hidden and nothing is left out.
func spell(foreign string, language locale.Language) string {
	code := func(r rune) string { return fmt.Sprintf("⟨U+%04X⟩", r) }
	words := replaceUnsafe(strings.ReplaceAll(foreign, "⟨", code('⟨')), code)
	words = replaceSignInLinks(words, func(link string) string {
		return strings.NewReplacer("/", code('/'), "?", code('?')).Replace(link)
	})
	// A run of spaces could push words to the start of a row, or off the screen.
	const run = "         "
	var spelled strings.Builder
	for at := strings.Index(words, run); at >= 0; at = strings.Index(words, run) {
		rest := strings.TrimLeft(words[at:], " ")
		spelled.WriteString(words[:at] + phrase.RunOfSpaces(len(words)-at-len(rest)).In(language))
		words = rest
	}
	return spelled.String() + words
}
