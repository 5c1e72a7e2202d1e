//go:build integration

package telegram

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/telegram/telegramtest"
	"valet/internal/health"
	"valet/internal/locale"
)

func TestAgainstTheIndependentEmulator(t *testing.T) {
	emulator := telegramtest.StartEmulator(t)
	bot := New(Options{
		Config: emulator.Config(), Memory: &channeltest.Memory{}, HTTP: http.DefaultClient, Health: &health.Tracker{},
		Commands: func(locale.Language) []Command { return []Command{{"help", "What I can do"}} },
		Log:      slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	alice := emulator.Person(8_000_000_001, "Alice")
	inbox := channeltest.Greet(t, bot, alice)

	_, payload, _ := strings.Cut(bot.ChatLink("K7-42"), "https://t.me/TestNameBot?start=")
	for sent, want := range map[string]string{"/help@TestNameBot": "/help", "/start " + payload: "K7-42"} {
		alice.Say(sent)
		if got := inbox.Next(t).Text; got != want {
			t.Errorf("%q arrived as %q, want %q", sent, got, want)
		}
	}

	question := channeltest.Question(strings.Repeat("😀", 3000), "Yes", "No")
	channeltest.Send(t, bot, alice, question)
	first, last := channeltest.Await(t, alice.Next), channeltest.Await(t, alice.Next)
	if first.Text+last.Text != question.Text.String() || first.Buttons != nil || first.Preview {
		t.Fatalf("got %+v and %+v", first, last)
	}
	alice.Press(last, last.Button(t, "No"))
	if got := inbox.Next(t); got.Kind != channel.Button || got.Question != question.ID || got.Text != "2" || got.Group {
		t.Errorf("got %+v", got)
	}
}
