package admin

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"testing"
	"time"

	"valet/access"
	"valet/conversation"
	"valet/conversation/dispatch"
	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
	"valet/storage/storagetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newService returns a stopped bot that has no way to the network.
func newService(t testing.TB, yaml string) *Service {
	return serviceOn(t, storagetest.Open(t), yaml)
}

func serviceOn(t testing.TB, db *storage.DB, yaml string) *Service {
	settings := must(config.Parse([]byte(yaml)))
	s := &Service{DB: db, Config: func() *config.Config { return settings }, Health: &health.Tracker{}}
	s.Bot = conversation.New(conversation.Options{
		Options: dispatch.Options{DB: s.DB, Config: s.Config, Now: time.Now, Log: slog.New(slog.DiscardHandler)},
		HTTP:    func(string) *http.Client { return nil }, // No test has a session to end.
	})
	t.Cleanup(s.Bot.Close)
	return s
}

func TestPagesOfAnySizeListEveryoneOnce(t *testing.T) {
	s := newService(t, `access: {allow: ["console:listed1", "console:listed2", "console:u000", "console:m1", "console:listed1"]}`)
	var want []string
	storagetest.Write(t, s.DB, func(tx *storage.Tx) (err error) {
		for i := range window + 5 { // More members who have written than one page looks at.
			want = append(want, fmt.Sprintf("console:u%03d", i))
			must(tx.AddUser(want[i], time.Now()))
			err = errors.Join(err, tx.SetMember(want[i], storage.Member{}))
		}
		return errors.Join(err, tx.SetMember("console:m1", storage.Member{}), tx.SetMember("console:z", storage.Member{}))
	})
	want = append(want, "console:m1", "console:z", "console:listed1", "console:listed2")

	for _, limit := range []int{1, 7, window + 5, MaxPage} {
		if got := pagedThrough(t, s, limit); !slices.Equal(got, want) {
			t.Errorf("pages of %d list %v", limit, got)
		}
	}
}

func pagedThrough(t *testing.T, s *Service, limit int) (addresses []string) {
	for page := (UserPage{}); addresses == nil || page.Next != ""; {
		page = must(s.Users(t.Context(), page.Next, limit))
		if len(page.Users) > limit {
			t.Fatalf("a page of %d holds %d", limit, len(page.Users))
		}
		for _, user := range page.Users {
			addresses = append(addresses, user.Address)
		}
	}
	return addresses
}

// PostgreSQL orders text by its locale, which is seldom the order of Go's bytes.
func TestPagesListEveryoneInWhateverOrderTheDatabaseHasThem(t *testing.T) {
	options := storagetest.Options(t)
	s := serviceOn(t, storagetest.OpenWith(t, options), "servers: {}")
	want := []string{"console:ann", "console:Bob", "console:cy", "console:Di"}
	for _, address := range want {
		storagetest.Write(t, s.DB, func(tx *storage.Tx) error { return tx.SetMember(address, storage.Member{}) })
	}
	pool, dialect := storagetest.SQL(t, options, storage.RecordsFile)
	defer pool.Close()
	collation := map[string]string{"sqlite3": "NOCASE", "postgres": `"und-x-icu"`}[dialect]
	must(pool.Exec(`ALTER TABLE members RENAME TO bytewise;
		CREATE VIEW members AS SELECT address COLLATE ` + collation + ` AS address, servers, role, name FROM bytewise`))

	if got := pagedThrough(t, s, 1); !slices.Equal(got, want) {
		t.Errorf("the pages list %v", got)
	}
}

