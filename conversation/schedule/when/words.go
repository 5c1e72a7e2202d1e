package when

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"valet/conversation/phrase"
)

// maxWords is more than any rule takes. What follows is the request, and is not looked at.
const maxWords = 64

// reader walks the start of a text as words in lower case. A number with its ":" or "." is one
// word, as is a run of letters; "8:30pm" is two.
type reader struct {
	words []string
	ends  []int // Where each word ends in the text.
	at    int
}

func newReader(text string) *reader {
	r := &reader{}
	for at := 0; len(r.words) < maxWords; {
		rest := strings.TrimLeftFunc(text[at:], phrase.IsBlank)
		if rest == "" {
			break
		}
		size := wordSize(rest)
		word := strings.ToLower(rest[:size])
		if !isDigit(word[0]) {
			word = strings.NewReplacer(".", "", "'", "", "’", "", "–", "-", "—", "-").Replace(word)
		}
		at = len(text) - len(rest) + size
		r.words, r.ends = append(r.words, word), append(r.ends, at)
	}
	return r
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func wordSize(text string) int {
	letters := unicode.IsLetter([]rune(text[:min(len(text), 4)])[0])
	for i, r := range text {
		switch {
		case i == 0:
		case letters && (unicode.IsLetter(r) || strings.ContainsRune(".'’", r)):
		case isDigit(text[0]) && isDigit(text[i]):
		case isDigit(text[0]) && strings.ContainsRune(":.h", r) && i+1 < len(text) && isDigit(text[i+1]):
		default:
			return i
		}
	}
	return len(text)
}

func (r *reader) peek() string {
	if r.at < len(r.words) {
		return r.words[r.at]
	}
	return ""
}

// take steps over the next word if it is one of these.
func (r *reader) take(words ...string) bool {
	found := slices.Contains(words, r.peek())
	if found {
		r.at++
	}
	return found
}

func (r *reader) skip(words ...string) {
	for slices.Contains(words, r.peek()) {
		r.at++
	}
}

// try steps back if read finds nothing.
func (r *reader) try(read func() bool) bool {
	start := r.at
	found := read()
	if !found {
		r.at = start
	}
	return found
}

// number reads a whole number, in digits or as a word.
func (r *reader) number() (int, bool) {
	n, err := strconv.ParseUint(r.peek(), 10, 20)
	if err != nil {
		spelt := strings.Fields("one two three four five six seven eight nine ten eleven twelve")
		n = uint64(slices.Index(spelt, r.peek()) + 1)
		if n == 0 {
			return 0, false
		}
	}
	r.at++
	return int(n), true
}

// weekday reads a day's name, its plural or an abbreviation.
func (r *reader) weekday() (time.Weekday, bool) {
	word := strings.TrimSuffix(r.peek(), "s")
	for day := range time.Weekday(7) {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), word) {
			r.at++
			return day, true
		}
	}
	return 0, false
}

// rest is the text after the words that were read.
func (r *reader) rest(text string) string {
	if r.at > 0 {
		text = text[r.ends[r.at-1]:]
	}
	separates := func(r rune) bool { return phrase.IsBlank(r) || strings.ContainsRune(",:;.-–—", r) }
	return strings.TrimSpace(strings.TrimLeftFunc(text, separates))
}
