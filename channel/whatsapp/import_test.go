package whatsapp

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
	"testing"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/store/sqlstore"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"valet/channel/channeltest"
	"valet/internal/secret"
	"valet/storage"
	"valet/storage/storagetest"
)

// oldBuffer writes a waiting message as format 1 did.
type oldBuffer struct {
	store.EventBuffer
	box secret.Box
}

func (b oldBuffer) PutBufferedEvent(ctx context.Context, hash [32]byte, message []byte, at time.Time) error {
	unknownSender := make([]byte, 33)
	return b.EventBuffer.PutBufferedEvent(ctx, hash, b.box.Seal(string(hash[:]), slices.Concat(unknownSender, message)), at)
}

// pairInOldTables has whatsmeow fill its own tables. It leaves a message from Alice decrypted and unacknowledged,
// and returns its id and some private keys.
func (r *rig) pairInOldTables() (waiting string, private [][]byte) {
	ctx, key := r.Context(), secret.NewKey()
	r.check(r.options.Memory.Remember(ctx, "event-buffer-key", key[:]))
	pool, dialect := storagetest.SQL(r.TB, r.storage, storage.PairingFile)
	defer pool.Close()
	tables := sqlstore.NewWithDB(pool, dialect, nil)
	r.check(tables.Upgrade(ctx))

	var codes, texts channeltest.Queue[string]
	client := whatsmeow.NewClient(tables.NewDevice(), nil)
	client.SetPreLoginHTTPClient(r.options.HTTP)
	client.SetWebsocketHTTPClient(r.options.HTTP)
	client.SetMediaHTTPClient(r.options.HTTP)
	client.SynchronousAck, client.EnableDecryptedEventBuffer, client.ManualHistorySyncDownload = true, true, true
	client.AddEventHandlerWithSuccessStatus(func(event any) bool {
		switch event := event.(type) {
		case *events.QR:
			codes.Put(event.Codes[0])
		case *events.Message:
			if text := event.Message.GetConversation(); text != "" {
				texts.Put(text)
				client.Store.EventBuffer = oldBuffer{sqlstore.NewSQLStore(tables, *client.Store.ID), secret.NewBox(key)}
				return text != "waiting"
			}
		}
		return true
	})
	r.check(client.Connect())
	r.check(r.server.Scan(channeltest.Await(r.TB, codes.Next)))
	r.await(r.server.WaitOnline)
	r.alice.GiveToken()
	r.sent(r.alice.SayInGroup("hello all"))
	r.await(r.server.WaitAcknowledged)
	alice, _ := types.ParseJID(r.alice.Address())
	_, err := client.SendMessage(ctx, alice, text("hi"))
	r.check(err)
	r.reads(r.alice, "hi")
	r.await(r.server.WaitAcknowledged)
	waiting = r.sent(r.alice.Say("waiting"))
	for channeltest.Await(r.TB, texts.Next) != "waiting" {
		continue
	}
	client.Disconnect()

	device := client.Store
	preKey, err := device.PreKeys.GetPreKey(ctx, 50)
	r.check(err)
	return waiting, [][]byte{device.NoiseKey.Priv[:], device.IdentityKey.Priv[:], device.SignedPreKey.Priv[:], preKey.Priv[:]}
}

func (r *rig) absorb() (found bool) {
	r.check(r.db.Absorb(r.Context(), Name, OldTables, func(old *sql.DB, dialect string) error {
		found = true
		return Import(r.Context(), old, dialect, r.options.Records, r.options.Memory)
	}))
	return found
}

func TestAnOldPairingIsSealedAndGoesOn(t *testing.T) { sealOldPairing(newRig(t)) }

func sealOldPairing(r *rig) {
	r.alice.RequireToken()
	waiting, private := r.pairInOldTables()
	if !r.absorb() || r.absorb() {
		r.Fatal("the old tables were not read once and then destroyed")
	}

	r.start(nil)
	r.hear(waiting, nil)
	r.hear(r.alice.Say("in the old session"))
	r.check(r.answer(r.hear(r.alice.SayInGroup("under the old group key")), channeltest.Reply("with the old token")))
	r.reads(r.alice, "with the old token")
	r.hear(r.server.AddPerson("Bob", "+15550100002").Say("to an old one-time key"))
	r.check(r.server.Rename("Front desk")) // Under the old sync key.
	r.await(func(ctx context.Context) error { return r.server.WaitPresence(ctx, "unavailable", "Front desk") })
	if asked := r.server.AskedAgain() + r.alice.Retries(); asked > 0 {
		r.Errorf("%d messages could not be read at first", asked)
	}

	stored := r.onDisk()
	for i, value := range append(private, []byte("token of Alice"), []byte("15550100001"), []byte("900000000001")) {
		if bytes.Contains(stored, value) {
			r.Errorf("value %d is on disk in the clear", i)
		}
	}
}

func TestUnusedOldTablesAreDropped(t *testing.T) {
	r := newRig(t)
	pool, dialect := storagetest.SQL(r.TB, r.storage, storage.PairingFile)
	r.check(sqlstore.NewWithDB(pool, dialect, nil).Upgrade(t.Context()))
	r.check(pool.Close())
	if !r.absorb() || r.absorb() {
		t.Fatal("the old tables were not read once and then destroyed")
	}
	r.start(nil)
	r.scan()
}
