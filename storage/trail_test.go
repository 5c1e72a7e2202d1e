package storage_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"valet/storage"
)

func TestEveryFilterOfTheAuditFindsItsEntries(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
	users := []storage.UserID{r.user("console:alice"), r.user("console:bob"), 0}
	servers, outcomes := []string{"crm", "wiki"}, []string{"returned", "error", "failed"}
	kinds := []string{"call", "sign_in", "admin"}
	some := func(all []string) (picked []string) {
		for range random.IntN(3) {
			picked = append(picked, all[random.IntN(len(all))])
		}
		return picked
	}
	entries := make([]storage.AuditEntry, 300)
	r.write(func(tx *storage.Tx) (err error) {
		for i := 0; i < len(entries) && err == nil; i++ {
			entries[i] = storage.AuditEntry{
				User: users[random.IntN(3)], Address: "console:alice", At: now, Server: servers[random.IntN(2)],
				Kind: storage.AuditKind(kinds[random.IntN(3)]), Outcome: outcomes[random.IntN(3)],
			}
			err = tx.AddAudit(entries[i])
		}
		return err
	})
	for range 100 {
		q := storage.AuditQuery{Kinds: some(kinds), Outcomes: some(outcomes), Limit: 1 + random.IntN(40)}
		q.Server = []string{"", "crm"}[random.IntN(2)]
		q.Person = []storage.User{{}, {ID: users[0], Address: "console:alice"}}[random.IntN(2)]
		var got, want []int64
		for i, e := range slices.Backward(entries) {
			if (q.Person.ID == 0 || e.User != users[1]) && (q.Server == "" || q.Server == e.Server) &&
				(q.Kinds == nil || slices.Contains(q.Kinds, string(e.Kind))) &&
				(q.Outcomes == nil || slices.Contains(q.Outcomes, e.Outcome)) {
				want = append(want, int64(i+1))
			}
		}
		for page := must(r.read().AuditTrail(q)); len(page) > 0; page = must(r.read().AuditTrail(q)) {
			for _, row := range page {
				got, q.Before = append(got, row.ID), row.ID
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+v finds %v, want %v", q, got, want)
		}
	}
}

// A plan that scans or sorts would cost more with more rows.
func TestTheDashboardsQueriesReadRangesOfIndexes(t *testing.T) {
	r := sqliteRig(t).addSpecimen()
	wantIndex := func(index string, read func(storage.Reader)) {
		t.Helper()
		ofFormerUsers := func(plan string) bool { return strings.Contains(plan, "former_users_alias") } // A handful.
		plans := strings.Join(slices.DeleteFunc(r.Plans(t.Context(), read), ofFormerUsers), "\n")
		plans = strings.ReplaceAll(plans, "SCAN own_rules", "") // At most two, which an index has found.
		if !strings.Contains(plans, index) || strings.Contains(plans, "ORDER BY") || strings.Contains(plans, "SCAN") {
			t.Errorf("want %s, and no scan or sort, in:\n%s", index, plans)
		}
	}
	failed, signIns, person := []string{"error", "failed"}, []string{"sign_in"}, storage.User{ID: alice}
	for index, q := range map[string]storage.AuditQuery{
		"audit USING INTEGER PRIMARY KEY": {}, "audit_server (": {Server: "crm"}, "audit_user (": {Person: person},
		"audit_user_server (":    {Person: person, Server: "crm"},
		"audit_address (":        {Person: storage.User{Address: "console:bob"}, Server: "crm", Kinds: signIns},
		"audit_outcome (":        {Outcomes: failed},
		"audit_server_outcome (": {Outcomes: failed, Server: "crm"},
		"audit_user_outcome (":   {Outcomes: failed, Server: "crm", Person: person},
		"audit_kind (":           {Kinds: signIns},
		"audit_server_kind (":    {Kinds: signIns, Server: "crm"},
		"audit_user_kind (":      {Kinds: signIns, Server: "crm", Person: person},
	} {
		q.Limit = 9
		for _, part := range []string{index, "id<?)"} { // From the cursor on, or an export would be quadratic.
			wantIndex(part, func(read storage.Reader) { must(read.AuditTrail(q)) })
		}
	}
	const directory = "directory USING PRIMARY KEY ((term,address)>(?,?) AND term<?)"
	wantIndex(directory, func(read storage.Reader) { _, _, _ = read.SearchPeople("0001", 9) })
	wantIndex(directory, func(read storage.Reader) { _, _, _ = read.PeopleByName("", 9) })
	wantIndex("users USING INTEGER PRIMARY KEY", func(read storage.Reader) { must(read.NewestUsers(0, 9)) })
	wantIndex("audit_user_server (", func(read storage.Reader) { must(read.ConnectionSummaries(alice)) })
	wantIndex("activity USING PRIMARY KEY", func(read storage.Reader) { must(read.Activity(now, now.Add(time.Hour))) })
}

func TestActivityAddsUpAndIsPruned(t *testing.T) {
	r := newRig(t)
	old, recent := storage.Tally{Minute: now.Add(-2 * day).UnixMilli()}, storage.Tally{Minute: now.UnixMilli()}
	for range 2 {
		r.write(func(tx *storage.Tx) error { return tx.AddActivity(map[storage.Tally]int{old: 1, recent: 2}) })
	}
	check(t, r.Prune(t.Context(), now.Add(day), storage.Retention{}))
	equal(t, must(r.read().Activity(time.Time{}, now.Add(day))), map[storage.Tally]int{recent: 4})
}
