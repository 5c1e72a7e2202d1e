package form

import (
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
)

// format is a value of JSON Schema's "format". Its check refuses only what no server could mean by it:
// servers take a UUID without hyphens, or a time without a zone.
type format struct {
	need  string
	valid func(string) bool
}

var (
	hostName  = regexp.MustCompile(`^[\pL\pN_][\pL\pN\pM_.-]*$`)
	timeOfDay = regexp.MustCompile(`(?i)^([01]\d|2[0-3]):[0-5]\d(:([0-5]\d|60)(\.\d+)?)?(Z|[-+]\d\d(:?\d\d)?)?$`)
	duration  = regexp.MustCompile(`(?i)^-?P[\d.,TYMWDHS]+$|^-?(\d+(\.\d+)?[a-zµ]{1,2})+$`)
)

var formats = map[string]format{
	"date":      {"a date, such as 2030-12-31", isDate},
	"date-time": {"a date and time, such as 2030-12-31 14:30 UTC", isMoment},
	"time":      {"a time of day, such as 14:30:00", timeOfDay.MatchString},
	"duration":  {"a duration, such as PT1H30M", duration.MatchString},
	"email":     {"a mail address, such as sam@example.com", isMailAddress},
	"uri":       {"a whole address, such as https://example.com/page", isAddress},
	"hostname":  {"a host name, such as example.com", hostName.MatchString},
	"ipv4":      {"an IPv4 address, such as 192.0.2.1", func(text string) bool { return ip(text).Is4() }},
	"ipv6":      {"an IPv6 address, such as 2001:db8::1", func(text string) bool { return ip(text).Is6() }},
	"uuid":      {"a UUID of 32 letters and digits", func(text string) bool { return uuid.Validate(text) == nil }},
}

var formatAliases = map[string]string{
	"url": "uri", "iri": "uri", "idn-email": "email", "idn-hostname": "hostname", "uuid4": "uuid",
}

// formatOf returns the field's format, if it is a known one.
func formatOf(f *field) (format, bool) {
	name := f.Keyword("format").String()
	if alias, ok := formatAliases[name]; ok {
		name = alias
	}
	found, known := formats[name]
	return found, known
}

// checkFormat lets empty text pass, since that is how a field is cleared.
func checkFormat(f *field, at path, v *value) error {
	if format, known := formatOf(f); known && v.Is('"') && v.Text != "" && !format.valid(v.Text) {
		return mismatch(at, v.Text, format.need)
	}
	return nil
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func isMoment(text string) bool {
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
