package llm

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Body is the top level of a request, in one API's form.
type Body map[string]any

// MarshalJSONTo puts the conversation last, so that each request starts as the one before it did.
func (b Body) MarshalJSONTo(to *jsontext.Encoder) error {
	names := slices.Sorted(maps.Keys(b))
	if i := slices.IndexFunc(names, func(name string) bool { return name == "messages" || name == "input" }); i >= 0 {
		names = slices.Concat(names[:i], names[i+1:], names[i:i+1])
	}
	err := to.WriteToken(jsontext.BeginObject)
	for _, name := range names {
		err = errors.Join(err, to.WriteToken(jsontext.String(name)), jsonv2.MarshalEncode(to, b[name]))
	}
	return errors.Join(err, to.WriteToken(jsontext.EndObject))
}

// Response is what one API answers. Its Reply is empty if the provider sent none.
type Response interface{ Reply() Reply }

// Exchange sends body, which is r in an API's form, with the model's name and the admin's parameters.
func (c Client) Exchange(ctx context.Context, path string, r Request, body Body, response Response) (Reply, error) {
	body["model"] = c.Name
	for name, value := range r.Parameters {
		body[name] = value
	}
	encoded, err := jsonv2.Marshal(body, Lenient)
	if err != nil {
		return Reply{}, &Error{Kind: Rejected, Detail: "the request cannot be written as JSON"}
	}
	if err := c.Post(ctx, path, "application/json", encoded, response); err != nil {
		return Reply{}, err
	}
	reply := response.Reply()
	if u := reply.Usage; min(u.Input, u.Cached, u.Output) < 0 || u == (Usage{}) {
		reply.Usage = estimate(r, len(encoded), reply.Size())
	}
	if strings.Contains(reply.Text, "<") {
		reply.Text = halfTagged.ReplaceAllString(tagged.ReplaceAllString(reply.Text, ""), "")
	}
	return reply, nil
}

// estimate counts four bytes of text to a token, for a provider that reports no usage.
func estimate(r Request, sent, received int) Usage {
	for _, m := range r.Messages {
		if m.Image != nil {
			sent -= base64.StdEncoding.EncodedLen(len(m.Image.Data))
		}
	}
	return Usage{Input: sent / 4, Output: received / 4}
}

const reasoningTag = `(think|thinking|thought)>`

// Reasoning in a reply's text. A template may open the tag in the prompt, and a model may never close it.
var (
	tagged     = regexp.MustCompile(`(?s)<` + reasoningTag + `.*?</` + reasoningTag)
	halfTagged = regexp.MustCompile(`(?s)^.*</` + reasoningTag + `|(^|\n)\s*<` + reasoningTag + `.*`)
)

// DataURL is the image as OpenAI's APIs take it.
func (i *Image) DataURL() string {
	return "data:" + i.MIME + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}

var portableID = regexp.MustCompile(`^[\w-]{1,40}$`)

// PortableID is a call's id in the characters and length that every API takes, whichever provider made it.
func PortableID(id string) string {
	if portableID.MatchString(id) {
		return id
	}
	digest := sha256.Sum256([]byte(id))
	return "call_" + hex.EncodeToString(digest[:12])
}

// Part is one of a reply's parts: words, a call or reasoning.
type Part struct {
	Text      string
	Call      *Call
	Reasoning json.RawMessage
}

// Join makes one message of a reply's parts. Reasoning is kept with the part that follows it, for Parts to put back.
func Join(api string, parts []Part) (m Message) {
	var pending Opaque
	for _, part := range parts {
		switch {
		case part.Reasoning != nil:
			line := jsontext.Value(part.Reasoning)
			_ = line.Compact(Lenient) // It came as JSON.
			pending = Opaque{API: api, Data: pending.Data + string(line) + "\n"}
		case part.Call != nil:
			part.Call.Opaque, pending = pending, Opaque{}
			m.Calls = append(m.Calls, *part.Call)
		case part.Text != "" && m.Text == "":
			m.Text, m.Opaque, pending = part.Text, pending, Opaque{}
		case part.Text != "":
			m.Text += "\n\n" + part.Text
		}
	}
	return m
}

// Parts is the reverse of Join. It leaves out the reasoning of other APIs.
func (m *Message) Parts(api string) (parts []Part) {
	add := func(before Opaque, part Part) {
		if before.API == api {
			for line := range strings.Lines(before.Data) {
				parts = append(parts, Part{Reasoning: []byte(line)})
			}
		}
		parts = append(parts, part)
	}
	if m.Text != "" {
		add(m.Opaque, Part{Text: m.Text})
	}
	for i := range m.Calls {
		add(m.Calls[i].Opaque, Part{Call: &m.Calls[i]})
	}
	return parts
}

// Verbatim is a decoded value that also keeps its JSON.
type Verbatim[T any] struct {
	Value T
	JSON  json.RawMessage
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Verbatim[T]) UnmarshalJSON(data []byte) error {
	v.JSON = append(v.JSON, data...)
	return json.Unmarshal(data, &v.Value)
}
