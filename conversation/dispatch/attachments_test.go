package dispatch

import (
	"context"
	"fmt"
	"testing"

	"valet/channel"
	"valet/internal/budget"
	"valet/storage/storagetest"
)

func TestAQueuedAttachmentIsLoadedOnlyForItsOwnTurn(t *testing.T) {
	const size = 2 * budget.Small
	queued := make(chan struct{})
	b := start(t, storagetest.Open(t), echo{func(_ context.Context, turn *Turn) error {
		<-queued
		for _, item := range turn.later {
			if item.Body != nil {
				t.Error("a later attachment is in memory")
			}
		}
		if file := turn.Message.Attachment; file != nil {
			turn.staged = nil
			turn.Send(channel.Reply{Text: channel.Text{{Text: fmt.Sprint(len(file.Ref))}}, File: &channel.File{Data: file.Ref}})
		}
		return nil
	}})
	b.say("alice", "first")
	for i := range 3 {
		m := channel.Message{ID: fmt.Sprint(i), From: "alice", Attachment: &channel.Attachment{Ref: make([]byte, size+i)}}
		if err := b.in.Accept(t.Context(), m); err != nil {
			t.Fatal(err)
		}
	}
	close(queued)
	b.expect("alice: message first", fmt.Sprint("alice: ", size), fmt.Sprint("alice: ", size+1), fmt.Sprint("alice: ", size+2))
}
