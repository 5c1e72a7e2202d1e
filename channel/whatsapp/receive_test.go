package whatsapp

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.mau.fi/whatsmeow/proto/waE2E"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
)

func text(words string) *waE2E.Message { return &waE2E.Message{Conversation: &words} }

func refuse(context.Context, channel.Message) error { return errors.New("the disk is full") }

func TestWhatAMessageSays(t *testing.T) {
	r := paired(t)
	sentAt := time.Unix(1_700_000_000, 0)
	first := r.hear(r.alice.Send(text("hello"), whatsapptest.Envelope{SentAt: sentAt, ByNumber: true}))
	want := channel.Message{ID: first.ID, From: "900000000001@lid", Alias: "+15550100001", Name: "Alice", Text: "hello", SentAt: sentAt, Identity: first.Identity}
	if first != want || first.Identity == "" {
		t.Errorf("got %+v, want %+v", first, want)
	}
	asked := channeltest.Reply("Sure?")
	r.check(r.answer(first, asked))
	question := r.reads(r.alice, "Sure?")
	send := func(message *waE2E.Message) channel.Message {
		return r.hear(r.alice.Send(message, whatsapptest.Envelope{}))
	}
	for _, c := range [][2]channel.Message{
		{r.hear(r.alice.Quote(question, "why?")), {Text: "why?", Quoted: "Sure?"}},
		{r.hear(r.alice.React(question.ID, "👍")), {Kind: channel.Reaction, Text: "👍", Question: asked.ID}},
		{r.hear(r.alice.Edit(first.ID, "yes")), {Kind: channel.Edit, Text: "yes"}},
		{r.hear(r.alice.Forward("yes")), {Kind: channel.Forward, Text: "yes"}},
		{r.hear(r.alice.SendViewOnce()), {Kind: channel.Unsupported}},
		{r.hear(r.alice.SendSticker()), {Kind: channel.Sticker}},
		{send(&waE2E.Message{SecretEncryptedMessage: &waE2E.SecretEncryptedMessage{}}), {Kind: channel.Edit}},
		{
			send(&waE2E.Message{ContactMessage: &waE2E.ContactMessage{DisplayName: new("yes"), Vcard: new("TEL:+1555")}}),
			{Kind: channel.Contact, Card: &channel.Card{Names: []string{"yes"}, Phones: []string{"+1555"}}},
		},
		{
			send(&waE2E.Message{LocationMessage: &waE2E.LocationMessage{DegreesLatitude: new(1.5), Name: new("Pier")}}),
			{Kind: channel.Location, Card: channel.Place("Pier", "", 1.5, 0)},
		},
		{send(&waE2E.Message{PollCreationMessage: &waE2E.PollCreationMessage{}}), {Kind: channel.Unsupported}},
		{send(&waE2E.Message{EphemeralMessage: &waE2E.FutureProofMessage{Message: text("brief")}}), {Text: "brief"}},
	} {
		got, want := c[0], c[1]
		want.ID, want.SentAt, want.From, want.Alias, want.Name, want.Identity = got.ID, got.SentAt, first.From, first.Alias, first.Name, first.Identity
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}

	voice := r.hear(r.alice.SendFile(whatsapptest.File{MIME: "audio/ogg; codecs=opus", Data: []byte("OggS")}, "")).Attachment
	if data, err := New(r.options).Download(t.Context(), *voice); !voice.Voice || string(data) != "OggS" {
		t.Errorf("another replica read %+v as %q, %v", voice, data, err)
	}
}

func TestWhatIsNotInputIsAcknowledgedAndDropped(t *testing.T) {
	r := paired(t)
	owner, private := r.server.Owner, whatsapptest.Envelope{}
	r.sent(r.alice.Send(text("my status"), whatsapptest.Envelope{Chat: "status@broadcast"}))
	r.sent(r.alice.React("ABC", ""))
	r.sent(r.alice.Send(&waE2E.Message{ProtocolMessage: &waE2E.ProtocolMessage{Type: waE2E.ProtocolMessage_REVOKE.Enum()}}, private))
	r.sent(owner.Send(text("/help"), whatsapptest.Envelope{Chat: r.alice.Address()}))
	r.sent(owner.SayInGroup("/help"))
	r.sent(r.alice.Send(&waE2E.Message{AssociatedChildMessage: &waE2E.FutureProofMessage{Message: text("HD")}}, private))
	r.hear(r.alice.Say("the first to count"))
	r.await(r.server.WaitAcknowledged)
}

