package telegram

import (
	"testing"
	"testing/synctest"

	"valet/channel"
	"valet/channel/channeltest"
)

func TestKindsOfMessage(t *testing.T) {
	r := offline()
	inbox := channeltest.Greet(t, r, r.alice)
	for _, c := range []struct {
		update       string
		fields       object
		kind         channel.Kind
		text, quoted string
	}{
		{"edited_message", object{"text": "yes", "edit_date": 1800000000}, channel.Edit, "yes", ""},
		{"message", object{"text": "/start", "forward_origin": object{"type": "hidden_user"}}, channel.Forward, "/start", ""},
		{"message", object{"text": "yes", "via_bot": object{"id": 5}}, channel.Forward, "yes", ""},
		{"message", object{"contact": object{"first_name": "yes"}}, channel.Contact, "", ""},
		{"message", object{"sticker": object{"emoji": "👍"}}, channel.Sticker, "", ""},
		{"message", object{"location": object{"latitude": 1.5}}, channel.Location, "", ""},
		{"message", object{"dice": object{"value": 6}}, channel.Unsupported, "", ""},
		{"message", object{"text": "why?", "reply_to_message": object{"text": "a, b"}, "quote": object{"text": "b"}}, channel.Typed, "why?", "b"},
		{"message", object{"text": "why?", "reply_to_message": object{"caption": "A chart"}}, channel.Typed, "why?", "A chart"},
	} {
		r.alice.Send(c.update, c.fields)
		if got := inbox.Next(t); got.Kind != c.kind || got.Text != c.text || got.Quoted != c.quoted || got.Name != "Alice" {
			t.Errorf("%v arrived as %+v", c.fields, got)
		}
	}
}

func TestAContactOrALocationArrivesWithItsDetails(t *testing.T) {
	r := offline()
	inbox := channeltest.Greet(t, r, r.alice)
	for want, fields := range map[string]object{
		"Sam Lee, +15550100": {"contact": object{"first_name": "Sam", "last_name": "Lee", "phone_number": "+15550100"}},
		"Pier, 1.5,-2":       {"location": object{"latitude": 1.5, "longitude": -2}, "venue": object{"title": "Pier"}},
	} {
		r.alice.Send("message", fields)
		if got := inbox.Next(t).Card; got == nil || got.String() != want {
			t.Errorf("%v arrived as %v", fields, got)
		}
	}
}

func TestWhatNobodySaidIsPassedOver(t *testing.T) {
	r := offline()
	inbox := channeltest.Greet(t, r, r.alice)
	r.alice.Send("message", object{"pinned_message": object{"text": "yes"}})
	r.alice.Send("edited_message", object{"location": object{"latitude": 1.5}})
	r.alice.Send("message", object{"text": "yes", "from": object{"id": 9, "is_bot": true}})
	r.alice.Send("message", object{"text": "yes", "from": nil})
	r.alice.Send("message", object{"text": "yes", "forward_origin": "in a form to come"})
	r.server.Push("message_reaction", object{"user": object{"id": 42}, "old_reaction": []object{{"emoji": "👍"}}, "new_reaction": []object{}})
	r.alice.Say("heard")
	if got := inbox.Next(t); got.Text != "heard" {
		t.Errorf("got %+v", got)
	}
}

func TestVoiceNote(t *testing.T) {
	r := offline()
	inbox := channeltest.Greet(t, r, r.alice)
	r.alice.SendFile(channel.File{MIME: "audio/ogg", Data: []byte("OggS")}, "")
	got := inbox.Next(t).Attachment
	if got == nil || !got.Voice || got.MIME != "audio/ogg" || got.Size != 4 {
		t.Fatalf("got %+v", got)
	}
	if data, err := r.Download(t.Context(), *got); string(data) != "OggS" {
		t.Errorf("downloaded %q, %v", data, err)
	}
}

func TestAPressIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := offline()
		inbox := channeltest.Greet(t, r, r.alice)
		channeltest.Send(t, r, r.alice, channeltest.Question("Save it?", "Yes"))
		asked := channeltest.Await(t, r.alice.Next)
		r.alice.Press(asked, asked.Button(t, "Yes"))
		inbox.Next(t)
		synctest.Wait()
		if r.server.Spinners() != 0 {
			t.Error("the button still spins")
		}
	})
}
