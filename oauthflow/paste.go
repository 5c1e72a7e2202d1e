package oauthflow

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"valet/internal/safehttp"
)

// A state carries a prefix, so that even a fragment of a response is recognised.
const (
	statePrefix = "signin"
	stateLength = len(statePrefix) + 26 // The length of rand.Text: 130 bits.

	maxStates = 8 // Bounds the look-ups that one message can cause.
)

// paste is what a message holds of an authorization response.
type paste struct {
	fields    map[string]string
	address   string // What precedes the query, if the response came as an address.
	short     shortCode
	states    []string // Whatever has the form of our states.
	last      string   // The parameter in which an address ends, perhaps before its time.
	lone      bool     // Nothing but what may be a code.
	cut       bool     // JSON that lacks its beginning or its end.
	ambiguous bool     // A field came twice with different values.
}

const responseFields = `(code|state|iss|redirect_uri|error|error_description|code_challenge)`

var (
	memberPattern    = regexp.MustCompile(`(?i)"` + responseFields + `"\s*:\s*"((?:[^"\\]|\\.)*)("?)`)
	parameterPattern = regexp.MustCompile(`(?i)(?:^|[?&#\s])` + responseFields + `=([^&#\s"<>]*)`)
	addressPattern   = regexp.MustCompile(`(?i)(?:https?://|localhost:)[^\s?#"<>]*(\?\S*)?`)
	statePattern     = regexp.MustCompile(statePrefix + `[A-Z2-7]{26}`)
	danglingPattern  = regexp.MustCompile(`^&(i|is|iss)?\s*$`)
	tokenPattern     = regexp.MustCompile(`[\w.~+/=%:@-]{20,}`)
	randomPattern    = regexp.MustCompile(`[\w~+=%-]{20,}`)
)

// untype undoes what keyboards and chat apps do to pasted text.
func untype(text string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case strings.ContainsRune("“”„‟«»", r):
			return '"'
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Pd, r):
			return '-'
		case unicode.IsDigit(r):
			return asciiDigit(r)
		}
		return r
	}, text), "&amp;", "&")
}

// asciiDigit relies on Unicode encoding each script's digits in a run from zero to nine.
func asciiDigit(digit rune) rune {
	zero := digit
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (digit-zero)%10
}

// readPaste finds a response in untyped text. It matches fields rather than parsing a whole,
// because people add words around a paste and lose its ends.
func readPaste(text string) paste {
	p := paste{fields: map[string]string{}, short: readShortCode(text), states: statePattern.FindAllString(text, maxStates)}
	if members := memberPattern.FindAllStringSubmatch(text, -1); members != nil {
		for _, m := range members {
			p.cut = p.cut || m[3] == ""
			p.set(m[1], unquote(m[2]))
		}
		whole := strings.Contains(text, "{") && strings.Contains(text, "}")
		const allFields = 4 // The code, state, issuer and redirect URI.
		p.cut = p.cut || !whole && len(p.fields) < allFields
		return p
	}
	for _, at := range parameterPattern.FindAllStringSubmatchIndex(text, -1) {
		name, value, rest := text[at[2]:at[3]], text[at[4]:at[5]], text[at[5]:]
		if !strings.HasPrefix(rest, "&") && !strings.HasPrefix(rest, "#") {
			value = strings.TrimRight(value, ".,;!)]*`'") // The sentence around the address goes on.
			p.last = strings.ToLower(name)
			if escape := strings.LastIndex(value, "%"); p.last == "iss" && escape >= max(len(value)-2, 0) {
				value = value[:escape]
			}
		} else if danglingPattern.MatchString(rest) {
			p.last = "iss"
		}
		if strings.EqualFold(name, "error_description") {
			value = strings.ReplaceAll(value, "+", " ")
		}
		if plain, err := url.PathUnescape(value); err == nil { // No other field holds a space, so "+" is itself.
			value = plain
		}
		p.set(name, value)
	}
	for _, m := range addressPattern.FindAllStringSubmatch(text, -1) {
		if p.address == "" || parameterPattern.MatchString(m[1]) {
			p.address = strings.TrimSuffix(m[0], m[1])
		}
	}
	p.lone = len(p.fields) == 0 && p.address == "" && p.states == nil && looksLikeCode(text)
	return p
}

func (p *paste) set(name, value string) {
	name = strings.ToLower(name)
	if earlier, ok := p.fields[name]; ok && earlier != value {
		p.ambiguous = true
		return
	}
	p.fields[name] = value
}

// unquote decodes the inside of a JSON string, which a narrow screen may have wrapped.
func unquote(quoted string) string {
	value := strings.NewReplacer("\r", "", "\n", "").Replace(quoted)
	_ = json.Unmarshal([]byte(`"`+value+`"`), &value) // A broken escape leaves the value, which then matches nothing.
	return strings.TrimSpace(value)
}

// isLink reports whether the user sent back the authorization link itself, and no code beside it.
func (p *paste) isLink() bool { return p.fields["code_challenge"] != "" && p.fields["code"] == "" }

// endsWithinIssuer reports whether the paste is an address that stops short of the end of a's issuer.
func (p *paste) endsWithinIssuer(a *attempt) bool {
	given, right := p.fields["iss"], a.Authority.Issuer
	return p.last == "iss" && given != right && strings.HasPrefix(right, given) && (given != "" || a.RequireIssuer)
}

// returnsTo reports whether the response was delivered to a's redirect URI.
func (p *paste) returnsTo(a *attempt) bool {
	stated := p.fields["redirect_uri"]
	switch {
	case a.AdminPage && SamePage(cmp.Or(stated, p.address), a.Redirect):
		return true
	case stated != "":
		return stated == a.Redirect
	}
	return sameAddress(p.address, a.Redirect)
}

// SamePage compares addresses of the static return page. Hosts redirect /return.html to /return,
// or /return to /return/, and the page can report only the address at which it ends up.
func SamePage(shown, address string) bool {
	tidy := func(address string) string {
		u, err := url.Parse(address)
		if err != nil {
			return address
		}
		path := strings.TrimSuffix(strings.ToLower(u.Path), ".html")
		return safehttp.Origin(u) + strings.TrimSuffix(strings.TrimSuffix(path, "/index"), "/")
	}
	return tidy(shown) == tidy(address)
}

// sameAddress allows for browsers that hide the scheme and phones that capitalise the first letter.
func sameAddress(shown, address string) bool {
	if !strings.Contains(shown, "://") {
		_, address, _ = strings.Cut(address, "://")
	}
	return shown != "" && strings.EqualFold(shown[:1], address[:1]) && shown[1:] == address[1:]
}
