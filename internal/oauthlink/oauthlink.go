// Package oauthlink tells the links of an OAuth sign-in from all others, also where one is wrapped in another link.
// Most of OAuth's parameters mean nothing alone: a CRM has a client_id too, and a shop a state and a code.
package oauthlink

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

var (
	// authorizer matches the host or path of an authorization endpoint, but not "author".
	authorizer   = regexp.MustCompile(`auth([^o]|$|ori[sz])`)
	devicePage   = regexp.MustCompile(`device|activat|login|verif|link|connect`)
	callback     = regexp.MustCompile(`callback`)
	deviceCode   = regexp.MustCompile(`^(\w{3,5}(-\w{3,5})+|[a-z]{8})\b`)
	responseType = regexp.MustCompile(`^(code|token|id_token)\b`)
	generated    = regexp.MustCompile(`^.{16}`)
)

// IsRequest reports whether word is a link that asks for an approval, which hands an account to the link's author.
// It goes by what OAuth requires of a request (RFC 6749, 7636, 8628, 9101 and 5849).
func IsRequest(word string) bool {
	l := parse(word)
	return l.has("code_challenge") || l.holds("response_type", responseType) || l.holds("user_code", deviceCode) ||
		l.has("client_id") && l.has("redirect_uri", "response_type", "request", "request_uri", "oauth_token") ||
		l.has("client_id", "request_uri", "oauth_token", "user_code") && l.isAt(authorizer) ||
		l.has("user_code") && l.isAt(devicePage)
}

// IsResponse reports whether word is a link that carries a code or a token back from an approval.
func IsResponse(word string) bool {
	l := parse(word)
	if l.has("access_token", "refresh_token", "id_token") {
		return true
	}
	return l.has("code", "error") && l.holds("state", generated) ||
		l.has("code") && l.has("state") && l.has("client_id", "iss") ||
		l.holds("code", generated) && (l.has("state", "iss") || l.isAt(callback))
}

// link is the parts of an address between its delimiters, decoded and in lower case.
type link []string

func parse(word string) link {
	if !strings.ContainsAny(word, "=%") || !strings.ContainsAny(word, "/?") ||
		!strings.Contains(word, ".") && !strings.Contains(word, "//") {
		return nil
	}
	word = strings.ToLower(unescape(unescape(word))) // A redirector carries its target escaped.
	return strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("?&#;", r) })
}

// has reports whether any of the parameters is there.
func (l link) has(names ...string) bool {
	return slices.ContainsFunc(l, func(part string) bool {
		name, _, _ := strings.Cut(part, "=")
		return slices.Contains(names, name)
	})
}

func (l link) holds(parameter string, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(l, func(part string) bool {
		name, value, _ := strings.Cut(part, "=")
		return name == parameter && pattern.MatchString(value)
	})
}

// isAt matches the host and path, also of an address within a parameter.
func (l link) isAt(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(l, func(part string) bool {
		return (!strings.Contains(part, "=") || strings.Contains(part, "/")) && pattern.MatchString(part)
	})
}

// unescape decodes as a browser does. Unlike net/url, it carries on past a stray percent sign.
func unescape(address string) string {
	pieces := strings.Split(address, "%")
	for i := 1; i < len(pieces); i++ {
		if b, err := hex.DecodeString(pieces[i][:min(2, len(pieces[i]))]); err == nil && len(b) == 1 {
			pieces[i] = string(b) + pieces[i][2:]
		} else {
			pieces[i] = "%" + pieces[i]
		}
	}
	return strings.Join(pieces, "")
}
