package whatsapp

import (
	"context"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types/events"
	"google.golang.org/protobuf/proto"

	"valet/channel/whatsapp/internal/devicestore"
	"valet/internal/kv"
)

// The first history sync brings the privacy tokens without which WhatsApp may refuse a reply, their salt, and
// the numbers behind LIDs. whatsmeow stores those as it reads the sync. The chats in it are let go.
const (
	historyKind = "history"
	historyLife = 14 * day
)

// pendingHistory is a sync that has still to be downloaded. The phone sends it once, so it outlasts a restart.
type pendingHistory struct {
	ID     string `json:"id"`
	Notice []byte `json:"notice"`
}

func (c *connection) noteHistory(event *events.Message) error {
	notice := event.Message.GetProtocolMessage().GetHistorySyncNotification()
	if notice == nil || !event.Info.IsFromMe || notice.GetSyncType() != waE2E.HistorySyncType_INITIAL_BOOTSTRAP {
		return nil
	}
	if notice.InitialHistBootstrapInlinePayload != nil {
		c.readHistory(notice)
		return c.ctx.Err()
	}
	encoded, err := proto.Marshal(notice)
	if err != nil {
		return err
	}
	defer trySend(c.historyWaits, struct{}{})
	return c.keys.Put(c.ctx, kv.Record{
		Key:   kv.Key{Kind: historyKind, Name: event.Info.ID},
		Value: devicestore.JSON(pendingHistory{event.Info.ID, encoded}), Expires: time.Now().Add(historyLife),
	})
}

// downloadHistory runs beside the messages. What it cannot fetch waits for the next connection.
func (c *connection) downloadHistory() error {
	all, err := devicestore.AllJSON[pendingHistory](c.ctx, c.keys.Store, historyKind)
	if err != nil {
		return err
	}
	for _, pending := range all {
		notice := &waE2E.HistorySyncNotification{}
		if proto.Unmarshal(pending.Notice, notice) != nil || !c.readHistory(notice) {
			continue
		}
		if err := c.keys.Put(c.ctx, kv.Record{Key: kv.Key{Kind: historyKind, Name: pending.ID}}); err != nil {
			return err
		}
		// As WhatsApp Web does. The file expires by itself if this fails.
		_ = c.client.DeleteMedia(c.ctx, whatsmeow.MediaHistory,
			notice.GetDirectPath(), notice.GetFileEncSHA256(), notice.GetEncHandle())
	}
	return nil
}

func (c *connection) readHistory(notice *waE2E.HistorySyncNotification) (read bool) {
	ctx, cancel := context.WithTimeout(c.ctx, mediaTimeout)
	defer cancel()
	_, err := c.client.DownloadHistorySync(ctx, notice, true)
	if err != nil && c.ctx.Err() == nil {
		c.options.Log.Warn("could not read WhatsApp's first sync", "error", withoutNumbers(err))
	}
	return err == nil && c.ctx.Err() == nil
}
