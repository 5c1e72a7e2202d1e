package whatsapp

import (
	"time"

	"go.mau.fi/whatsmeow/types"

	"valet/channel/whatsapp/internal/devicestore"
	"valet/internal/kv"
)

// WhatsApp unlinks every device of an account whose phone has been offline for 14 days.
const (
	phoneHealth = Name + "_phone"

	day            = 24 * time.Hour
	askPhoneAfter  = 10 * day
	warnPhoneAfter = 12 * day
)

var phoneSeenKey = kv.Key{Kind: "phone-seen"}

// notePhone records, at most hourly, a message or receipt from the account's own phone.
func (c *connection) notePhone(source types.MessageSource, at time.Time) error {
	if !source.IsFromMe || source.Sender.Device != 0 {
		return nil
	}
	seen, _, err := devicestore.GetJSON[time.Time](c.ctx, c.keys.Store, phoneSeenKey)
	if err != nil || at.Sub(seen) < time.Hour {
		return err
	}
	return c.sawPhone(at)
}

func (c *connection) sawPhone(at time.Time) error {
	return c.keys.Put(c.ctx, kv.Record{Key: phoneSeenKey, Value: devicestore.JSON(at)})
}

// checkPhone asks a silent phone for a key that we already have, which it answers if it is online.
func (c *connection) checkPhone() error {
	seen, known, err := devicestore.GetJSON[time.Time](c.ctx, c.keys.Store, phoneSeenKey)
	switch silence := time.Since(seen); {
	case err != nil:
		return err
	case !known:
		return c.sawPhone(time.Now())
	case silence > askPhoneAfter && time.Since(c.askedPhone) > day:
		c.askedPhone = time.Now()
		key, err := c.keys.GetLatestAppStateSyncKeyID(c.ctx)
		internals(c.client).RequestAppStateKeys(c.ctx, [][]byte{key})
		return err
	case silence > warnPhoneAfter:
		c.options.Health.Set(phoneHealth, problemPhoneOffline, "last heard on "+seen.UTC().Format("2 Jan"))
	default:
		c.options.Health.Clear(phoneHealth)
	}
	return nil
}
