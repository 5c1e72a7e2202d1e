package whatsapp

import (
	"bytes"
	"context"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/whatsapp/whatsapptest"
	"valet/internal/config"
	"valet/internal/health"
	"valet/storage"
	"valet/storage/storagetest"
)

// rig is the real channel and client, with a database and a server of their own.
type rig struct {
	testing.TB
	*Channel
	server   *whatsapptest.Server
	alice    *whatsapptest.Person
	inbox    *channeltest.Inbox
	db       *storage.DB
	storage  storage.Options
	folder   string
	log      logBuffer
	pairings channeltest.Queue[Pairing]
	problems channeltest.Queue[health.Report]
	stop     func()
}

func newRig(t testing.TB) *rig { return newRigOn(t, storage.Options{DataDir: t.TempDir()}) }

func newRigOn(t testing.TB, options storage.Options) *rig {
	r := &rig{TB: t, server: whatsapptest.NewServer(), storage: options, folder: options.DataDir}
	t.Cleanup(r.server.Close)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	r.alice = r.server.AddPerson("Alice", "+15550100001")
	r.db = storagetest.OpenWith(t, options)
	r.replace(Options{
		Config: config.WhatsApp{Enabled: true, SelfChat: true}, Name: "Valet", Records: r.db.Records(Name),
		Memory: r.db.Memory(Name), HTTP: whatsapptest.Confine(r.server.Address()),
		Health: &health.Tracker{OnProblem: r.problems.Put}, OnPairing: r.pairings.Put,
		Log: slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	return r
}

// paired returns a rig that is linked and running.
func paired(t testing.TB) *rig {
	r := newRig(t)
	r.start(nil)
	r.scan()
	return r
}

// replace swaps in a channel that knows only what was stored, as a new process does.
func (r *rig) replace(options Options) {
	r.Channel = New(options)
	r.timing.retry, r.timing.maxRetry = time.Millisecond, 50*time.Millisecond
}

func (r *rig) start(decide func(context.Context, channel.Message) error) {
	r.inbox = &channeltest.Inbox{Decide: decide}
	r.stop = channeltest.Start(r.TB, r.Channel, r.inbox)
}

func (r *rig) restart(decide func(context.Context, channel.Message) error) {
	r.stop()
	r.replace(r.options)
	r.start(decide)
}

func (r *rig) scan() Pairing {
	r.Helper()
	r.check(r.server.Scan(r.awaitPairing(Pairing.waiting).QR))
	defer r.await(r.server.WaitAcknowledged) // The first sync.
	return r.awaitLink()
}

func (r *rig) awaitLink() Pairing {
	r.Helper()
	return r.awaitPairing(func(p Pairing) bool { return p.Linked })
}

func (r *rig) awaitPairing(wanted func(Pairing) bool) Pairing {
	r.Helper()
	for {
		if pairing := channeltest.Await(r.TB, r.pairings.Next); wanted(pairing) {
			return pairing
		}
	}
}

func (r *rig) awaitProblem(want health.Problem) {
	r.Helper()
	for channeltest.Await(r.TB, r.problems.Next).Problem != want {
		continue
	}
}

func (r *rig) await(wait func(context.Context) error) {
	r.Helper()
	channeltest.Await(r.TB, func(ctx context.Context) (bool, error) { return true, wait(ctx) })
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// sent returns the id of a message that a person has sent.
func (r *rig) sent(id string, err error) string {
	r.Helper()
	r.check(err)
	return id
}

// hear requires the message that a person has just sent to be the next one handed over.
func (r *rig) hear(id string, err error) channel.Message {
	r.Helper()
	r.check(err)
	message := r.inbox.Next(r.TB)
	if message.ID != id {
		r.Fatalf("got %+v, want message %s", message, id)
	}
	return message
}

func (r *rig) answer(to channel.Message, reply channel.Reply) error {
	return r.Send(r.Context(), channel.Recipient{Address: to.From, Identity: to.Identity}, reply)
}

// reads requires text to be the next thing on a person's phone.
func (r *rig) reads(person *whatsapptest.Person, text string) whatsapptest.Delivery {
	r.Helper()
	delivery := channeltest.Await(r.TB, person.Next)
	if delivery.Text != text {
		r.Fatalf("the phone shows %q, want %q", delivery.Text, text)
	}
	return delivery
}

// eventually waits for something that the channel does in the background, and announces to nobody.
func (r *rig) eventually(done func() bool) {
	r.Helper()
	r.await(func(ctx context.Context) error {
		for !done() && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		return ctx.Err()
	})
}

func (r *rig) healthy() bool { return len(r.options.Health.Reports()) == 0 }

// sql is a handle on the database, to stage faults and to look behind the records.
func (r *rig) sql() *sql.DB {
	pool, _ := storagetest.SQL(r.TB, r.storage, storage.RecordsFile)
	r.Cleanup(func() { pool.Close() })
	return pool
}

// onDisk is all that the data folder and the log hold.
func (r *rig) onDisk() []byte {
	files, err := filepath.Glob(filepath.Join(r.folder, "*.db*"))
	r.check(err)
	stored := []byte(r.log.String())
	for _, file := range files {
		content, err := os.ReadFile(file)
		r.check(err)
		stored = append(stored, content...)
	}
	return stored
}

type logBuffer struct {
	mu    sync.Mutex
	lines bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lines.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lines.String()
}
