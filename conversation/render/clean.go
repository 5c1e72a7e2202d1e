// Package render turns what servers, users and the model wrote into text for a phone.
// Whatever goes in, what comes out cannot pose as the bot's own question or sign-in link,
// hide characters, or reach a terminal as control codes.
package render

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// ownMarks start the bot's approval questions, sign-in links and outcomes of writes. Foreign text never shows them.
const ownMarks = "✋🔑🧾"

const (
	nonJoiner    = '\u200c'
	joiner       = '\u200d'
	textStyle    = '\ufe0e'
	emojiStyle   = '\ufe0f'
	keycap       = '\u20e3'
	blankBraille = '\u2800'
)

// Line makes one safe line of at most maxRunes characters, ending in "…" if it was cut.
// Only a web address runs past that length, since part of one would lead somewhere else.
func Line(foreign string, maxRunes int) string {
	head, rest := cut(foreign, chunkSize+utf8.UTFMax*max(maxRunes, 0))
	words := withhold(strings.Join(strings.Fields(clean(head)), " "))
	if rest != "" {
		words += "…"
	}
	return shorten(words, maxRunes)
}

func shorten(words string, maxRunes int) string {
	if utf8.RuneCountInString(words) <= maxRunes {
		return words
	}
	if maxRunes < 1 {
		return ""
	}
	end, room := 0, maxRunes-1
	for {
		character, _, _, _ := uniseg.FirstGraphemeClusterInString(words[end:], -1)
		room -= utf8.RuneCountInString(character)
		if room < 0 {
			break
		}
		end += len(character)
	}
	switch past := pastLink(words, end); past {
	case end:
		return strings.TrimRight(words[:end], " ") + "…"
	case len(words):
		return words
	default:
		return words[:past] + " …"
	}
}

// clean drops what must not be shown, and turns every kind of space and line break into a space.
func clean(foreign string) string {
	return replaceUnsafe(foreign, func(r rune) string {
		if unicode.IsSpace(r) {
			return " "
		}
		return ""
	})
}

// replaceUnsafe replaces the bot's marks and each character that does not show as itself.
func replaceUnsafe(foreign string, replacement func(rune) string) string {
	if !strings.ContainsFunc(foreign, func(r rune) bool { return r < ' ' || r > '~' }) {
		return foreign
	}
	var safe strings.Builder
	safe.Grow(len(foreign))
	var previous rune
	for foreign != "" {
		r, size := utf8.DecodeRuneInString(foreign)
		next, _ := utf8.DecodeRuneInString(foreign[size:])
		if visible(r) || shapes(previous, r, next) {
			safe.WriteRune(r)
			previous = r
		} else {
			safe.WriteString(replacement(r))
			previous = 0
		}
		foreign = foreign[size:]
	}
	return safe.String()
}

func visible(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r <= '~'
	}
	return r != blankBraille && !strings.ContainsRune(ownMarks, r) &&
		!unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Co, unicode.Variation_Selector,
			unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point)
}

// shapes reports whether the invisible r is needed where it stands: in an emoji, or in a script such as Persian.
func shapes(previous, r, next rune) bool {
	joins := func(r rune) bool {
		return r >= '\u0590' && r != utf8.RuneError && visible(r) && !unicode.Is(unicode.Latin, r)
	}
	switch r {
	case joiner, nonJoiner:
		return (joins(previous) || previous == emojiStyle) && joins(next)
	case textStyle, emojiStyle:
		afterSymbol := previous >= utf8.RuneSelf && unicode.In(previous, unicode.S, unicode.P)
		return afterSymbol || previous > ' ' && next == keycap
	}
	return false
}
