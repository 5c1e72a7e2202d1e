package devicestore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/store/sqlstore"
	"go.mau.fi/whatsmeow/types"

	"valet/internal/kv"
	"valet/internal/secret"
)

// Import copies the device in whatsmeow's own tables into records, in one commit, unless they hold
// one already. The messages that wait in those tables are sealed in buffer.
func Import(ctx context.Context, records kv.Store, db *sql.DB, dialect string, buffer secret.Box) error {
	s, err := Open(ctx, records)
	if err != nil || s.Device.ID != nil {
		return err
	}
	old := sqlstore.NewWithDB(db, dialect, nil)
	if err := old.Upgrade(ctx); err != nil {
		return err
	}
	device, err := old.GetFirstDevice(ctx)
	if err != nil || device.ID == nil {
		return err
	}
	s.Device.ID, s.Device.LID = device.ID, device.LID
	return s.Together(ctx, func(ctx context.Context) error {
		from := importer{Store: s, ctx: ctx, db: db}
		return errors.Join(s.PutDevice(ctx, device), from.signalKeys(), from.preKeys(), from.people(),
			from.syncKeys(), from.events(buffer))
	})
}

// importer reads the tables, in which only the one device has rows.
type importer struct {
	*Store
	ctx context.Context
	db  *sql.DB
}

// each scans every row of a query into columns, and then calls keep.
func (i importer) each(query string, keep func() error, columns ...any) error {
	rows, err := i.db.QueryContext(i.ctx, query)
	if err != nil {
		return fmt.Errorf("%s: %w", query, err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		if err = rows.Scan(columns...); err == nil {
			err = keep()
		}
	}
	return errors.Join(err, rows.Err())
}

func (i importer) signalKeys() error {
	var group, address string
	var value []byte
	return errors.Join(
		i.each(`SELECT their_id, identity FROM whatsmeow_identity_keys`,
			func() error { return i.PutIdentity(i.ctx, address, [32]byte(value)) }, &address, &value),
		i.each(`SELECT their_id, session FROM whatsmeow_sessions`,
			func() error { return i.PutSession(i.ctx, address, value) }, &address, &value),
		i.each(`SELECT chat_id, sender_id, sender_key FROM whatsmeow_sender_keys`,
			func() error { return i.PutSenderKey(i.ctx, group, address, value) }, &group, &address, &value))
}

func (i importer) preKeys() error {
	var id uint32
	var private []byte
	return i.each(`SELECT key_id, key FROM whatsmeow_pre_keys ORDER BY key_id`, func() error {
		return i.Put(i.ctx, kv.Record{Key: preKey(id), Value: private}, kv.Record{Key: lastPreKeyID, Value: JSON(id)})
	}, &id, &private)
}

func (i importer) people() error {
	lid, number := types.NewJID("", types.HiddenUserServer), types.NewJID("", types.DefaultUserServer)
	var token store.PrivacyToken
	var issued, returned int64
	var salt []byte
	return errors.Join(
		i.each(`SELECT lid, pn FROM whatsmeow_lid_map`,
			func() error { return i.PutLIDMapping(i.ctx, lid, number) }, &lid.User, &number.User),
		// Alone among the tables, this one keeps the rows of earlier links.
		i.each(`SELECT their_jid, token, timestamp, COALESCE(sender_timestamp, 0) FROM whatsmeow_privacy_tokens
			WHERE our_jid IN (SELECT jid FROM whatsmeow_device)`, func() error {
			token.Timestamp, token.SenderTimestamp = time.Unix(issued, 0), time.Unix(returned, 0)
			return i.PutPrivacyTokens(i.ctx, token)
		}, &token.User, &token.Token, &issued, &returned),
		i.each(`SELECT salt FROM whatsmeow_nct_salt`, func() error { return i.PutNCTSalt(i.ctx, salt) }, &salt))
}

func (i importer) syncKeys() error {
	var id []byte
	var key store.AppStateSyncKey
	return i.each(`SELECT key_id, key_data, fingerprint, timestamp FROM whatsmeow_app_state_sync_keys`,
		func() error { return i.PutAppStateSyncKey(i.ctx, id, key) }, &id, &key.Data, &key.Fingerprint, &key.Timestamp)
}

func (i importer) events(buffer secret.Box) error {
	var hash, sealed []byte
	return i.each(`SELECT ciphertext_hash, plaintext FROM whatsmeow_event_buffer`, func() error {
		plaintext, err := buffer.Open(string(hash), sealed)
		if err != nil && sealed != nil {
			return nil // When WhatsApp offers it again, its sender is asked for another copy.
		}
		return i.PutBufferedEvent(i.ctx, [32]byte(hash), plaintext, time.Time{})
	}, &hash, &sealed)
}
