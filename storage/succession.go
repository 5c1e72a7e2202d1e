package storage

import (
	"errors"
	"math"
	"time"
)

// Supersede locks a user whose address may have changed hands, and returns a new user at that address.
// The locked user keeps every record, but no message reaches them and no reply leaves them.
func (tx *Tx) Supersede(old User, now time.Time) (User, error) {
	if err := tx.keepAddress(old.ID); err != nil {
		return User{}, err
	}
	if err := tx.mustAffect(`UPDATE users SET address = NULL, alias = NULL, changed_at = $2 WHERE id = $1 AND address IS NOT NULL`,
		int64(old.ID), millis(now)); err != nil {
		return User{}, err
	}
	successor, err := tx.AddUser(old.Address, now)
	if err != nil {
		return User{}, err
	}
	successor.Alias, successor.Member, successor.Owner = old.Alias, old.Member, old.Owner
	if err := tx.DescribeUser(successor); err != nil {
		return User{}, err
	}
	if err := tx.MarkNewHolder(successor, old.ID); err != nil {
		return User{}, err
	}
	// Otherwise a redelivered message of the old holder would run again.
	if err := tx.exec(`UPDATE seen SET user_id = $2 WHERE user_id = $1`, int64(old.ID), int64(successor.ID)); err != nil {
		return User{}, err
	}
	return successor, tx.exec(`UPDATE users SET successor_id = $2 WHERE id = $1 OR successor_id = $1`, int64(old.ID), int64(successor.ID))
}

// Predecessors lists the locked users who had this user's address.
func (r Reader) Predecessors(user UserID) ([]UserID, error) {
	return collect(r, column[UserID], `SELECT id FROM users WHERE successor_id = $1 ORDER BY id`, int64(user))
}

// Inherit hands a locked user's documents, schedules, audit trail and queued replies to the successor
// who has proved to be the same person, and deletes the locked user. Open questions lapse.
func (tx *Tx) Inherit(from, to UserID, now time.Time) error {
	if err := tx.PutDocument(from, StateDocument, nil, time.Time{}); err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM documents WHERE user_id = $2 AND name IN (SELECT name FROM documents WHERE user_id = $1)`,
		int64(from), int64(to)); err != nil {
		return err
	}
	for _, t := range tables {
		if t.inherited == "" {
			continue
		}
		if err := tx.reassign(t.name, t.inherited, from, to); err != nil {
			return err
		}
	}
	held, err := tx.Outbox(from, math.MaxInt32)
	if err != nil {
		return err
	}
	for _, reply := range held { // Anew, so that they go behind what is being sent.
		body, err := tx.ReadOutgoing(from, reply)
		if err := errors.Join(err, tx.AddOutgoing(to, reply.Ref, body, now)); err != nil {
			return err
		}
	}
	for _, table := range []string{"audit", "model_usage"} {
		if err := tx.exec(`UPDATE `+table+` SET user_id = $2 WHERE user_id = $1`, int64(from), int64(to)); err != nil {
			return err
		}
	}
	return tx.DeleteUser(from)
}

// reassign moves a user's rows to another, sealing each for its new place.
func (tx *Tx) reassign(table, keyColumn string, from, to UserID) error {
	type row struct {
		key    string
		sealed []byte
	}
	rows, err := collect(tx.Reader, func(s scanner) (r row, err error) {
		err = s.Scan(&r.key, &r.sealed)
		return r, err
	}, `SELECT `+keyColumn+`, sealed FROM `+table+` WHERE user_id = $1`, int64(from))
	if err != nil {
		return err
	}
	for _, r := range rows {
		plain, err := tx.unseal(place(table, from.String(), r.key), r.sealed)
		if err != nil { // A damaged row goes with the locked user.
			continue
		}
		if err := tx.exec(`UPDATE `+table+` SET user_id = $2, sealed = $4 WHERE user_id = $1 AND `+keyColumn+` = $3`,
			int64(from), int64(to), r.key, tx.seal(place(table, to.String(), r.key), plain)); err != nil {
			return err
		}
	}
	return nil
}
