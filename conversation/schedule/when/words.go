package when

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"valet/conversation/phrase"
)

var words = &phrase.TimeWords

// maxWords is more than any rule takes. What follows is the request, and is not looked at.
const maxWords = 64

// reader walks the start of a text as words in lower case. A number with its ":" or "." is one
// word, as is a run of letters; "8:30pm" is two.
type reader struct {
	text  string
	words []string
	ends  []int // Where each word ends in the text.
	at    int
}

func newReader(text string) *reader {
	r := &reader{text: text}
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

// take steps over the longest of these that comes next. One may be several words.
func (r *reader) take(entries ...string) bool {
	longest := 0
	for _, entry := range entries {
		size := 0
		for word := range strings.SplitSeq(entry, " ") {
			if r.at+size >= len(r.words) || r.words[r.at+size] != word {
				size = 0
				break
			}
			size++
		}
		longest = max(longest, size)
	}
	r.at += longest
	return longest > 0
}

func (r *reader) skip(entries ...string) {
	for more := true; more; {
		more = r.take(entries...)
	}
}

// skipAny skips commas, and words with any of these meanings.
func (r *reader) skipAny(meanings ...phrase.Words) {
	for more := true; more; {
		more = r.take(",") || r.takeAny(meanings) >= 0
	}
}

// skipPunctuation skips "" too, which is what is left of a full stop.
func (r *reader) skipPunctuation() { r.skip(",", "", "!", "·") }

// ended reports whether only punctuation is left.
func (r *reader) ended() bool {
	r.skipPunctuation()
	return phrase.Trim(r.unread()) == ""
}

// passBytes steps over the words in so many bytes, not counting the blanks before them.
func (r *reader) passBytes(size int) bool {
	end := len(r.text) - len(strings.TrimLeftFunc(r.unread(), phrase.IsBlank)) + size
	start := r.at
	for r.at < len(r.ends) && r.ends[r.at] <= end {
		r.at++
	}
	return r.at > start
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
	if n, err := strconv.ParseUint(r.peek(), 10, 20); err == nil {
		r.at++
		return int(n), true
	}
	i := r.takeAny(words.Numbers[:])
	return i + 1, i >= 0
}

func (r *reader) weekday() (time.Weekday, bool) {
	i := r.takeAny(words.Weekdays[:])
	return time.Weekday(i), i >= 0
}

// takeAny steps over one of several meanings, and returns its index or -1.
func (r *reader) takeAny(meanings []phrase.Words) int {
	return slices.IndexFunc(meanings, func(entries phrase.Words) bool { return r.take(entries...) })
}

// unread is the text after the words that were read.
func (r *reader) unread() string {
	if r.at == 0 {
		return r.text
	}
	return r.text[r.ends[min(r.at, len(r.ends))-1]:]
}

// rest is unread without the punctuation that sets it off.
func (r *reader) rest() string { return strings.TrimSpace(strings.TrimLeftFunc(r.unread(), separates)) }

func separates(r rune) bool { return phrase.IsBlank(r) || strings.ContainsRune(",:;.-–—", r) }
