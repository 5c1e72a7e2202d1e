package storage

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"valet/internal/kv"
	"valet/internal/secret"
)

// records implements kv.Store.
type records struct {
	db      *DB
	channel string
}

// Records returns the records of a channel.
func (db *DB) Records(channel string) kv.Store { return records{db, channel} }

func (r records) place(kind, person, name string) string {
	return place("channel_records", r.channel, kind, person, name)
}

type namedValue struct {
	name  string
	value []byte
}

// find opens the records of a kind that meet a further condition, whose parameters start at $3.
func (r records) find(reader Reader, kind, condition string, args ...any) (found []namedValue, err error) {
	err = reader.query(func(rows *sql.Rows) error {
		for rows.Next() {
			var person, name string
			var sealed []byte
			if err := rows.Scan(&person, &name, &sealed); err != nil {
				return err
			}
			if value, err := reader.unseal(r.place(kind, person, name), sealed); err == nil {
				found = append(found, namedValue{name, value})
			}
		}
		return nil
	}, `SELECT person, name, sealed FROM channel_records WHERE channel = $1 AND kind = $2`+condition,
		append([]any{r.channel, kind}, args...)...)
	return found, err
}

func (r records) Get(ctx context.Context, key kv.Key) ([]byte, error) {
	reader := r.db.Read(ctx)
	person := reader.KeyedHash(key.Address)
	found, err := r.find(reader, key.Kind, ` AND person = $3 AND name = $4`, person, storable(key.Name))
	if len(found) == 0 {
		return nil, err
	}
	return found[0].value, err
}

func (r records) List(ctx context.Context, kind, address string) (map[string][]byte, error) {
	reader := r.db.Read(ctx)
	found, err := r.find(reader, kind, ` AND person = $3`, reader.KeyedHash(address))
	values := make(map[string][]byte, len(found))
	for _, one := range found {
		values[one.name] = one.value
	}
	return values, err
}

func (r records) All(ctx context.Context, kind string) (values [][]byte, err error) {
	found, err := r.find(r.db.Read(ctx), kind, "")
	for _, one := range found {
		values = append(values, one.value)
	}
	return values, err
}

func (r records) Put(ctx context.Context, records ...kv.Record) error {
	return r.db.Write(ctx, func(tx *Tx) error {
		for _, record := range records {
			if err := r.put(tx, record); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r records) put(tx *Tx, record kv.Record) error {
	kind, person, name := record.Kind, tx.KeyedHash(record.Address), storable(record.Name)
	if record.Value == nil {
		return tx.exec(`DELETE FROM channel_records WHERE channel = $1 AND kind = $2 AND person = $3 AND name = $4`,
			r.channel, kind, person, name)
	}
	return tx.exec(`INSERT INTO channel_records (channel, kind, person, name, expires_at, sealed)
		VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (channel, kind, person, name)
		DO UPDATE SET expires_at = excluded.expires_at, sealed = excluded.sealed`,
		r.channel, kind, person, name, millis(record.Expires), tx.seal(r.place(kind, person, name), record.Value))
}

func (r records) Clear(ctx context.Context) error {
	return r.db.Write(ctx, func(tx *Tx) error {
		return tx.exec(`DELETE FROM channel_records WHERE channel = $1`, r.channel)
	})
}

// forgetAddress deletes what a channel keeps about a "channel:address": its records, and its notes in Memory.
func (tx *Tx) forgetAddress(qualified string) error {
	channel, address, found := strings.Cut(qualified, ":")
	if !found {
		return nil
	}
	return errors.Join(
		tx.exec(`DELETE FROM channel_records WHERE channel = $1 AND person = $2`, channel, tx.KeyedHash(address)),
		tx.exec(`DELETE FROM settings WHERE name LIKE $1`, channel+":%/"+secret.Fingerprint([]byte(address))))
}
