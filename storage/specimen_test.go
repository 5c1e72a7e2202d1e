package storage_test

import (
	"errors"
	"time"

	"valet/internal/kv"
	"valet/storage"
)

// The specimen is one of every record. Format, rotation, restore and move tests all start from it.
const (
	alice storage.UserID = 1
	// private is in every value that must be sealed.
	private = "private-"
)

var (
	aliceUser = storage.User{ID: alice, Address: "whatsapp:900001@lid", Alias: "whatsapp:+15550100001", Name: "Alice", Identity: "fingerprint",
		Owner: true, Question: "Q1", AskedAt: now, ChangedAt: now, Member: &storage.Member{Servers: []string{"crm", "video"}}}
	aliceItem = storage.Item{ID: 1, User: alice, Kind: "message", Lane: storage.Interrupt, Question: "Q1", ReceivedAt: now,
		Body: []byte(private + "message")}
	aliceSchedule = storage.Schedule{Ref: "S1", User: alice, DueAt: now.Add(day), CreatedAt: now, Body: []byte(private + "schedule")}
	aliceAttempt  = storage.Attempt{ID: "A1", User: alice, Server: "video", Route: "page", Status: storage.AttemptAwaitingUser,
		ExpiresAt: now.Add(time.Minute), Body: []byte(private + "verifier")}
	aliceConnection = storage.Connection{ID: "C1", User: alice, Server: "crm", Verified: true, Version: 1, UsedAt: now,
		DueAt: now.Add(time.Minute), ExpiresAt: now.Add(time.Hour), EndsAt: now.Add(day), Body: []byte(private + "tokens\x00\xff")}
)

var aliceSession = storage.MCPSession{User: alice, Connection: "C1", Endpoint: "E1"}

func (r *rig) addSpecimen() *rig {
	r.t.Helper()
	unverified := aliceConnection
	unverified.Version--
	r.write(func(tx *storage.Tx) error {
		return errors.Join(
			errorOf(tx.AddUser(aliceUser.Address, now)), tx.DescribeUser(aliceUser), tx.SetQuestion(alice, "Q1", now),
			tx.SetMember(aliceUser.Alias, *aliceUser.Member),
			tx.AddInvitation(private+"invitation", storage.Member{Servers: []string{"crm"}}, now.Add(day)),
			tx.PutSetting("telegram:offset", []byte(private+"setting"), time.Time{}),
			tx.PutDocument(alice, storage.StateDocument, []byte(private+"state"), now.Add(day)),
			tx.PutDocument(alice, "profile", []byte(private+"profile"), time.Time{}),
			errorOf(tx.MarkSeen(alice, "M1", now)), tx.AddItem(aliceItem),
			tx.AddOutgoing(alice, "R1", []byte(private+"reply"), now),
			tx.PutSchedule(aliceSchedule),
			tx.AddAudit(storage.AuditEntry{User: alice, At: now, Server: "crm", Tool: "add_note", Origin: "command", Approval: "user", Outcome: "applied",
				Account: private + "account"}),
			tx.PutRegistration(storage.Registration{ID: "G1", Issuer: "https://as.test", ServerURL: "https://crm.test", Body: []byte(private + "client")}),
			tx.AddAttempt(aliceAttempt), tx.AddConnection(unverified), tx.SwapConnection(unverified),
			tx.PutMCPSession(aliceSession, []byte(private+"MCP session"), time.Time{}),
			tx.AddTokens(aliceUser, now, storage.Tokens{Cached: 7}))
	})
	session := kv.Record{Key: kv.Key{Kind: "session", Address: "900001@lid", Name: "0"}, Value: []byte(private + "session")}
	check(r.t, r.Records("whatsapp").Put(r.t.Context(), session))
	return r
}

// wantSpecimen reads all of it back, and changes nothing.
func (r *rig) wantSpecimen() {
	r.t.Helper()
	r.wantFormatOne()
	equal(r.t, string(must(r.read().MCPSession(aliceSession, now))), private+"MCP session")
	equal(r.t, must(r.read().TokensOfAddress(aliceUser.Address, now)).Cached, 7)
}

// wantFormatOne reads the part that the first format had.
func (r *rig) wantFormatOne() {
	t, read := r.t, r.read()
	t.Helper()
	equal(t, must(read.User(alice)), aliceUser)
	equal(t, must(read.Members("", 9)), []storage.Member{{Address: aliceUser.Alias, Servers: aliceUser.Member.Servers}})
	equal(t, string(must(r.Memory("telegram").Recall(t.Context(), "offset"))), private+"setting")
	equal(t, string(must(read.Document(alice, storage.StateDocument, now))), private+"state")
	equal(t, string(must(read.Document(alice, "profile", now))), private+"profile")
	items, item := must(read.Inbox(alice)), aliceItem
	if len(items) > 0 {
		item.Ref = items[0].Ref
	}
	equal(t, items, []storage.Item{item})
	equal(t, must(read.Outbox(alice, 9)), []storage.Outgoing{{ID: 1, Ref: "R1", Body: []byte(private + "reply")}})
	equal(t, must(read.Schedules(alice)), []storage.Schedule{aliceSchedule})
	equal(t, string(must(read.Registration("G1"))), private+"client")
	equal(t, must(read.Attempts(alice)), []storage.Attempt{aliceAttempt})
	equal(t, must(read.Connections(alice)), []storage.Connection{aliceConnection})
	equal(t, r.count(`audit WHERE user_id = 1 AND called_at = 1800000000000 AND server = 'crm' AND tool = 'add_note'
		AND origin = 'command' AND approval = 'user' AND outcome = 'applied'`), 1)

	undo := errors.New("undo")
	fails(t, r.Write(t.Context(), func(tx *storage.Tx) error {
		equal(t, must(tx.MarkSeen(alice, "M1", now)), false)
		equal(t, must(tx.TakeInvitation(private+"invitation", now)), &storage.Member{Servers: []string{"crm"}})
		return undo
	}), undo)
}
