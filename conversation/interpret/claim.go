package interpret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// MayClaimChange guesses whether an answer could be read as saying that something was changed. A wrong yes costs
// one true line, so it says no only to a question or a request to read, in plain English, in which
// neither side speaks of a change.
func MayClaimChange(request, answer string) Guess[bool] {
	speaksOfChange := changeWords.MatchString(answer) || changeWords.MatchString(request)
	return guess(!asksToRead.MatchString(request) || !isEnglish(answer) || speaksOfChange)
}

var asksToRead = regexp.MustCompile(`(?i)^\W*((please|and|can you|could you)\s+)*` +
	`(who|what|when|where|which|why|how|is|are|do|does|did|any|` +
	`hi|hello|hey|thanks|show|list|find|search|look|check|read|get|give|tell|count|compare|explain|summari[sz]e)\b`)

var changeWords = regexp.MustCompile(`(?i)[✅✓✔☑👍🧾]|\b(` + strings.Join([]string{
	// Verbs, in any regular form.
	`(accept|add|append|appl[yi]|approv|archiv|assign|attach|book|cancell?|chang|clear|clos|comment|complet|confirm|` +
		`cop[yi]|correct|creat|declin|delet|disabl|draft|dropp?|edit|email|enabl|enter|eras|fil|finish|fix|flagg?|` +
		`forward|import|insert|invit|label|link|logg?|mark|merg|messag|modif[yi]|mov|notif[yi]|order|` +
		`post|publish|record|register|reject|remind|remov|renam|reopen|replac|repl[yi]|reschedul|resolv|restor|` +
		`sav|schedul|shar|stor|submitt?|switch|sync|tagg?|transferr?|trash|updat|upload)(e|ed|ing)?`,
	`bought|buy|done|gone|made|make|noted?|paid|pay|put|reset|send|sending|sent|set|told|write|written|wrote`,
	// What a report of any other change says.
	`been|care|handled|i['’]ve|i have|longer|new|now|sorted|success\w*|went through`,
}, "|") + `)\b`)

// englishWords are frequent in English and rare in other languages.
var englishWords = strings.Fields(`about and any are but can could did does from has have hello here his how ` +
	`it its none nothing one only or she should that the their there they this three two what when where ` +
	`which who with would yet you your`)

// isEnglish leaves out capitalised words after the first, which are mostly names and titles.
func isEnglish(text string) bool {
	common, all := 0, 0
	for i, word := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		lower := strings.ToLower(word)
		if i > 0 && lower != word {
			continue
		}
		if strings.ContainsFunc(word, func(r rune) bool { return !unicode.Is(unicode.Latin, r) }) {
			return false
		}
		all++
		if slices.Contains(englishWords, lower) {
			common++
		}
	}
	return common > 0 && common*6 >= all
}
