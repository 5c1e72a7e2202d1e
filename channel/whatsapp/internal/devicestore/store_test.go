package devicestore

import (
	"errors"
	"testing"
	"time"

	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"

	"valet/storage/storagetest"
)

var (
	lid    = types.NewJID("900000000001", types.HiddenUserServer)
	number = types.NewJID("15550100", types.DefaultUserServer)
)

func open(t *testing.T) *Store {
	s, err := Open(t.Context(), storagetest.Open(t).Records("whatsapp"))
	check(t, err)
	return s
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestAPersonsNewestTokenIsUsedWhicheverNameItCameUnder(t *testing.T) {
	s, ctx := open(t), t.Context()
	token := func(person types.JID, value string, age time.Duration) store.PrivacyToken {
		return store.PrivacyToken{User: person, Token: []byte(value), Timestamp: time.Now().Add(-age)}
	}
	check(t, s.PutLIDMapping(ctx, lid, number), s.PutPrivacyTokens(ctx,
		token(lid, "older", 2*time.Hour), token(number, "newest", time.Hour), token(number, "oldest", 3*time.Hour)))
	for _, name := range []types.JID{lid, number} {
		if got, err := s.GetPrivacyToken(ctx, name); got == nil || string(got.Token) != "newest" {
			t.Errorf("%s has %+v, %v", name, got, err)
		}
	}
}

func TestEveryDevicesKeysMoveFromANumberToItsLID(t *testing.T) {
	s, ctx := open(t), t.Context()
	check(t, s.PutSession(ctx, "15550100:0", []byte("phone")), s.PutSession(ctx, "15550100:7", []byte("laptop")),
		s.PutIdentity(ctx, "15550100:0", [32]byte{1}), s.PutSenderKey(ctx, "1@g.us", "15550100:7", []byte("group")),
		s.MigratePNToLID(ctx, number, lid))

	want := map[string]string{"900000000001_1:0": "phone", "900000000001_1:7": "laptop", "15550100:0": ""}
	for address, session := range want {
		if got, err := s.GetSession(ctx, address); err != nil || string(got) != session {
			t.Errorf("%s has the session %q, %v", address, got, err)
		}
	}
	if trusted, err := s.IsTrustedIdentity(ctx, "900000000001_1:0", [32]byte{2}); trusted || err != nil {
		t.Errorf("another identity is trusted: %t, %v", trusted, err)
	}
	if key, err := s.GetSenderKey(ctx, "1@g.us", "900000000001_1:7"); string(key) != "group" {
		t.Errorf("the sender key is %q, %v", key, err)
	}
}

func TestANumberThatChangesHandsLeadsOnlyToItsNewHolder(t *testing.T) {
	s, ctx := open(t), t.Context()
	holder := types.NewJID("900000000002", types.HiddenUserServer)
	check(t, s.PutLIDMapping(ctx, lid, number), s.PutLIDMapping(ctx, holder, number))
	for name, want := range map[types.JID]types.JID{lid: types.EmptyJID, holder: number, number: holder} {
		if got, err := s.Device.GetAltJID(ctx, name); err != nil || got != want {
			t.Errorf("%s leads to %s, %v", name, got, err)
		}
	}
}
