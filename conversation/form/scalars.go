package form

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/jsontree"
)

var (
	decimal = regexp.MustCompile(`^(-?)0*(\d*)(\.\d+)?([eE][-+]?\d{1,3})?$`)
	grouped = regexp.MustCompile(`^-?[1-9]\d{0,2}((,\d{3})+|( \d{3})+)(\.\d+)?$`)
	// groupedOtherwise has a comma for its decimal mark: 1.500.000, 1.500,25 or 1 500,25.
	groupedOtherwise = regexp.MustCompile(`^-?[1-9]\d{0,2}((\.\d{3}){2,}|((\.\d{3})+|( \d{3})+),\d+)$`)
	withUnit         = regexp.MustCompile(`^(\p{Sc}|[A-Z]{3}) ?-?\d|^-?[\d,. ]+(\p{Sc}|%|\pL+)$`)
	decimalComma     = regexp.MustCompile(`^-?\d+,\d+$`)
)

var keyboardMarks = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ")

// readNumber never goes through a float, so every digit is kept.
func readNumber(at path, typed string, whole bool) (*value, error) {
	text := trimStop(keyboardMarks.Replace(strings.TrimPrefix(typed, "+")))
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

var dateLayouts = []string{
	"2006 1 2", "2 1 2006", "1 2 2006", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006",
}

// readDate accepts any usual spelling that can mean only one day.
func readDate(at path, typed string) (*value, error) {
	text := strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", "").Replace(typed)
	var days []string
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			days = append(days, day.Format(time.DateOnly))
		}
	}
	switch {
	case len(days) == 0:
		return nil, wrongKind(at, typed, phrase.FormatKinds["date"])
	case days[0] != days[len(days)-1]:
		return nil, phrase.TwoReadings(excerpt(typed), at.safe(), phrase.Or(days)).Err()
	}
	return jsontree.NewString(days[0]), nil
}

// readMoment insists on a time zone, since the user's is not known.
func readMoment(at path, typed string) (*value, error) {
	if _, err := time.Parse(time.RFC3339, typed); err == nil {
		return jsontree.NewString(typed), nil
	}
	text := strings.Replace(strings.Replace(strings.ToUpper(typed), "UTC", "Z", 1), "T", " ", 1)
	text = strings.NewReplacer(" Z+", "+", " Z-", "-", " Z", "Z", " +", "+", " -", "-").Replace(text)
	for _, layout := range []string{"2006-01-02 15:04Z07:00", "2006-01-02 15:04:05Z07:00"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return jsontree.NewString(moment.Format(time.RFC3339Nano)), nil
		}
	}
	return nil, wrongKind(at, typed, phrase.AMoment)
}
