package when

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"valet/conversation/phrase"
)

// maxWords is more than any rule takes. What follows is the request, and is not looked at.
const maxWords = 64

// reader walks the start of a text as folded words. A number with its ":" or "." is one
// word, as is a run of letters; "8:30pm" is two.
type reader struct {
	words  *phrase.Calendar
	text   string
	tokens []string
	ends   []int // Where each token ends in the text.
	at     int
}

var (
	withinWord = strings.NewReplacer(".", "", "–", "-", "—", "-")
	// decimalComma finds "1,5 Stunden", but not the two times in "8,17h".
	decimalComma = regexp.MustCompile(`^\d{1,4},(5|25|75) ?\pL`)
)

func newReader(text string, words *phrase.Calendar) *reader {
	r := &reader{text: text, words: words}
	for at := 0; len(r.tokens) < maxWords; {
		rest := strings.TrimLeftFunc(text[at:], phrase.IsBlank)
		if rest == "" {
			break
		}
		size := wordSize(rest)
		token := phrase.Fold(rest[:size])
		if isDigit(rest[0]) {
			if decimal := decimalComma.FindStringSubmatchIndex(rest); decimal != nil {
				size = decimal[3]
				token = strings.Replace(rest[:size], ",", ".", 1)
			}
		} else if token != "." {
			token = withinWord.Replace(token)
		}
		at = len(text) - len(rest) + size
		for _, part := range r.uncompound(token) {
			r.tokens, r.ends = append(r.tokens, part), append(r.ends, at)
		}
	}
	return r
}

// uncompound splits a weekday from its time of day, as in "Montagabend".
func (r *reader) uncompound(token string) []string {
	for _, names := range r.words.Weekdays {
		if part, found := strings.CutPrefix(token, names[0]); found && part != "" {
			if joined := (reader{words: r.words, tokens: []string{part}}); readDayPart(&joined) != anyPart {
				return []string{names[0], part}
			}
		}
	}
	return []string{token}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func wordSize(text string) int {
	letters := unicode.IsLetter([]rune(text[:min(len(text), 4)])[0])
	for i, r := range text {
		switch {
		case i == 0:
		case letters && (unicode.In(r, unicode.L, unicode.Mn) || strings.ContainsRune(".'’", r)):
		case isDigit(text[0]) && isDigit(text[i]):
		case isDigit(text[0]) && strings.ContainsRune(":.h", r) && i+1 < len(text) && isDigit(text[i+1]):
		default:
			return i
		}
	}
	return len(text)
}

func (r *reader) peek() string {
	if r.at < len(r.tokens) {
		return r.tokens[r.at]
	}
	return ""
}

// take steps over the longest words with one of these meanings.
func (r *reader) take(meanings ...phrase.Words) bool { return r.which(meanings...) >= 0 }

// which is take, and returns the meaning's index or -1. A phrase may be typed with hyphens.
func (r *reader) which(meanings ...phrase.Words) int {
	longest, index := r.at, -1
	for i, entries := range meanings {
		for _, entry := range entries {
			if end := r.endOf(entry); end > longest {
				longest, index = end, i
			}
		}
	}
	r.at = longest
	return index
}

// Marks that mean the same in every language.
var (
	comma       = phrase.Words{","}
	dash        = phrase.Words{"-"}
	punctuation = phrase.Words{",", ".", "!", "·"}
)

// endOf returns where the reader would be after entry, or 0.
func (r *reader) endOf(entry string) int {
	at := r.at
	for word := range strings.SplitSeq(entry, " ") {
		if at > r.at && at < len(r.tokens) && r.tokens[at] == "-" && word != "-" {
			at++
		}
		if at >= len(r.tokens) || r.tokens[at] != word {
			return 0
		}
		at++
	}
	return at
}

// sees reports whether words with one of these meanings come next.
func (r *reader) sees(meanings ...phrase.Words) bool {
	return r.ahead(func() bool { return r.take(meanings...) })
}

// seesAccented reports whether what comes next begins with one of a list's phrases, accents included.
func (r *reader) seesAccented(list string) bool {
	if list == "" {
		return false
	}
	next := strings.TrimLeftFunc(r.unread(), phrase.IsBlank)
	next = norm.NFC.String(strings.ToLower(next[:min(len(next), 2*len(list))]))
	begins := func(words string) bool { return strings.HasPrefix(next, words) }
	return slices.ContainsFunc(strings.Split(list, ", "), begins)
}

// ahead steps back whatever read finds.
func (r *reader) ahead(read func() bool) bool {
	defer func(start int) { r.at = start }(r.at)
	return read()
}

// follows reports whether the word before the last so many is one of these.
func (r *reader) follows(words phrase.Words, back int) bool {
	return r.at > back && slices.Contains(words, r.tokens[r.at-back-1])
}

// touches reports whether the next word was typed with no space before it.
func (r *reader) touches() bool { return strings.IndexFunc(r.unread(), phrase.IsBlank) != 0 }

func (r *reader) seesDigit() bool { return r.peek() != "" && isDigit(r.peek()[0]) }

// seesOrdinary reports whether the next word is also an everyday one, and nothing after it speaks for a date.
func (r *reader) seesOrdinary() bool {
	return r.ahead(func() bool {
		return r.take(r.words.Ordinary) && !r.seesDigit() && !r.sees(r.words.At, dash, comma)
	})
}

// skip steps over any number of words with these meanings.
func (r *reader) skip(meanings ...phrase.Words) {
	if r.take(meanings...) {
		r.skip(meanings...)
	}
}

// ended reports whether only punctuation is left.
func (r *reader) ended() bool {
	r.skip(punctuation)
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
	return r.takeNumbered(r.words.Numbers)
}

// takeNumbered is which for meanings that are numbers.
func (r *reader) takeNumbered(meanings phrase.NumberedWords) (int, bool) {
	if i := r.which(meanings.Words...); i >= 0 {
		return meanings.Numbers[i], true
	}
	return 0, false
}

func (r *reader) weekday() (time.Weekday, bool) {
	i := r.which(r.words.Weekdays[:]...)
	return time.Weekday(i), i >= 0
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
