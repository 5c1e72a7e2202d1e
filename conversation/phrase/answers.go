package phrase

import (
	"strconv"
	"strings"
	"unicode"
)

// IsBlank reports whether r is a space, or one of the invisible marks that phones put around text.
func IsBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// Trim removes the blanks around text.
func Trim(text string) string { return strings.TrimFunc(text, IsBlank) }

// FirstWord splits text at its first space or line break.
func FirstWord(text string) (word, rest string) {
	text = Trim(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return Trim(text[:i]), Trim(text[i:])
	}
	return text, ""
}

// SplitCommand reads "/Name arguments", also with the space that keyboards add after a slash.
func SplitCommand(text string) (name, arguments string, ok bool) {
	text, ok = strings.CutPrefix(text, "/")
	if !ok {
		return "", "", false
	}
	name, arguments = FirstWord(text)
	return Bare(name), arguments, true
}

// Bare lowers a short reply and strips its closing punctuation.
func Bare(text string) string { return strings.ToLower(strings.TrimRight(Trim(text), ".!?, ")) }

// shortWords splits a short reply into lower-case words and single emoji, without punctuation or skin tones.
func shortWords(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Me) || r >= 0x1F3FB && r <= 0x1F3FF:
		case strings.ContainsRune(".,!*_#)¡،।", r):
			spaced.WriteByte(' ')
		case unicode.Is(unicode.So, r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.Fields(spaced.String())
}

// ReadNumber reads a pick from a numbered list: "2", "2.", "#2", "2 please" or the keycap emoji.
func ReadNumber(text string) (int, bool) {
	if len(text) > 30 {
		return 0, false
	}
	words := withoutCourtesies(shortWords(text))
	if len(words) != 1 {
		return 0, false
	}
	number, err := strconv.Atoi(words[0])
	return number, err == nil && number > 0
}

// Choose returns the number that text gives, or that of the one option that it names, or 0.
func Choose[T any](text string, options []T, name func(T) string) (number int) {
	if number, ok := ReadNumber(text); ok {
		return number
	}
	for i, option := range options {
		if SameName(text, name(option)) {
			if number != 0 {
				return 0
			}
			number = i + 1
		}
	}
	return number
}

var underscores = strings.NewReplacer("-", "_", " ", "_")

// SameName allows for a phone's capital letter and full stop, and for a dash or space in place of an underscore.
func SameName(typed, name string) bool {
	return len(typed) < 2*len(name) && strings.EqualFold(underscores.Replace(Bare(typed)), underscores.Replace(name))
}
