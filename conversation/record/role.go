package record

import (
	"strings"

	"valet/internal/loose"
)

// Role is what a field is to a reader. Those that best tell records apart come first.
type Role int

// The roles.
const (
	Reference Role = iota // What people call the record by, such as 412 or ENG-12.
	Problem               // Why something failed.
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
	shortID   = pattern(`^\d{1,7}$`)
	wordedID  = pattern(`^[A-Za-z]{1,12}[-_]?\d{1,7}$`)
	reference = pattern(`^#?\d{1,9}$|^[A-Z][A-Z0-9_-]*-[A-Z0-9]+$`)
	// opaqueID is a UUID, an ObjectId, or a random id with its kind before it.
	opaqueID = pattern(`^([0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}|[0-9a-f]{24}|` +
		`[a-z]{2,6}_?[a-zA-Z0-9]{0,6}([0-9][A-Z]|[A-Z][0-9])[a-zA-Z0-9]{8,})$`)
	base64Text  = pattern(`^[\w+/=\n-]+$`)
	writtenDate = pattern(`^\d{4}-\d\d-\d\d($|[T ]\d)|^[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:`)
	unixTime    = pattern(`^[1-3]\d{9}(\d{3}|\.\d+)?$`)
	apiAddress  = pattern(`^https?://api[.-]|^https?://[^/]*apis\.com/|/(rest|api)/|[{}]`)
)

// role classifies a member whose value has been made plain.
func (m member) role() Role {
	text := ""
	if len(m.value) <= maxRead {
		text = loose.Text(m.value)
	}
	first, last := m.first(), m.last()
	switch {
	case m.name == "id" && shortID().MatchString(text):
		return ID
	case (references.has(m.name) || m.name == "id" && strings.Contains(text, "-")) && reference().MatchString(text),
		m.name == "key" && text != "" && len(text) <= 10 && text == strings.ToUpper(text):
		return Reference
	case last == "id" && wordedID().MatchString(text):
		return ID
	case idWords.has(last), first == "id", isOpaque(text), m.listsIDs(),
		m.name == "kind" && strings.Contains(text, "#"):
		return internal
	case isAddress(text) && !apiAddress().MatchString(text):
		return Link
	case isAddress(text) || last == "url" && text != "":
		return internal
	case writtenDate().MatchString(text),
		(clockWords.has(last) || dateWords.has(first)) && unixTime().MatchString(text):
		isPast := activityWords.has(first) || activityWords.has(last)
		if !isPast && (dateWords.has(first) || dateWords.has(last)) {
			return Date
		}
		return Clock
	case problemKeys.has(m.name):
		return Problem
	case bodyKeys.has(m.name) && m.value[0] == '"' || len(text) > maxDetail || strings.Contains(text, "\n"):
		return Body
	case stateWords.has(m.name) || last == "status" && m.value[0] == '"' || doneWords.has(last) && isBoolean(m.value):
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

// hasInternalKey reports whether a member is of no use to a reader, whatever it holds.
func (m member) hasInternalKey() bool {
	first := m.first()
	isPicture := pictureWords.has(first) || pictureWords.has(m.last())
	isMarked := strings.IndexAny(m.key, "_@$") == 0
	return isMarked || isPicture || internalKeys.has(m.name) || first == "customfield" && m.value[0] != '{'
}

func (m member) listsIDs() bool {
	items := loose.AsList(m.value[:min(len(m.value), maxRead)])
	return len(items) > 0 && isOpaque(loose.String(items[0]))
}

func isOpaque(text string) bool {
	if len(text) > maxDetail {
		return base64Text().MatchString(text[:maxDetail]) && strings.Count(text[:maxDetail], "\n") < 3
	}
	return opaqueID().MatchString(text)
}

func isAddress(text string) bool {
	isWeb := strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
	return isWeb && !strings.ContainsAny(text, " \n")
}

func isBoolean(value []byte) bool { return value[0] == 't' || value[0] == 'f' }
func isNumber(value []byte) bool  { return value[0] == '-' || value[0] >= '0' && value[0] <= '9' }
