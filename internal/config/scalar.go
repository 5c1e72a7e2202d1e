package config

import (
	"cmp"
	"encoding"
	"errors"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"valet/internal/secret"
)

const day = 24 * time.Hour

var (
	wholeNumber = regexp.MustCompile(`^\d+$|^\d{1,3}([_, ]\d{3})+$`)
	curlyQuoted = regexp.MustCompile(`^[“”„«]([^“”]*)[“”»]$|^[‘’‚]([^‘’]*)[‘’]$`)
	daysAndRest = regexp.MustCompile(`^(\d{1,4}(?:\.\d+)?)d(?:ays?)?(.*)$`)
)

// readScalar reads a value from its spelling and not from its YAML type, so +15550100 stays text.
func (r *reader) readScalar(node *yaml.Node, into reflect.Value, key string) {
	if node.Kind != yaml.ScalarNode {
		r.fail(key, `expected a single value; put quotes around one that holds ": " or starts with a bracket`)
		return
	}
	if err := setScalar(into, strings.TrimSpace(r.expand(typedText(node), key))); err != nil {
		r.fail(key, "%v", err)
	}
}

// typedText is a scalar less what a word processor or a phone does to it: invisible marks at its ends,
// and quotes that are curled, which YAML takes for letters.
func typedText(node *yaml.Node) string {
	text := strings.TrimFunc(node.Value, func(r rune) bool { return unicode.Is(unicode.Cf, r) })
	if quoted := curlyQuoted.FindStringSubmatch(text); quoted != nil && node.Style == 0 {
		return quoted[1] + quoted[2]
	}
	return text
}

func setScalar(into reflect.Value, text string) (err error) {
	switch target := into.Addr().Interface().(type) {
	case *secret.String: // As from a file with two lines, or with raw random bytes.
		if strings.ContainsAny(text, "\r\n\x00") || !utf8.ValidString(text) {
			return errors.New("expected text on one line")
		}
		*target = secret.New(text)
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *time.Duration:
		*target, err = ParseDuration(text)
	case *bool:
		*target, err = parseBool(text)
	case *int:
		*target, err = strconv.Atoi(strings.NewReplacer("_", "", ",", "", " ", "").Replace(text))
		if err != nil || !wholeNumber.MatchString(text) {
			return errors.New("expected a whole number, such as 60")
		}
	default:
		into.SetString(text)
	}
	return err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("expected true or false")
}

// ParseDuration reads a length of time, which may count days.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	var days float64
	if parts := daysAndRest.FindStringSubmatch(text); parts != nil {
		days, _ = strconv.ParseFloat(parts[1], 64) // The pattern admits only numbers.
		text = cmp.Or(parts[2], "0")
	}
	rest, err := time.ParseDuration(text)
	total := time.Duration(days*float64(day)) + rest
	if err != nil || rest < 0 || total < 0 {
		return 0, errors.New("expected a length of time with its unit, such as 90s, 15m, 12h or 30d")
	}
	return total, nil
}
