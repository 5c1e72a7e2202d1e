package form

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"valet/conversation/phrase"
	"valet/internal/jsontree"
	"valet/internal/nearest"
)

// encoding is how a file goes into an argument, in the words of the approval.
type encoding string

const (
	asText      encoding = "text"
	asBase64    encoding = "base64"
	asBase64URL encoding = "base64url"
	asDataURL   encoding = "a data URL"
)

// fileRule is what a schema says about giving a file to a string.
type fileRule struct {
	encoded encoding // Empty unless the schema names one.
	text    bool     // Plain text will do.
}

// How much of a description is read for its encoding.
const (
	maxDescribed = 2000 // Bytes.
	maxMentions  = 4    // Of a clause.
)

var (
	mentions = regexp.MustCompile(`\b(base[ -]?64(url|-?encod\w*)?|data[ -]?ur[li]s?)\b|` +
		`\bdata:(\S|$| (ur[li]|prefix))`)
	clauseEnd = regexp.MustCompile(`[.;!,](\s|$)|[\n()—]|\s-\s|\bbut\b`)

	deniedBefore = regexp.MustCompile(`(\b(no|not|never|instead of|rather than)|n['’]t)(\W+\w+){0,5}\W+$|` +
		`\b(non|without|avoid|omit|strip|remove|return\w*)(\W+\w+){0,2}\W+$`)
	deniedAfter = regexp.MustCompile(`^[\w ]{0,20}(\bnot|n['’]t|\bun) ?(be )?` +
		`(needed|required|necessary|supported|allowed|accepted)`)
	// doneForUs matches a clause which says that the server does the encoding.
	doneForUs = regexp.MustCompile(`\b(automatically|auto-?encod|internally|for you|by the (server|tool)|` +
		`(server|tool|we) (will|\w+s)|(will be|gets) (converted|encoded|base))`)
	optional = regexp.MustCompile(`\b(or|optional\w*|also|may|can)\b`)
	urlSafe  = regexp.MustCompile(`base[ -]?64url|url[ -]?safe`)

	namesText   = regexp.MustCompile(`\b(text|plain|plaintext|utf-?8|markdown)\b`)
	alternative = regexp.MustCompile(`\b(or|otherwise|binary)\b`)
	// embedded matches where the encoding is that of images within the text.
	embedded = regexp.MustCompile(`\b(text|markdown|html)\b.*` +
		`\b(images (may|can|must|should)|(inline|embed\w*) images)\b`)
	conditional = regexp.MustCompile(`\b(if|when) [^.]*\b(binary|encoding)\b`)
)

// fileRuleOf reads the keywords first, then the argument's name, then its description.
func fileRuleOf(f *field, at path) fileRule {
	description := descriptionOf(f)
	if f.Only("array") {
		f = f.Item()
		description += "\n" + descriptionOf(f)
	}
	if !f.TakesText() || len(f.Choices) > 0 || !f.Schema.Spend(stepsToRefuse+2*len(description)) {
		return fileRule{}
	}
	said := encodingIn(description)
	declared := []string{f.Keyword("contentEncoding").String(), f.Keyword("format").String()}
	declares := func(names ...string) bool {
		return slices.ContainsFunc(declared, func(given string) bool { return slices.Contains(names, given) })
	}
	name := nearest.Fold(at[len(at)-1])
	switch _, formatted := formatOf(f); {
	case declares("data-url") || strings.HasPrefix(f.Keyword("pattern").String(), "^data:"):
		return fileRule{encoded: asDataURL}
	case declares("base64url"):
		return fileRule{encoded: asBase64URL}
	case declares("base64", "byte", "binary"):
		return fileRule{encoded: asBase64}
	case strings.Contains(name, "base64") || strings.HasSuffix(name, "b64"):
		return fileRule{encoded: cmp.Or(said, asBase64)}
	case strings.HasSuffix(name, "dataurl") || strings.HasSuffix(name, "datauri"):
		return fileRule{encoded: asDataURL}
	case said == "":
		return fileRule{text: !formatted}
	}
	return fileRule{encoded: said, text: offersText(description)}
}

