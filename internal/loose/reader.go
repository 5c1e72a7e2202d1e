package loose

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
)

// Reader reads JSON in place and in its own order, and only as far as it is asked to. At a fault it stops for good.
type Reader struct {
	decoder *jsontext.Decoder
	raw     []byte
	stopped bool
}

// NewReader tolerates repeated keys and invalid Unicode, as the rest of this package does.
func NewReader(raw []byte) *Reader {
	return &Reader{raw: raw, decoder: jsontext.NewDecoder(bytes.NewBuffer(raw),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
}

// Kind returns the sort of value that comes next, such as '{' or '"'.
func (r *Reader) Kind() jsontext.Kind { return r.decoder.PeekKind() }

// Peek returns at most size bytes from the start of the next value.
func (r *Reader) Peek(size int) json.RawMessage {
	next := bytes.TrimLeft(r.raw[r.decoder.InputOffset():], " \t\r\n,:")
	return next[:min(size, len(next))]
}

// Value reads the next value whole.
func (r *Reader) Value() json.RawMessage {
	value, err := r.decoder.ReadValue()
	if r.stopped = r.stopped || err != nil; r.stopped {
		return nil
	}
	end := int(r.decoder.InputOffset())
	return r.raw[end-len(value) : end : end]
}

// Entries goes through the object or list that comes next. The caller must read each value. A list's keys are empty.
func (r *Reader) Entries(yield func(key string) bool) {
	opening, err := r.decoder.ReadToken()
	kind := opening.Kind()
	r.stopped = r.stopped || err != nil
	for !r.stopped && r.Kind() != '}' && r.Kind() != ']' {
		key := ""
		if kind == '{' {
			key = String(r.Value())
		}
		if r.stopped || !yield(key) {
			r.Stop()
		}
	}
	if !r.stopped {
		_, err = r.decoder.ReadToken()
		r.stopped = err != nil
	}
}

// Stop ends all Entries that are under way, as leaving one of them does.
func (r *Reader) Stop() { r.stopped = true }

// Stopped reports whether reading has ended early.
func (r *Reader) Stopped() bool { return r.stopped }
