package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"slices"
	"testing"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/cloudapi"
	"valet/channel/cloudapi/cloudapitest"
	"valet/channel/telegram/telegramtest"
	"valet/demo/demotest"
	"valet/e2e/rig"
)

// seat is Alice's place at a running daemon.
type seat struct {
	talker
	tapYes   func(question channeltest.Delivery) // By a button or a reaction: nothing is typed.
	sendFile func(file channel.File, caption string)
}

func TestEveryChannelSignsInAndRelays(t *testing.T) {
	t.Parallel()
	for name, sit := range map[string]func(t *testing.T, settings string) seat{
		"WhatsApp": whatsappSeat, "Telegram": telegramSeat, "CloudAPI": cloudSeat, "JSONL": bridgeSeat,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crm := demotest.Start(t)
			seat := sit(t, asRay(crm.URL()))
			signInAndRelay(t, seat, crm, attachPhoto)
		})
	}
}

// signInAndRelay takes Alice from a greeting to a disconnect, with further steps while she is connected.
func signInAndRelay(t *testing.T, seat seat, crm *demotest.Server, further ...func(*person, seat, *demotest.Server)) {
	alice := meet(t, seat)
	alice.ask("Hi", "/connect ray")
	alice.signIn(crm, "alice", "Connected to Ray as Alice, for Heron Labs")
	alice.ask("/call search_investors query=“developer tools”", "Kestrel Capital")

	question := alice.ask(`/call add_note investor=Kestrel note="Met <Sam> & co, 5 €"`, "as Alice, for Heron Labs", "note: Met <Sam> & co, 5 €")
	wantRuns(t, crm, "add_note", 0)
	seat.tapYes(question)
	alice.hear("Add note: done", "I read it back", "Note: Met <Sam> & co, 5 €")
	wantRuns(t, crm, "add_note", 1)

	for _, step := range further {
		step(alice, seat, crm)
	}
	alice.ask("/disconnect", "my access is revoked")
	if ledger := crm.Ledger(); !slices.Equal(ledger.Exchanges, []string{"alice"}) || !slices.Equal(ledger.Revocations, []string{"alice"}) {
		t.Errorf("exchanged for %q and revoked for %q, want each once for alice", ledger.Exchanges, ledger.Revocations)
	}
}

func attachPhoto(alice *person, seat seat, crm *demotest.Server) {
	var photo bytes.Buffer
	check(alice.t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 640, 480)), nil))
	seat.sendFile(channel.File{MIME: "image/jpeg", Data: photo.Bytes()}, "/call attach_file investor=Kestrel kind=photo")
	seat.tapYes(alice.hear("Attach file", "image/jpeg"))
	alice.hear("Attach file: done")

	var arguments struct{ Content []byte }
	for _, call := range crm.Ledger().Calls {
		if call.Tool == "attach_file" {
			check(alice.t, json.Unmarshal(call.Arguments, &arguments))
		}
	}
	if !bytes.Equal(arguments.Content, photo.Bytes()) {
		alice.t.Errorf("the server got %d bytes that are not the photo's %d", len(arguments.Content), photo.Len())
	}
}

func whatsappSeat(t *testing.T, settings string) seat {
	alice, _ := onWhatsApp(t, settings)
	return seat{alice, func(question channeltest.Delivery) { alice.sent(alice.React(question.ID, "👍")) }, alice.SendFile}
}

func pressYes(t *testing.T, press func(channeltest.Delivery, channeltest.Button)) func(channeltest.Delivery) {
	return func(question channeltest.Delivery) { press(question, question.Button(t, "Yes")) }
}

func serveTelegram(t *testing.T, settings, baseURL string, allowed channeltest.Talker) {
	install(t, settings+fmt.Sprintf("telegram: {token: %q, base_url: %q}\naccess: {allow: 'telegram:%s'}",
		telegramtest.Token, baseURL, allowed.Address())).serve("")
}

func telegramSeat(t *testing.T, settings string) seat {
	network := telegramtest.Start(t)
	alice := network.Person(1001, "Alice")
	serveTelegram(t, settings, network.URL, alice)
	return seat{alice, pressYes(t, alice.Press), alice.SendFile}
}

func cloudSeat(t *testing.T, settings string) seat {
	network, address := cloudapitest.Start(t), freeAddress(t)
	alice := network.Person("US.1349", aliceNumber, "Alice")
	install(t, settings+fmt.Sprintf(`listen: %s
access: {allow: "cloudapi:%s"}
cloudapi: {base_url: %q, phone_number_id: %q, access_token: %q, app_secret: %q, verify_token: %q}`,
		address, aliceNumber, network.Config().BaseURL,
		cloudapitest.PhoneNumberID, cloudapitest.AccessToken, cloudapitest.AppSecret, cloudapitest.VerifyToken)).serve("")
	network.Subscribe(http.DefaultClient, "http://"+address+cloudapi.WebhookPath)
	return seat{alice, pressYes(t, alice.Press), alice.SendFile}
}

// bridge speaks JSONL for Alice.
type bridge struct {
	t *testing.T
	*console
}

func bridgeSeat(t *testing.T, settings string) seat {
	in := install(t, settings+"access: {allow: 'console:alice'}")
	alice := bridge{t, startConsole(t, in.log, "chat", "--jsonl", "--config", in.config)}
	return seat{alice, pressYes(t, alice.Press), alice.SendFile}
}

func (b bridge) send(message rig.Message, attachment *channel.File) {
	message.From = "alice"
	check(b.t, json.NewEncoder(b.input).Encode(struct {
		rig.Message
		Attachment *channel.File `json:"attachment,omitempty"`
	}{message, attachment}))
}

func (b bridge) Say(text string) { b.send(rig.Message{Text: text}, nil) }

func (b bridge) SendFile(file channel.File, caption string) {
	b.send(rig.Message{Text: caption}, &file)
}

func (b bridge) Press(under channeltest.Delivery, button channeltest.Button) {
	b.send(rig.Message{Kind: "button", Question: under.ID, Text: button.Data}, nil)
}

func (b bridge) Next(ctx context.Context) (channeltest.Delivery, error) {
	line, err := b.output.Next(ctx)
	if err != nil {
		return channeltest.Delivery{}, err
	}
	var reply rig.Reply
	err = json.Unmarshal([]byte(line), &reply)
	delivery := channeltest.Delivery{ID: reply.ID, Text: reply.Text}
	for _, choice := range reply.Choices {
		delivery.Buttons = append(delivery.Buttons, channeltest.Button{Label: choice.Label, Data: choice.Value})
	}
	return delivery, err
}
