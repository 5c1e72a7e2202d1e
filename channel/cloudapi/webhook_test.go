package cloudapi

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/cloudapi/cloudapitest"
)

func (r rig) hook(body []byte, signature string) int {
	request := httptest.NewRequest(http.MethodPost, WebhookPath, bytes.NewReader(body))
	request.Header.Set("X-Hub-Signature-256", signature)
	response := httptest.NewRecorder()
	r.ServeHTTP(response, request)
	return response.Code
}

func typed(id, timestamp string) object {
	return object{"id": id, "from_user_id": "US.1349aB", "timestamp": timestamp, "type": "text", "text": object{"body": id}}
}

func TestVerification(t *testing.T) {
	r := newRig(t)
	channeltest.Greet(t, r, r.alice)
	for query, want := range map[string]int{
		"hub.mode=subscribe&hub.verify_token=" + cloudapitest.VerifyToken: http.StatusOK,
		"hub.mode=other&hub.verify_token=" + cloudapitest.VerifyToken:     http.StatusForbidden,
		"hub.mode=subscribe&hub.verify_token=guess":                       http.StatusForbidden,
		"hub.mode=subscribe": http.StatusForbidden,
	} {
		response := httptest.NewRecorder()
		r.ServeHTTP(response, httptest.NewRequest(http.MethodGet, WebhookPath+"?hub.challenge=1158201444&"+query, nil))
		if response.Code != want || (response.Body.String() == "1158201444") != (want == http.StatusOK) {
			t.Errorf("%s: %d %s", query, response.Code, response.Body)
		}
	}
}

func TestOnlySignedWebhooksForOurNumberAreRead(t *testing.T) {
	r := newRig(t)
	body := cloudapitest.Webhook(object{"messages": []object{typed("unread", "1")}})
	if got := r.hook(body, cloudapitest.Signature(body)); got != http.StatusServiceUnavailable {
		t.Errorf("before Run: %d", got)
	}
	inbox := channeltest.Greet(t, r, r.alice)
	elsewhere := bytes.ReplaceAll(body, []byte(cloudapitest.PhoneNumberID), []byte("1"))
	huge := append(bytes.Repeat([]byte(" "), maxWebhook), body...)
	for name, c := range map[string]struct {
		body      []byte
		signature string
		want      int
	}{
		"unsigned":       {body, "", http.StatusUnauthorized},
		"altered":        {append([]byte(" "), body...), cloudapitest.Signature(body), http.StatusUnauthorized},
		"too large":      {huge, cloudapitest.Signature(huge), http.StatusRequestEntityTooLarge},
		"another number": {elsewhere, cloudapitest.Signature(elsewhere), http.StatusOK},
		"not JSON":       {body[:9], cloudapitest.Signature(body[:9]), http.StatusOK},
	} {
		if got := r.hook(c.body, c.signature); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
	r.alice.Say("read")
	if got := inbox.Next(t); got.Text != "read" {
		t.Errorf("got %+v", got)
	}
}

func TestABatchIsPutInOrder(t *testing.T) {
	r := newRig(t)
	inbox := channeltest.Greet(t, r, r.alice)
	body := cloudapitest.Webhook(object{"messages": []object{typed("c", "11"), typed("a", "9"), typed("b", "9")}})
	r.hook(body, cloudapitest.Signature(body))
	for _, want := range []string{"a", "b", "c"} {
		if got := inbox.Next(t).ID; got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	if err := r.tell(t, "hi"); err != nil {
		t.Errorf("late webhooks moved the window back: %v", err)
	}
}

func TestStoppingEndsAWebhookUnanswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		stop := channeltest.Start(t, r, &channeltest.Inbox{Decide: func(ctx context.Context, _ channel.Message) error {
			<-ctx.Done()
			return ctx.Err()
		}})
		synctest.Wait()
		body, status := cloudapitest.Webhook(object{"messages": []object{typed("a", "9")}}), make(chan int, 1)
		go func() { status <- r.hook(body, cloudapitest.Signature(body)) }()
		synctest.Wait()
		stop()
		if got := <-status; got != http.StatusServiceUnavailable {
			t.Errorf("answered %d", got)
		}
	})
}

func TestAddresses(t *testing.T) {
	r := newRig(t)
	inbox := channeltest.Greet(t, r)
	for _, c := range []struct{ userID, number, from string }{
		{"US.1", "+15550100003", "US.1"}, {"US.2", "", "US.2"}, {"", "+15550100004", "+15550100004"},
	} {
		person := r.server.Person(c.userID, c.number, "Sam")
		person.SetIdentity("hash" + c.from)
		person.Say("hi")
		if got := inbox.Next(t); got.From != c.from || got.Alias != c.number || got.Name != "Sam" || got.Identity != "hash"+c.from {
			t.Errorf("%+v arrived as %+v", c, got)
		}
	}
}

func TestKindsOfMessage(t *testing.T) {
	r := newRig(t)
	inbox := channeltest.Greet(t, r, r.alice)
	yes := object{"body": "yes"}
	for _, c := range []struct {
		kind    string
		content any
		further object
		want    channel.Kind
	}{
		{"text", yes, object{"context": object{"forwarded": true}}, channel.Forward},
		{"text", yes, object{"context": object{"frequently_forwarded": true}}, channel.Forward},
		{"edit", object{"message": object{"text": yes}}, nil, channel.Edit},
		{"contacts", []object{{"name": object{"formatted_name": "yes"}}}, nil, channel.Contact},
		{"sticker", object{"id": "1"}, nil, channel.Sticker},
		{"location", object{"name": "yes"}, nil, channel.Location},
		{"unsupported", object{"type": "poll"}, nil, channel.Unsupported},
		{"button", object{"text": "Yes", "payload": "Yes"}, nil, channel.Reaction},
	} {
		r.alice.Send("system", object{"body": "changed number"}, nil)
		r.alice.Send("reaction", object{"message_id": "taken back"}, nil)
		r.alice.Send(c.kind, c.content, c.further)
		if got := inbox.Next(t); got.Kind != c.want || got.Question != "" {
			t.Errorf("%s arrived as %+v", c.kind, got)
		}
	}
	sam := object{"name": object{"formatted_name": "Sam"}, "phones": []object{{"phone": "+1 555"}}, "emails": []object{{"email": "s@a.example"}}}
	r.alice.Send("contacts", []object{sam}, nil)
	r.alice.Send("location", object{"address": "1 Quay", "latitude": 1.5, "longitude": "-2"}, nil)
	for _, want := range []string{"Sam, +1555, s@a.example", "1 Quay, 1.5,-2"} {
		if got := inbox.Next(t).Card; got == nil || got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	r.alice.SendFile(channel.File{MIME: "audio/ogg", Data: []byte("OggS")}, "")
	if got := inbox.Next(t).Attachment; got == nil || !got.Voice || got.MIME != "audio/ogg" {
		t.Errorf("a voice note arrived as %+v", got)
	}
}

func TestAReactionFindsItsQuestionOnAnotherReplica(t *testing.T) {
	r := newRig(t)
	inbox := channeltest.Greet(t, r, r.alice)
	question := channeltest.Question(strings.Repeat("Save it? ", 500))
	channeltest.Send(t, New(r.options), r.alice, question)
	channeltest.Await(t, r.alice.Next)
	r.alice.React(channeltest.Await(t, r.alice.Next), "👍")
	if got := inbox.Next(t); got.Question != question.ID {
		t.Errorf("got %+v", got)
	}
}
