package form

import (
	"fmt"
	"strings"
	"testing"

	"valet/channel"
)

var (
	photo = channel.Attachment{MIME: "image/jpeg", Name: "photo.jpg", Size: 120 << 10}
	notes = channel.Attachment{MIME: "application/octet-stream", Name: "Notes.MD"}
)

// send attaches a file that holds "hi?", and returns the arguments as they are approved and as they leave.
func send(t *testing.T, schema, typed string, file channel.Attachment) (shown, sent string, err error) {
	t.Helper()
	f, placeholder := parsed(t, []byte(schema), typed), Placeholder("3F9A2C", file)
	if err := f.Attach(placeholder, file); err != nil {
		return "", "", err
	}
	expanded, err := Expand(f.Schema, f.Values, placeholder, file.MIME, []byte("hi?"))
	return string(f.Values), string(expanded), err
}

func TestAFileGoesAsTheSchemaSays(t *testing.T) {
	sentAs := map[encoding]string{
		asText: "hi?", asBase64: "aGk/", asBase64URL: "aGk_", asDataURL: "data:application/octet-stream;base64,aGk/",
	}
	for says, want := range map[string]encoding{
		`"contentEncoding":"base64","pattern":"^[A-Za-z0-9+/=]+$"`: asBase64,
		`"format":"base64url"`: asBase64URL,
		`"pattern":"^data:"`:   asDataURL,
		`"description":"Base64, without the data: URL prefix"`:              asBase64,
		`"description":"Base64-encoded bytes, not a path"`:                  asBase64,
		`"description":"The page, not its path. Must be base64."`:           asBase64,
		`"description":"Base64 content, optionally as a data URL"`:          asBase64,
		`"description":"Base64, which the server will decode"`:              asBase64,
		`"description":"The message, in URL-safe Base64"`:                   asBase64URL,
		`"description":"The image as a base64 data URL"`:                    asDataURL,
		`"description":"The image to remove the background from in base64"`: asBase64,
		`"description":"A base64 PDF or text file"`:                         asBase64,
		`"description":"Base64 content (for binary files)"`:                 asBase64,
		`"description":"There is no need to encode it as base64"`:           asText,
		`"description":"The page"`:                                          asText,
		`"description":"Its data: one row to a line"`:                       asText,
		`"description":"As it should read. Never send base64 here."`:        asText,
		`"description":"Don’t base64-encode it; the server does."`:          asText,
		`"description":"Raw text (no Base64)"`:                              asText,
		`"description":"Base64 encoding is not needed"`:                     asText,
		`"description":"The text, which will be base64-encoded on upload"`:  asText,
		`"description":"Plain. Encoded to base64 automatically."`:           asText,
		`"description":"Markdown. Images may be base64 data URIs"`:          asText,
		`"description":"HTML body, with inline images as base64"`:           asText,
		`"description":"Base64 of a PDF or HTML"`:                           asBase64,
		`"description":"Give this or content_base64"`:                       asText,
		`"description":"The file's text, or base64 if the file is binary."`: asText,
	} {
		shown, sent, err := send(t, `{"properties":{"content":{"type":"string",`+says+`}}}`, "", notes)
		if shown != `{"content":"[file 3F9A2C: Notes.MD, as `+string(want)+`]"}` || sent != `{"content":"`+sentAs[want]+`"}` {
			t.Errorf("%s: shown %s, sent %s, %v; want it as %s", says, shown, sent, err, want)
		}
	}
}

