package storage

import (
	"cmp"
	"slices"
	"time"
)

// AttemptStatus is how far a sign-in has come.
type AttemptStatus string

// An attempt moves from the first to the second, and ends in one of the rest.
const (
	AttemptAwaitingUser AttemptStatus = "awaiting_user"
	AttemptExchanging   AttemptStatus = "exchanging"
	AttemptCompleted    AttemptStatus = "completed"
	AttemptRetired      AttemptStatus = "retired"
	AttemptExpired      AttemptStatus = "expired"
)

// Attempt is one sign-in link and what became of it.
type Attempt struct {
	ID        string
	User      UserID
	Server    string
	Route     string
	Status    AttemptStatus
	ExpiresAt time.Time
	Body      []byte
}

const (
	selectAttempts = `SELECT id, user_id, server, route, status, expires_at, sealed FROM attempts `
	// attemptIsOpen is spelt as in the partial index, so that the index is used.
	attemptIsOpen = `status IN ('awaiting_user', 'exchanging')`
)

func (r Reader) scanAttempt(row scanner) (a Attempt, err error) {
	if err := row.Scan(&a.ID, &a.User, &a.Server, &a.Route, &a.Status, timeColumn{&a.ExpiresAt}, &a.Body); err != nil {
		return a, err
	}
	a.Body, err = missingIfDamaged(r.unsealOwned(place("attempts", a.ID), a.User, a.Server, a.Body))
	return a, err
}

// attempts leaves out the damaged ones: no response can complete them, and they are pruned like the rest.
func (r Reader) attempts(where string, args ...any) ([]Attempt, error) {
	all, err := collect(r, r.scanAttempt, selectAttempts+where, args...)
	return slices.DeleteFunc(all, func(a Attempt) bool { return a.Body == nil }), err
}

func oneAttempt(all []Attempt, err error) (Attempt, error) {
	if len(all) == 0 {
		return Attempt{}, cmp.Or(err, ErrNotFound)
	}
	return all[0], nil
}

// Attempt returns an attempt by id.
func (r Reader) Attempt(id string) (Attempt, error) {
	return oneAttempt(r.attempts(`WHERE id = $1`, id))
}

// Attempts returns a user's attempts, newest first.
func (r Reader) Attempts(user UserID) ([]Attempt, error) {
	return r.attempts(`WHERE user_id = $1 ORDER BY ordinal DESC`, int64(user))
}

// OpenAttempts returns everyone's unfinished attempts on a route.
func (r Reader) OpenAttempts(route string) ([]Attempt, error) {
	return r.attempts(`WHERE `+attemptIsOpen+` AND route = $1 ORDER BY expires_at`, route)
}

// UnfinishedAttempts counts everyone's attempts at a server that have ended since the last one completed.
func (r Reader) UnfinishedAttempts(server string) (int, error) {
	return column[int](r.row(`SELECT count(*) FROM attempts WHERE server = $1 AND status IN ('retired', 'expired')
		AND expires_at > (SELECT COALESCE(max(expires_at), 0) FROM attempts WHERE server = $1 AND status = 'completed')`, server))
}

// LockAttempt is Attempt, and keeps other transactions from changing it.
func (tx *Tx) LockAttempt(id string) (Attempt, error) {
	return oneAttempt(tx.attempts(`WHERE id = $1`+forUpdate, id))
}

// LockAttempts is Attempts, and keeps other transactions from changing them.
func (tx *Tx) LockAttempts(user UserID) ([]Attempt, error) {
	return tx.attempts(`WHERE user_id = $1 ORDER BY ordinal DESC`+forUpdate, int64(user))
}

// AddAttempt stores a user's newest attempt.
func (tx *Tx) AddAttempt(a Attempt) error {
	return tx.exec(`INSERT INTO attempts (id, user_id, ordinal, server, route, status, expires_at, sealed)
		VALUES ($1, $2, (SELECT COALESCE(max(ordinal), 0) + 1 FROM attempts WHERE user_id = $2), $3, $4, $5, $6, $7)`,
		a.ID, int64(a.User), a.Server, a.Route, string(a.Status), a.ExpiresAt.UnixMilli(),
		tx.sealOwned(place("attempts", a.ID), a.User, a.Server, a.Body))
}

// UpdateAttempt stores the status, expiry and body of an attempt that this transaction has locked.
func (tx *Tx) UpdateAttempt(a Attempt) error {
	return tx.mustAffect(`UPDATE attempts SET status = $2, expires_at = $3, sealed = $4 WHERE id = $1`,
		a.ID, string(a.Status), a.ExpiresAt.UnixMilli(), tx.sealOwned(place("attempts", a.ID), a.User, a.Server, a.Body))
}

// AttemptsDue reports whether LapsedAttempts or PruneAttempts would find any.
func (r Reader) AttemptsDue(now, pruneBefore time.Time) (bool, error) {
	return column[bool](r.row(`SELECT EXISTS (SELECT 1 FROM attempts WHERE `+attemptIsOpen+` AND expires_at <= $1)
		OR EXISTS (SELECT 1 FROM attempts WHERE expires_at < $2)`, now.UnixMilli(), pruneBefore.UnixMilli()))
}

// LapsedAttempts locks a batch of unfinished attempts whose time is up.
func (tx *Tx) LapsedAttempts(now time.Time) ([]Attempt, error) {
	return tx.attempts(`WHERE `+attemptIsOpen+` AND expires_at <= $1 LIMIT $2`+skipLocked,
		now.UnixMilli(), pruneBatch)
}

// PruneAttempts deletes a batch of the attempts that expired before the given time.
func (tx *Tx) PruneAttempts(before time.Time) error {
	return tx.exec(`DELETE FROM attempts WHERE id IN (SELECT id FROM attempts WHERE expires_at < $1 LIMIT $2`+skipLocked+`)`,
		before.UnixMilli(), pruneBatch)
}
