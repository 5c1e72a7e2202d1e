package conversation

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"valet/channel"
	"valet/demo/demotest"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

// TestTranscripts plays each file's "chat" section, under its "config" section if it has one.
//
//	alice> text         a message; the test waits until all is answered
//	alice>> text        the same, but only until a held request or a question comes
//	alice[how]> text    see dress
//	! directive         see directives_test.go
//	# comment
//
// Every other line is what the bot said, and is rewritten by -update.
func TestTranscripts(t *testing.T) {
	eachTranscript(t, func(t *testing.T, file string, archive *txtar.Archive) {
		settings, script := partsOf(archive)
		chat := &archive.Files[len(archive.Files)-1]
		got := play(newWorld(t, settings), script)
		if *update {
			chat.Data = got
			if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if changes := diff.Diff("want", chat.Data, "got", got); changes != nil {
			t.Errorf("%s", changes)
		}
	})
}

func eachTranscript(t *testing.T, test func(t *testing.T, file string, archive *txtar.Archive)) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			test(t, file, archive)
		})
	}
}

func partsOf(transcript *txtar.Archive) (settings, script string) {
	if len(transcript.Files) > 1 {
		settings = string(transcript.Files[0].Data)
	}
	return settings, string(transcript.Files[len(transcript.Files)-1].Data)
}

type player struct {
	*world
	out     strings.Builder
	shown   int
	trailed int64 // The last audit entry that was printed.
	gate    *demotest.Gate
	pasted  map[string]string
	names   map[string]string // Stable stand-ins for random ids.
}

var messageLine = regexp.MustCompile(`^(\w+)(?:\[(.*?)\])?(>>?) ?(.*)$`)

func play(w *world, script string) []byte {
	p := &player{world: w, pasted: map[string]string{}, names: map[string]string{}}
	for line := range strings.Lines(script) {
		line = strings.TrimSuffix(line, "\n")
		switch parts := messageLine.FindStringSubmatch(line); {
		case strings.HasPrefix(line, "#"):
			p.out.WriteString(line + "\n")
		case strings.HasPrefix(line, "! "):
			p.out.WriteString(line + "\n")
			p.direct(line[2:])
		case parts != nil:
			p.out.WriteString(line + "\n")
			p.message(p.dress(channel.Message{From: parts[1], Text: strings.ReplaceAll(parts[4], `\n`, "\n")}, parts[2]), parts[3] == ">>")
		case line == "":
			p.out.WriteString("\n")
		}
	}
	return []byte(p.out.String())
}

// dress applies what stands in a message's brackets.
func (p *player) dress(m channel.Message, how string) channel.Message {
	for option := range strings.SplitSeq(how, ",") {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "":
		case "self":
			m.Self = true
		case "group":
			m.Group = true
		case "id":
			m.ID = value
		case "keys":
			m.Identity = value
		case "language":
			m.Language = value
		case "quoting":
			m.Quoted = value
		case "replying": // To the bot.
			m.Quoted, m.QuotesBot = value, true
		case "number":
			m.Alias = value
		case "written":
			m.SentAt = p.now().Add(-p.duration(value))
		case "file", "voice":
			m.Attachment = &channel.Attachment{MIME: value, Voice: key == "voice", Size: 5, Ref: []byte("bytes")}
		case "contact": // The text is its vCard.
			m.Kind, m.Card = channel.Contact, &channel.Card{}
			m.Card.AddContact(value, m.Text)
			m.Text = ""
		case "reaction", "button":
			if m.Kind, m.Question = channel.Kind(key), value; value == "" {
				m.Question = p.lastQuestion(m.From)
			}
		default:
			m.Kind = channel.Kind(key)
		}
	}
	return m
}

func (p *player) duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil {
		p.t.Fatal(err)
	}
	return d
}

func (p *player) message(m channel.Message, unfinished bool) {
	asked := p.lastQuestion(m.From)
	p.send(m)
	if !unfinished {
		p.settle()
		return
	}
	p.await("a question or a held request", func() bool { return p.lastQuestion(m.From) != asked || p.holding() })
	p.print()
}

func (p *player) holding() bool {
	if p.gate == nil {
		return false
	}
	select {
	case <-p.gate.Reached():
		return true
	default:
		return false
	}
}

func (p *player) settle() {
	p.await("the answers", p.settled)
	p.print()
}

var (
	signInLink = regexp.MustCompile(`http://\S+code_challenge\S+`)
	randomID   = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9A-F]{20}\b|file [0-9A-F]{6}|127\.0\.0\.1:\d+`)
	// explanation is the body of an invitation, which the sign-in transcripts show once.
	explanation = regexp.MustCompile(`(?s)\n\n1\. Open the link.*password or a token\.`)
)

func (p *player) print() {
	replies := p.replies()
	for _, reply := range replies[p.shown:] {
		text := signInLink.ReplaceAllString(channel.WhatsAppMarkup(reply.Text), "<link>")
		if body := explanation.FindString(text); p.names[body] != "" {
			text = strings.Replace(text, body, "\n(the explanation)", 1)
		} else if body != "" {
			p.names[body] = "shown"
		}
		if f := reply.File; f != nil {
			text += fmt.Sprintf("(%s, %s, %d bytes)", f.Name, f.MIME, len(f.Data))
		}
		p.write(reply.to+"<", text)
	}
	p.shown = len(replies)
}

func (p *player) write(heading, text string) {
	text = randomID.ReplaceAllStringFunc(text, func(id string) string {
		if p.names[id] == "" {
			p.names[id] = fmt.Sprintf("<id%d>", len(p.names))
		}
		return p.names[id]
	})
	lines := strings.Split(strings.ReplaceAll(text, "\u200a", ""), "\n")
	if len(lines) > 40 {
		lines = append(append(lines[:6:6], fmt.Sprintf("(%d more lines)", len(lines)-10)), lines[len(lines)-4:]...)
	}
	for _, line := range lines {
		p.out.WriteString(strings.TrimRight(fmt.Sprintf("  %-6s | %s", heading, line), " ") + "\n")
		heading = ""
	}
}
