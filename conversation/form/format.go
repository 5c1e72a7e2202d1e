package form

import (
	"cmp"
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"valet/conversation/phrase"
)

var (
	hostName  = regexp.MustCompile(`^[\pL\pN_][\pL\pN\pM_.-]*$`)
	timeOfDay = regexp.MustCompile(`(?i)^([01]\d|2[0-3]):[0-5]\d(:([0-5]\d|60)(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?$`)
	duration  = regexp.MustCompile(`(?i)^-?P[\d.,TYMWDHS]+$|^-?(\d+(\.\d+)?[a-zµ]{1,2})+$`)
)

// formats has a check for values of JSON Schema's "format". Each refuses only what no server could mean by it:
// servers take a UUID without hyphens, or a time without a zone.
var formats = map[string]func(string) bool{
	"date":      isDate,
	"date-time": isDateTime,
	"time":      timeOfDay.MatchString,
	"duration":  duration.MatchString,
	"email":     isMailAddress,
	"uri":       isAddress,
	"hostname":  hostName.MatchString,
	"ipv4":      func(text string) bool { return ip(text).Is4() },
	"ipv6":      func(text string) bool { return ip(text).Is6() },
	"uuid":      func(text string) bool { return uuid.Validate(text) == nil },
}

var formatAliases = map[string]string{
	"url": "uri", "iri": "uri", "idn-email": "email", "idn-hostname": "hostname", "uuid4": "uuid",
}

// formatOf returns the field's format, and whether it is a known one.
func formatOf(f *field) (name string, known bool) {
	name = f.Keyword("format").String()
	name = cmp.Or(formatAliases[name], name)
	return name, formats[name] != nil
}

// checkFormat lets empty text pass, since that is how a field is cleared.
func checkFormat(f *field, at path, v *value) error {
	if format, known := formatOf(f); known && v.Is('"') && v.Text != "" && !formats[format](v.Text) {
		return wrongKind(at, v.Text, phrase.FormatKinds[format])
	}
	return nil
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func isDateTime(text string) bool {
	day := min(len(text), len(time.DateOnly))
	return isDate(text[:day]) && (text[day:] == "" || timeOfDay.MatchString(strings.TrimLeft(text[day:], "Tt ")))
}

func isMailAddress(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Name == "" && !strings.HasPrefix(text, "<")
}

// isAddress looks only for a scheme and no spaces, since browsers take much that net/url does not.
func isAddress(text string) bool {
	scheme, rest, _ := strings.Cut(text, ":")
	parsed, err := url.Parse(scheme + ":")
	return err == nil && parsed.Scheme != "" && rest != "" && !strings.ContainsFunc(text, blank)
}

func ip(text string) netip.Addr {
	address, _ := netip.ParseAddr(text) // The zero address is of neither kind.
	return address
}
