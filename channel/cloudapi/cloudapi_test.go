package cloudapi

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/cloudapi/cloudapitest"
	"valet/conversation/phrase"
	"valet/internal/health"
)

type object = cloudapitest.Object

// rig is a channel and its stand-in, joined without sockets so that they run on synctest's clock.
type rig struct {
	*Channel
	options Options
	server  *cloudapitest.Server
	alice   *cloudapitest.Person
	memory  *channeltest.Memory
	logged  *strings.Builder // To be read once the channel is at rest.
}

func newRig(t *testing.T, change ...func(*Options)) rig {
	r := rig{server: cloudapitest.New(t), memory: &channeltest.Memory{}, logged: &strings.Builder{}}
	r.options = Options{
		Config: r.server.Config(), Words: phrase.ChannelWords,
		Memory: r.memory, HTTP: channeltest.Client(r.server), Health: &health.Tracker{},
		Log: slog.New(slog.NewTextHandler(r.logged, nil)),
	}
	for _, apply := range change {
		apply(&r.options)
	}
	r.Channel, r.alice = New(r.options), r.server.Person("US.1349aB", "+15550100001", "Alice")
	r.server.Subscribe(channeltest.Client(r.Channel), "http://bot.invalid"+WebhookPath)
	return r
}

func (r rig) problem() string {
	for _, report := range r.health.Reports() {
		return report.Code
	}
	return ""
}

func (r rig) tell(t *testing.T, words string) error {
	return r.Send(t.Context(), channel.Recipient{Address: r.alice.Address()}, channeltest.Reply(words))
}

func (r rig) wantAliceGets(t *testing.T, texts ...string) {
	t.Helper()
	for _, want := range texts {
		if got := channeltest.Await(t, r.alice.Next).Text; got != want {
			t.Fatalf("Alice got %q, want %q", got, want)
		}
	}
}

func TestContract(t *testing.T) {
	open := func(t *testing.T) channeltest.Subject {
		server := cloudapitest.Start(t)
		bot := New(Options{
			Config: server.Config(), Words: phrase.ChannelWords,
			Memory: &channeltest.Memory{}, HTTP: http.DefaultClient, Health: &health.Tracker{},
			Log: slog.New(slog.DiscardHandler),
		})
		webhook := httptest.NewServer(bot)
		t.Cleanup(webhook.Close)
		server.Subscribe(webhook.Client(), webhook.URL+WebhookPath)
		return channeltest.Subject{Channel: bot, Alice: server.Person("US.1349aB", "", "Alice"), Bob: server.Person("", "+15550100002", "Bob")}
	}
	channeltest.Run(t, open)
	channeltest.RunInteractive(t, open)
}

func TestChatLinkCarriesItsText(t *testing.T) {
	r := newRig(t)
	const text = "/join a+b &é?"
	if err := r.alice.Open(r.ChatLink(text)); err != nil {
		t.Fatal(err)
	}
	inbox := &channeltest.Inbox{}
	channeltest.Start(t, r, inbox)
	if got := inbox.Next(t).Text; got != text {
		t.Errorf("got %q", got)
	}
}