func TestAuditPagesFollowTheirFilter(t *testing.T) {
	s := newService(t, "")
	users := []storage.UserID{storagetest.AddUser(t, s.DB, "console:a"), storagetest.AddUser(t, s.DB, "console:b")}
	storagetest.Write(t, s.DB, func(tx *storage.Tx) (err error) {
		for i := range 12 {
			entry := storage.AuditEntry{User: users[i%2], At: time.Now(), Server: []string{"x", "y", "y"}[i%3], Tool: fmt.Sprint(i)}
			err = errors.Join(err, tx.AddAudit(entry))
		}
		return err
	})
	filter := AuditFilter{User: "console:a", Server: "Y"}
	first := must(s.Audit(t.Context(), filter, "", 2))
	second := must(s.Audit(t.Context(), filter, first.Next, 2))

	var tools []string
	for _, call := range slices.Concat(first.Calls, second.Calls) {
		tools = append(tools, call.Tool)
	}
	if !slices.Equal(tools, []string{"10", "8", "4", "2"}) || second.Next != "" {
		t.Errorf("the calls are %v, and then %q", tools, second.Next)
	}
}

func TestAuditScopeIncludesItsStartAndNotItsEnd(t *testing.T) {
	s, start := newService(t, ""), time.UnixMilli(1_800_000_000_000)
	user := storagetest.AddUser(t, s.DB, "console:a")
	storagetest.Write(t, s.DB, func(tx *storage.Tx) (err error) {
		for i, outcome := range []string{"error", "error", "unknown", "unknown_status", "applied", "error"} {
			err = errors.Join(err, tx.AddAudit(storage.AuditEntry{
				User: user, At: start.Add(time.Duration(i-1) * time.Millisecond),
				Tool: fmt.Sprint(i), Approval: "user", Outcome: outcome,
			}))
		}
		return errors.Join(err, tx.ForgetUser(user))
	})
	scope := AuditScope{Since: start, Until: start.Add(4 * time.Millisecond)}
	scope.Outcomes = []string{" Error", "unknown_status"}
	calls := must(s.Audit(t.Context(), AuditFilter{AuditScope: scope}, "", 0)).Calls
	if len(calls) != 2 || calls[0].Tool != "3" || calls[1].Tool != "1" {
		t.Errorf("the calls are %v", calls)
	}
	page, err := s.Audit(t.Context(), AuditFilter{"console:a", "other", scope}, "", 0)
	if err != nil || len(page.Calls) > 0 {
		t.Errorf("a former user with no matching call gives %v, %v", page, err)
	}
}

func TestRemovalHoldsUnderBothAddressesUntilOneIsAllowed(t *testing.T) {
	const hidden, number = "whatsapp:900000000001@lid", "whatsapp:+15550100001"
	s := newService(t, `access: {allow: "whatsapp:*"}`)
	var earlier, present storage.User
	storagetest.Write(t, s.DB, func(tx *storage.Tx) error {
		earlier = must(tx.AddUser(hidden, time.Now()))
		earlier.Alias = number
		present = must(tx.Supersede(earlier, time.Now()))
		present.Name = "Alice"
		return tx.DescribeUser(present)
	})
	r := s.DB.Read(t.Context())
	admitted := func(address, alias string) bool {
		return s.Bot.Admits(storage.User{Address: address, Alias: alias, Member: must(r.Member(address, alias))})
	}

	must(s.Remove(t.Context(), "+1 555 010 0001", false))
	if admitted(hidden, "") || admitted(hidden, "whatsapp:+15550100002") || admitted(number, "") {
		t.Error("a removed person gets in under one of their addresses")
	}
	for _, id := range []storage.UserID{earlier.ID, present.ID} {
		if _, err := r.User(id); !errors.Is(err, storage.ErrNotFound) {
			t.Errorf("user %v remains: %v", id, err)
		}
	}
	if users := must(s.Users(t.Context(), "", 0)).Users; len(users) != 2 || users[0].Access != access.Removed || users[0].Name != "" || users[1].Address != "whatsapp:*" {
		t.Errorf("the list is %+v", users)
	}

	must(s.Allow(t.Context(), "+15550100001", Terms{}))
	if !admitted(hidden, number) {
		t.Error("allowing the number did not lift the removal")
	}
}

