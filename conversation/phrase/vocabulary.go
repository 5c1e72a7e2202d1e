package phrase

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"valet/internal/locale"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/unicode/norm"
)

// wordFiles has a file for each language, named by its tag. en.toml explains the meanings.
//
//go:embed words/*.toml
var wordFiles embed.FS

// Words are the ways to say one thing, folded.
type Words []string

// UnmarshalText reads words with commas between them.
func (w *Words) UnmarshalText(text []byte) error {
	*w = splitWords(string(text))
	return nil
}

// splitWords adds the other ways to type a word: "zurueck" for "zurück", and a space for a hyphen.
func splitWords(text string) (words Words) {
	for entry := range strings.SplitSeq(strings.ToLower(text), ",") {
		for _, spelling := range []string{entry, umlauts.Replace(entry), strings.ReplaceAll(entry, "-", " ")} {
			spelling = strings.Join(strings.Fields(Fold(spelling)), " ")
			if spelling != "" && !slices.Contains(words, spelling) {
				words = append(words, spelling)
			}
		}
	}
	return words
}

var umlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue")

// maxReply is more bytes than any of the words takes.
const maxReply = 60

// Has reports whether a reply is one of the words, whatever its capitals, accents, courtesies and closing punctuation.
func (w Words) Has(reply string) bool {
	if len(reply) > maxReply {
		return false
	}
	all := shortWords(reply)
	left := strings.Join(withoutCourtesies(all), " ")
	return slices.Contains(w, Fold(strings.TrimLeft(Bare(reply), "¡"))) ||
		left != strings.Join(all, " ") && slices.Contains(w, Fold(left))
}

// Fold leaves out what people leave out when they type: capitals, apostrophes, accents and Arabic's vowel marks.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r == '\'' }) {
		return strings.ToLower(text)
	}
	return strings.ReplaceAll(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) && !unicode.Is(unicode.Devanagari, r) || strings.ContainsRune("'’´", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text)), "ß", "ss")
}

// Vocabulary is the words that the bot reads from those who use one language.
type Vocabulary struct {
	Answers  answerWords
	Replies  `toml:"replies"`
	Calendar Calendar
	Places   map[string]Words // By their English names.
}

// Replies are the words to a form and after a command. The English ones are among those of every language.
type Replies struct {
	Stop, Skip, Default, Back, Done, Decline, True, False Words
	All, Off, List, Remove, As, Zone, Receipts            Words
}

func (r *Replies) meanings() []*Words {
	return []*Words{
		&r.Stop, &r.Skip, &r.Default, &r.Back, &r.Done, &r.Decline, &r.True, &r.False,
		&r.All, &r.Off, &r.List, &r.Remove, &r.As, &r.Zone, &r.Receipts,
	}
}

var vocabularies sync.Map // By language. Each is read when it is first needed.

// VocabularyOf returns the words of a language.
func VocabularyOf(language locale.Language) *Vocabulary {
	if v, ok := vocabularies.Load(language); ok {
		return v.(*Vocabulary)
	}
	v, err := readVocabulary(tagOf(language))
	switch {
	case language == locale.English:
	case err != nil: // A malformed file fails a test, never a turn.
		return VocabularyOf(locale.English)
	default:
		for i, english := range VocabularyOf(locale.English).meanings() {
			own := v.meanings()[i]
			*own = append(*own, *english...)
		}
	}
	vocabularies.Store(language, v)
	return v
}

func tagOf(language locale.Language) string {
	tag, _, _ := strings.Cut(language.String(), "-")
	return tag
}

func readVocabulary(tag string) (*Vocabulary, error) {
	var v Vocabulary
	file, err := wordFiles.ReadFile("words/" + tag + ".toml")
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(file)).DisallowUnknownFields().Decode(&v)
	}
	if err != nil {
		return &v, fmt.Errorf("read the words of %s: %w", tag, err)
	}
	return &v, nil
}

func vocabularyTags() (tags []string) {
	files, _ := wordFiles.ReadDir("words") // It is embedded.
	for _, file := range files {
		tags = append(tags, strings.TrimSuffix(file.Name(), ".toml"))
	}
	return tags
}
