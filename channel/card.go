package channel

import (
	"slices"
	"strconv"
	"strings"
)

// Card is what one or more shared contacts hold, or a shared location.
type Card struct {
	Names   []string `json:"names,omitempty"`
	Phones  []string `json:"phones,omitempty"`
	Emails  []string `json:"emails,omitempty"`
	Address string   `json:"address,omitempty"`
	Point   *Point   `json:"point,omitempty"` // Only a location has one.
}

// Point is a place on Earth, in degrees.
type Point struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
}

// Degrees returns the latitude and the longitude in digits.
func (p Point) Degrees() []string {
	return []string{strconv.FormatFloat(p.Latitude, 'f', -1, 64), strconv.FormatFloat(p.Longitude, 'f', -1, 64)}
}

// Limits on a Card. What is past them is left out.
const (
	maxDetails    = 50
	maxDetailSize = 300
)

// Place returns the card of a location. Its name and its address may be empty.
func Place(name, address string, latitude, longitude float64) *Card {
	c := &Card{Names: withDetail(nil, name), Address: strings.Join(withDetail(nil, address), "")}
	if -90 <= latitude && latitude <= 90 && -180 <= longitude && longitude <= 180 { // NaN is neither.
		c.Point = &Point{latitude, longitude}
	}
	return c
}

// AddContact adds a name, and the phone numbers and mail addresses in a vCard (RFC 6350).
func (c *Card) AddContact(name, vCard string) {
	c.Names = withDetail(c.Names, name)
	unfolded := strings.NewReplacer("\r\n ", "", "\n ", "").Replace(vCard)
	for line := range strings.Lines(unfolded) {
		property, value, _ := strings.Cut(line, ":")
		property, parameters, _ := strings.Cut(strings.ToUpper(property), ";")
		switch property[strings.LastIndexByte(property, '.')+1:] { // As in "item1.TEL".
		case "TEL":
			// WhatsApp adds the number with its country, where the owner may have saved it without.
			if _, id, found := strings.Cut(parameters, "WAID="); found {
				id, _, _ = strings.Cut(id, ";")
				value = "+" + id
			}
			c.AddPhone(strings.TrimPrefix(value, "tel:"))
		case "EMAIL":
			c.AddEmail(value)
		}
	}
}

// AddPhone adds a number, without its spaces and dashes.
func (c *Card) AddPhone(number string) {
	c.Phones = withDetail(c.Phones, strings.Map(func(r rune) rune {
		if r == '+' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, number))
}

// AddEmail adds a mail address.
func (c *Card) AddEmail(address string) { c.Emails = withDetail(c.Emails, address) }

func withDetail(details []string, detail string) []string {
	detail = strings.TrimSpace(detail)
	if detail == "" || len(detail) > maxDetailSize || len(details) >= maxDetails || slices.Contains(details, detail) {
		return details
	}
	return append(details, detail)
}

// String is all of the card on one line.
func (c Card) String() string {
	details := slices.Concat(c.Names, c.Phones, c.Emails, withDetail(nil, c.Address))
	if c.Point != nil {
		details = append(details, strings.Join(c.Point.Degrees(), ","))
	}
	return strings.Join(details, ", ")
}
