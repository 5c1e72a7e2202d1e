package form

import (
	"cmp"
	"regexp"
	"strings"

	"valet/conversation/phrase"
	"valet/conversation/render"
)

var (
	decimal = regexp.MustCompile(`^(-?)0*(\d*)(\.\d+)?([eE][-+]?\d{1,3})?$`)
	grouped = regexp.MustCompile(`^-?[1-9]\d{0,2}((,\d{3})+|( \d{3})+)(\.\d+)?$`)
	// groupedOtherwise has a comma for its decimal mark: 1.500.000, 1.500,25 or 1 500,25.
	groupedOtherwise = regexp.MustCompile(`^-?[1-9]\d{0,2}((\.\d{3}){2,}|((\.\d{3})+|( \d{3})+),\d+)$`)
	withUnit         = regexp.MustCompile(`^(\p{Sc}|[A-Z]{3}) ?-?\d|^-?[\d,. ]+(\p{Sc}|%|\pL+)$`)
	numberSign       = regexp.MustCompile(`^[#№] ?(\d+)$`)
	decimalComma     = regexp.MustCompile(`^-?\d+,\d+$`)
)

var keyboardMarks = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ")

// readNumber never goes through a float, so every digit is kept.
func readNumber(at path, typed string, whole bool) (*value, error) {
	text := bareNumber(typed)
	if marked := numberSign.FindStringSubmatch(text); marked != nil {
		text = marked[1]
	}
	if err := checkOneWay(at, text); err != nil && !whole {
		return nil, err
	}
	switch {
	case groupedOtherwise.MatchString(text):
		text = strings.NewReplacer(".", "", " ", "", ",", ".").Replace(text)
	case grouped.MatchString(text):
		text = strings.NewReplacer(",", "", " ", "").Replace(text)
	case decimalComma.MatchString(text):
		text = strings.Replace(text, ",", ".", 1)
	}
	kind := phrase.ANumber
	if whole {
		kind = phrase.AWholeNumber
		text = strings.TrimSuffix(text, ".0")
	}
	parts := decimal.FindStringSubmatch(text)
	if parts == nil || text == parts[1]+parts[4] || whole && parts[3]+parts[4] != "" {
		if withUnit.MatchString(text) {
			kind = phrase.ABareNumber
		}
		return nil, wrongKind(at, typed, kind)
	}
	return &value{Kind: '0', Text: parts[1] + cmp.Or(parts[2], "0") + parts[3] + parts[4]}, nil
}

// checkOneWay questions a number whose point or comma could mark either thousands or decimals.
func checkOneWay(at path, digits string) error {
	if large, small, ambiguous := render.TwoWays(digits); ambiguous {
		return phrase.TwoReadings(excerpt(digits), at.safe(), phrase.Or([]string{large, small})).Err()
	}
	return nil
}
