package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/locale"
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
	list := argumentList{Decoder: jsontext.NewDecoder(bytes.NewBuffer(arguments)), names: names, language: language}
	if trimmed := string(bytes.TrimSpace(arguments)); trimmed == "" || trimmed == "null" {
		return nil, nil
	}
	opening, err := list.ReadToken()
	if err != nil || opening.Kind() != '{' {
		return nil, phrase.ArgumentsNoObject.Err()
	}
	if err := list.members('}', ""); errors.Is(err, ErrTooLong) {
		return nil, err
	} else if err != nil {
		return nil, phrase.Verbatim(Line(err.Error(), maxTitle)).Err() // The decoder's own words say where.
	}
	if len(bytes.TrimSpace(arguments[list.InputOffset():])) > 0 {
		return nil, phrase.TextAfterArguments.Err()
	}
	return list.text.Text(), nil
}

type argumentList struct {
	*jsontext.Decoder
	names map[string]string
	text  channel.Builder
	shown int

	language locale.Language
}

func (l *argumentList) add(style channel.Style, words string) {
	l.shown += utf8.RuneCountInString(words)
	l.text.Add(style, words)
}

// members shows the rest of an object or array, one member to a line.
func (l *argumentList) members(closing jsontext.Kind, indent string) error {
	for n := 1; l.PeekKind() != closing; n++ {
		if l.shown > 0 {
			l.add(channel.Plain, "\n"+indent)
		}
		if closing == ']' {
			l.add(channel.Plain, strconv.Itoa(n)+".")
		} else {
			key, err := l.ReadToken()
			if err != nil {
				return err
			}
			l.add(channel.Plain, "• ")
			l.key(key.String())
			l.add(channel.Plain, ":")
		}
		if err := l.value(indent + "   "); err != nil {
			return err
		}
		l.name()
		if l.shown > MaxArguments {
			return ErrTooLong
		}
	}
	_, err := l.ReadToken()
	return err
}

// name adds the name of the value that has just been shown, if it has one.
func (l *argumentList) name() {
	if len(l.names) == 0 {
		return
	}
	path := strings.Join(slices.Collect(l.StackPointer().Tokens()), ".")
	if name := Line(l.names[path], maxRecordTitle); name != "" {
		l.add(channel.Plain, " (")
		l.literal(name)
		l.add(channel.Plain, ")")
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

func (l *argumentList) value(indent string) error {
	token, err := l.ReadToken()
	if err != nil {
		return err
	}
	if l.shown > MaxArguments {
		return ErrTooLong
	}
	switch token.Kind() {
	case '{':
		if l.PeekKind() == '}' {
			l.add(channel.Plain, " "+phrase.EmptyObject.In(l.language))
		}
		return l.members('}', indent)
	case '[':
		if l.PeekKind() == ']' {
			l.add(channel.Plain, " "+phrase.EmptyList.In(l.language))
		}
		return l.members(']', indent)
	case '"':
		return l.string(token.String(), indent)
	}
	words := token.String()
	if _, small, ambiguous := TwoWays(words); ambiguous {
		words = phrase.NumberMeans(words, l.language.Decimal(small)).In(l.language)
	}
	l.add(channel.Plain, " "+words)
	return nil
}

// string quotes text that could be taken for anything else. Its further lines stand behind a bar.
func (l *argumentList) string(value, indent string) error {
	if len(value) > utf8.UTFMax*MaxArguments {
		return ErrTooLong
	}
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
	return nil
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
