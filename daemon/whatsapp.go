package daemon

import (
	"context"
	"database/sql"
	"fmt"

	"valet/channel/whatsapp"
	"valet/internal/config"
	"valet/storage"
)

func (d *Daemon) newWhatsApp(settings *config.Config) *whatsapp.Channel {
	client := d.WhatsAppHTTP
	if client == nil {
		client = d.http.For("")
	}
	return whatsapp.New(whatsapp.Options{
		Config: settings.WhatsApp, Name: settings.Name,
		Records: d.db.Records(whatsapp.Name), Memory: d.db.Memory(whatsapp.Name),
		HTTP: client, Health: &d.health, Log: d.log, OnPairing: d.showPairing,
	})
}

// SealPairing moves a WhatsApp pairing of format 1 into the sealed records, whether or not that channel is on.
func SealPairing(ctx context.Context, db *storage.DB) error {
	err := db.Absorb(ctx, whatsapp.Name, whatsapp.OldTables, func(old *sql.DB, dialect string) error {
		return whatsapp.Import(ctx, old, dialect, db.Records(whatsapp.Name), db.Memory(whatsapp.Name))
	})
	if err != nil {
		return fmt.Errorf("seal the WhatsApp pairing: %w; if %s is damaged, move it out of data_dir and pair again",
			err, storage.PairingFile)
	}
	return nil
}
