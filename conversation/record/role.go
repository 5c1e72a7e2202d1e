package record

import (
	"regexp"
	"strings"

	"valet/internal/loose"
)

// Role is what a field is to a reader. Those that best tell records apart come first.
type Role int

// The roles.
const (
	Reference Role = iota // What people call the record by, such as 412 or ENG-12.
	State
	Date // When it happens or is due.
	Person
	Amount
	Tags
	Detail
	Clock // When it was made or last touched.
	ID    // Its own id, where that is short enough to type.
	Body
	Link
	internal
)

// maxDetail is the length in bytes past which any text is a Body.
const maxDetail = 160

var (
	readableID = regexp.MustCompile(`^(\d{1,7}|[A-Za-z]{1,12}[-_]?\d{1,7})$`)
	reference  = regexp.MustCompile(`^#?\d{1,9}$|^[A-Z][A-Z0-9_-]*-[A-Z0-9]+$`)
	uuid       = regexp.MustCompile(`^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$`)
	isoDate    = regexp.MustCompile(`^\d{4}-\d\d-\d\d($|[T ]\d)`)
	unixTime   = regexp.MustCompile(`^[1-3]\d{9}(\d{3}|\.\d+)?$`)
	apiAddress = regexp.MustCompile(`^https?://api[.-]|^https?://[^/]*apis\.com/|/(rest|api)/|[{}]`)
)

// role classifies a member whose value has been made plain.
func (m member) role() Role {
	text := ""
	if len(m.value) <= maxRead {
		text = loose.Text(m.value)
	}
	first, last := m.first(), m.last()
	switch {
	case ownIDs.has(m.name) && readableID.MatchString(text):
		return ID
	case references.has(m.name) && reference.MatchString(text):
		return Reference
	case m.isInternal(text):
		return internal
	case isAddress(text) && apiAddress.MatchString(text):
		return internal
	case isAddress(text):
		return Link
	case isoDate.MatchString(text) || unixTime.MatchString(text) && (clockWords.has(last) || dateWords.has(first)):
		if !activityWords.has(first) && (dateWords.has(first) || dateWords.has(last)) {
			return Date
		}
		return Clock
	case bodyKeys.has(m.name) && m.value[0] == '"' || len(text) > maxDetail || strings.Contains(text, "\n"):
		return Body
	case stateWords.has(m.name) || doneWords.has(last) && isBoolean(m.value):
		return State
	case personWords.has(first) && (first == last || last == "name" || last == "to") && !isNumber(m.value):
		return Person
	case amountWords.has(first) || amountWords.has(last):
		return Amount
	case tagWords.has(m.name):
		return Tags
	}
	return Detail
}

func (m member) isInternal(text string) bool {
	hidden := strings.IndexAny(m.key, "_@$") == 0
	isType := m.name == "kind" && strings.Contains(text, "#")
	isPicture := (pictureWords.has(m.first()) || pictureWords.has(m.last())) && (isAddress(text) || text == "")
	return hidden || isType || isPicture || internalKeys.has(m.name) || idWords.has(m.last()) || uuid.MatchString(text)
}

func isAddress(text string) bool {
	return (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")) && !strings.ContainsAny(text, " \n")
}

func isBoolean(value []byte) bool { return value[0] == 't' || value[0] == 'f' }
func isNumber(value []byte) bool  { return value[0] == '-' || value[0] >= '0' && value[0] <= '9' }
