package storage

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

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
func (r Reader) AuditTrail(q AuditQuery) (rows []AuditRow, err error) {
	ranges, err := r.auditRanges(q)
	if err != nil {
		return nil, err
	}
	var floor int64                 // No older entry can be on the page.
	for _, within := range ranges { // Given them all at once, SQLite sorts all of their entries for each page.
		page, err := r.auditPage(q, within, floor)
		if err != nil {
			return nil, err
		}
		rows = append(rows, page...)
		slices.SortFunc(rows, func(a, b AuditRow) int { return cmp.Compare(b.ID, a.ID) })
		if len(rows) >= q.Limit {
			rows, floor = rows[:q.Limit], rows[q.Limit-1].ID
		}
	}
	return rows, nil
}

// auditRange is a condition whose entries one index has in the order of their ids.
type auditRange struct {
	index     string // What follows "audit" in its name.
	condition string
	args      []any
}

// and adds the next part of the index's name, and its condition, which has ? for its argument.
func (a auditRange) and(part, condition string, arg any) auditRange {
	const pageParameters = 8
	parameter := "$" + strconv.Itoa(pageParameters+len(a.args)+1)
	condition = " AND " + strings.Replace(condition, "?", parameter, 1)
	return auditRange{a.index + "_" + part, a.condition + condition, append(slices.Clip(a.args), arg)}
}

// auditRanges returns ranges that hold all of a query's entries, each once, and few others.
func (r Reader) auditRanges(q AuditQuery) (ranges []auditRange, err error) {
	wholes := []auditRange{{}}
	if q.Person != (User{}) {
		callers, err := collect(r, column[UserID], formerlyAt+` UNION SELECT CAST($3 AS BIGINT)`,
			q.Person.Address, q.Person.Alias, int64(q.Person.ID))
		if err != nil {
			return nil, err
		}
		wholes = nil
		for _, caller := range callers {
			if caller != 0 {
				wholes = append(wholes, auditRange{}.and("user", `audit.user_id = ?`, int64(caller)))
			}
		}
		for _, address := range []string{q.Person.Address, q.Person.Alias} {
			if address != "" {
				const concerns = `audit.address <> '' AND audit.address = ?`
				ranges = append(ranges, auditRange{}.and("address", concerns, address))
			}
		}
	}
	// These indexes leave out the commonest value, and serve only a query that does too.
	var part, split string
	var values []string
	if len(q.Outcomes) > 0 && !slices.Contains(q.Outcomes, "returned") {
		part, split, values = "outcome", `outcome <> 'returned' AND outcome = ?`, q.Outcomes
	} else if len(q.Kinds) > 0 && !slices.Contains(q.Kinds, string(AuditCall)) {
		part, split, values = "kind", `kind <> 'call' AND kind = ?`, q.Kinds
	}
	for _, whole := range wholes {
		if q.Server != "" && (q.Person == User{} || split == "") {
			whole = whole.and("server", `server = ?`, q.Server)
		}
		if split == "" {
			ranges = append(ranges, whole)
		}
		for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
			ranges = append(ranges, whole.and(part, split, value))
		}
	}
	return ranges, nil
}

func (r Reader) auditPage(q AuditQuery, within auditRange, floor int64) ([]AuditRow, error) {
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	table := "audit"
	if within.index != "" {
		table += indexedBy("audit" + within.index)
	}
	filters := []any{cmp.Or(q.Before, math.MaxInt64), q.Server, q.Since.UnixMilli(), until,
		strings.Join(q.Outcomes, ","), strings.Join(q.Kinds, ","), q.Limit, floor}
	return collect(r, func(row scanner) (a AuditRow, err error) {
		var sealed []byte
		err = row.Scan(&a.ID, &a.Kind, &a.User, timeColumn{&a.At}, &a.Server, &sealed, &a.Tool, &a.Origin,
			&a.Approval, &a.Outcome, &a.Detail, &a.Address, &a.Name, &a.Former)
		account, resource := r.unsealPair(a.place(), sealed)
		a.Account, a.Tool = account, cmp.Or(resource, a.Tool)
		return a, err
	}, `SELECT audit.id, kind, audit.user_id, called_at, server, sealed, tool, origin, approval, outcome, detail,
			COALESCE(users.alias, users.address, former.alias, former.address, audit.address),
			COALESCE(NULLIF(`+givenName+`, ''), users.name, ''), audit.user_id <> 0 AND users.address IS NULL
		FROM `+table+` LEFT JOIN users ON users.id = audit.user_id
			LEFT JOIN former_users former ON former.user_id = audit.user_id
		WHERE audit.id < $1 AND audit.id > $8`+within.condition+`
			AND $2 IN ('', server) AND called_at >= $3 AND called_at < $4
			AND ($5 = '' OR ',' || $5 || ',' LIKE '%,' || outcome || ',%')
			AND ($6 = '' OR ',' || $6 || ',' LIKE '%,' || kind || ',%')
		ORDER BY audit.id DESC LIMIT $7`, append(filters, within.args...)...)
}
