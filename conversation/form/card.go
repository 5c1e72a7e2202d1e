package form

import (
	"slices"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/jsontree"
)

// What the words of an argument's name say about a contact or a location.
var (
	mailNames      = []string{"email", "emails", "mail", "cc", "bcc"}
	phoneNames     = []string{"phone", "phones", "mobile", "tel", "telephone", "msisdn", "whatsapp"}
	personNames    = []string{"to", "recipient", "recipients", "attendee", "attendees", "contact", "guest", "guests"}
	latitudeNames  = []string{"lat", "latitude"}
	longitudeNames = []string{"lon", "lng", "long", "longitude"}
	pointNames     = []string{"coordinates", "coords", "latlng", "latlon", "position"}
	placeNames     = []string{"location", "address", "place", "where", "venue", "origin", "destination", "near"}
)

// AnswerWithCard takes a shared contact or location as the reply to the open question, and uses the detail that the
// argument asks for. A latitude brings its longitude with it. After an error the question stands.
func (f *Form) AnswerWithCard(card channel.Card) error {
	s := f.load(len(card.String()))
	s.Exact = true
	values, next := f.open(s)
	q := next.argument
	if q == nil || q.variant {
		return phrase.NoCardHere.Err()
	}
	v, err := fromCard(q.field, q.at, card)
	if err == nil && v == nil {
		err = phrase.CardLacks(q.title()).Err()
	} else if err == nil {
		err = check(q.field, q.at, v, false)
	}
	if err := unlessSpent(s, err); err != nil {
		return err
	}
	values.Put(q.at, v)
	if parent := q.at[:len(q.at)-1]; q.at.endsIn(latitudeNames) || q.at.endsIn(longitudeNames) {
		object := fieldAt(s.Root, parent)
		for _, name := range object.Names() {
			if at := parent.child(name); at.endsIn(latitudeNames) || at.endsIn(longitudeNames) {
				if degrees, err := fromCard(object.Property(name), at, card); err == nil && degrees != nil {
					values.Put(at, degrees)
				}
			}
		}
	}
	f.keep(values, answer{At: q.at})
	return nil
}

// fromCard returns nil if the card has nothing for the field.
func fromCard(f *field, at path, card channel.Card) (*value, error) {
	if f.Only("object") {
		return objectFromCard(f, at, card)
	}
	if f.Only("array") && f.Item().Only("object") {
		member, err := objectFromCard(f.Item(), at, card)
		if member == nil {
			return nil, err
		}
		return &value{Kind: '[', Members: []*value{member}}, nil
	}
	switch details := detailsFor(f, at, card); {
	case len(details) == 0:
		return nil, nil
	case len(details) > 1 && !f.Takes("array"):
		return nil, phrase.CardHasSeveral(at.safe(), either(details, excerpt)).Err()
	default:
		return exactly(f, at, details)
	}
}

// objectFromCard fills the members that are evidently for a detail, and none that would take just any text.
func objectFromCard(f *field, at path, card channel.Card) (*value, error) {
	object := jsontree.NewObject()
	for _, name := range f.Names() {
		member, inner := f.Property(name), at.child(name)
		if member.Takes("object") || member.Takes("array") || inner.endsIn(proseNames) || inner.endsIn(queryNames) {
			continue
		}
		v, err := fromCard(member, inner, card)
		if err != nil {
			return nil, err
		} else if v != nil {
			object.Set(name, v)
		}
	}
	if len(object.Keys) == 0 {
		return nil, nil
	}
	return object, nil
}

func detailsFor(f *field, at path, card channel.Card) []string {
	name, text := at.words(), f
	if f.Only("array") {
		text = f.DescribedItem()
	}
	format, _ := formatOf(text)
	about := strings.ToLower(explanation(text))
	switch {
	case !text.TakesText() && card.Point == nil, len(text.Choices) > 0, at.endsIn([]string{"id", "ids"}):
		return nil
	case format == "email" || hasAny(name, mailNames...) && !at.endsIn(proseNames):
		return card.Emails
	case hasAny(name, phoneNames...):
		return card.Phones
	case at.endsIn(proseNames):
		return []string{card.String()}
	case card.Point != nil:
		return placeDetails(text, at, card)
	case hasAny(name, personNames...) && strings.Contains(about, "mail"):
		return card.Emails
	case hasAny(name, personNames...) && strings.Contains(about, "phone"):
		return card.Phones
	case at.endsIn([]string{"name", "firstname", "lastname", "surname"}):
		return partOfNames(name, card.Names)
	case at.endsIn(personNames) || at.endsIn(queryNames):
		return card.Names
	}
	return nil
}

// partOfNames takes the last word of a name for the family's.
func partOfNames(argument, names []string) (parts []string) {
	for _, name := range names {
		given, family := name, ""
		if i := strings.LastIndexByte(name, ' '); i > 0 {
			given, family = name[:i], name[i+1:]
		}
		if hasAny(argument, "first", "given", "firstname") {
			name = given
		} else if hasAny(argument, "last", "family", "lastname", "surname") {
			name = family
		}
		if name != "" {
			parts = append(parts, name)
		}
	}
	return parts
}

func placeDetails(f *field, at path, card channel.Card) []string {
	degrees := card.Point.Degrees()
	words := strings.Trim(strings.Join(append(slices.Clip(card.Names), card.Address), ", "), ", ")
	switch {
	case at.endsIn(latitudeNames):
		return degrees[:1]
	case at.endsIn(longitudeNames):
		return degrees[1:]
	case !f.TakesText(): // A list of two numbers may have either first.
		return nil
	case at.endsIn(pointNames), at.endsIn(placeNames) && words == "":
		return []string{strings.Join(degrees, ",")}
	case at.endsIn(placeNames), at.endsIn(queryNames) && words != "":
		return []string{words}
	}
	return nil
}
