package storage

import (
	"database/sql"
	"regexp"
	"strings"
	"testing"
)

// explaining is a session that also notes how SQLite would run each query of the audit.
type explaining struct {
	session
	plans *[]string
}

func (e explaining) query(read func(*sql.Rows) error, query string, args ...any) error {
	if strings.Contains(query, "FROM audit") {
		steps, err := collect(Reader{newDB(Options{}), e.session}, func(row scanner) (step string, err error) {
			err = row.Scan(new(int), new(int), new(int), &step)
			return step, err
		}, "EXPLAIN QUERY PLAN "+query, args...)
		if err != nil {
			return err
		}
		*e.plans = append(*e.plans, strings.Join(steps, "\n"))
	}
	return e.session.query(read, query, args...)
}

// A page that sorted a person's whole trail, or began at its start, would make their export quadratic.
func TestAPageOfOnePersonsAuditStartsAtItsCursorAndSortsNothing(t *testing.T) {
	db, err := Open(t.Context(), Options{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var plans []string
	r := db.Read(t.Context())
	r.session = explaining{r.session, &plans}
	_, err = r.AuditTrail(AuditQuery{Person: User{ID: 1, Address: "console:a"}, Before: 5000, Limit: 1000})
	if err != nil || len(plans) == 0 {
		t.Fatalf("%d queries, %v", len(plans), err)
	}
	fromCursor := regexp.MustCompile(`SEARCH audit USING .*\(user_id=\? AND (row)?id<\?\)`)
	for _, plan := range plans {
		if !fromCursor.MatchString(plan) || strings.Contains(plan, "FOR ORDER BY") {
			t.Errorf("the plan is:\n%s", plan)
		}
	}
}
