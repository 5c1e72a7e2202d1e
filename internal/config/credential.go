package config

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// settingName ends the name of a header or parameter that only chooses what the server offers.
	settingName = regexp.MustCompile(`(?i)(^|[_-])(accept|content-type|user-agent|version|language|locale|region|` +
		`transport|read[_-]?only|tools|toolsets|features|project_ref)$`)

	// ordinaryWord is a part of a path that is too short or too regular to be a key.
	ordinaryWord = regexp.MustCompile(`^(.{0,3}|[a-z\d]\d{3}|[A-Z]?[a-z]{1,15}\d{0,2})$`)
	keyFollows   = regexp.MustCompile(`(?i)/(s|k|key|api[_-]?key|token|secret)/[^/]`)
)

// credential says where a server's settings may hold a credential, or returns "".
// A key can go by any name, so all counts as one that is not known to be something else.
func (c clientServer) credential() string {
	for _, header := range slices.Sorted(maps.Keys(c.Headers)) {
		if !settingName.MatchString(header) {
			return "its header " + header
		}
	}
	if c.OAuth.ClientSecret != "" {
		return "its client secret"
	}
	address, err := url.Parse(c.URL)
	if err != nil || strings.Contains(c.URL, "${") {
		return "a variable in its address"
	}
	for parameter := range strings.FieldsFuncSeq(address.RawQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		if name, _, _ := strings.Cut(parameter, "="); !settingName.MatchString(name) {
			return "the query of its address"
		}
	}
	words := strings.FieldsFunc(address.Path, func(r rune) bool { return strings.ContainsRune("/._-", r) })
	isOdd := func(word string) bool { return !ordinaryWord.MatchString(word) }
	if slices.ContainsFunc(words, isOdd) || keyFollows.MatchString(address.Path) {
		return "the path of its address"
	}
	return ""
}
