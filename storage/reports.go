package storage

import (
	"cmp"
	"database/sql"
	"math"
	"slices"
	"strconv"
	"strings"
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

// Totals counts the users, the messages that await an answer and the replies that await delivery.
func (r Reader) Totals() (users, inbox, outbox Count, err error) {
	if users, err = r.count(`users WHERE address IS NOT NULL`); err != nil {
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
		if totals[last], err = r.count(`connections WHERE server = $1`, last); err != nil {
			return nil, err
		}
	}
}

// ConnectedUsers returns the owners of up to limit of a server's connections.
func (r Reader) ConnectedUsers(server string, limit int) ([]UserID, error) {
	return collect(r, column[UserID], `SELECT user_id FROM connections WHERE server = $1 LIMIT $2`, server, limit)
}

// AuditQuery selects audit entries. Each field but Limit selects all if it is zero.
type AuditQuery struct {
	Person   User // The entries of this id, and those on this address or alias and its former users.
	Server   string
	Kinds    []string
	Outcomes []string
	Since    time.Time // Included.
	Until    time.Time // Not included.
	Before   int64     // An AuditRow's ID.
	Limit    int
}

// AuditRow is an audit entry with its user's address, and their name: the admin's for them, or else their own.
type AuditRow struct {
	AuditEntry
	ID     int64
	Name   string
	Former bool // The caller has been deleted or locked since, and the address may be someone else's now.
}

// AuditTrail returns a page of audit entries, newest first.
func (r Reader) AuditTrail(q AuditQuery) ([]AuditRow, error) {
	if q.Person == (User{}) {
		return r.auditPage(q, `TRUE`)
	}
	callers, err := collect(r, column[UserID], formerlyAt+` UNION SELECT CAST($3 AS BIGINT)`,
		q.Person.Address, q.Person.Alias, int64(q.Person.ID))
	if err != nil {
		return nil, err
	}
	rows, err := r.auditPage(q, `audit.user_id = 0 AND audit.address <> '' AND audit.address IN ($8, $9)`,
		q.Person.Address, q.Person.Alias)
	if err != nil {
		return nil, err
	}
	for _, caller := range callers { // Given them all at once, SQLite sorts their whole trail for each page.
		if caller == 0 {
			continue
		}
		page, err := r.auditPage(q, `audit.user_id = $8`, int64(caller))
		if err != nil {
			return nil, err
		}
		rows = append(rows, page...)
	}
	slices.SortFunc(rows, func(a, b AuditRow) int { return cmp.Compare(b.ID, a.ID) })
	return rows[:min(len(rows), q.Limit)], nil
}

func (r Reader) auditPage(q AuditQuery, byPerson string, person ...any) ([]AuditRow, error) {
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	filters := []any{cmp.Or(q.Before, math.MaxInt64), q.Server, q.Since.UnixMilli(), until,
		strings.Join(q.Outcomes, ","), strings.Join(q.Kinds, ","), q.Limit}
	return collect(r, func(row scanner) (a AuditRow, err error) {
		err = row.Scan(&a.ID, &a.Kind, &a.User, timeColumn{&a.At}, &a.Server, &a.Account, &a.Tool, &a.Origin,
			&a.Approval, &a.Outcome, &a.Detail, &a.Address, &a.Name, &a.Former)
		return a, err
	}, `SELECT audit.id, kind, audit.user_id, called_at, server, account, tool, origin, approval, outcome, detail,
			COALESCE(users.alias, users.address, former.alias, former.address, audit.address),
			COALESCE(NULLIF(`+givenName+`, ''), users.name, ''), audit.user_id <> 0 AND users.address IS NULL
		FROM audit LEFT JOIN users ON users.id = audit.user_id
			LEFT JOIN former_users former ON former.user_id = audit.user_id
		WHERE `+byPerson+` AND audit.id < $1 AND $2 IN ('', server) AND called_at >= $3 AND called_at < $4
			AND ($5 = '' OR ',' || $5 || ',' LIKE '%,' || outcome || ',%')
			AND ($6 = '' OR ',' || $6 || ',' LIKE '%,' || kind || ',%')
		ORDER BY audit.id DESC LIMIT $7`, append(filters, person...)...)
}