// offersText reports whether a description that asks for an encoding also takes plain text.
// One such as "a base64 PDF or text file" does not.
func offersText(description string) bool {
	description = strings.ReplaceAll(description, "text file", "")
	return conditional.MatchString(description) || embedded.MatchString(description) ||
		namesText.MatchString(description) && alternative.MatchString(description)
}

func descriptionOf(f *field) string {
	description := f.Keyword("description").String()
	return strings.ToLower(description[:min(len(description), maxDescribed)])
}

// encodingIn returns the encoding that a description asks for. To name one is not yet to ask for it.
func encodingIn(description string) (asked encoding) {
	if !mentions.MatchString(description) {
		return ""
	}
	for _, clause := range clauseEnd.Split(description, -1) {
		if doneForUs.MatchString(clause) && !strings.Contains(clause, "decod") {
			continue
		}
		// In "base64 without the data: prefix", the first stands and the second is denied.
		for _, at := range mentions.FindAllStringIndex(clause, maxMentions) {
			switch before, name, after := clause[:at[0]], clause[at[0]:at[1]], clause[at[1]:]; {
			case deniedBefore.MatchString(before) || deniedAfter.MatchString(after):
			case strings.HasPrefix(name, "data") && (asked == "" || !optional.MatchString(clause)):
				asked = asDataURL
			case asked == "" && urlSafe.MatchString(clause):
				asked = asBase64URL
			case asked == "":
				asked = asBase64
			}
		}
	}
	return asked
}

// encoding says how the file whose placeholder is in the slot must go.
func (s slot) encoding() (encoding, error) {
	_, suggested := splitPlaceholder(s.value.Text)
	isText := suggested == asText
	name := s.at[len(s.at)-1]
	rule := fileRuleOf(s.parent.Property(name), s.at)
	if toggle := encodingArgument(s.parent); toggle != "" && (rule.encoded != "" || s.at.endsIn(proseNames)) {
		rule.encoded = cmp.Or(rule.encoded, asBase64)
		switch given, setting := s.object.Get(toggle), s.parent.Property(toggle); {
		case given != nil && meansBase64(given):
			rule.text = false
		case given != nil && rule.text:
			rule.encoded = ""
		case toggleFor(setting, asText) == nil && meansBase64(setting.Keyword("default")):
			rule.text = false
		}
	}
	switch {
	case rule.text && (isText || suggested == "" && rule.encoded == ""):
		return asText, nil
	case rule.encoded != "":
		return rule.encoded, nil
	case rule.text:
		return "", phrase.TakesTextOnly(s.at.safe()).Err()
	}
	return "", phrase.TakesNoFile(s.at.safe()).Err()
}

// encodingArgument returns the name of the property that tells the server whether another is base64, or "".
func encodingArgument(f *field) string {
	for _, name := range f.Names() {
		if strings.HasSuffix(name, "ncoding") && toggleFor(f.Property(name), asBase64) != nil {
			return name
		}
	}
	return ""
}

// toggleFor returns the value by which an encodingArgument names an encoding, or nil if it has none.
func toggleFor(f *field, as encoding) *value {
	f.Schema.Spend(stepsToRefuse + 8*len(f.Choices))
	for _, c := range f.Choices {
		if as == asBase64 && meansBase64(c.Value) || as == asText && meansText(c.Value) {
			return c.Value
		}
	}
	if as == asBase64 && len(f.Choices) == 0 && f.Takes("string") && strings.Contains(descriptionOf(f), "base64") {
		return jsontree.NewString("base64")
	}
	return nil
}

func meansBase64(v *value) bool { return v.Is('"') && strings.EqualFold(v.Text, "base64") }

func meansText(v *value) bool {
	return slices.Contains([]string{"text", "utf8", "plain", "raw", "none"}, nearest.Fold(v.Text))
}
