package render

import (
	"regexp"
	"strings"
)

var eitherWay = regexp.MustCompile(`^(-?[1-9]\d{0,2})[.,](\d{3})$`)

// TwoWays reports whether a number's point or comma could also mark thousands, as in 1.500.
// It then spells both readings in a way that has only one: 1500 and 1.5.
func TwoWays(digits string) (large, small string, ambiguous bool) {
	parts := eitherWay.FindStringSubmatch(digits)
	if parts == nil {
		return "", "", false
	}
	fraction := strings.TrimRight(parts[2], "0")
	if fraction == parts[2] {
		fraction += "0"
	}
	return parts[1] + parts[2], strings.TrimSuffix(parts[1]+"."+fraction, "."), true
}
