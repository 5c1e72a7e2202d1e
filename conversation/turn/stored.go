package turn

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"valet/conversation/action"
	"valet/mcpclient"
)

// stored is a result's document: this in JSON, a line break, and then the texts that Sizes measures.
type stored struct {
	Call       action.Call     `json:"call"`
	Name       string          `json:"name"`                 // For a file that is made of it.
	Connection string          `json:"connection,omitempty"` // It is shown only while that lasts.
	Typed      bool            `json:"typed,omitempty"`
	Number     int             `json:"number,omitempty"` // Among the results that had records.
	First      int             `json:"first,omitempty"`  // The number shown for its first record, or 0 for bullets.
	Next       json.RawMessage `json:"next,omitempty"`   // The arguments for the server's next page.

	Result mcpclient.Result `json:"-"`
	Shape  shape            `json:"shape"`
}

// shape is a result without its files, and without the texts, which may be too large to escape.
type shape struct {
	IsError bool                `json:"error,omitempty"`
	Content []mcpclient.Content `json:"content,omitempty"`
	Sizes   []int               `json:"sizes,omitempty"` // Of each block's text. The structured content is the rest.
}

func (s stored) encode() []byte {
	s.Shape = shape{IsError: s.Result.IsError}
	size := len(s.Result.Structured)
	for _, block := range s.Result.Content {
		size += len(block.Text)
		s.Shape.Sizes = append(s.Shape.Sizes, len(block.Text))
		block.Text, block.Data = "", nil
		s.Shape.Content = append(s.Shape.Content, block)
	}
	document := append(slices.Grow(Encode(s), 1+size), '\n')
	for _, block := range s.Result.Content {
		document = append(document, block.Text...)
	}
	return append(document, s.Result.Structured...)
}

var errDamagedResult = errors.New("the stored result is damaged")

func decodeStored(document []byte) (*stored, error) {
	header, texts, _ := bytes.Cut(document, []byte("\n"))
	s, err := Decode[stored](header)
	if err != nil || len(s.Shape.Sizes) != len(s.Shape.Content) {
		return nil, errDamagedResult
	}
	for i, size := range s.Shape.Sizes {
		if size < 0 || size > len(texts) {
			return nil, errDamagedResult
		}
		s.Shape.Content[i].Text, texts = string(texts[:size]), texts[size:]
	}
	s.Result = mcpclient.Result{IsError: s.Shape.IsError, Content: s.Shape.Content}
	if len(texts) > 0 {
		s.Result.Structured = texts
	}
	return &s, nil
}

// isStored tells a stored result from a render.Body, which is also how format 1 held a result.
func isStored(document []byte) bool { return bytes.HasPrefix(document, []byte("{")) }
