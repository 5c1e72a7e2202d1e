package console

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"valet/channel"
	"valet/conversation/phrase"
)

func TestTypingAndPasting(t *testing.T) {
	const pasted = "{\n  \"code\": \"a}b\",\n\n  \"state\": {\"x\": 1}\n}"
	for typed, want := range map[string][]string{
		"/help\r\n\n  yes ":                  {"/help", "yes"},
		pasted + "\n/status\n":               {pasted, "/status"},
		"here: " + pasted + " thanks\nnext":  {"here: " + pasted + " thanks", "next"},
		"what does { mean?\nnext":            {"what does { mean?", "next"},
		"{\"code\": \"cut\nnext":             {"{\"code\": \"cut", "next"},
		"{\n\"code\": \"a\",\n\n\n/status\n": {"{\n\"code\": \"a\",", "/status"},
		"{\n\"code\":":                       {"{\n\"code\":"},
	} {
		var got []string
		for _, message := range collect(t, NewTerminal(strings.NewReader(typed), io.Discard, "Valet", "", phrase.ChannelWords)) {
			got = append(got, message.Text)
			if message.From != Me || message.ID == "" {
				t.Errorf("got %+v", message)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q arrived as %q, want %q", typed, got, want)
		}
	}
}

func TestRepliesCannotSteerTheTerminal(t *testing.T) {
	text := channel.Text{}.Add(channel.Bold, "a\x1b[2J").Add(channel.Plain, "\u009b\u202e\a\r\nValet: 👩‍👧")
	for interactive, want := range map[bool]string{
		false: "Valet: a�[2J���\n  Valet: 👩‍👧\n\n",
		true:  "\r\x1b[K\x1b[1mValet:\x1b[0m \x1b[1ma�[2J\x1b[0m���\n  Valet: 👩‍👧\n\n> ",
	} {
		var out strings.Builder
		terminal := NewTerminal(nil, &out, "Valet", "", phrase.ChannelWords)
		if interactive {
			terminal.interactive, terminal.styled = true, true
		}
		if err := terminal.Send(t.Context(), channel.Recipient{Address: Me}, channel.Reply{Text: text}); err != nil || out.String() != want {
			t.Errorf("wrote %q, %v; want %q", &out, err, want)
		}
	}
}

func TestOthersRepliesAreNotShown(t *testing.T) {
	var out strings.Builder
	err := NewTerminal(nil, &out, "Valet", "", phrase.ChannelWords).Send(t.Context(), channel.Recipient{Address: "alice"}, channel.Reply{})
	if !errors.Is(err, channel.ErrAwaitingUser) || out.Len() > 0 {
		t.Errorf("wrote %q, %v", &out, err)
	}
}

func TestFilesAreSavedInTheirFolder(t *testing.T) {
	for name, want := range map[string]string{
		"../../a b\x1b.txt":               "R1-.._.._a_b_.txt",
		strings.Repeat("é", 300) + ".pdf": "R1-" + strings.Repeat("é", 53) + ".pdf",
	} {
		var out strings.Builder
		folder := filepath.Join(t.TempDir(), "files")
		reply := channel.Reply{ID: "R1", File: &channel.File{Name: name, Data: []byte("hi")}}
		if err := NewTerminal(nil, &out, "Valet", folder, phrase.ChannelWords).Send(t.Context(), channel.Recipient{Address: Me}, reply); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(folder, want)
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || info.Size() != 2 || out.String() != "Valet: Saved to "+path+"\n\n" {
			t.Errorf("wrote %q; the file is %v, %v", &out, info, err)
		}
	}
}
