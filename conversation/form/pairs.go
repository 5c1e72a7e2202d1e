package form

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"valet/conversation/phrase"
)

const maxKey = 128

// pair is one typed argument. The key of a bare value is "", and text keeps its quotes.
type pair struct {
	key, text string
	unclosed  error // Its quote is never closed, so where it ends is a guess.
}

// scanner cuts typed text into pairs. It needs the schema to tell a key from a word in a value.
type scanner struct {
	object *field
	colons bool // Written as "key: value".
	lines  bool // With one argument to a line.
}

// scan returns the pairs also beside the error of a quote that is never closed.
func scan(object *field, text string) ([]pair, error) {
	s := scanner{object: object, colons: true}
	key, rest := s.key(text, true)
	s.colons = key != "" && strings.HasSuffix(text[:len(text)-len(rest)], ":")
	s.lines = s.colons && strings.Contains(text, "\n")

	var pairs []pair
	var mistake error
	for len(pairs) < maxPairs {
		if object.Schema.Spent() {
			return nil, errTooIntricate
		}
		end, unclosed := s.valueEnd(key, rest)
		mistake = cmp.Or(mistake, unclosed)
		typed, next := trim(rest[:end]), trim(rest[end:])
		if next == "" {
			return append(pairs, pair{key, typed, unclosed}), mistake
		}
		pairs = append(pairs, pair{key, trim(strings.TrimSuffix(typed, ",")), unclosed})
		key, rest = s.key(next, true)
	}
	return nil, phrase.TooManyPairs(maxPairs).Err()
}

// key reads "key=" or "key:" from the front of text, and returns "" if it is not there.
func (s scanner) key(text string, startsLine bool) (key, rest string) {
	at := strings.IndexAny(text[:min(len(text), maxKey)], "=:\n")
	if at < 1 || text[at] == '\n' || strings.HasPrefix(text[at+1:], "=") || strings.HasPrefix(text[at:], "://") {
		return "", text
	}
	key, rest = trim(text[:at]), text[at+1:]
	colon, spaced := text[at] == ':', strings.ContainsFunc(key, unicode.IsSpace)
	misplaced := !startsLine && (s.lines || spaced)
	if key == "" || colon && !s.colons || misplaced || strings.ContainsFunc(key, foreignToKeys) {
		return "", text
	}
	// "word=" is always a key, so that a misspelt one is never swallowed by the value before it.
	if !colon && !spaced && !strings.HasSuffix(text[:at], " ") {
		return key, rest
	}
	if s.object.Schema.Spent() {
		return "", text
	}
	if _, _, err := locate(s.object, key); err == nil && (!spaced || !s.object.Open()) {
		return key, rest
	}
	if _, near := s.object.Nearest(key); near && !spaced {
		return key, rest
	}
	return "", text
}

func foreignToKeys(r rune) bool {
	return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !strings.ContainsRune("_-.$@", r) && !blank(r)
}

// nextKey returns the offset of the first key that follows a space, or the length of text.
func (s scanner) nextKey(text string) int {
	afterSpace, startsLine := false, false
	for i, r := range text {
		if blank(r) {
			afterSpace, startsLine = afterSpace || unicode.IsSpace(r), startsLine || r == '\n'
			continue
		}
		if afterSpace {
			if key, _ := s.key(text[i:], startsLine); key != "" {
				return i
			}
		}
		afterSpace, startsLine = false, false
	}
	return len(text)
}

// valueEnd returns where the value at the front of text ends. No key is looked for inside quotes or JSON.
func (s scanner) valueEnd(key, text string) (end int, unclosed error) {
	typed := strings.TrimLeftFunc(text, blank)
	start, shielded := len(text)-len(typed), 0
	first, _ := utf8.DecodeRuneInString(typed)
	switch {
	case first == '{' || first == '[':
		raw, _ := jsontext.NewDecoder(strings.NewReader(typed)).ReadValue() // Empty unless it is JSON.
		shielded = len(raw)
	case strings.ContainsRune(doubleQuotes+singleQuotes, first):
		shielded = closing(typed, s.endsValue)
		if family, size := opening(typed); family == doubleQuotes && !strings.ContainsAny(typed[size:], family) {
			unclosed = phrase.QuoteOpen(excerpt(typed[size:])).Err()
		}
	case key != "" && start > 0:
		// In "note = x=1" the value is "x=1"; in "note= limit=3" it is empty.
		if next, _ := s.key(typed, false); next != "" {
			if _, known := s.object.Spelling(next); !known {
				shielded = 1
			}
		}
	}
	if shielded == 0 {
		if strings.ContainsRune("{["+doubleQuotes+singleQuotes, first) {
			s.object.Schema.Spend(len(typed)) // The search for its end went through all of it.
		}
		return s.nextKey(text), unclosed
	}
	return start + shielded + s.nextKey(typed[shielded:]), nil
}

// endsValue reports whether only a key, or nothing, comes next, but for a comma or full stop.
func (s scanner) endsValue(rest string) bool {
	rest = strings.TrimPrefix(trimLeadingStop(rest), ",")
	next := strings.TrimLeftFunc(rest, blank)
	gap := rest[:len(rest)-len(next)]
	key, _ := s.key(next, strings.Contains(gap, "\n"))
	return next == "" || key != "" && gap != ""
}
