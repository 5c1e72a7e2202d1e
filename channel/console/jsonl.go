package console

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"valet/channel"
)

// JSONL exchanges one JSON object a line with a bridge.
type JSONL struct {
	*intake
	lines *lineReader

	writing sync.Mutex
	out     io.Writer
}

// NewJSONL returns a channel that reads messages from in and writes replies to out.
func NewJSONL(in io.Reader, out io.Writer) *JSONL {
	j := &JSONL{lines: newLineReader(in), out: out}
	j.intake = newIntake(j.nextMessage)
	return j
}

type incoming struct {
	ID         label         `json:"id"`
	From       label         `json:"from"`
	Text       string        `json:"text"`
	Group      label         `json:"group"`
	Name       string        `json:"name"`
	Language   string        `json:"language"`
	Quoted     string        `json:"quoted"`
	Kind       channel.Kind  `json:"kind"`
	Question   string        `json:"question"`
	Identity   string        `json:"identity"`
	SentAt     time.Time     `json:"sent_at"`
	Attachment *attachment   `json:"attachment"`
	Card       *channel.Card `json:"card"`
	Ack        bool          `json:"ack"`
}

type attachment struct {
	channel.File
	Voice bool `json:"voice"`
}

type outgoing struct {
	To       string           `json:"to"`
	Text     string           `json:"text"`
	ID       string           `json:"id"`
	Question bool             `json:"question,omitempty"`
	Choices  []channel.Choice `json:"choices,omitempty"`
	File     *channel.File    `json:"file,omitempty"`
}

type acknowledgement struct {
	ID   label `json:"ack"`
	From label `json:"from"`
}

// label is an id as networks give it: a string, or a number with all its digits.
// For a group, true and false serve too.
type label string

func (l *label) UnmarshalJSON(raw []byte) error {
	switch raw[0] {
	case '"', '{', '[':
		return json.Unmarshal(raw, (*string)(l))
	case 'n', 'f':
		*l = ""
	default:
		*l = label(raw)
	}
	return nil
}

// Send implements channel.Channel.
func (j *JSONL) Send(_ context.Context, to channel.Recipient, reply channel.Reply) error {
	return j.write(outgoing{to.Address, reply.Text.String(), reply.ID, reply.Question, reply.Choices, reply.File})
}

// write emits a line in one call. Its encoder is new each time because an encoder stays failed.
func (j *JSONL) write(line any) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	encoder := json.NewEncoder(j.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

func (j *JSONL) nextMessage() (arrival, error) {
	for {
		line, err := j.lines.next()
		if err == nil {
			if len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			var arrived arrival
			if arrived, err = j.decode(line); err == nil {
				return arrived, nil
			}
		} else if !errors.Is(err, errLongLine) {
			return arrival{}, err
		}
		slog.Warn("console: skipped a line of input", "line", j.lines.number, "error", err)
	}
}

func (j *JSONL) decode(line []byte) (arrival, error) {
	var in incoming
	if err := json.Unmarshal(line, &in); err != nil {
		return arrival{}, err
	}
	if in.From == "" {
		return arrival{}, errors.New(`it has no "from"`)
	}
	if in.ID == "" {
		in.ID = label(rand.Text())
	}
	arrived := arrival{message: channel.Message{
		ID: string(in.ID), From: string(in.From), Name: in.Name, Kind: knownKind(in.Kind), Text: in.Text,
		Identity: in.Identity, Question: in.Question, Quoted: in.Quoted, SentAt: in.SentAt, Group: in.Group != "",
		Language: in.Language,
	}}
	if in.Kind == channel.Contact || in.Kind == channel.Location {
		arrived.message.Card = in.Card
	}
	if file := in.Attachment; file != nil {
		arrived.message.Attachment = &channel.Attachment{MIME: file.MIME, Name: file.Name, Size: int64(len(file.Data)), Voice: file.Voice}
		if len(file.Data) <= channel.MaxAttachment {
			arrived.message.Attachment.Ref = file.Data
		}
	}
	if in.Ack {
		ack := acknowledgement{in.ID, in.From}
		arrived.accepted = func() {
			if err := j.write(ack); err != nil {
				slog.Warn("console: an acknowledgement could not be written", "error", err)
			}
		}
	}
	return arrived, nil
}

// knownKind keeps a kind that we do not know from counting as typed, and so as a command.
func knownKind(kind channel.Kind) channel.Kind {
	switch kind {
	case channel.Typed, channel.Reaction, channel.Button, channel.Edit, channel.Forward, channel.Contact, channel.Sticker, channel.Location:
		return kind
	}
	return channel.Unsupported
}
