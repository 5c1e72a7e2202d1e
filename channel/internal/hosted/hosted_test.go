package hosted

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"valet/channel"
	"valet/channel/channeltest"
)

func TestALinkThatFitsNoMessageIsCut(t *testing.T) {
	link := "https://a.test/" + strings.Repeat("a", MaxText)
	parts := Split(channel.Text{}.Add(channel.Link, link))
	if len(parts) != 2 || parts[0].String() != link[:MaxText] || parts[1].String() != link[MaxText:] {
		t.Errorf("got %.40q", parts)
	}
}

func TestClip(t *testing.T) {
	for label, want := range map[string]string{"abcde": "abcde", "abcdef": "abcd…", "abc😀d": "abc…", "a👩‍👩‍👧": "a…"} {
		if got := Clip(label, 5); got != want {
			t.Errorf("Clip(%q, 5) = %q, want %q", label, got, want)
		}
	}
}

func TestADownloadOfUnstatedLengthEndsAtTheLimit(t *testing.T) {
	for size, want := range map[int]error{channel.MaxAttachment: nil, channel.MaxAttachment + 1: channel.ErrTooLarge} {
		client := Client{HTTP: channeltest.Client(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(make([]byte, size))
		}))}
		if _, err := client.Download(t.Context(), "http://files.invalid/"); !errors.Is(err, want) {
			t.Errorf("%d bytes: %v, want %v", size, err, want)
		}
	}
}

func TestAReactionThatOvertakesItsSendFindsTheQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		chats, question, found := Chats{Memory: &channeltest.Memory{}}, channeltest.Question("Save it?"), make(chan string)
		err := chats.Send(t.Context(), "alice", question, []Part{func(ctx context.Context) (string, error) {
			go func() {
				id, _ := chats.Question(ctx, "alice", "7")
				found <- id
			}()
			synctest.Wait()
			return "7", nil
		}})
		if got := <-found; err != nil || got != question.ID {
			t.Errorf("found %q, %v; want %s", got, err, question.ID)
		}
	})
}
