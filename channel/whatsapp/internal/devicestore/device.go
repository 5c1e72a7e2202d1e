package devicestore

import (
	"context"
	"errors"
	"math/rand/v2"

	"go.mau.fi/whatsmeow/proto/waAdv"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/util/keys"
	waLog "go.mau.fi/whatsmeow/util/log"
	"google.golang.org/protobuf/proto"

	"valet/internal/kv"
	"valet/internal/secret"
)

var deviceKey = kv.Key{Kind: "device"}

// savedDevice is the stored form of a store.Device. Its keys are the private ones.
type savedDevice struct {
	ID             types.JID `json:"id"`
	LID            types.JID `json:"lid"`
	RegistrationID uint32    `json:"registration_id"`

	NoiseKey           [32]byte `json:"noise_key"`
	IdentityKey        [32]byte `json:"identity_key"`
	SignedKey          [32]byte `json:"signed_key"`
	SignedKeyID        uint32   `json:"signed_key_id"`
	SignedKeySignature [64]byte `json:"signed_key_signature"`
	AdvSecret          []byte   `json:"adv_secret"`
	Account            []byte   `json:"account"` // An ADVSignedDeviceIdentity.

	Platform     string `json:"platform"`
	BusinessName string `json:"business_name"`
	PushName     string `json:"push_name"`
	MigratedAt   int64  `json:"lid_migration"`
	Nonce        string `json:"companion_nonce"`
}

// Open returns the store of the linked device or, if there is none, of a new one with no ID.
func Open(ctx context.Context, records kv.Store) (*Store, error) {
	s := &Store{records: records}
	saved, linked, err := GetJSON[savedDevice](ctx, s, deviceKey)
	switch {
	case linked:
		s.Device, err = saved.device()
	case err == nil:
		s.Device = newDevice()
	}
	if err != nil {
		return nil, err
	}
	s.Device.SetAllStores(s)
	s.Device.LIDs, s.Device.Container, s.Device.Log, s.Device.Initialized = s, s, waLog.Noop, true
	return s, nil
}

func newDevice() *store.Device {
	identity, advSecret := keys.NewKeyPair(), secret.NewKey()
	return &store.Device{
		NoiseKey: keys.NewKeyPair(), IdentityKey: identity, SignedPreKey: identity.CreateSignedPreKey(1),
		RegistrationID: rand.Uint32(), AdvSecretKey: advSecret[:],
	}
}

func (d savedDevice) device() (*store.Device, error) {
	account := &waAdv.ADVSignedDeviceIdentity{}
	return &store.Device{
		ID: &d.ID, LID: d.LID, RegistrationID: d.RegistrationID,
		NoiseKey: keys.NewKeyPairFromPrivateKey(d.NoiseKey), IdentityKey: keys.NewKeyPairFromPrivateKey(d.IdentityKey),
		SignedPreKey: &keys.PreKey{
			KeyPair: *keys.NewKeyPairFromPrivateKey(d.SignedKey), KeyID: d.SignedKeyID, Signature: &d.SignedKeySignature,
		},
		AdvSecretKey: d.AdvSecret, Account: account,
		Platform: d.Platform, BusinessName: d.BusinessName, PushName: d.PushName,
		LIDMigrationTimestamp: d.MigratedAt, CompanionMetaNonce: d.Nonce,
	}, proto.Unmarshal(d.Account, account)
}

// PutDevice implements store.DeviceContainer.
func (s *Store) PutDevice(ctx context.Context, d *store.Device) error {
	account, err := proto.Marshal(d.Account)
	if err != nil {
		return err
	}
	return s.set(ctx, deviceKey, JSON(savedDevice{
		ID: d.GetJID(), LID: d.LID, RegistrationID: d.RegistrationID,
		NoiseKey: *d.NoiseKey.Priv, IdentityKey: *d.IdentityKey.Priv,
		SignedKey: *d.SignedPreKey.Priv, SignedKeyID: d.SignedPreKey.KeyID, SignedKeySignature: *d.SignedPreKey.Signature,
		AdvSecret: d.AdvSecretKey, Account: account,
		Platform: d.Platform, BusinessName: d.BusinessName, PushName: d.PushName,
		MigratedAt: d.LIDMigrationTimestamp, Nonce: d.CompanionMetaNonce,
	}))
}

// DeleteDevice refuses, since whatsmeow would empty the Device under running sends.
// Its owner clears the records once nothing is using them.
func (*Store) DeleteDevice(context.Context, *store.Device) error { return errors.ErrUnsupported }
