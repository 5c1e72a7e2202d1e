package oauthflow

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	// longestLife keeps absurd lifetimes within a time.Duration.
	longestLife = 50 * 365 * 24 * time.Hour
	// maxNesting is how many objects deep a token is looked for.
	maxNesting = 3
)

// issued is a token response.
type issued struct {
	at              time.Time // When it was asked for, which errs towards an early expiry.
	access, refresh stored
	life            lifetime
	refreshLife     lifetime
	scopes          []string
	subject         string
}

// lifetime is a number of seconds that may be absent. Issuers state zero for "does not expire".
type lifetime struct {
	stated bool
	length time.Duration
}

// end is zero if no expiry is known.
func (l lifetime) end(start time.Time) time.Time {
	if l.length == 0 {
		return time.Time{}
	}
	return start.Add(l.length)
}

func (f *Flow) readTokens(token *oauth2.Token, at time.Time) issued {
	field := func(name string) string {
		value, _ := token.Extra(name).(string) // tidyTokens made every field a string.
		return value
	}
	seconds := func(name string) lifetime {
		text := field(name)
		if text == "" {
			return lifetime{}
		}
		count, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || count < 0 || math.IsNaN(count) {
			f.o.Log.Warn("ignored a malformed lifetime in a token response", "field", name)
			return lifetime{}
		}
		return lifetime{true, time.Duration(min(count, longestLife.Seconds()) * float64(time.Second))}
	}
	return issued{
		at: at, access: keep(token.AccessToken), refresh: keep(token.RefreshToken),
		life: seconds("access_expires_in"), refreshLife: seconds("refresh_expires_in"),
		scopes:  strings.Fields(strings.ReplaceAll(field("scope"), ",", " ")),
		subject: subjectOf(field("id_token")),
	}
}

// subjectOf reads whom an ID token names. It came straight from the token endpoint,
// so OpenID Connect Core 3.1.3.7 lets TLS stand in for its signature.
func subjectOf(idToken string) string {
	parts := strings.Split(idToken, ".")
	if len(parts) != 3 {
		return ""
	}
	var claims struct{ Iss, Sub string }
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Sub == "" {
		return ""
	}
	return claims.Iss + " " + claims.Sub
}

// tidyTokens restates a token response in the one form that x/oauth2 cannot reject. Over a
// lifetime of 300.0 it would drop the whole response, and with it a rotated refresh token.
type tidyTokens struct{ next http.RoundTripper }

func (t tidyTokens) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.next == nil {
		t.next = http.DefaultTransport
	}
	request = request.Clone(request.Context())
	request.Header.Set("Accept", "application/json")
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDocument))
	if err != nil {
		return nil, err
	}
	fields := tokenFields(body)
	// JSON is the issuer's own answer. Anything else may be a gateway's page, or cut short.
	if response.StatusCode/100 == 2 && fields["access_token"] == "" && json.Valid(body) {
		fields["error"] = cmp.Or(fields["error"], "no_access_token")
	}
	if body, err = json.Marshal(fields); err != nil {
		return nil, err
	}
	tidy := *response
	tidy.Header = http.Header{"Content-Type": {"application/json"}}
	tidy.Body, tidy.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return &tidy, nil
}

func tokenFields(body []byte) map[string]string {
	fields := looseFields(body)
	if nested := nestedTokens(fields, maxNesting); fields["access_token"] == "" && len(nested) == 1 {
		maps.Copy(fields, nested[0])
	}
	if fields["access_token"] == "" {
		nameError(fields)
	}
	fields["access_expires_in"] = fields["expires_in"]
	delete(fields, "expires_in")
	if fields["refresh_expires_in"] == "" {
		fields["refresh_expires_in"] = fields["refresh_token_expires_in"] // GitHub's and Microsoft's name.
	}
	return fields
}

// nestedTokens returns the objects within a response that hold an access token.
func nestedTokens(fields map[string]string, depth int) (found []map[string]string) {
	for _, value := range fields {
		if depth == 0 || !strings.HasPrefix(value, "{") {
			continue
		}
		if inner := looseFields([]byte(value)); inner["access_token"] != "" {
			found = append(found, inner)
		} else {
			found = append(found, nestedTokens(inner, depth-1)...)
		}
	}
	return found
}

// nameError moves an issuer's own names for an error, and an error that is an object, to those of RFC 6749.
func nameError(fields map[string]string) {
	if strings.HasPrefix(fields["error"], "{") {
		inner := looseFields([]byte(fields["error"]))
		maps.Copy(fields, inner)
		fields["error"] = cmp.Or(inner["error"], inner["type"], inner["code"])
	}
	fields["error"] = cmp.Or(fields["error"], fields["error_code"])
	fields["error_description"] = cmp.Or(fields["error_description"], fields["msg"], fields["message"])
}

// looseFields reads a JSON or form body as strings under snake_case names. Lists are joined by spaces.
func looseFields(body []byte) map[string]string {
	fields := map[string]string{}
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) != nil {
		form, _ := url.ParseQuery(string(body)) // An error page gives no field that counts.
		for name := range form {
			fields[snakeCase(name)] = form.Get(name)
		}
	}
	for name, raw := range members {
		var text string
		var list []string
		switch {
		case json.Unmarshal(raw, &text) == nil:
		case json.Unmarshal(raw, &list) == nil:
			text = strings.Join(list, " ")
		case string(raw) != "false":
			text = string(raw)
		}
		fields[snakeCase(name)] = text
	}
	return fields
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordBoundary.ReplaceAllString(name, "${1}_$2"))
}
