package oauthflow

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The callback page shows a short code, such as SIGNIN-4821-9037, in place of the response.
const (
	shortPrefix = "SIGNIN"
	shortDigits = 8
	maxGuesses  = 4 // How many of one message's numbers are compared with short codes.
)

// shortCodeFor always gives a response the same digits, which nobody can work out from the link.
func (a *attempt) shortCodeFor(code, issuer string) string {
	mac := hmac.New(sha256.New, []byte(a.Verifier.Reveal()))
	fmt.Fprintf(mac, "%q%q", code, issuer)
	return fmt.Sprintf("%08d", binary.BigEndian.Uint64(mac.Sum(nil))%1e8)
}

// shortCode is what may be a short code in a message. Unless it is marked or alone it may as well be
// a date or an order number, and counts only if the callback page has shown those very digits.
type shortCode struct {
	digits  []string // The first maxGuesses numbers of its form.
	marked  bool     // It has the prefix, not the word "sign-in", and is the whole message or spelt as on the page.
	alone   bool     // The message is nothing else, give or take a digit.
	crowded bool     // It has more than maxGuesses, so a short code may be among the rest.
}

var (
	// The prefix and four to nine digits, or seven to nine digits, amid nothing but punctuation.
	shortAlone = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[^\pL\d]*(?:(?:(signin|sign-in-)|sign-in)[^\pL\d]*(\d(?:[- ]*\d){3,8})|` +
			`(\d(?:[- ]*\d){6,8}))[^\pL\d]*$`)
	})
	shortPrefixed = regexp.MustCompile(`(?i)\b(sign-?in[- ]*(\d{4})[- ]*(\d{4}))(?:\D|$)`)
	shortBare     = regexp.MustCompile(`^(\d\d) ?(\d\d)[-. ]*(\d\d) ?(\d\d)(?:\D|$)`)
	digitRun      = regexp.MustCompile(`\d+`)
)

func readShortCode(text string) (short shortCode) {
	if m := shortAlone().FindStringSubmatch(text); m != nil {
		digits := strings.NewReplacer("-", "", " ", "").Replace(m[2] + m[3])
		return shortCode{digits: []string{digits}, marked: m[1] != "", alone: true}
	}
	if m := shortPrefixed.FindStringSubmatch(text); m != nil {
		short = shortCode{digits: []string{m[2] + m[3]}, marked: m[1] == shortPrefix+"-"+m[2]+"-"+m[3]}
	}
	for _, run := range digitRun.FindAllStringIndex(text, -1) { // In "1111 2222 3333", two candidates overlap.
		if m := shortBare.FindStringSubmatch(text[run[0]:]); m != nil {
			short.digits = append(short.digits, strings.Join(m[1:], ""))
		}
	}
	if short.digits = union(short.digits); len(short.digits) > maxGuesses {
		short.digits, short.crowded = short.digits[:maxGuesses], true
	}
	return short
}

// shownBy returns the response for which a's callback page has shown one of the numbers, or nil.
func (s shortCode) shownBy(a *attempt) *arrival {
	for _, came := range a.Arrivals {
		if slices.Contains(s.digits, came.Short) {
			return &came
		}
	}
	return nil
}
