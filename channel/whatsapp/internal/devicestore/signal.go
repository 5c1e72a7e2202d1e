package devicestore

import (
	"bytes"
	"context"
	"strings"

	"go.mau.fi/whatsmeow/types"

	"valet/internal/kv"
	"valet/internal/secret"
)

const (
	identityKind  = "identity"
	sessionKind   = "session"
	senderKeyKind = "sender-key"
)

// signalKey names the record for a Signal address: "15550100:0" for a number's phone,
// or "900000000001_1:2" for a LID's second laptop.
func (s *Store) signalKey(kind, address string) kv.Key {
	account, device, _ := strings.Cut(address, ":")
	user, agent, _ := strings.Cut(account, "_")
	person := types.NewJID(user, types.DefaultUserServer)
	if agent == "1" || agent == "129" { // A LID, or a LID's hosted device.
		person.Server = types.HiddenUserServer
	}
	return kv.Key{Kind: kind, Address: s.keyHolder(person), Name: device}
}

// PutIdentity implements store.IdentityStore. It is called for every message, so a known key costs no commit.
func (s *Store) PutIdentity(ctx context.Context, address string, key [32]byte) error {
	record := kv.Record{Key: s.signalKey(identityKind, address), Value: key[:]}
	if known, err := s.Get(ctx, record.Key); err != nil || bytes.Equal(known, record.Value) {
		return err
	}
	return s.Put(ctx, record)
}

// IsTrustedIdentity implements store.IdentityStore. It trusts the first key that it meets.
func (s *Store) IsTrustedIdentity(ctx context.Context, address string, key [32]byte) (bool, error) {
	known, err := s.Get(ctx, s.signalKey(identityKind, address))
	return err == nil && (known == nil || bytes.Equal(known, key[:])), err
}

// DeleteIdentity implements store.IdentityStore.
func (s *Store) DeleteIdentity(ctx context.Context, address string) error {
	return s.set(ctx, s.signalKey(identityKind, address), nil)
}

// DeleteAllIdentities implements store.IdentityStore.
func (s *Store) DeleteAllIdentities(ctx context.Context, account string) error {
	return s.deleteAll(ctx, identityKind, s.signalKey(identityKind, account).Address)
}

// GetSession implements store.SessionStore.
func (s *Store) GetSession(ctx context.Context, address string) ([]byte, error) {
	return s.Get(ctx, s.signalKey(sessionKind, address))
}

// HasSession implements store.SessionStore.
func (s *Store) HasSession(ctx context.Context, address string) (bool, error) {
	session, err := s.GetSession(ctx, address)
	return session != nil, err
}

// GetManySessions implements store.SessionStore.
func (s *Store) GetManySessions(ctx context.Context, addresses []string) (_ map[string][]byte, err error) {
	sessions := make(map[string][]byte, len(addresses))
	for _, address := range addresses {
		if sessions[address], err = s.GetSession(ctx, address); err != nil {
			return nil, err
		}
	}
	return sessions, nil
}

// PutSession implements store.SessionStore.
func (s *Store) PutSession(ctx context.Context, address string, session []byte) error {
	return s.set(ctx, s.signalKey(sessionKind, address), session)
}

// PutManySessions implements store.SessionStore.
func (s *Store) PutManySessions(ctx context.Context, sessions map[string][]byte) error {
	var records []kv.Record
	for address, session := range sessions {
		records = append(records, kv.Record{Key: s.signalKey(sessionKind, address), Value: session})
	}
	return s.Put(ctx, records...)
}

// DeleteSession implements store.SessionStore.
func (s *Store) DeleteSession(ctx context.Context, address string) error {
	return s.PutSession(ctx, address, nil)
}

// DeleteAllSessions implements store.SessionStore.
func (s *Store) DeleteAllSessions(ctx context.Context, account string) error {
	return s.deleteAll(ctx, sessionKind, s.signalKey(sessionKind, account).Address)
}

// MigratePNToLID implements store.SessionStore.
func (s *Store) MigratePNToLID(ctx context.Context, number, lid types.JID) error {
	from, to := s.keyHolder(number), s.keyHolder(lid)
	var moves []kv.Record
	for _, kind := range []string{identityKind, sessionKind, senderKeyKind} {
		values, err := s.list(ctx, kind, from)
		if err != nil {
			return err
		}
		for name, value := range values {
			moves = append(moves,
				kv.Record{Key: kv.Key{Kind: kind, Address: from, Name: name}},
				kv.Record{Key: kv.Key{Kind: kind, Address: to, Name: name}, Value: value})
		}
	}
	return s.Put(ctx, moves...)
}

// senderKey keeps the group's id out of the name, since an old group's holds its founder's number.
func (s *Store) senderKey(group, address string) kv.Key {
	key := s.signalKey(senderKeyKind, address)
	key.Name += "/" + secret.Fingerprint([]byte(group))
	return key
}

// PutSenderKey implements store.SenderKeyStore.
func (s *Store) PutSenderKey(ctx context.Context, group, address string, key []byte) error {
	return s.set(ctx, s.senderKey(group, address), key)
}

// GetSenderKey implements store.SenderKeyStore.
func (s *Store) GetSenderKey(ctx context.Context, group, address string) ([]byte, error) {
	return s.Get(ctx, s.senderKey(group, address))
}
