package hosted

import (
	"context"

	"golang.org/x/sync/errgroup"

	"valet/channel"
	"valet/internal/contain"
)

// sendersAtOnce bounds the goroutines that one batch can start.
const sendersAtOnce = 100

// AcceptAll passes messages to accept: each sender's in order, stopping at the first that fails,
// and the senders side by side, so that the store can group their commits.
func AcceptAll(
	ctx context.Context, messages []channel.Message, accept func(context.Context, channel.Message) error,
) error {
	bySender := map[string][]channel.Message{}
	for _, message := range messages {
		bySender[message.From] = append(bySender[message.From], message)
	}
	var senders errgroup.Group
	senders.SetLimit(sendersAtOnce)
	for _, queue := range bySender {
		senders.Go(func() error {
			for _, message := range queue {
				if err := contain.Panic(func() error { return accept(ctx, message) }); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return senders.Wait()
}
