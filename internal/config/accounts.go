package config

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Accounts lists those that may be connected: companies by name or id, and patterns of mail addresses.
type Accounts []string

// Company returns the entry that is a company's name or id, or "".
func (a Accounts) Company(name, id string) string {
	return a.first(func(entry string) bool {
		return !isMail(entry) && (strings.EqualFold(plainName(entry), plainName(name)) || entry == id)
	})
}

// Mail returns the entry that a mail address fits, or "".
func (a Accounts) Mail(address string) string {
	return a.first(func(entry string) bool {
		matched, _ := path.Match(lowerASCII(entry), lowerASCII(address)) // Checked on loading.
		return isMail(entry) && matched && strings.Count(address, "@") == 1
	})
}

func (a Accounts) first(fits func(entry string) bool) string {
	if i := slices.IndexFunc(a, fits); i >= 0 {
		return a[i]
	}
	return ""
}

// isMail leaves out a name with an @ between words, such as "Work @ Home".
func isMail(entry string) bool { return strings.Contains(strings.ReplaceAll(entry, " @ ", ""), "@") }

func plainName(name string) string {
	name = strings.ReplaceAll(norm.NFC.String(name), "’", "'")
	return strings.Join(strings.Fields(name), " ")
}

// lowerASCII folds no other letter, since one that folds to an ASCII letter spells another domain.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, text)
}

// mailPattern allows a star in the domain only as its whole first label: *@*example.com would fit badexample.com.
var mailPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN*?._%+'-]+@(\*\.)?[\pL\pN-]+(\.[\pL\pN-]+)+$`)
})

func (r *reader) checkAccounts(section string, s *Server) {
	key := section + ".accounts"
	r.refuseEmpty(key, s.Accounts, "lists no account; name some, or remove the key to allow any")
	if len(s.Accounts) > 0 && s.Context.Call == "" {
		r.fail(key, "needs context.call, the read that says whose account a connection is in")
	}
	for i, entry := range s.Accounts {
		switch key := item(key, i); {
		case isMail(entry) && !mailPattern().MatchString(entry):
			r.fail(key, `expected one mail address, or a pattern such as "*@example.com" or "*@*.example.com"`)
		case isMail(entry) && len(s.Context.Person) == 0:
			r.fail(key, "a mail address needs context.person, the field that holds the person")
		case isMail(entry):
		case entry == "" || strings.Contains(entry, "*") || strings.ContainsFunc(entry, unicode.IsControl):
			r.fail(key, `expected a company's whole name or its id, or a pattern such as "*@example.com"`)
		case len(s.Context.Account) == 0:
			r.fail(key, "a company needs context.account, the field that holds it")
		}
	}
}
