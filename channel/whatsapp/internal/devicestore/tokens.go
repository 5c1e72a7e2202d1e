package devicestore

import (
	"context"
	"errors"
	"time"

	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"

	"valet/internal/kv"
)

// tokenLife is the longest that WhatsApp honours a privacy token.
const tokenLife = 28 * 24 * time.Hour

var saltKey = kv.Key{Kind: "token-salt"}

type savedToken struct {
	Token    []byte    `json:"token"`
	IssuedAt time.Time `json:"issued_at"`
	// ReturnedAt is when we last gave them ours.
	ReturnedAt time.Time `json:"returned_at,omitzero"`
}

func tokenKey(person types.JID) kv.Key { return kv.Key{Kind: "token", Address: Address(person)} }

// GetPrivacyToken implements store.PrivacyTokenStore. It returns the newest under either of a person's names.
func (s *Store) GetPrivacyToken(ctx context.Context, person types.JID) (*store.PrivacyToken, error) {
	saved, found, err := GetJSON[savedToken](ctx, s, tokenKey(person))
	other, otherErr := s.Device.GetAltJID(ctx, person)
	if !other.IsEmpty() {
		var second savedToken
		if second, _, otherErr = GetJSON[savedToken](ctx, s, tokenKey(other)); second.IssuedAt.After(saved.IssuedAt) {
			saved, found = second, true
		}
	}
	if err := errors.Join(err, otherErr); err != nil || !found {
		return nil, err
	}
	return &store.PrivacyToken{
		User: person.ToNonAD(), Token: saved.Token, Timestamp: saved.IssuedAt, SenderTimestamp: saved.ReturnedAt,
	}, nil
}

// PutPrivacyTokens implements store.PrivacyTokenStore. An older token never replaces a newer one.
func (s *Store) PutPrivacyTokens(ctx context.Context, tokens ...store.PrivacyToken) error {
	return s.Together(ctx, func(ctx context.Context) (err error) {
		for _, token := range tokens {
			err = errors.Join(err, s.putToken(ctx, token))
		}
		return err
	})
}

func (s *Store) putToken(ctx context.Context, token store.PrivacyToken) error {
	key := tokenKey(token.User)
	saved, _, err := GetJSON[savedToken](ctx, s, key)
	if err != nil || token.Timestamp.Before(saved.IssuedAt) {
		return err
	}
	saved.Token, saved.IssuedAt = token.Token, token.Timestamp
	if !token.SenderTimestamp.IsZero() {
		saved.ReturnedAt = token.SenderTimestamp
	}
	return s.Put(ctx, kv.Record{Key: key, Value: JSON(saved), Expires: saved.IssuedAt.Add(tokenLife)})
}

// PutNCTSalt implements store.NCTSaltStore. The salt gives a token for someone who has issued none.
func (s *Store) PutNCTSalt(ctx context.Context, salt []byte) error { return s.set(ctx, saltKey, salt) }

// GetNCTSalt implements store.NCTSaltStore.
func (s *Store) GetNCTSalt(ctx context.Context) ([]byte, error) { return s.Get(ctx, saltKey) }

// DeleteNCTSalt implements store.NCTSaltStore.
func (s *Store) DeleteNCTSalt(ctx context.Context) error { return s.set(ctx, saltKey, nil) }
