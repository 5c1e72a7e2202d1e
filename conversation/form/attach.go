package form

import (
	"encoding/base64"
	"slices"
	"strings"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/nearest"
)

// fit is how evidently an argument is the place for a file. Later ones are better.
type fit int

const (
	noFit     fit = iota
	otherText     // A query, or all that the tool takes.
	optionalProse
	requiredProse
	optionalContent
	requiredContent
	askedText
	encodedFile
	askedFile
)

// maxFileDepth is how many levels of objects are searched for an argument that takes a file.
const maxFileDepth = 3

// Attach puts a file's placeholder in the one argument that fits it best, and fills in a media type or
// file name that belongs with it. A text file can fill a text argument.
func (f *Form) Attach(placeholder string, file channel.Attachment) error {
	return f.attach(placeholder, file, false)
}

// AnswerWithFile is Attach for a file that replies to the open question, whose argument therefore comes first.
func (f *Form) AnswerWithFile(placeholder string, file channel.Attachment) error {
	return f.attach(placeholder, file, true)
}

func (f *Form) attach(placeholder string, file channel.Attachment, replies bool) error {
	s := f.load(0)
	values, next := f.open(s)
	search := placeSearch{values: values, isText: IsText(file)}
	if q := next.argument; replies && q != nil && !q.variant {
		search.asked = q.at
	}
	search.within(nil, s.Root)
	switch {
	case s.Spent():
		return errTooIntricate
	case search.best == noFit && search.isText:
		return phrase.NoPlaceForFile.Err()
	case search.best == noFit:
		return phrase.NoPlaceForKind.Err()
	case len(search.places) > 1:
		return phrase.FileFitsMany(either(search.places, func(s slot) string { return s.at.safe() })).Err()
	}

	at, parent := search.places[0].at, search.places[0].parent
	member := jsontree.NewString(placeholder)
	if parent.Property(at[len(at)-1]).Only("array") {
		member = &value{Kind: '[', Members: append(values.At(at).Items(), member)}
	}
	values.Put(at, member)
	for _, sibling := range parent.Names() {
		there, about := at[:len(at)-1].child(sibling), jsontree.NewString(aboutFile(sibling, file.MIME, file.Name))
		if about.Text != "" && values.At(there) == nil && check(parent.Property(sibling), there, about, true) == nil {
			values.Put(there, about)
		}
	}
	routed, err := Route(f.Schema, values.Encode())
	if err == nil {
		f.Values, f.Extra, f.Answered = routed, "", append(f.Answered, answer{At: at})
	}
	return err
}

// placeSearch finds the arguments that fit a file best.
type placeSearch struct {
	values *value
	asked  path
	isText bool

	best   fit
	places []slot
}

func (p *placeSearch) within(at path, object *field) {
	for _, name := range object.Names() {
		if !object.Schema.Spend(stepsToRefuse + len(name)) {
			return
		}
		here := at.child(name)
		switch found := p.fit(here, object); {
		case found > p.best:
			p.best, p.places = found, []slot{{at: here, parent: object}}
		case found == p.best && found != noFit:
			p.places = append(p.places, slot{at: here, parent: object})
		}
		if len(here) < maxFileDepth || len(here) < len(p.asked) && slices.Equal(here, p.asked[:len(here)]) {
			p.within(here, object.Property(name))
		}
	}
}

func (p *placeSearch) fit(at path, object *field) fit {
	name := at[len(at)-1]
	f, asked, prose := object.Property(name), slices.Equal(at, p.asked), at.endsIn(proseNames)
	encoded := takesFile(f, at) || prose && f.Takes("string") && encodingArgument(object) != ""
	// Text goes only where the form would ask for it: a vacant argument of an object that is there.
	vacant := p.values.At(at) == nil && p.values.At(at[:len(at)-1]) != nil
	switch {
	case encoded && asked:
		return askedFile
	case encoded && (p.values.At(at) == nil || f.Only("array")):
		return encodedFile
	case !p.isText || !vacant || !f.Takes("string") || !fileRuleOf(f, at).text:
		return noFit
	case at.endsIn(detailNames) || at.endsIn(addressNames):
		return noFit
	case asked:
		return askedText
	case at.endsIn(contentNames) && object.Needs(name):
		return requiredContent
	case at.endsIn(contentNames):
		return optionalContent
	case prose && object.Needs(name):
		return requiredProse
	case prose:
		return optionalProse
	case at.endsIn(queryNames) || object.Needs(name) && len(object.Names()) == 1:
		return otherText
	}
	return noFit
}

// takesFile reports whether the field is for an encoded file. A cursor or a key may be base64 too, but is no file.
func takesFile(f *field, at path) bool {
	return fileRuleOf(f, at).encoded != "" && !at.endsIn(detailNames)
}

// aboutFile returns the media type or the file name, if the argument is evidently for one of them.
func aboutFile(argument, mime, name string) string {
	ends := func(suffix string) bool { return strings.HasSuffix(nearest.Fold(argument), suffix) }
	switch {
	case slices.ContainsFunc([]string{"mime", "mimetype", "mediatype", "contenttype"}, ends):
		return mime
	case ends("filename"):
		return name
	}
	return ""
}

// looksEncoded reports whether typed text could itself be the content of a file argument, or its address.
func looksEncoded(text string) bool {
	_, err := base64.StdEncoding.DecodeString(text)
	const longerThanAWord = 20
	return err == nil && len(text) >= longerThanAWord || isPlaceholder(text) ||
		strings.HasPrefix(text, "data:") || strings.Contains(text, "://")
}
