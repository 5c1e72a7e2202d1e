// Command echo is the least that a WhatsApp bot does: bare whatsmeow, with its event buffer, that shows
// the typing indicator and sends each message back. Its keys are stored with the bot's own settings.
// It reaches only a whatsapptest server, prints its pairing code, and stops when its standard input closes.
package main

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/store/sqlstore"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"valet/channel/whatsapp/whatsapptest"
	"valet/storage"
)

func main() {
	dir := flag.String("data", "", "the data folder")
	address := flag.String("whatsapp", "", "the address of a whatsapptest server")
	phone := flag.String("phone", "", "the account's number")
	flag.Parse()

	ctx := context.Background()
	check(os.MkdirAll(*dir, 0o700))
	pool, err := sql.Open("sqlite3", filepath.Join(*dir, storage.PairingFile)+"?"+storage.SQLiteSettings)
	check(err)
	devices := sqlstore.NewWithDB(pool, "sqlite3", nil)
	check(devices.Upgrade(ctx))

	client, confined := whatsmeow.NewClient(devices.NewDevice(), nil), whatsapptest.Confine(*address)
	client.SetPreLoginHTTPClient(confined)
	client.SetWebsocketHTTPClient(confined)
	client.SetMediaHTTPClient(confined)
	client.SynchronousAck, client.EnableDecryptedEventBuffer = true, true
	client.AddEventHandler(func(event any) {
		switch event := event.(type) {
		case *events.QR:
			go func() {
				code, err := client.PairPhone(ctx, *phone, true, whatsmeow.PairClientChrome, "Chrome (Linux)")
				check(err)
				fmt.Println(code)
			}()
		case *events.Message:
			if event.Info.IsFromMe { // The phone's first sync.
				return
			}
			go func() {
				check(client.SendChatPresence(ctx, event.Info.Chat, types.ChatPresenceComposing, types.ChatPresenceMediaText))
				_, err := client.SendMessage(ctx, event.Info.Chat, &waE2E.Message{Conversation: event.Message.Conversation})
				check(err)
			}()
		}
	})
	check(client.Connect())
	_, _ = io.Copy(io.Discard, os.Stdin) // However it ends, the benchmark has gone.
}

func check(err error) {
	if err != nil {
		log.Fatal("echo: ", err)
	}
}
