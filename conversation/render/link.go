package render

import (
	"encoding/hex"
	"regexp"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
)

var withheld = phrase.LinkWithheld.String()

// withhold removes authorization links. Whoever approves one hands their account to its author.
func withhold(words string) string {
	return replaceSignInLinks(words, func(string) string { return withheld })
}

func replaceSignInLinks(words string, replacement func(string) string) string {
	if !strings.ContainsAny(words, "=%") {
		return words
	}
	each := strings.Split(words, " ")
	for i, word := range each {
		if isSignInLink(word) {
			each[i] = replacement(word)
		}
	}
	return strings.Join(each, " ")
}

var (
	// authorizer matches the host or path of an authorization endpoint, but not "author".
	authorizer   = regexp.MustCompile(`auth([^o]|$|ori[sz])`)
	devicePage   = regexp.MustCompile(`device|activat|login|verif|link|connect`)
	deviceCode   = regexp.MustCompile(`^(\w{3,5}(-\w{3,5})+|[a-z]{8})\b`)
	responseType = regexp.MustCompile(`^(code|token|id_token)\b`)
)

// isSignInLink goes by what OAuth requires of a request (RFC 6749, 7636, 8628, 9101 and 5849).
// Most of its parameters mean nothing alone: a CRM has a client_id too, and an API a response_type.
func isSignInLink(word string) bool {
	if !strings.ContainsAny(word, "/?") || !strings.Contains(word, ".") && !strings.Contains(word, "//") {
		return false
	}
	word = strings.ToLower(unescape(unescape(word))) // A redirector carries its target escaped.
	var client, request, ticket, userCode, atAuthorizer, atDevicePage bool
	for field := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("?&#;", r) }) {
		name, value, isParameter := strings.Cut(field, "=")
		if !isParameter || strings.Contains(field, "/") {
			atAuthorizer = atAuthorizer || authorizer.MatchString(field)
			atDevicePage = atDevicePage || devicePage.MatchString(field)
		}
		switch name {
		case "client_id":
			client = true
		case "redirect_uri", "request":
			request = true
		case "request_uri", "oauth_token":
			request, ticket = true, true
		case "response_type":
			request = true
			if responseType.MatchString(value) {
				return true
			}
		case "user_code":
			userCode = true
			if deviceCode.MatchString(value) {
				return true
			}
		case "code_challenge":
			return true
		}
	}
	return client && request || atAuthorizer && (client || ticket || userCode) || atDevicePage && userCode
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

// safeLine cleans one line of foreign spans and marks the addresses in it.
func safeLine(foreign channel.Text) channel.Text {
	cleaned := make(channel.Text, 0, len(foreign))
	for len(foreign) > 0 {
		run := 1
		for run < len(foreign) && foreign[run].Style == foreign[0].Style {
			run++
		}
		cleaned = cleaned.Add(foreign[0].Style, clean(foreign[:run].String()))
		foreign = foreign[run:]
	}
	// The whole line is searched, since a link can be spread over several styles.
	words := cleaned.String()
	if safe := withhold(words); safe != words {
		return addLinked(nil, channel.Plain, safe)
	}
	if !strings.Contains(words, "://") {
		return cleaned
	}
	var linked channel.Text
	for _, span := range cleaned {
		if span.Style == channel.Code || span.Style == channel.Block {
			linked = append(linked, span)
		} else {
			linked = addLinked(linked, span.Style, span.Text)
		}
	}
	return linked
}
