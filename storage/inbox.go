package storage

import (
	"fmt"
	"slices"
	"time"

	"valet/internal/budget"
)

// Item is a message or an event that awaits its turn.
type Item struct {
	ID         int64 // Its place in the queue.
	User       UserID
	Ref        string // Random; also names its turn in the log.
	Kind       string
	Lane       Lane
	Question   string // The question that the user had been sent when they wrote it.
	Tries      int    // How often its turn has been found unfinished.
	ReceivedAt time.Time
	Body       []byte
	Unread     int64 // The size of a large body that has been left out, for ReadItem to fetch.
}

// Lane says how an item relates to the turns ahead of it.
type Lane int

// The lanes. Their numbers are stored.
const (
	InOrder   Lane = iota // It waits for them.
	Overtake              // It is worked on at once, and then becomes an item that waits.
	Interrupt             // It cancels them, and waits.
	Begun                 // Its turn has committed part of its work, so it goes before them.
)

// The kinds of item that the store itself makes.
const (
	RestoredItem = "restored" // A restore has voided what the user had open.
	DamagedItem  = "damaged"  // It could not be read.
)

// MarkSeen records a network's message id, and reports whether it is new.
func (tx *Tx) MarkSeen(user UserID, messageID string, now time.Time) (bool, error) {
	added, err := tx.affected(`INSERT INTO seen (user_id, message_id, received_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		int64(user), messageID, now.UnixMilli())
	return added == 1, err
}

// AddItem puts an item at the end of its user's inbox.
func (tx *Tx) AddItem(item Item) error {
	ref := NewRef()
	return tx.exec(`INSERT INTO inbox (user_id, ref, kind, lane, question, received_at, sealed) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		int64(item.User), ref, item.Kind, int64(item.Lane), item.Question, item.ReceivedAt.UnixMilli(),
		tx.seal(place("inbox", item.User.String(), ref), item.Body))
}

// smallBody selects a queue's sealed column, unless it is large enough to need a share of the budget, and else its size.
var smallBody = fmt.Sprintf(`CASE WHEN length(sealed) <= %[1]d THEN sealed END,
	CASE WHEN length(sealed) <= %[1]d THEN 0 ELSE length(sealed) END`, budget.Small)

var selectInbox = `SELECT id, ref, kind, lane, question, tries, received_at, ` + smallBody +
	` FROM inbox WHERE user_id = $1 ORDER BY id`

// Inbox returns a user's items in order, without their large bodies.
func (r Reader) Inbox(user UserID) ([]Item, error) {
	items, err := collect(r, func(row scanner) (item Item, err error) {
		item.User = user
		if err := row.Scan(&item.ID, &item.Ref, &item.Kind, &item.Lane, &item.Question, &item.Tries,
			timeColumn{&item.ReceivedAt}, &item.Body, &item.Unread); err != nil || item.Unread > 0 {
			return item, err
		}
		return r.openItem(item, item.Body), nil
	}, selectInbox, int64(user))
	if i := slices.IndexFunc(items, func(item Item) bool { return item.Lane == Begun }); i > 0 {
		items = slices.Concat(items[i:i+1], items[:i], items[i+1:])
	}
	return items, err
}

// ReadItem returns an item with its body. It fails with ErrNotFound if the item has been dealt with.
func (r Reader) ReadItem(item Item) (Item, error) {
	sealed, err := column[[]byte](r.row(`SELECT sealed FROM inbox WHERE id = $1 AND ref = $2`, item.ID, item.Ref))
	if err != nil {
		return item, err
	}
	return r.openItem(item, sealed), nil
}

func (r Reader) openItem(item Item, sealed []byte) Item {
	body, err := r.unseal(place("inbox", item.User.String(), item.Ref), sealed)
	if err != nil {
		item.Kind = DamagedItem // An error would block the items behind it for good.
	}
	item.Body, item.Unread = body, 0
	return item
}

// KeepFirst keeps an item at the head of its inbox. On PostgreSQL, one with an earlier place may yet commit.
func (tx *Tx) KeepFirst(item Item) error {
	if !tx.db.Shared() {
		return nil
	}
	return tx.exec(`UPDATE inbox SET lane = $3 WHERE id = $1 AND ref = $2`, item.ID, item.Ref, int64(Begun))
}

// InboxSize counts a user's items.
func (r Reader) InboxSize(user UserID) (int, error) {
	return column[int](r.row(`SELECT count(*) FROM inbox WHERE user_id = $1`, int64(user)))
}

// CountItems counts everyone's items of a kind that were queued after a time, but for the one with the given Ref.
func (r Reader) CountItems(kind string, after time.Time, except string) (int, error) {
	return column[int](r.row(`SELECT count(*) FROM inbox WHERE kind = $1 AND received_at > $2 AND ref <> $3`,
		kind, after.UnixMilli(), except))
}

// ReplaceItem erases an item and gives its place to one of another kind, which waits in order.
// It fails with ErrNotFound if the item has been dealt with.
func (tx *Tx) ReplaceItem(item Item, kind string, body []byte) error {
	ref := NewRef()
	return tx.mustAffect(`UPDATE inbox SET ref = $3, kind = $4, lane = 0, tries = 0, sealed = $5 WHERE id = $1 AND ref = $2`,
		item.ID, item.Ref, ref, kind, tx.seal(place("inbox", item.User.String(), ref), body))
}

// ConsumeItem removes an item. It fails with ErrNotFound if the item has been dealt with.
func (tx *Tx) ConsumeItem(item Item) error {
	return tx.mustAffect(`DELETE FROM inbox WHERE id = $1 AND ref = $2`, item.ID, item.Ref)
}

// ItemQuestion returns the question that an item may answer now, and whether that is still being sent.
func (r Reader) ItemQuestion(item Item) (question string, sending bool, err error) {
	err = r.row(`SELECT question, EXISTS (SELECT 1 FROM outbox WHERE outbox.user_id = inbox.user_id AND outbox.ref = inbox.question)
		FROM inbox WHERE id = $1`, item.ID).Scan(&question, &sending)
	return question, sending, err
}

// ClearItemQuestions records that the messages received so far cannot be answers to a question.
func (tx *Tx) ClearItemQuestions(user UserID, question string) error {
	return tx.exec(`UPDATE inbox SET question = '' WHERE user_id = $1 AND question = $2`, int64(user), question)
}

// CountTry records that an item's turn was found unfinished.
func (tx *Tx) CountTry(item Item) error {
	return tx.exec(`UPDATE inbox SET tries = tries + 1 WHERE id = $1 AND ref = $2`, item.ID, item.Ref)
}

// UnleasedInboxes lists the users with items that arrived before the given time and on whom
// no replica holds the lease named by prefix and their id.
func (r Reader) UnleasedInboxes(leasePrefix string, before time.Time) ([]UserID, error) {
	return collect(r, column[UserID], `SELECT DISTINCT user_id FROM inbox WHERE received_at <= $2
		AND NOT EXISTS (SELECT 1 FROM leases WHERE name = $1 || CAST(user_id AS TEXT))`, leasePrefix, before.UnixMilli())
}
