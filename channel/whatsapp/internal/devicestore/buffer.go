package devicestore

import (
	"context"
	"encoding/hex"
	"time"

	"go.mau.fi/whatsmeow/store"

	"valet/internal/kv"
)

// redeliveryLife is how long WhatsApp may offer a message again.
const redeliveryLife = 14 * 24 * time.Hour

// savedEvent is a decrypted message until it has been handed over, and then an empty mark that it was.
type savedEvent struct {
	Plaintext []byte `json:"plaintext,omitempty"`
}

func eventKey(hash [32]byte) kv.Key { return kv.Key{Kind: "event", Name: hex.EncodeToString(hash[:])} }

// DoDecryptionTxn implements store.EventBuffer.
func (s *Store) DoDecryptionTxn(ctx context.Context, decrypt func(context.Context) error) error {
	return s.Together(ctx, decrypt)
}

// GetBufferedEvent implements store.EventBuffer.
func (s *Store) GetBufferedEvent(ctx context.Context, hash [32]byte) (*store.BufferedEvent, error) {
	saved, found, err := GetJSON[savedEvent](ctx, s, eventKey(hash))
	if !found {
		return nil, err
	}
	return &store.BufferedEvent{Plaintext: saved.Plaintext}, nil
}

// PutBufferedEvent implements store.EventBuffer.
func (s *Store) PutBufferedEvent(ctx context.Context, hash [32]byte, plaintext []byte, _ time.Time) error {
	expires := time.Now().Add(redeliveryLife)
	return s.Put(ctx, kv.Record{Key: eventKey(hash), Value: JSON(savedEvent{plaintext}), Expires: expires})
}

// ClearBufferedEventPlaintext implements store.EventBuffer.
func (s *Store) ClearBufferedEventPlaintext(ctx context.Context, hash [32]byte) error {
	return s.PutBufferedEvent(ctx, hash, nil, time.Time{})
}
