package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	channels = []string{"whatsapp", "cloudapi", "telegram", "console"}

	chatLink      = regexp.MustCompile(`(?i)^(?:https?://)?(?:wa\.me/|api\.whatsapp\.com/send/?\?phone=)(?:\+|%2B)?(\d+)/?(?:[?&].*)?$`)
	international = regexp.MustCompile(`^(?:\+|00)([1-9]\d{6,14})$`)
	networkID     = regexp.MustCompile(`^(whatsapp:\d+@lid|cloudapi:[A-Z]{2}\.[\w.]+)$`) // For people who hide their number.
	several       = regexp.MustCompile(`(?i)[\s,;](` + strings.Join(channels, "|") + `):`)
	digits        = regexp.MustCompile(`^\d+$`)
)

// Address turns a person's address, as an admin writes it, into "channel:address".
// A phone number or a wa.me link alone means WhatsApp, and "channel:*" stands for everyone there.
func Address(typed string) (string, error) {
	// Numbers copied from a contact list come wrapped in direction marks.
	typed = strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	channel, address, named := strings.Cut(typed, ":")
	channel, address = strings.ToLower(strings.TrimSpace(channel)), strings.TrimSpace(address)
	switch {
	case !named || chatLink.MatchString(typed):
		channel, address = "whatsapp", typed
	case channel == "tel":
		channel = "whatsapp"
	}

	var err error
	switch {
	case !slices.Contains(channels, channel):
		err = fmt.Errorf("unknown channel; %s", didYouMean(channel, channels))
	case address == "" || address == "*" && !named:
		err = errors.New("expected a phone number, channel:address or channel:*")
	case several.MatchString(address):
		err = errors.New("expected one address; write several as a list")
	case address == "*" || channel == "console" || networkID.MatchString(channel+":"+address):
	case channel == "telegram":
		if !digits.MatchString(address) {
			err = errors.New("expected a numeric Telegram user id, such as telegram:12345; a @name can change hands")
		}
	default:
		address, err = phoneNumber(address)
	}
	if err != nil {
		return "", err
	}
	return channel + ":" + address, nil
}

// phoneNumber returns a number as "+15550100001".
func phoneNumber(typed string) (string, error) {
	if link := chatLink.FindStringSubmatch(typed); link != nil {
		typed = "+" + link[1]
	}
	// In "+44 (0)20 …" the zero is dialled only from inside the country.
	bare := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Pd, unicode.Cf) || strings.ContainsRune("()./", r) {
			return -1
		}
		return r
	}, strings.Replace(typed, "(0)", "", 1))

	if number := international.FindStringSubmatch(bare); number != nil {
		return "+" + number[1], nil
	}
	if digits.MatchString(bare) && !strings.HasPrefix(bare, "00") {
		return "", errors.New("a number without + and its country code is ambiguous; write it like +1 555 010 0001")
	}
	return "", errors.New("expected one phone number with its country code, such as +1 555 010 0001")
}
