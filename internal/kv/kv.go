// Package kv is the contract between storage and a channel that keeps many records, such as encryption keys.
package kv

import (
	"context"
	"time"
)

// Key names a record. Kind and Name are stored in the clear.
type Key struct {
	Kind string
	// Address is whom the record concerns, if anyone, as the channel names them. Only a keyed hash
	// of it is stored. The record is deleted with the user who has that address or alias.
	Address string
	Name    string
}

// Record is a value to store under a key.
type Record struct {
	Key
	Value   []byte    // Nil deletes the record.
	Expires time.Time // When it may be pruned; zero for never.
}

// Store keeps one channel's records, sealed. A damaged record counts as missing.
type Store interface {
	// Get returns nil if there is no such record.
	Get(ctx context.Context, key Key) ([]byte, error)
	// List returns an address's values of one kind, by name.
	List(ctx context.Context, kind, address string) (map[string][]byte, error)
	// All returns the values of one kind, whatever their address.
	All(ctx context.Context, kind string) ([][]byte, error)
	// Put stores all of the records or none, and returns once they are on disk.
	Put(ctx context.Context, records ...Record) error
	// Clear deletes every record.
	Clear(ctx context.Context) error
}
