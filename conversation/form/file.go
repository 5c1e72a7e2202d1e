package form

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/toolschema"
)

// Placeholder stands for a file in arguments until they are sent: "[file 3F9A2C: photo.jpg, 120 KB, as base64]".
// It ends with how the file goes: at first as its own kind suggests, and after Route as its argument asks.
func Placeholder(id string, file channel.Attachment) string {
	mediaType, _, _ := strings.Cut(file.MIME, ";")
	about := render.Line(cmp.Or(file.Name, mediaType, "unnamed"), maxTitle)
	switch {
	case file.Size >= 1<<20:
		about += fmt.Sprintf(", %.1f MB", float64(file.Size)/(1<<20))
	case file.Size > 0:
		about += fmt.Sprintf(", %d KB", (file.Size+1023)/1024)
	}
	if IsText(file) {
		return placeholder("[file "+id+": "+about, asText)
	}
	return placeholder("[file "+id+": "+about, asBase64)
}

func placeholder(stem string, as encoding) string { return stem + ", as " + string(as) + "]" }

// placeholderShape also matches one that names no encoding, as stored conversations may hold.
var placeholderShape = regexp.MustCompile(`^(\[file \w+: .*), as (text|base64|base64url|a data URL)\]$|` +
	`^(\[file \w+: .*\d [KM]B)\]$`)

// splitPlaceholder returns "" for any other text.
func splitPlaceholder(text string) (stem string, as encoding) {
	if !strings.HasPrefix(text, "[file ") {
		return "", ""
	}
	parts := placeholderShape.FindStringSubmatch(text)
	if parts == nil {
		return "", ""
	}
	return parts[1] + parts[3], encoding(parts[2])
}

func isPlaceholder(text string) bool {
	stem, _ := splitPlaceholder(text)
	return stem != ""
}

// HoldsFile reports whether arguments have a placeholder among them.
func HoldsFile(arguments json.RawMessage) bool { return holdsFile(valuesOf(arguments)) }

func holdsFile(values *value) bool {
	return slices.ContainsFunc(slices.Collect(values.All), func(v *value) bool { return isPlaceholder(v.Text) })
}

var (
	textTypes = regexp.MustCompile(`(?i)^text/|` +
		`[/+-](json|ndjson|xml|yaml|toml|csv|sql|javascript|sh|subrip|markdown)\s*(;|$)`)
	// textExtensions are needed since phones send much text as application/octet-stream.
	textExtensions = strings.Fields(`.txt .md .markdown .rst .tex .log .csv .tsv .json .jsonl .xml .yaml .yml .toml
		.ini .html .css .sql .srt .vtt .ics .vcf .sh .py .js .ts .tsx .jsx .go .rs .rb .php .java .kt .c .h .cpp .cs`)
)

// IsText reports whether a file claims to be text, by its type or its name.
func IsText(file channel.Attachment) bool {
	extension := strings.ToLower(filepath.Ext(file.Name))
	return textTypes.MatchString(file.MIME) || slices.Contains(textExtensions, extension)
}

// Text decodes a text file: UTF-8, or UTF-16 that has a byte order mark.
func Text(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", phrase.FileNotText.Err()
	}
	return string(data), nil
}

// Route makes each placeholder in the arguments say how its file will go, so that an approval shows it.
// Arguments without one come back unchanged.
func Route(schema, arguments json.RawMessage) (json.RawMessage, error) {
	return eachFile(schema, arguments, func(v *value, stem string, as encoding) error {
		v.Text = placeholder(stem, as)
		return nil
	})
}

// Expand replaces a placeholder with its file. A file may be used once: each copy would cost its whole size.
func Expand(schema, arguments json.RawMessage, placeholder, mime string, data []byte) (json.RawMessage, error) {
	wanted, _ := splitPlaceholder(placeholder)
	used := false
	return eachFile(schema, arguments, func(v *value, stem string, as encoding) (err error) {
		switch {
		case stem != wanted:
			return nil
		case used:
			return phrase.FileRepeated.Err()
		case as == asText:
			v.Text, err = Text(data)
		case as == asBase64URL:
			v.Text = base64.URLEncoding.EncodeToString(data)
		case as == asDataURL:
			v.Text = "data:" + strings.ReplaceAll(mime, " ", "") + ";base64," + base64.StdEncoding.EncodeToString(data)
		default:
			v.Text = base64.StdEncoding.EncodeToString(data)
		}
		used = true
		return err
	})
}

// eachFile lets change rewrite each placeholder, and sets the argument that tells the server its encoding.
func eachFile(
	schema, arguments json.RawMessage, change func(v *value, stem string, as encoding) error,
) (json.RawMessage, error) {
	if !bytes.Contains(arguments, []byte("[file ")) {
		return arguments, nil
	}
	values, err := decodeArguments(arguments)
	if err != nil {
		return nil, err
	}
	use := toolschema.Load(schema, len(arguments))
	err = eachString(use.Root, nil, values, func(s slot) error {
		stem, _ := splitPlaceholder(s.value.Text)
		if stem == "" {
			return nil
		}
		as, err := s.encoding()
		if err != nil {
			return err
		}
		if toggle := encodingArgument(s.parent); toggle != "" && s.object.Get(toggle) == nil {
			if setting := toggleFor(s.parent.Property(toggle), as); setting != nil {
				s.object.Set(toggle, setting)
			}
		}
		return change(s.value, stem, as)
	})

	if err := unlessSpent(use, err); err != nil {
		return nil, err
	}
	return values.Encode(), nil
}
