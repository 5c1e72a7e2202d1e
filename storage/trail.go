package storage

import (
	"cmp"
	"fmt"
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
	for _, within := range ranges { // Given them all at once, SQLite sorts all of their entries for each page.
		page, err := r.auditPage(q, within)
		if err != nil {
			return nil, err
		}
		rows = append(rows, page...)
	}
	slices.SortFunc(rows, func(a, b AuditRow) int { return cmp.Compare(b.ID, a.ID) })
	return rows[:min(len(rows), q.Limit)], nil
}

// auditRange is the entries with certain values in the leading columns of an index, whose last column is the id.
type auditRange struct {
	columns []string
	values  []any
}

func (a auditRange) and(column string, value any) auditRange {
	return auditRange{append(slices.Clip(a.columns), column), append(slices.Clip(a.values), value)}
}

// unindexed has the commonest value of some columns. Their indexes leave it out, and serve only a query that does too.
var unindexed = map[string]string{"address": "", "kind": string(AuditCall), "outcome": "returned"}

// sql selects the range's entries up to the id $1, newest first. Its values are the parameters from $first on.
//
// Given "server = $7 ORDER BY id", PostgreSQL may read all entries by id in the hope of early matches. So it gets the
// last column as a range and as part of the order, which only an index on that can serve. With < in place of
// <= it would expect no rows, and take any such index. SQLite needs the equality.
func (a auditRange) sql(first int) (index, where, order string) {
	if len(a.columns) == 0 {
		return "", `audit.id <= $1`, `audit.id DESC`
	}
	var last, equal string
	for i, column := range a.columns {
		index, where = index+"_"+strings.TrimSuffix(column, "_id"), where+equal
		if value, partial := unindexed[column]; partial {
			where += fmt.Sprintf(`audit.%s <> '%s' AND `, column, value)
		}
		last, equal = "audit."+column, fmt.Sprintf(`audit.%s = $%d AND `, column, first+i)
	}
	where += onlySQLite(equal+`audit.id <= $1 AND`) +
		fmt.Sprintf(`%[1]s >= $%[2]d AND (%[1]s, audit.id) <= ($%[2]d, $1)`, last, first+len(a.columns)-1)
	return indexedBy("audit" + index), where, last + ` DESC, audit.id DESC`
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
				wholes = append(wholes, auditRange{}.and("user_id", int64(caller)))
			}
		}
		for _, address := range []string{q.Person.Address, q.Person.Alias} {
			if address != "" {
				ranges = append(ranges, auditRange{}.and("address", address))
			}
		}
	}
	var split string
	var values []string
	if len(q.Outcomes) > 0 && !slices.Contains(q.Outcomes, unindexed["outcome"]) {
		split, values = "outcome", q.Outcomes
	} else if len(q.Kinds) > 0 && !slices.Contains(q.Kinds, unindexed["kind"]) {
		split, values = "kind", q.Kinds
	}
	for _, whole := range wholes {
		if q.Server != "" && (q.Person == User{} || split == "") {
			whole = whole.and("server", q.Server)
		}
		if split == "" {
			ranges = append(ranges, whole)
		}
		for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
			ranges = append(ranges, whole.and(split, value))
		}
	}
	return ranges, nil
}

// auditPage hides its filters in COALESCE. PostgreSQL would expect hardly a row to pass them, and sort the whole range.
// With the limit as a parameter it would expect a tenth of the range, and plan every page anew.
func (r Reader) auditPage(q AuditQuery, within auditRange) ([]AuditRow, error) {
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	filters := []any{cmp.Or(q.Before, math.MaxInt64) - 1, q.Server, q.Since.UnixMilli(), until,
		strings.Join(q.Outcomes, ","), strings.Join(q.Kinds, ",")}
	index, where, order := within.sql(len(filters) + 1)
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
		FROM audit`+index+` LEFT JOIN users ON users.id = audit.user_id
			LEFT JOIN former_users former ON former.user_id = audit.user_id
		WHERE `+where+` AND COALESCE($2 IN ('', server) AND called_at >= $3 AND called_at < $4
			AND ($5 = '' OR ',' || $5 || ',' LIKE '%,' || outcome || ',%')
			AND ($6 = '' OR ',' || $6 || ',' LIKE '%,' || kind || ',%'), FALSE)
		ORDER BY `+order+` LIMIT `+strconv.Itoa(q.Limit), append(filters, within.values...)...)
}
