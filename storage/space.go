package storage

import (
	"errors"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"valet/internal/health"
)

// HealthComponent is the name under which a full disk or a damaged file is reported.
const HealthComponent = "database"

var diskFull = health.Problem{
	Code:    "disk_full",
	Summary: "The database's disk is full, so no message is acknowledged or answered.",
	Advice:  "Free some space. The networks deliver the waiting messages again.",
	Alert:   true,
}

// noteSpace keeps the health record in step with how a write ended.
func (db *DB) noteSpace(err error, wrote bool) {
	switch {
	case db.damaged.Load(): // That is the worse problem, and no write mends it.
	case err == nil && wrote:
		db.health.Clear(HealthComponent)
	case err != nil && isFull(err):
		db.health.Set(HealthComponent, diskFull, "")
	}
}

func isFull(err error) bool {
	const postgresDiskFull = "53100"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code == postgresDiskFull
	}
	// By its words, because go-sqlite3's error type exists only in builds with cgo.
	return strings.Contains(err.Error(), "disk is full") || strings.Contains(err.Error(), syscall.ENOSPC.Error())
}
