package telegram

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/internal/locale"
)

func TestCommandsArriveAsTyped(t *testing.T) {
	r := offline()
	inbox := channeltest.Greet(t, r, r.alice)
	for sent, want := range map[string]string{
		"/help@valet_test_bot":           "/help",
		"/Call@Valet_Test_Bot\nnote a@b": "/Call\nnote a@b",
		"/help@another_bot":              "/help@another_bot",
		"ask @valet_test_bot":            "ask @valet_test_bot",
		"/start":                         "/help",
		"/startups":                      "/startups",
		// Start links that we did not make.
		"/start yes": "/help",
		"/start " + base64.RawURLEncoding.EncodeToString([]byte("12345678yes")): "/help",
	} {
		r.alice.Say(sent)
		if got := inbox.Next(t).Text; got != want {
			t.Errorf("%q arrived as %q, want %q", sent, got, want)
		}
	}
}

func TestChatLinkCarriesItsText(t *testing.T) {
	r := offline()
	inbox := channeltest.Greet(t, r, r.alice)
	replica := New(r.options) // It is not running.
	for text, form := range map[string]string{
		"/join K7-42 é+":              "?start=",
		strings.Repeat("x", 40):       "?start=",
		strings.Repeat("x", 41):       "?text=",
		strings.Repeat("a+b &é?", 10): "?text=",
	} {
		link := replica.ChatLink(text)
		if err := r.alice.Open(link); err != nil || !strings.Contains(link, form) {
			t.Fatalf("%s, want %s: %v", link, form, err)
		}
		if got := inbox.Next(t).Text; got != text {
			t.Errorf("%s arrived as %q, want %q", link, got, text)
		}
	}
}

func TestMenuHoldsWhatTelegramAllows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := offline(func(o *Options) {
			o.Commands = func(locale.Language) []Command {
				return []Command{{"help", "What I can do"}, {"my-deals", "A shortcut"}, {"bare", ""}, {"top_10", strings.Repeat("é", 300)}}
			}
		})
		channeltest.Start(t, r, &channeltest.Inbox{})
		synctest.Wait()
		if got := r.server.Menu(""); !slices.Equal(got, []string{"help", "top_10"}) {
			t.Errorf("the menu is %q", got)
		}
	})
}

func TestALanguageIsHintedAtAndGetsItsMenuWithItsFirstReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := offline(func(o *Options) {
			o.Language = locale.German
			o.Commands = func(l locale.Language) []Command { return []Command{{strings.ToLower(l.String()[:2]), "Help"}} }
		})
		inbox := &channeltest.Inbox{}
		channeltest.Start(t, r, inbox)
		r.alice.Language = "pt-br"
		r.alice.Say("oi")
		message := inbox.Next(t)
		for _, id := range []string{"A", "B"} {
			reply := channel.Reply{ID: id, Text: channel.Text{{Text: "Olá"}}, Language: locale.Portuguese}
			if err := r.Send(t.Context(), channel.Recipient{Address: message.From}, reply); err != nil {
				t.Fatal(err)
			}
		}
		synctest.Wait()
		menus := slices.Concat(r.server.Menu(""), r.server.Menu("pt"))
		if message.Language != "pt-br" || !slices.Equal(menus, []string{"de", "pt"}) || r.server.Calls("setMyCommands") != 2 {
			t.Errorf("the hint is %q, and the menus are %q", message.Language, menus)
		}
	})
}
