package devicestore

import (
	"context"
	"strconv"

	"go.mau.fi/whatsmeow/util/keys"

	"valet/internal/kv"
)

const (
	preKeyKind  = "pre-key"
	maxPreKeyID = 1<<24 - 1
)

var lastPreKeyID = kv.Key{Kind: "last-pre-key-id"}

func preKey(id uint32) kv.Key {
	return kv.Key{Kind: preKeyKind, Name: strconv.FormatUint(uint64(id), 10)}
}

// GetOrGenPreKeys implements store.PreKeyStore. It always makes new keys, so none needs a mark of its upload.
func (s *Store) GetOrGenPreKeys(ctx context.Context, count uint32) ([]*keys.PreKey, error) {
	s.numbering.Lock()
	defer s.numbering.Unlock()
	id, _, err := GetJSON[uint32](ctx, s, lastPreKeyID)
	if err != nil {
		return nil, err
	}
	made := make([]*keys.PreKey, count)
	var records []kv.Record
	for i := range made {
		id = id%maxPreKeyID + 1
		made[i] = keys.NewPreKey(id)
		records = append(records, kv.Record{Key: preKey(id), Value: made[i].Priv[:]})
	}
	return made, s.Put(ctx, append(records, kv.Record{Key: lastPreKeyID, Value: JSON(id)})...)
}

// GenOnePreKey implements store.PreKeyStore.
func (s *Store) GenOnePreKey(ctx context.Context) (*keys.PreKey, error) {
	made, err := s.GetOrGenPreKeys(ctx, 1)
	if err != nil {
		return nil, err
	}
	return made[0], nil
}

// GetPreKey implements store.PreKeyStore.
func (s *Store) GetPreKey(ctx context.Context, id uint32) (*keys.PreKey, error) {
	private, err := s.Get(ctx, preKey(id))
	if private == nil {
		return nil, err
	}
	return &keys.PreKey{KeyPair: *keys.NewKeyPairFromPrivateKey([32]byte(private)), KeyID: id}, nil
}

// RemovePreKey implements store.PreKeyStore.
func (s *Store) RemovePreKey(ctx context.Context, id uint32) error {
	return s.set(ctx, preKey(id), nil)
}

// UploadedPreKeyCount implements store.PreKeyStore. After a failed upload it counts too many,
// which is harmless: whatsmeow also asks the server how many it has.
func (s *Store) UploadedPreKeyCount(ctx context.Context) (int, error) {
	all, err := s.list(ctx, preKeyKind, "")
	return len(all), err
}
