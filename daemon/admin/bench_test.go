package admin

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"valet/storage"
	"valet/storage/storagetest"
)

// BenchmarkReports times each report where every user is a member, is connected and has made a call.
func BenchmarkReports(b *testing.B) {
	for _, users := range []int{100, 100_000} {
		s, ctx, now := newService(b, "servers: {}"), b.Context(), time.Now()
		storagetest.Write(b, s.DB, func(tx *storage.Tx) (err error) {
			for i := range users {
				user := must(tx.AddUser(fmt.Sprint("console:", i), now))
				err = errors.Join(err, tx.SetMember(user.Address, storage.Member{}),
					tx.AddConnection(storage.Connection{ID: storage.NewRef(), User: user.ID, Server: "crm", UsedAt: now, DueAt: now}),
					tx.AddAudit(storage.AuditEntry{User: user.ID, At: now, Server: "crm", Tool: "find"}))
			}
			return err
		})
		for _, report := range []struct {
			name string
			run  func()
		}{
			{"status", func() { must(s.Status(ctx)) }},
			{"users", func() { must(s.Users(ctx, "", 0)) }},
			{"users-last-page", func() { must(s.Users(ctx, fmt.Sprint(writtenStage, users-10), 0)) }},
			{"audit", func() { must(s.Audit(ctx, AuditFilter{}, "", 0)) }},
			{"audit-of-one-user", func() { must(s.Audit(ctx, AuditFilter{User: "console:1"}, "", 0)) }},
		} {
			b.Run(fmt.Sprint(report.name, "/", users), func(b *testing.B) {
				for b.Loop() {
					report.run()
				}
			})
		}
	}
}
