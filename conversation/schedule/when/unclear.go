package when

import (
	"strings"

	"valet/conversation/phrase"
)

// What is here finds words that may say when and may as well be part of the text. A wrong guess would go unnoticed,
// so they are refused. No reader passes a colon, which lets the user settle it.

// unclear is the refusal of some words.
func unclear(words string) phrase.Text { return phrase.WhenUnclear.Then(phrase.UnlessText(words)) }

// seen returns what read finds next as it was typed, or "". It steps back.
func (r *reader) seen(read func() bool) (words string) {
	before := r.unread()
	r.ahead(func() bool {
		if read() {
			words = strings.TrimFunc(before[:len(before)-len(r.unread())], separates)
		}
		return true
	})
	return words
}

// rate reads "twice a day" or "3 times daily".
func (r *reader) rate() bool {
	w := r.words
	r.number()
	if !r.take(w.Times) {
		return false
	}
	r.take(w.Per, w.Every)
	return r.take(w.Hours, w.Daily, w.Weekly, w.Monthly)
}

// goesOn finds more about when after a moment: the rest of its time, a second one, or a repetition.
func (p *momentParser) goesOn() bool {
	w := p.words
	whole := p.time != nil && !p.time.hasMinutes && p.time.rest == 0 && p.time.part == anyPart && !p.dateLast ||
		p.elapsed != nil && p.follows(w.Hours, 0)
	if whole && !p.sees(dash) && p.try(func() bool { // "At 10 to 5", "at 8 30", "in 1hr 15".
		linked := p.take(w.To, w.And)
		n, found := p.number()
		return found && n < 60 && (linked && n > 1 || n >= 10) // One may be an article.
	}) {
		return true
	}
	p.skip(comma)
	linked := p.sees(w.And, w.Then)
	p.skip(w.And, w.Then)
	rule := parser{reader: p.reader}
	switch {
	case p.try(p.rate), linked && p.take(w.Hourly, w.Repeating): // Alone, "daily" may begin "daily standup".
		return true
	case p.take(w.Every):
		if p.take(w.Weekly, w.Monthly) {
			return true
		}
		rule.repetition()
		return rule.dated || rule.rule.Minutes > 0
	}
	second := momentParser{reader: p.reader, Context: p.Context, atEnd: true}
	return linked && second.try(second.readPart) && second.saysWhen()
}

// mayDescribe reports whether what was read could as well describe the word after it, as in "sun cream", "day trips"
// and "2-3 bedroom flats". A plural does not, and nor do working hours, which go past noon.
func (p *parser) mayDescribe() bool {
	if next := p.peek(); p.at == 0 || next == "" || next[0] < 'a' || next[0] > 'z' || p.sees(p.repeating()...) {
		return false
	}
	first := reader{words: p.words, tokens: p.tokens}
	if from, counted := first.number(); counted && p.at == 3 && first.take(p.words.To) {
		until, counted := first.number()
		return counted && from < until && until <= 12
	}
	first.at = 0
	return p.at == 1 && !first.sees(p.repeating()...) && !strings.HasSuffix(p.tokens[0], "s")
}

// refuseDescription refuses such words, whatever else is wrong with them: "second hand" is not too often.
func (p *parser) refuseDescription() {
	if p.mayDescribe() {
		p.mistake = unclear(strings.TrimSpace(strings.TrimSuffix(p.text, p.unread()))).Err()
	}
}

// ending returns the words that read finds at the end of what is left, or "". A command is taken as it is, and so is
// what has a colon.
func (p *parser) ending(read func(*parser) bool) string {
	text := p.unread()
	if strings.Contains(" "+text, " /") || strings.Contains(text, ": ") || strings.Contains(" "+text, " :") {
		return ""
	}
	text = text[max(0, len(text)-maxMoment):]
	for i := range wordStarts(text) {
		if end := (&parser{reader: newReader(text[i:], p.words)}); read(end) && end.ended() {
			return strings.TrimSpace(text[i:])
		}
	}
	return ""
}
