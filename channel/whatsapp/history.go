package whatsapp

import (
	"context"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types/events"
)

// noteHistory takes the privacy tokens out of a history sync, and lets its chats go.
func (c *connection) noteHistory(event *events.Message) {
	notice := event.Message.GetProtocolMessage().GetHistorySyncNotification()
	if notice == nil || !event.Info.IsFromMe || notice.GetSyncType() != waE2E.HistorySyncType_INITIAL_BOOTSTRAP {
		return
	}
	ctx, cancel := context.WithTimeout(c.ctx, mediaTimeout)
	defer cancel()
	if _, err := c.client.DownloadHistorySync(ctx, notice, true); err != nil {
		c.options.Log.Warn("could not read WhatsApp's first sync", "error", withoutNumbers(err))
	}
}
