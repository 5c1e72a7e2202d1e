package whatsapp

import (
	"context"
	"database/sql"

	"valet/channel"
	"valet/channel/whatsapp/internal/devicestore"
	"valet/internal/kv"
	"valet/internal/secret"
)

// OldTables is the prefix of the tables in which format 1 kept the device's keys, unsealed.
const OldTables = "whatsmeow_"

// Import copies the pairing in those tables into records, unless they hold one already.
// Memory has the key of the messages that were waiting there.
func Import(ctx context.Context, old *sql.DB, dialect string, records kv.Store, memory channel.Memory) error {
	stored, err := memory.Recall(ctx, "event-buffer-key")
	if err != nil {
		return err
	}
	var key secret.Key
	copy(key[:], stored)
	return devicestore.Import(ctx, records, old, dialect, secret.NewBox(key))
}
