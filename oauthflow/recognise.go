package oauthflow

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"valet/storage"
)

// Recognises reports whether a user's message holds a sign-in response, or part of one. Such text goes to
// Complete, and must stay out of history, logs and the model.
//
// What could as well be ordinary text counts only on the evidence of an attempt: digits that the callback
// page has shown, or something like a fragment while the user's own sign-in is pending.
func (f *Flow) Recognises(r storage.Reader, user storage.UserID, text string) (bool, error) {
	text = untype(text)
	if !mayHoldResponse(text) && !looksLikeCode(text) {
		return false, nil
	}
	p := readPaste(text)
	if p.isResponse(text) {
		return true, nil
	}
	fragment := p.mayBeFragment(text)
	if !fragment && (p.short.digits == nil || f.o.Config().PublicURL == "") {
		return false, nil
	}
	own, err := decodeAttempts(r.Attempts(user))
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(own, func(a *attempt) bool {
		mistyped := (p.short.alone || p.short.crowded) && len(a.Arrivals) > 0
		return p.short.shownBy(a) != nil || a.pending(f.o.Now()) && (fragment || mistyped)
	}) {
		return true, nil
	}
	others, err := f.answeredBy(r, &p)
	return len(others) > 0, err
}

// mayHoldResponse spares nearly every message the regular expressions.
func mayHoldResponse(text string) bool {
	lower := strings.ToLower(text)
	for _, word := range [...]string{"code", "error", "signin", "sign-in", "redirect_uri", "localhost:"} {
		if strings.Contains(lower, word) {
			return true
		}
	}
	digits := 0 // In a row, but for spaces, dashes and dots.
	for i := 0; i < len(text) && digits < shortDigits-1; i++ {
		if c := text[i]; '0' <= c && c <= '9' {
			digits++
		} else if c != ' ' && c != '-' && c != '.' {
			digits = 0
		}
	}
	return digits == shortDigits-1
}

// isResponse accepts what bears one of our marks, and what has too much of a response's form to be anything else.
func (p *paste) isResponse(text string) bool {
	code, issuer, redirect := p.fields["code"], p.fields["iss"] != "", p.fields["redirect_uri"] != ""
	switch {
	case p.states != nil || p.short.marked:
		return true
	case isCommand(text):
		return false
	case issuer && redirect:
		return true
	case sameAddress(p.address, loopbackRedirect):
		return len(p.fields) > 0
	}
	return looksRandom(code) && (issuer || redirect || p.cut || len(p.fields["state"]) >= 16 || p.cameToCallback())
}

// mayBeFragment accepts a message that is little but a code, or that starts as a response does.
func (p *paste) mayBeFragment(text string) bool {
	if looksLikeCode(text) {
		return true
	}
	start := strings.TrimLeft(strings.ToLower(strings.Join(strings.Fields(text), "")), "`*?&")
	opens := func(prefix string) bool { return strings.HasPrefix(start, strings.ToLower(prefix)) }
	if p.address != "" && opens(p.address) {
		return sameAddress(p.address, loopbackRedirect) || p.cameToCallback() && len(p.fields) > 0
	}
	if failure := p.fields["error"]; failure != "" {
		fromIssuer := failure == "access_denied" || p.fields["error_description"]+p.fields["iss"] != ""
		return fromIssuer && (opens("{") || opens("error="))
	}
	return opens(`{"code":`) && p.cut || opens("code=") && looksRandom(p.fields["code"])
}

func (p *paste) cameToCallback() bool { return strings.Contains(p.address, "callback") }

func isCommand(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "/") }

// looksLikeCode reports whether text is little but one long random value, such as the code that a long press selects.
func looksLikeCode(text string) bool {
	const shortest, longest, longestLabel = 20, 4096, 30
	if len(text) < shortest || len(text) > longest || isCommand(text) {
		return false
	}
	token := tokenPattern.FindString(text)
	label := strings.ToLower(strings.Replace(text, token, "", 1))
	if len(label) > longestLabel || strings.ContainsFunc(label, unicode.IsLetter) && !strings.Contains(label, "code") ||
		strings.Contains(token, "://") || strings.Contains(token, "@") || isName(token) {
		return false
	}
	capitals := len(strings.FieldsFunc(token, func(r rune) bool { return !unicode.IsUpper(r) }))
	return capitals > 4 || token == strings.ToUpper(token) && capitals == 1 ||
		strings.ContainsFunc(token, unicode.IsDigit) && strings.ContainsFunc(token, unicode.IsLetter)
}

// looksRandom tells a generated value from a country, product or voucher code.
func looksRandom(value string) bool {
	return len(value) >= 20 && !strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) &&
		strings.ContainsFunc(value, unicode.IsLower) &&
		(strings.ContainsFunc(value, unicode.IsDigit) || strings.ContainsFunc(value, unicode.IsUpper)) &&
		!strings.ContainsAny(value, "(){};") && !isName(value)
}

var namePart = regexp.MustCompile(`^(.{0,4}|\d+|([A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,4})$`)

// isName reports whether a value is words and numbers joined by punctuation, as a file's name or a path is.
func isName(value string) bool {
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_./:", r) })
	isWord := func(part string) bool { return len(part) >= 4 && !strings.ContainsFunc(part, unicode.IsDigit) }
	isOdd := func(part string) bool { return !namePart.MatchString(part) }
	return len(parts) > 2 && slices.ContainsFunc(parts, isWord) && !slices.ContainsFunc(parts, isOdd)
}
