package whatsapp

import (
	"context"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"valet/channel/whatsapp/internal/devicestore"
	"valet/internal/kv"
)

// timer is a chat's setting for disappearing messages. Each message has to carry it, or it stays for good.
type timer struct {
	Seconds uint32 `json:"seconds"`
	SetAt   int64  `json:"set_at"`
}

func timerKey(chat types.JID) kv.Key {
	return kv.Key{Kind: "timer", Address: devicestore.Address(chat)}
}

// noteTimer follows a private chat's timer, from a change by either side and from each text or file.
func (c *connection) noteTimer(event *events.Message) error {
	content, change := event.Message, event.Message.GetProtocolMessage()
	textOrFile := textOf(content) != "" || attachmentOf(content) != nil
	var current timer
	switch {
	case event.Info.IsGroup || event.IsEdit:
		return nil
	case change.GetType() == waE2E.ProtocolMessage_EPHEMERAL_SETTING:
		current = timer{change.GetEphemeralExpiration(), event.Info.Timestamp.Unix()}
		if change.EphemeralSettingTimestamp != nil {
			current.SetAt = change.GetEphemeralSettingTimestamp()
		}
	case textOrFile && c.isInput(&event.Info):
		current = timer{contextOf(content).GetExpiration(), contextOf(content).GetEphemeralSettingTimestamp()}
	default:
		return nil
	}
	key := timerKey(c.chatOf(event.Info.Chat))
	known, _, err := devicestore.GetJSON[timer](c.ctx, c.keys.Store, key)
	switch {
	case err != nil || known == current || known.Seconds == 0 && current.Seconds == 0:
		return err
	case current.Seconds == 0:
		return c.keys.Put(c.ctx, kv.Record{Key: key})
	default:
		return c.keys.Put(c.ctx, kv.Record{Key: key, Value: devicestore.JSON(current)})
	}
}

// timerOf returns what a message to a chat must carry, or nil if its messages do not disappear.
func (c *connection) timerOf(ctx context.Context, chat types.JID) (*waE2E.ContextInfo, error) {
	known, found, err := devicestore.GetJSON[timer](ctx, c.keys.Store, timerKey(chat))
	if !found {
		return nil, err
	}
	info := &waE2E.ContextInfo{Expiration: &known.Seconds}
	if known.SetAt > 0 {
		info.EphemeralSettingTimestamp = &known.SetAt
	}
	return info, nil
}
