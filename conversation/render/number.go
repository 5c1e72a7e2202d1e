package render

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var timeLabel = regexp.MustCompile(`(?i)timestamp$|` +
	`\b(created|updated|modified|edited|deleted|expires|sent|received) at$`)

// number keeps every digit. Where both the label and the size suggest a Unix time, that reading follows them.
func number(label, digits string) string {
	if len(digits) >= len("1000000000") && timeLabel.MatchString(label) {
		value, _ := strconv.ParseFloat(digits, 64)
		for _, seconds := range []float64{value, value / 1000} {
			if seconds > 1e9 && seconds < 4e9 {
				return digits + " (" + moment(time.Unix(int64(seconds), 0).UTC()) + " UTC)"
			}
		}
	}
	return digits
}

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
