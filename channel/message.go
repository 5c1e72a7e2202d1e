package channel

import (
	"time"

	"valet/internal/locale"
)

// Message is something that a person sent. Addresses here have no channel prefix.
type Message struct {
	ID    string `json:"id"`             // The network's id, unique for the sender.
	From  string `json:"-"`              // The sender's lasting address, to which replies go.
	Alias string `json:"-"`              // The sender's phone number as "+15550100", if known.
	Name  string `json:"-"`              // What the sender calls themselves.
	Kind  Kind   `json:"kind,omitempty"` // How the text came about.
	Text  string `json:"text,omitempty"` // The words, caption, reaction or Choice.Value.

	// Language is the tag of the one that the sender's app is set to, such as "pt-br", on networks that tell.
	Language string `json:"language,omitempty"`

	// Identity fingerprints the sender's keys, on networks that have them.
	// When it changes, the address may have changed hands.
	Identity string `json:"-"`

	// Question is the Reply.ID that a Reaction or Button belongs to.
	Question string `json:"question,omitempty"`

	Quoted     string      `json:"quoted,omitempty"` // The text of the message that this one replies to.
	QuotesBot  bool        `json:"-"`                // That message is the bot's. It is known only where Self is set.
	Attachment *Attachment `json:"attachment,omitempty"`
	Card       *Card       `json:"card,omitempty"`   // What a Contact or a Location holds.
	SentAt     time.Time   `json:"sent_at,omitzero"` // By the network's clock; zero if it has none.
	Group      bool        `json:"group,omitempty"`  // Others could read it.
	Self       bool        `json:"self,omitempty"`   // From the linked account's "message yourself" chat.
}

// Kind says how a message came about.
type Kind string

// The kinds of message. Edits, forwards and contact cards are never commands or answers.
const (
	Typed       Kind = ""
	Reaction    Kind = "reaction"
	Button      Kind = "button"
	Edit        Kind = "edit"
	Forward     Kind = "forward"
	Contact     Kind = "contact"
	Sticker     Kind = "sticker"
	Location    Kind = "location"
	Unsupported Kind = "unsupported"
)

// Attachment is a file that Channel.Download can fetch.
type Attachment struct {
	MIME  string `json:"mime"`
	Name  string `json:"name,omitempty"`
	Size  int64  `json:"size,omitempty"`  // As the sender claims; zero if unknown.
	Voice bool   `json:"voice,omitempty"` // Recorded in the chat.
	Ref   []byte `json:"ref"`             // Meaningful to the channel alone.
}

// Recipient is a private chat.
type Recipient struct {
	Address  string // A Message.From.
	Identity string // The Message.Identity last seen from it.
}

// Reply is something that the bot says.
type Reply struct {
	// ID is 20 upper-case hexadecimal digits, the same on every try.
	ID   string `json:"id"`
	Text Text   `json:"text,omitempty"`
	File *File  `json:"file,omitempty"` // Text, if any, is its caption.
	// Language is that of Text, and so of any Words that the channel adds.
	Language locale.Language `json:"language,omitzero"`

	// Question marks a reply that awaits an answer.
	Question bool `json:"question,omitempty"`
	// Choices become buttons where the network has them. Text always says what to type instead.
	Choices []Choice `json:"choices,omitempty"`
}

// Choice is a button.
type Choice struct {
	Label string `json:"label"`
	Value string `json:"value"` // What pressing it says, in at most 16 bytes.
}

// File is an image, a sound or a document, by its MIME type.
type File struct {
	MIME string `json:"mime"`
	Name string `json:"name"`
	Data []byte `json:"data"`
}
