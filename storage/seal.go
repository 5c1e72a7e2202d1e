package storage

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"valet/internal/secret"
)

// keyring seals with its first key. It has a second only while a rotation is unfinished.
type keyring []secret.Box

// KeyedHash stands for an address in the name of a record. Without a key, trying every phone number would reverse it.
func (r Reader) KeyedHash(text string) string {
	mac := hmac.New(sha256.New, r.db.hashKey)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// place names a row by its table and key columns. A sealed value opens in no other.
func place(table string, key ...string) string {
	return table + "/" + strings.Join(key, "/")
}

func (r Reader) seal(place string, plain []byte) []byte {
	return r.db.keys[0].Seal(place, plain)
}

func (k keyring) open(place string, sealed []byte) (plain []byte, err error) {
	for _, box := range k {
		if plain, err = box.Open(place, sealed); err == nil {
			return plain, nil
		}
	}
	return nil, err
}

func (r Reader) unseal(place string, sealed []byte) ([]byte, error) {
	plain, err := r.db.keys.open(place, sealed)
	if err != nil {
		return nil, r.damagedRow(place)
	}
	return plain, nil
}

// sealPair seals two short texts as one value, which is NULL if both are empty.
func (r Reader) sealPair(place, first, second string) []byte {
	if first == "" && second == "" {
		return nil
	}
	return r.seal(place, []byte(storable(first)+"\x00"+storable(second)))
}

// unsealPair reverses sealPair. A damaged value gives empty texts.
func (r Reader) unsealPair(place string, sealed []byte) (first, second string) {
	if sealed == nil {
		return "", ""
	}
	plain, _ := r.unseal(place, sealed)
	first, second, _ = strings.Cut(string(plain), "\x00")
	return first, second
}

// damagedRow logs only the table, since a row's key may name a person.
func (r Reader) damagedRow(place string) error {
	table, _, _ := strings.Cut(place, "/")
	r.db.log.Error("a stored record is damaged", "table", table)
	return fmt.Errorf("a row of %s: %w", table, secret.ErrUnsealable)
}

// owner is put at the start of the sealed body of a row whose key does not say whose it is,
// so that changing the row's user or server makes it unreadable.
func owner(user UserID, server string) []byte { return []byte(user.String() + "/" + server + "\n") }

func (r Reader) sealOwned(place string, user UserID, server string, body []byte) []byte {
	return r.seal(place, append(owner(user, server), body...))
}

func (r Reader) unsealOwned(place string, user UserID, server string, sealed []byte) ([]byte, error) {
	plain, err := r.unseal(place, sealed)
	if err != nil {
		return nil, err
	}
	body, ok := bytes.CutPrefix(plain, owner(user, server))
	if !ok {
		return nil, r.damagedRow(place)
	}
	return body, nil
}
