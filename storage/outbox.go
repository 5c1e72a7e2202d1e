package storage

import "time"

// Outgoing is a reply that awaits delivery.
type Outgoing struct {
	ID     int64 // Its place in the queue.
	Ref    string
	Tries  int
	Body   []byte // Nil if it does not open.
	Unread int64  // The size of a large body that has been left out, for ReadOutgoing to fetch.
}

// AddOutgoing puts a reply at the end of a user's outbox.
func (tx *Tx) AddOutgoing(user UserID, ref string, body []byte, now time.Time) error {
	return tx.exec(`INSERT INTO outbox (user_id, ref, queued_at, sealed) VALUES ($1, $2, $3, $4)`,
		int64(user), ref, now.UnixMilli(), tx.seal(place("outbox", user.String(), ref), body))
}

// Outbox returns the first of a user's replies, in order, without their large bodies.
func (r Reader) Outbox(user UserID, limit int) ([]Outgoing, error) {
	return collect(r, func(row scanner) (o Outgoing, err error) {
		if err := row.Scan(&o.ID, &o.Ref, &o.Tries, &o.Body, &o.Unread); err != nil || o.Unread > 0 {
			return o, err
		}
		o.Body, _ = r.unseal(place("outbox", user.String(), o.Ref), o.Body)
		return o, nil
	}, `SELECT id, ref, tries, `+smallBody+` FROM outbox WHERE user_id = $1 ORDER BY id LIMIT $2`, int64(user), limit)
}

// ReadOutgoing returns a reply's body, also if it is large, or nil if it is damaged or gone.
func (r Reader) ReadOutgoing(user UserID, o Outgoing) ([]byte, error) {
	if o.Unread == 0 {
		return o.Body, nil
	}
	return missingIfDamaged(r.sealedValue(place("outbox", user.String(), o.Ref),
		`SELECT sealed FROM outbox WHERE id = $1 AND ref = $2`, o.ID, o.Ref))
}

// RemoveOutgoing deletes a reply that is done with.
func (tx *Tx) RemoveOutgoing(o Outgoing) error {
	return tx.exec(`DELETE FROM outbox WHERE id = $1 AND ref = $2`, o.ID, o.Ref)
}

// PostponeOutbox counts a failed try, and keeps the user out of Undelivered until retry.
func (tx *Tx) PostponeOutbox(user UserID, retry time.Time) error {
	return tx.exec(`UPDATE outbox SET tries = tries + 1, retry_at = $2 WHERE user_id = $1`, int64(user), retry.UnixMilli())
}

// Undelivered lists the users of a channel with replies that were queued before the given time and are due.
func (r Reader) Undelivered(channel string, before, now time.Time) ([]UserID, error) {
	return collect(r, column[UserID], `SELECT DISTINCT user_id FROM outbox WHERE queued_at <= $2 AND retry_at <= $3
		AND (SELECT address FROM users WHERE users.id = user_id) LIKE $1`, channel+":%", before.UnixMilli(), now.UnixMilli())
}
