package cloudapi

import (
	"bytes"
	"context"
	"errors"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/locale"
)

// noteLost records the latest message that Meta accepted and then failed. By then the reply has left
// the outbox, and a copy of every reply would cost a commit each and outlive /forget.
func (c *Channel) noteLost(ctx context.Context, address, messageID string) error {
	return c.memory.Remember(ctx, hosted.Key("lost", address), []byte(messageID))
}

// reportLoss tells the user of a lost message.
func (c *Channel) reportLoss(ctx context.Context, to channel.Recipient, language locale.Language) error {
	lost, err := c.memory.Recall(ctx, hosted.Key("lost", to.Address))
	if err != nil || lost == nil {
		return err
	}
	return c.sendOnce(ctx, hosted.Key("admitted", to.Address), lost, textRequest(to, c.words(language).ReplyLost))
}

// sendOnce sends a notice unless it has gone out for this occasion. That is recorded under a key of its own,
// so as not to overwrite an occasion that comes meanwhile, such as the loss of the notice itself.
func (c *Channel) sendOnce(ctx context.Context, key string, occasion []byte, notice request) error {
	if last, err := c.memory.Recall(ctx, key); err != nil || bytes.Equal(last, occasion) {
		return err
	}
	if _, err := c.post(ctx, notice); errors.Is(err, channel.ErrUndeliverable) {
		c.log.Warn("could not send the "+notice.Type, "error", err)
		return nil // The reply may fare better.
	} else if err != nil {
		return err
	}
	return c.memory.Remember(ctx, key, occasion)
}