func TestABareNumberMeansTheCloudAPIWhereThatIsTheOnlyWhatsApp(t *testing.T) {
	s := newService(t, `cloudapi: {phone_number_id: "1", access_token: a, app_secret: b, verify_token: c}`)
	if got := must(s.Allow(t.Context(), "+1 555 010 0001", Terms{})).User.Address; got != "cloudapi:+15550100001" {
		t.Errorf("allowed %s", got)
	}
}

func TestCountingStops(t *testing.T) {
	s := newService(t, "")
	storagetest.Write(t, s.DB, func(tx *storage.Tx) error {
		for i := range storage.MaxCount + 1 {
			must(tx.AddUser(fmt.Sprint("console:", i), time.Now()))
		}
		return nil
	})
	if got := must(s.Status(t.Context())).Users.String(); got != "10000+" {
		t.Errorf("there are %s users", got)
	}
}

func TestOnlySomeoneKnownOrAllowedCanBeRemoved(t *testing.T) {
	s := newService(t, `access: {allow: ["+15550100001", "telegram:*"]}`)
	must(s.Allow(t.Context(), "console:member", Terms{}))
	storagetest.AddUser(t, s.DB, "console:unlisted")
	for _, known := range []string{"+15550100001", "+15550100001", "telegram:7", "console:member", "console:unlisted"} {
		if change, err := s.Remove(t.Context(), known, false); err != nil || change.User.Access != access.Removed {
			t.Errorf("%s: %+v, %v", known, change, err)
		}
	}
	for _, mistyped := range []string{"+15550100010", "console:membr", "id:9"} {
		if _, err := s.Remove(t.Context(), mistyped, true); err == nil {
			t.Errorf("removed %s", mistyped)
		}
	}
	if members := must(s.DB.Read(t.Context()).Members("", 9)); len(members) != 4 {
		t.Errorf("the members are %+v", members)
	}
}

func TestWritesOutlastEveryHolderOfANumberUntilErased(t *testing.T) {
	const number = "whatsapp:+15550100001"
	s, now := newService(t, ""), time.Now()
	storagetest.Write(t, s.DB, func(tx *storage.Tx) error {
		enrol := func() storage.User {
			user := must(tx.AddUser("whatsapp:900000000001@lid", now))
			user.Alias = number
			return must(user, tx.DescribeUser(user))
		}
		use := func(user storage.User, tool string) error {
			return errors.Join(tx.AddAudit(storage.AuditEntry{User: user.ID, At: now, Tool: "read"}),
				tx.AddAudit(storage.AuditEntry{User: user.ID, At: now, Tool: tool, Approval: "user"}))
		}
		first := enrol()
		err := errors.Join(use(first, "forgot"), tx.ForgetUser(first.ID), tx.DropForgotten(first.ID))
		second := enrol()
		return errors.Join(err, use(second, "locked"), use(must(tx.Supersede(second, now)), "present"),
			use(must(tx.AddUser("console:other", now)), "other"))
	})
	want := func(person string, want ...string) {
		t.Helper()
		var got []string
		for _, call := range must(s.Audit(t.Context(), AuditFilter{User: person}, "", 0)).Calls {
			got = append(got, fmt.Sprint(call.Tool, " ", call.Former, " ", call.Address == number))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q called %q, want %q", person, got, want)
		}
	}
	want(number, "present false true", "read false true", "locked true true", "read true true", "forgot true true")
	want("id:1", "forgot true true")
	want("id:3", "present false true", "read false true")

	if !must(s.Remove(t.Context(), number, false)).WritesKept {
		t.Error("the removal does not say that writes are kept")
	}
	want(number, "remove true true", "present true true", "locked true true", "forgot true true")
	if must(s.Remove(t.Context(), number, true)).WritesKept {
		t.Error("the erasure says that writes are kept")
	}
	want("", "remove false false", "other false false", "read false false")
}
