package whatsapp

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"go.mau.fi/libsignal/state/record"
	"go.mau.fi/whatsmeow/store"

	"valet/channel/whatsapp/internal/devicestore"
)

// keystore stands between whatsmeow and the device's store. It notes whose key opened each message,
// checks the keys that replies are encrypted to, and keeps sending and receiving out of each other's way.
type keystore struct {
	*devicestore.Store
	conn *connection

	// ratchet is held from reading a session to writing it back. whatsmeow does that for sending and
	// for receiving at once, and one would undo the other.
	ratchet lock

	// sender is the device whose message was last decrypted or replayed. Messages are handled one at a time.
	sender deviceKey
}

// deviceKey is a device's Signal address, such as "900000000001_1:0", and its identity key.
type deviceKey struct {
	address string
	key     [32]byte
}

func (c *connection) guardKeys(stored *devicestore.Store) *keystore {
	keys := &keystore{Store: stored, conn: c, ratchet: newLock(c.waiting)}
	stored.Device.EventBuffer, stored.Device.Sessions, stored.Device.Identities = keys, keys, keys
	// whatsmeow takes a failing database for an unreadable message, and acknowledges it. A send just fails.
	stored.OnFailure = func(ctx context.Context, err error) {
		if ctx.Err() == nil && transmissionOf(ctx) == nil {
			_ = c.cannotStore(err)
		}
	}
	return keys
}

type decryptingKey struct{}

func (k *keystore) DoDecryptionTxn(ctx context.Context, decrypt func(context.Context) error) error {
	if err := k.ratchet.acquire(ctx); err != nil {
		return err
	}
	defer k.ratchet.release()
	k.sender = deviceKey{}
	return k.Store.DoDecryptionTxn(context.WithValue(ctx, decryptingKey{}, true), decrypt)
}

// PutSession takes the sender's key from the session that opened their message, not from what it claims.
func (k *keystore) PutSession(ctx context.Context, address string, session []byte) error {
	if ctx.Value(decryptingKey{}) != nil {
		serializer := store.SignalProtobufSerializer
		opened, err := record.NewSessionFromBytes(session, serializer.Session, serializer.State)
		if err != nil {
			return err
		}
		k.sender = deviceKey{address, opened.SessionState().RemoteIdentityKey().PublicKey().PublicKey()}
	}
	return k.Store.PutSession(ctx, address, session)
}

// PutBufferedEvent stores the message with its sender's key, which a replay must report again.
func (k *keystore) PutBufferedEvent(ctx context.Context, hash [32]byte, message []byte, sentAt time.Time) error {
	signed := slices.Concat(k.sender.key[:], []byte(k.sender.address), []byte{0}, message)
	return k.Store.PutBufferedEvent(ctx, hash, signed, sentAt)
}

func (k *keystore) GetBufferedEvent(ctx context.Context, hash [32]byte) (*store.BufferedEvent, error) {
	event, err := k.Store.GetBufferedEvent(ctx, hash)
	if event == nil || event.Plaintext == nil {
		return event, err
	}
	address, message, _ := bytes.Cut(event.Plaintext[len(k.sender.key):], []byte{0})
	k.sender, event.Plaintext = deviceKey{string(address), [32]byte(event.Plaintext)}, message
	return event, nil
}

// GetManySessions begins a send's use of the sessions, and PutManySessions ends it.
// So receiving waits for a send's encryption, but not for its round trip.
func (k *keystore) GetManySessions(ctx context.Context, addresses []string) (map[string][]byte, error) {
	if t := transmissionOf(ctx); t != nil {
		if err := k.ratchet.acquire(ctx); err != nil {
			return nil, err
		}
		t.release = sync.OnceFunc(k.ratchet.release)
		k.conn.takeOverAck(t)
	}
	return k.Store.GetManySessions(ctx, addresses)
}

// PutManySessions also enters a new message in the ledger: in the same commit, and before its receipt can come.
func (k *keystore) PutManySessions(ctx context.Context, sessions map[string][]byte) error {
	t := transmissionOf(ctx)
	if t == nil {
		return k.Store.PutManySessions(ctx, sessions)
	}
	defer t.release()
	return k.Together(ctx, func(ctx context.Context) error {
		if !t.again {
			if err := k.conn.recordSent(ctx, t.outgoing); err != nil {
				return err
			}
		}
		return k.Store.PutManySessions(ctx, sessions)
	})
}

// IsTrustedIdentity is asked about each device that a message is encrypted to.
func (k *keystore) IsTrustedIdentity(ctx context.Context, address string, key [32]byte) (bool, error) {
	if t := transmissionOf(ctx); t != nil {
		if err := k.conn.checkRecipient(ctx, t, deviceKey{address, key}); err != nil {
			return false, err
		}
	}
	return k.Store.IsTrustedIdentity(ctx, address, key)
}
