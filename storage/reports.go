package storage

import (
	"database/sql"
	"fmt"
	"strconv"
	"time"
)

// MaxCount is where counting stops, so that a report costs the same however many users there are.
const MaxCount = 10_000

// Count is a number of records. More means that counting stopped at N.
type Count struct {
	N    int  `json:"n"`
	More bool `json:"more,omitempty"`
}

func (c Count) String() string {
	if c.More {
		return strconv.Itoa(c.N) + "+"
	}
	return strconv.Itoa(c.N)
}

func (r Reader) count(rows string, args ...any) (Count, error) {
	n, err := column[int](r.row(`SELECT count(*) FROM (SELECT 1 FROM `+rows+` LIMIT `+strconv.Itoa(MaxCount+1)+`) AS counted`, args...))
	return Count{min(n, MaxCount), n > MaxCount}, err
}

// A count of largeCount or more is reused for countLife, since it would be most of a report's cost.
const (
	largeCount = 1000
	countLife  = time.Minute
)

type heldCount struct {
	Count
	at time.Time
}

// countOrRecall is count, for rows that come and go slowly.
func (r Reader) countOrRecall(rows string, args ...any) (Count, error) {
	key := fmt.Sprint(rows, args)
	if held, ok := r.db.counts.Load(key); ok && time.Since(held.(heldCount).at) < countLife {
		return held.(heldCount).Count, nil
	}
	count, err := r.count(rows, args...)
	if count.N >= largeCount {
		r.db.counts.Store(key, heldCount{count, time.Now()})
	}
	return count, err
}

// Totals counts the users, the messages that await an answer and the replies that await delivery.
func (r Reader) Totals() (users, inbox, outbox Count, err error) {
	if users, err = r.countOrRecall(`users WHERE address IS NOT NULL`); err != nil {
		return users, inbox, outbox, err
	}
	if inbox, err = r.count(`inbox`); err != nil {
		return users, inbox, outbox, err
	}
	outbox, err = r.count(`outbox`)
	return users, inbox, outbox, err
}

// ConnectionTotals counts the connections of each server that has any.
func (r Reader) ConnectionTotals() (map[string]Count, error) {
	totals := map[string]Count{}
	for last := ""; ; {
		next, err := column[sql.NullString](r.row(`SELECT min(server) FROM connections WHERE server > $1`, last))
		if err != nil || !next.Valid {
			return totals, err
		}
		last = next.String
		if totals[last], err = r.countOrRecall(`connections WHERE server = $1`, last); err != nil {
			return nil, err
		}
	}
}

// ConnectedUsers returns the owners of up to limit of a server's connections.
func (r Reader) ConnectedUsers(server string, limit int) ([]UserID, error) {
	return collect(r, column[UserID], `SELECT user_id FROM connections WHERE server = $1 LIMIT $2`, server, limit)
}
