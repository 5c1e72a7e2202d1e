package oauthflow

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"valet/internal/loose"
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

// readTokens reads the answer of a token endpoint, which was asked at a time.
func (f *Flow) readTokens(reply httpReply, at time.Time) (issued, error) {
	fields := tokenFields(reply.body)
	switch {
	case !reply.succeeded() || fields["error"] != "":
		return issued{}, &issuerError{reply.status, errorCode(fields["error"]), fields["error_description"]}
	case fields["access_token"] != "":
	case json.Valid(reply.body):
		return issued{}, &issuerError{reply.status, "no_access_token", fields["error_description"]}
	default: // It may be a gateway's page, or cut short, so it is no refusal.
		return issued{}, errors.New("the answer is not a token response")
	}
	seconds := func(name string) lifetime {
		text := fields[name]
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
		at: at, access: newStored(fields["access_token"]), refresh: newStored(fields["refresh_token"]),
		life: seconds("expires_in"), refreshLife: seconds("refresh_expires_in"),
		scopes:  strings.Fields(strings.ReplaceAll(fields["scope"], ",", " ")),
		subject: subjectOf(fields["id_token"]),
	}, nil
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

func tokenFields(body []byte) map[string]string {
	fields := bodyFields(body)
	if nested := nestedTokens(fields, maxNesting); fields["access_token"] == "" && len(nested) == 1 {
		maps.Copy(fields, nested[0])
	}
	if fields["access_token"] == "" {
		nameError(fields)
	}
	// The second is GitHub's and Microsoft's name.
	fields["refresh_expires_in"] = cmp.Or(fields["refresh_expires_in"], fields["refresh_token_expires_in"])
	return fields
}

// nestedTokens returns the objects within a response that hold an access token.
func nestedTokens(fields map[string]string, depth int) (found []map[string]string) {
	for _, value := range fields {
		if depth == 0 || !strings.HasPrefix(value, "{") {
			continue
		}
		if inner := bodyFields([]byte(value)); inner["access_token"] != "" {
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
		inner := bodyFields([]byte(fields["error"]))
		maps.Copy(fields, inner)
		fields["error"] = cmp.Or(inner["error"], inner["type"], inner["code"])
	}
	fields["error"] = cmp.Or(fields["error"], fields["error_code"])
	fields["error_description"] = cmp.Or(fields["error_description"], fields["msg"], fields["message"])
}

// bodyFields reads a JSON or form body as strings under snake_case names. Lists are joined by spaces,
// an object stays JSON, and false is empty.
func bodyFields(body []byte) map[string]string {
	fields, members := map[string]string{}, loose.AsObject(body)
	if members == nil {
		form, _ := url.ParseQuery(string(body)) // An error page gives no field that counts.
		for name := range form {
			fields[snakeCase(name)] = form.Get(name)
		}
	}
	for name, raw := range members {
		text := loose.String(raw)
		var list []string
		if json.Unmarshal(raw, &list) == nil {
			text = strings.Join(list, " ")
		} else if raw[0] != '"' && string(raw) != "false" {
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