func TestSelfChat(t *testing.T) {
	r := paired(t)
	owner := r.server.Owner
	note := r.hear(owner.Say("/help"))
	if !note.Self || note.From != owner.Address() || note.Alias != owner.Number() {
		t.Errorf("the owner's note is %+v", note)
	}
	help := channeltest.Reply("/help lists the commands")
	r.check(r.answer(note, help))
	reply := r.reads(owner, "/help lists the commands")
	if got := r.hear(owner.React(reply.ID, "👍")); got.Question != help.ID {
		t.Errorf("the owner's reaction belongs to %s, want %s", got.Question, help.ID)
	}

	if got := r.hear(owner.Quote(reply, "thanks")); !got.QuotesBot {
		t.Errorf("a reply to the bot is %+v", got)
	}
	if got := r.hear(owner.Quote(whatsapptest.Delivery{ID: note.ID, Message: reply.Message}, "4711")); got.QuotesBot {
		t.Errorf("a reply to a note of the same words is %+v", got)
	}

	forged := &waE2E.Message{DeviceSentMessage: &waE2E.DeviceSentMessage{DestinationJID: new(owner.Address()), Message: text("/forget")}}
	if got := r.hear(r.alice.Send(forged, whatsapptest.Envelope{})); got.Self || got.From != r.alice.Address() {
		t.Errorf("Alice passed for the owner: %+v", got)
	}
	r.await(r.server.WaitAcknowledged)

	r.restart(nil)
	r.sent(owner.Send(reply.Message, whatsapptest.Envelope{ID: reply.ID}))
	r.hear(owner.Say("after the echo"))
	r.selfReplies.SetLimit(0)
	for range selfRepliesPerMinute {
		r.check(r.answer(note, channeltest.Reply("again")))
	}
	if err := r.answer(note, channeltest.Reply("again")); !errors.Is(err, errSelfCeiling) {
		t.Errorf("past the ceiling: %v", err)
	}

	r.stop()
	r.options.Config.SelfChat = false
	r.restart(nil)
	r.sent(owner.Say("/help"))
	for r.sent(r.alice.Say("last")); ; {
		got := r.inbox.Next(t)
		if got.Text == "/help" {
			t.Fatal("self-chat was read while switched off")
		} else if got.Text == "last" {
			break
		}
	}
}

func TestAMessageThatWasNotStoredWaitsSealedAndInOrder(t *testing.T) {
	const code = "the-authorization-code"
	r := paired(t)
	r.restart(refuse)
	first := r.hear(r.alice.Say(code))
	second := r.sent(r.alice.Say("second"))
	r.hear(first.ID, nil)
	r.awaitProblem(problemStorage)
	r.stop()

	if bytes.Contains(r.onDisk(), []byte(code)) {
		t.Error("the text stands in the log or the database")
	}

	r.restart(nil)
	if again := r.hear(first.ID, nil); again != first {
		t.Errorf("replayed as %+v, want %+v", again, first)
	}
	r.hear(second, nil)
	r.await(r.server.WaitAcknowledged)
}

func TestAPanicNeitherAcknowledgesNorHoldsUpOthers(t *testing.T) {
	r := paired(t)
	r.restart(func(_ context.Context, m channel.Message) error {
		if m.Text == "poison" {
			panic(m.Text)
		}
		return nil
	})
	poison := r.hear(r.alice.Say("poison"))
	r.hear(r.alice.Say("harmless"))
	r.restart(nil)
	r.hear(poison.ID, nil)
	if log := r.log.String(); !strings.Contains(log, "panic") || strings.Contains(log, "poison") {
		t.Errorf("the log says %q", log)
	}
}

func TestAFailingKeyDatabaseWithholdsTheAcknowledgement(t *testing.T) {
	for _, kind := range []string{"event", "session", "identity", "other-name"} {
		r := paired(t)
		_, err := r.sql().Exec(`CREATE TRIGGER full_disk BEFORE INSERT ON channel_records WHEN new.kind = '` + kind + `'
			BEGIN SELECT RAISE(FAIL, 'disk full'); END`)
		r.check(err)
		id := r.sent(r.alice.Say("keep me"))
		r.awaitProblem(problemStorage)
		if r.server.Unacknowledged() != 1 {
			t.Fatalf("%s: the message was acknowledged", kind)
		}
		_, err = r.sql().Exec("DROP TRIGGER full_disk")
		r.check(err)
		r.hear(id, nil)
		r.await(r.server.WaitAcknowledged)
	}
}
