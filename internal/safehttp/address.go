package safehttp

import (
	"errors"
	"net/url"
	"strings"
)

// Origin spells an address's scheme, host and port in one way (RFC 6454).
func Origin(address *url.URL) string {
	host := strings.ToLower(address.Host)
	if address.Scheme == "https" {
		return "https://" + strings.TrimSuffix(host, ":443")
	}
	return address.Scheme + "://" + strings.TrimSuffix(host, ":80")
}

// SameOrigin reports whether two whole addresses have one origin.
func SameOrigin(a, b string) bool {
	first, errFirst := url.Parse(a)
	second, errSecond := url.Parse(b)
	return errFirst == nil && errSecond == nil && first.Host != "" && Origin(first) == Origin(second)
}

// WithoutAddress drops the method and address that net/http puts before an error. The address may hold a key.
func WithoutAddress(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
