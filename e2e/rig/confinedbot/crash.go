package main

import (
	"database/sql"
	"fmt"
	"sync/atomic"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// dieAt makes the process SIGKILL itself while it takes in its first WhatsApp message. It watches
// SQLite's row changes, so the daemon needs no hook for it.
//
//   - "store": the message is decrypted and buffered, and the inbox has not committed it.
//   - "ack": the inbox has committed it, and it is still buffered and unacknowledged.
func dieAt(moment string) error {
	if moment != "store" && moment != "ack" {
		return fmt.Errorf(`%q is neither "store" nor "ack"`, moment)
	}
	db, err := sql.Open("sqlite3", "") // Connects to nothing: it only leads to the driver that all share.
	if err != nil {
		return err
	}
	defer db.Close()

	var inserted atomic.Bool
	watch := func(operation int, _, table string, _ int64) {
		storing := operation == sqlite3.SQLITE_INSERT && table == "inbox"
		clearing := operation == sqlite3.SQLITE_UPDATE && table == "channel_records" && inserted.Load()
		if storing {
			inserted.Store(true)
		}
		if moment == "store" && storing || moment == "ack" && clearing {
			_ = syscall.Kill(syscall.Getpid(), syscall.SIGKILL)
			select {}
		}
	}
	db.Driver().(*sqlite3.SQLiteDriver).ConnectHook = func(conn *sqlite3.SQLiteConn) error {
		conn.RegisterUpdateHook(watch)
		return nil
	}
	return nil
}
