package storage

import "time"

// ScheduleKind says what a Schedule does when it is due.
type ScheduleKind string

// The kinds.
const (
	Repeat   ScheduleKind = ""         // Runs a request, and shows the result.
	Reminder ScheduleKind = "reminder" // Says the user's own words.
	Watch    ScheduleKind = "watch"    // Runs a request, and shows what is new in the result.
)

// Schedule is something that a user wants done at certain times.
type Schedule struct {
	Ref       string
	User      UserID
	Kind      ScheduleKind
	DueAt     time.Time // Zero while it is paused.
	CreatedAt time.Time
	Body      []byte // Nil if it does not open: one damaged row must not stop every schedule.
}

const selectSchedules = `SELECT ref, user_id, kind, due_at, created_at, sealed FROM schedules `

func (r Reader) scanSchedule(row scanner) (s Schedule, err error) {
	err = row.Scan(&s.Ref, &s.User, &s.Kind, timeColumn{&s.DueAt}, timeColumn{&s.CreatedAt}, &s.Body)
	if err != nil {
		return s, err
	}
	s.Body, _ = r.unseal(place("schedules", s.User.String(), s.Ref), s.Body)
	return s, nil
}

// Schedules returns a user's schedules, oldest first.
func (r Reader) Schedules(user UserID) ([]Schedule, error) {
	return collect(r, r.scanSchedule, selectSchedules+`WHERE user_id = $1 ORDER BY created_at, ref`, int64(user))
}

// AnyScheduleDue spares an idle sweep its transaction.
func (r Reader) AnyScheduleDue(now time.Time) (bool, error) {
	return column[bool](r.row(`SELECT EXISTS (SELECT 1 FROM schedules WHERE due_at <= $1)`, now.UnixMilli()))
}

// ClaimSchedules returns due schedules of one kind that no other transaction has claimed.
// The caller moves each one's time on before it commits.
func (tx *Tx) ClaimSchedules(kind ScheduleKind, now time.Time, limit int) ([]Schedule, error) {
	const due = selectSchedules + `WHERE kind = $1 AND due_at <= $2 ORDER BY due_at LIMIT $3` + skipLocked
	return collect(tx.Reader, tx.scanSchedule, due, string(kind), now.UnixMilli(), limit)
}

// PutSchedule adds or changes a schedule.
func (tx *Tx) PutSchedule(s Schedule) error {
	return tx.exec(`INSERT INTO schedules (ref, user_id, kind, due_at, created_at, sealed)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (ref) DO UPDATE SET user_id = excluded.user_id, due_at = excluded.due_at, sealed = excluded.sealed`,
		s.Ref, int64(s.User), string(s.Kind), millis(s.DueAt), millis(s.CreatedAt),
		tx.seal(place("schedules", s.User.String(), s.Ref), s.Body))
}

// DeleteSchedule removes a schedule.
func (tx *Tx) DeleteSchedule(ref string) error {
	return tx.exec(`DELETE FROM schedules WHERE ref = $1`, ref)
}
