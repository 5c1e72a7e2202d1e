package when

import (
	"valet/conversation/phrase"
	"valet/internal/locale"
)

// inEither reads a text with the words of a language and with the English ones, and keeps the reading that leaves less
// of it. They are not mixed, since "ago" is August in Spanish and "am" is "on" in German.
func inEither[T any](language locale.Language, read func(*phrase.Calendar) (reading T, left string)) T {
	words := &phrase.VocabularyOf(language).Calendar
	own, left := read(words)
	if language == locale.English || left == "" {
		return own
	}
	english, englishLeft := read(&phrase.VocabularyOf(locale.English).Calendar)
	if first, rest := phrase.FirstWord(left); words.Ordinary.Has(first) {
		left = rest // It is no gain to take the French "mon" for Monday.
	}
	if len(englishLeft) >= len(left) {
		return own
	}
	return english
}
