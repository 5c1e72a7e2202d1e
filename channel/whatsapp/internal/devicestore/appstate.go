package devicestore

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"slices"

	"go.mau.fi/whatsmeow/appstate"
	"go.mau.fi/whatsmeow/store"

	"valet/internal/kv"
)

// Collections are the parts of the account's synced settings that hold its name and its token salt.
// Of their other entries, only the checksums that verify the next change are kept.
var Collections = []appstate.WAPatchName{appstate.WAPatchCriticalBlock, appstate.WAPatchRegularHigh}

var errNotSynced = errors.New("that collection is not synced")

const syncKeyKind = "sync-key"

type savedSyncKey struct {
	ID          []byte `json:"id"`
	Data        []byte `json:"data"`
	Fingerprint []byte `json:"fingerprint"`
	Timestamp   int64  `json:"timestamp"`
}

type savedVersion struct {
	Version uint64 `json:"version"`
	Hash    []byte `json:"hash"`
}

func syncKey(id []byte) kv.Key { return kv.Key{Kind: syncKeyKind, Name: hex.EncodeToString(id)} }

func versionKey(collection string) kv.Key { return kv.Key{Kind: "sync-version", Name: collection} }

func checksumKey(collection string, index []byte) kv.Key {
	return kv.Key{Kind: "sync-" + collection, Name: hex.EncodeToString(index)}
}

// PutAppStateSyncKey implements store.AppStateSyncKeyStore.
func (s *Store) PutAppStateSyncKey(ctx context.Context, id []byte, key store.AppStateSyncKey) error {
	return s.set(ctx, syncKey(id), JSON(savedSyncKey{id, key.Data, key.Fingerprint, key.Timestamp}))
}

// GetAppStateSyncKey implements store.AppStateSyncKeyStore.
func (s *Store) GetAppStateSyncKey(ctx context.Context, id []byte) (*store.AppStateSyncKey, error) {
	saved, found, err := GetJSON[savedSyncKey](ctx, s, syncKey(id))
	if !found {
		return nil, err
	}
	return &store.AppStateSyncKey{Data: saved.Data, Fingerprint: saved.Fingerprint, Timestamp: saved.Timestamp}, nil
}

// GetLatestAppStateSyncKeyID implements store.AppStateSyncKeyStore.
func (s *Store) GetLatestAppStateSyncKeyID(ctx context.Context) ([]byte, error) {
	all, err := AllJSON[savedSyncKey](ctx, s, syncKeyKind)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	return slices.MaxFunc(all, func(a, b savedSyncKey) int { return cmp.Compare(a.Timestamp, b.Timestamp) }).ID, nil
}

// GetAppStateVersion implements store.AppStateStore. Its error keeps whatsmeow from downloading
// the other collections, such as the address book.
func (s *Store) GetAppStateVersion(ctx context.Context, collection string) (version uint64, hash [128]byte, err error) {
	if !slices.Contains(Collections, appstate.WAPatchName(collection)) {
		return 0, hash, errNotSynced
	}
	saved, _, err := GetJSON[savedVersion](ctx, s, versionKey(collection))
	copy(hash[:], saved.Hash)
	return saved.Version, hash, err
}

// PutAppStateVersion implements store.AppStateStore.
func (s *Store) PutAppStateVersion(ctx context.Context, collection string, version uint64, hash [128]byte) error {
	return s.set(ctx, versionKey(collection), JSON(savedVersion{version, hash[:]}))
}

// DeleteAppStateVersion implements store.AppStateStore.
func (s *Store) DeleteAppStateVersion(ctx context.Context, collection string) error {
	return s.Together(ctx, func(ctx context.Context) error {
		checksums := checksumKey(collection, nil).Kind
		return errors.Join(s.set(ctx, versionKey(collection), nil), s.deleteAll(ctx, checksums, ""))
	})
}

// PutAppStateMutationMACs implements store.AppStateStore.
func (s *Store) PutAppStateMutationMACs(
	ctx context.Context, collection string, _ uint64, entries []store.AppStateMutationMAC,
) error {
	var records []kv.Record
	for _, entry := range entries {
		records = append(records, kv.Record{Key: checksumKey(collection, entry.IndexMAC), Value: entry.ValueMAC})
	}
	return s.Put(ctx, records...)
}

// DeleteAppStateMutationMACs implements store.AppStateStore.
func (s *Store) DeleteAppStateMutationMACs(ctx context.Context, collection string, indexes [][]byte) error {
	var deletions []kv.Record
	for _, index := range indexes {
		deletions = append(deletions, kv.Record{Key: checksumKey(collection, index)})
	}
	return s.Put(ctx, deletions...)
}

// GetAppStateMutationMAC implements store.AppStateStore.
func (s *Store) GetAppStateMutationMAC(ctx context.Context, collection string, index []byte) ([]byte, error) {
	return s.Get(ctx, checksumKey(collection, index))
}