func TestAFileFindsItsArgument(t *testing.T) {
	const (
		text   = `{"type":"string"}`
		upload = `{"properties":{"images":{"type":"array","items":{"type":"string","format":"byte"}},"note":` + text + `,
			"mimeType":{"type":"string","description":"Of the base64 data"},"file_name":` + text + `,
			"cursor":{"type":"string","description":"Base64"}}}`
		commit  = `{"required":["owner","message","content"],"properties":{"owner":` + text + `,"content":` + text + `,"message":` + text + `}}`
		toggled = `{"properties":{"content":` + text + `,"encoding":{"enum":["utf-8","base64"]}}}`
	)
	for _, c := range []struct {
		schema, typed string
		file          channel.Attachment
		want          string
	}{
		{upload, "", photo, `{"images":["aGk/"],"mimeType":"image/jpeg","file_name":"photo.jpg"}`},
		{commit, "", notes, `{"content":"hi?"}`},
		{commit, "", photo, "no place for that kind of file"},
		{toggled, "", notes, `{"content":"hi?","encoding":"utf-8"}`},
		{toggled, "", photo, `{"content":"aGk/","encoding":"base64"}`},
		{toggled, "encoding=base64", notes, `{"encoding":"base64","content":"aGk/"}`},
		{toggled, "encoding=utf-8", photo, "takes text, and that is not a text file"},
		{string(search), "", notes, `{"query":"hi?"}`},
		{`{"properties":{"body":` + text + `,"html":` + text + `}}`, "", notes, "could be for body or html"},
		{`{"required":["page_id"],"properties":{"page_id":` + text + `,"after":` + text + `}}`, "", notes, "no place for a file"},
	} {
		if _, sent, err := send(t, c.schema, c.typed, c.file); !strings.Contains(fmt.Sprint(sent, err), c.want) {
			t.Errorf("%s with %s: got %s, %v; want %s", c.schema, c.file.Name, sent, err, c.want)
		}
	}
}

func TestATextFileAnswersTheOpenQuestion(t *testing.T) {
	f := parsed(t, deal, "note=Hi")
	if err := f.AnswerWithFile(Placeholder("3F9A2C", notes), notes); err != nil || !strings.Contains(string(f.Values), `"investor":"[file`) {
		t.Errorf("got %s, %v", f.Values, err)
	}
}

func TestWordsAnswerOnlyAnArgumentThatTakesText(t *testing.T) {
	form := func(description string) *Form {
		return parsed(t, []byte(`{"required":["a"],"properties":{"a":{"type":"string","description":"`+description+`"}}}`), "")
	}
	expectRefusal(t, "words", form("Base64").Answer("okay"), "attachment")
	for _, description := range []string{"Never send base64", "Text or base64"} {
		if err := form(description).Answer("okay"); err != nil {
			t.Errorf("%s: %v", description, err)
		}
	}
}

func TestAPlaceholderFromTheModelIsRoutedByTheSchema(t *testing.T) {
	schema := []byte(`{"properties":{"data":{"format":"byte"},"note":{"type":"string"}}}`)
	routed, err := Route(schema, fmt.Appendf(nil, `{"data":%q}`, Placeholder("3F9A2C", notes)))
	if string(routed) != `{"data":"[file 3F9A2C: Notes.MD, as base64]"}` {
		t.Errorf("got %s, %v", routed, err)
	}
	placeholder := Placeholder("3F9A2C", photo)
	expectRefusal(t, "a photo", Validate(schema, fmt.Appendf(nil, `{"note":%q}`, placeholder)), "note takes text")
	_, err = Expand(schema, fmt.Appendf(nil, `{"data":[%q,%[1]q]}`, placeholder), placeholder, photo.MIME, nil)
	expectRefusal(t, "twice", err, "more than once")

	const stored = "[file 3F9A2C: photo.jpg, 1 KB]"
	if sent, err := Expand(schema, []byte(`{"data":"`+stored+`"}`), stored, "", []byte("hi?")); string(sent) != `{"data":"aGk/"}` {
		t.Errorf("a placeholder that names no encoding: %s, %v", sent, err)
	}
}

func TestTextFilesAreDecoded(t *testing.T) {
	for _, saved := range []string{"é\r\n", "\xef\xbb\xbfé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00"} {
		if text, err := Text([]byte(saved)); text != "é\r\n" {
			t.Errorf("%q: got %q, %v", saved, text, err)
		}
	}
	for _, saved := range []string{"caf\xe9", "a\x00b\x00"} {
		_, err := Text([]byte(saved))
		expectRefusal(t, saved, err, "Save it as UTF-8")
	}
}
