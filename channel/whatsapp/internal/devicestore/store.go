// Package devicestore keeps what whatsmeow stores about a linked device as sealed records, in place of
// its sqlstore, which writes private keys and phone numbers in the clear.
package devicestore

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"

	"valet/internal/kv"
)

// Store implements whatsmeow's stores for one device. It keeps no contacts, chat settings or message secrets.
type Store struct {
	store.NoopStore
	Device *store.Device

	// OnFailure, if set, hears of each error of the database. whatsmeow only logs most of them.
	OnFailure func(context.Context, error)

	records   kv.Store
	closed    atomic.Bool
	numbering sync.Mutex // Held while pre-keys are given their ids.
}

var errClosed = errors.New("the device's store is closed")

// Close refuses further writes. whatsmeow's goroutines outlive their connection, and must not
// bring back a device that has been deleted, or undo the work of the next connection.
func (s *Store) Close() { s.closed.Store(true) }

// batch holds the writes of one call of Together.
type batch map[kv.Key]kv.Record

type batchKey struct{}

// Together stores all that change writes in one commit, or nothing if it fails.
// Get sees those writes meanwhile.
func (s *Store) Together(ctx context.Context, change func(context.Context) error) error {
	if ctx.Value(batchKey{}) != nil {
		return change(ctx)
	}
	writes := batch{}
	if err := change(context.WithValue(ctx, batchKey{}, writes)); err != nil {
		return err
	}
	return s.Put(ctx, slices.Collect(maps.Values(writes))...)
}

// Put stores records in one commit.
func (s *Store) Put(ctx context.Context, records ...kv.Record) error {
	if writes, ok := ctx.Value(batchKey{}).(batch); ok {
		for _, record := range records {
			writes[record.Key] = record
		}
		return nil
	}
	switch {
	case s.closed.Load():
		return errClosed
	case len(records) == 0:
		return nil
	}
	return s.noted(ctx, s.records.Put(ctx, records...))
}

// Get returns nil if there is no such record.
func (s *Store) Get(ctx context.Context, key kv.Key) ([]byte, error) {
	writes, _ := ctx.Value(batchKey{}).(batch)
	if record, ok := writes[key]; ok {
		return record.Value, nil
	}
	value, err := s.records.Get(ctx, key)
	return value, s.noted(ctx, err)
}

// GetJSON reads a record that was encoded by JSON.
func GetJSON[T any](ctx context.Context, s *Store, key kv.Key) (value T, found bool, err error) {
	stored, err := s.Get(ctx, key)
	if stored == nil {
		return value, false, err
	}
	err = json.Unmarshal(stored, &value)
	return value, err == nil, err
}

// AllJSON reads every record of a kind.
func AllJSON[T any](ctx context.Context, s *Store, kind string) ([]T, error) {
	stored, err := s.records.All(ctx, kind)
	if err != nil {
		return nil, s.noted(ctx, err)
	}
	values := make([]T, len(stored))
	for i := range stored {
		err = errors.Join(err, json.Unmarshal(stored[i], &values[i]))
	}
	return values, err
}

// JSON encodes a value of plain fields, which cannot fail.
func JSON[T any](value T) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

func (s *Store) list(ctx context.Context, kind, address string) (map[string][]byte, error) {
	values, err := s.records.List(ctx, kind, address)
	return values, s.noted(ctx, err)
}

func (s *Store) set(ctx context.Context, key kv.Key, value []byte) error {
	return s.Put(ctx, kv.Record{Key: key, Value: value})
}

func (s *Store) deleteAll(ctx context.Context, kind, address string) error {
	values, err := s.list(ctx, kind, address)
	if err != nil {
		return err
	}
	var deletions []kv.Record
	for name := range values {
		deletions = append(deletions, kv.Record{Key: kv.Key{Kind: kind, Address: address, Name: name}})
	}
	return s.Put(ctx, deletions...)
}

func (s *Store) noted(ctx context.Context, err error) error {
	if err != nil && s.OnFailure != nil {
		s.OnFailure(ctx, err)
	}
	return err
}

// Address is how the bot names a person: by their LID or, without one, as "+15550100".
func Address(person types.JID) string {
	if person.Server == types.DefaultUserServer {
		return "+" + person.User
	}
	return person.ToNonAD().String()
}

// keyHolder is the address under which a person's keys are kept. Those of the linked account are
// part of the link, so they stay when its owner is forgotten.
func (s *Store) keyHolder(person types.JID) string {
	if person.User == s.Device.GetJID().User || person.User == s.Device.GetLID().User {
		return "own " + Address(person)
	}
	return Address(person)
}
