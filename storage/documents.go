package storage

import "time"

// StateDocument holds a user's conversation state. An idle user has none.
const StateDocument = "state"

const liveDocument = `user_id = $1 AND documents.name = $2 AND (expires_at IS NULL OR expires_at > $3)`

// Document returns one of a user's sealed values, or nil if it is missing, expired or damaged.
func (r Reader) Document(user UserID, name string, now time.Time) ([]byte, error) {
	return missingIfDamaged(r.DocumentOrDamage(user, name, now))
}

// DocumentOrDamage is Document, but fails with secret.ErrUnsealable on a damaged one.
func (r Reader) DocumentOrDamage(user UserID, name string, now time.Time) ([]byte, error) {
	return r.sealedValue(place("documents", user.String(), name),
		`SELECT sealed FROM documents WHERE `+liveDocument,
		int64(user), name, now.UnixMilli())
}

// DocumentSize is about how many bytes Document would return.
func (r Reader) DocumentSize(user UserID, name string, now time.Time) (int64, error) {
	return column[int64](r.row(`SELECT coalesce(max(length(sealed)), 0) FROM documents WHERE `+liveDocument,
		int64(user), name, now.UnixMilli()))
}

// PutDocument stores a value until expires, or for good if that is zero. A nil value removes it.
func (tx *Tx) PutDocument(user UserID, name string, value []byte, expires time.Time) error {
	if value == nil {
		return tx.exec(`DELETE FROM documents WHERE user_id = $1 AND name = $2`, int64(user), name)
	}
	return tx.exec(`INSERT INTO documents (user_id, name, expires_at, sealed) VALUES ($1, $2, $3, $4)
		ON CONFLICT (user_id, name) DO UPDATE SET expires_at = excluded.expires_at, sealed = excluded.sealed`,
		int64(user), name, millis(expires), tx.seal(place("documents", user.String(), name), value))
}
