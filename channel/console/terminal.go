package console

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"golang.org/x/term"

	"valet/channel"
	"valet/internal/locale"
)

// Me is the address of the person at the terminal.
const Me = "me"

const (
	prompt    = "> "
	eraseLine = "\r\x1b[K"
	reset     = "\x1b[0m"
)

var ansi = map[channel.Style]string{
	channel.Bold: "\x1b[1m", channel.Italic: "\x1b[3m", channel.Strike: "\x1b[9m",
	channel.Code: "\x1b[36m", channel.Block: "\x1b[36m", channel.Link: "\x1b[4m",
}

// Terminal is a chat with one person.
type Terminal struct {
	*intake
	lines    *lineReader
	botName  string
	filesDir string
	words    func(locale.Language) channel.Words
	language atomic.Uint32 // That of the last reply.

	interactive bool // Output is a terminal, so it gets a prompt.
	styled      bool

	writing sync.Mutex
	out     io.Writer
	left    atomic.Bool // Input has ended, so no more prompts are due.
}

// NewTerminal returns a channel that signs replies with botName and saves their files in filesDir.
func NewTerminal(
	in io.Reader, out io.Writer, botName, filesDir string, words func(locale.Language) channel.Words,
) *Terminal {
	t := &Terminal{lines: newLineReader(in), out: out, botName: printable(botName), filesDir: filesDir, words: words}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		t.interactive = term.IsTerminal(int(file.Fd()))
		t.styled = t.interactive && os.Getenv("NO_COLOR") == ""
	}
	t.intake = newIntake(t.nextMessage)
	return t
}

func (t *Terminal) nextMessage() (arrival, error) {
	for {
		_ = t.show("") // The person can type without a prompt.
		text, err := readMessage(t.lines)
		switch {
		case errors.Is(err, errLongLine):
			_ = t.show(t.words(locale.Language(t.language.Load())).LineTooLong(maxLine>>20) + "\n")
		case err != nil:
			t.left.Store(true)
			_ = t.show("")
			return arrival{}, err
		case text != "":
			return arrival{message: channel.Message{ID: rand.Text(), From: Me, Text: text}}, nil
		}
	}
}

// Send implements channel.Channel.
func (t *Terminal) Send(_ context.Context, to channel.Recipient, reply channel.Reply) error {
	if to.Address != Me {
		// The reply to a bridge's user is private, and waits for the bridge.
		return channel.ErrAwaitingUser
	}
	t.language.Store(uint32(reply.Language))
	body := t.format(reply.Text)
	if reply.File != nil {
		body += "\n" + printable(t.save(reply))
	}
	// The indent keeps a server's text from passing for a reply or a prompt of its own.
	body = strings.ReplaceAll(strings.Trim(body, "\n"), "\n", "\n  ")
	return t.show(t.format(channel.Text{{Text: t.botName + ":", Style: channel.Bold}}) + " " + body + "\n\n")
}

// show writes text, which on a terminal takes the prompt's place and is followed by a new one.
func (t *Terminal) show(text string) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	switch {
	case t.interactive && t.left.Load():
		text = eraseLine + text
	case t.interactive:
		text = eraseLine + text + prompt
	case text == "":
		return nil
	}
	_, err := io.WriteString(t.out, text)
	return err
}

func (t *Terminal) format(text channel.Text) string {
	var formatted strings.Builder
	for _, span := range text {
		words := printable(span.Text)
		if code := ansi[span.Style]; t.styled && code != "" {
			words = code + words + reset
		}
		formatted.WriteString(words)
	}
	return formatted.String()
}

// save writes a reply's file and says where it is, or why it is not.
func (t *Terminal) save(reply channel.Reply) string {
	name := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, reply.ID+"-"+reply.File.Name))
	const longest = 60 // At four bytes each, still a legal file name. The end holds the extension.
	if len(name) > longest {
		name = append(name[:longest/2], name[len(name)-longest/2:]...)
	}
	path := filepath.Join(t.filesDir, string(name))
	err := os.MkdirAll(t.filesDir, 0o700)
	if err == nil {
		err = os.WriteFile(path, reply.File.Data, 0o600)
	}
	if err != nil {
		return t.words(reply.Language).FileNotSaved(err.Error())
	}
	return t.words(reply.Language).SavedTo(path)
}

// printable replaces whatever would steer a terminal, or reorder what it shows, with a visible mark.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return -1
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
