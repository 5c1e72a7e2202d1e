// Package daemon assembles a running bot from its configuration.
package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"valet/channel"
	"valet/channel/whatsapp"
	"valet/conversation"
	"valet/conversation/dispatch"
	"valet/daemon/admin"
	"valet/daemon/backup"
	"valet/daemon/monitor"
	"valet/internal/budget"
	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/safehttp"
	"valet/oauthflow"
	"valet/storage"
)

// Options are what a daemon needs besides its configuration.
type Options struct {
	Version string
	Out     io.Writer // For the admin at the terminal: the QR code and the invitation.
	Log     io.Writer
	Quiet   bool // Log from warnings up where the configuration says "info".

	ConfigFile string           // What a reload reads. Without it there is none.
	Hangups    <-chan os.Signal // Each asks for a reload.

	// Console, if set, is the only channel. Its AlsoAllow addresses need not be on the allow list.
	Console   channel.Channel
	AlsoAllow []string

	// Dial and WhatsAppHTTP replace the way out to the network, so that a test can confine it.
	Dial         func(ctx context.Context, network, address string) (net.Conn, error)
	WhatsAppHTTP *http.Client
	// Now replaces the clock of conversations and sign-ins.
	Now func() time.Time
}

// Clients returns the guarded way out to the network.
func (o Options) Clients() *safehttp.Clients {
	return safehttp.New(safehttp.Options{UserAgent: "Valet/" + o.Version, Dial: o.Dial})
}

// Daemon is a bot with all that it runs on.
type Daemon struct {
	Options
	config    atomic.Pointer[config.Config]
	reloading sync.Mutex
	level     slog.LevelVar
	log       *slog.Logger
	health    health.Tracker
	http      *safehttp.Clients
	db        *storage.DB
	bot       *conversation.Bot
	flow      atomic.Pointer[oauthflow.Flow] // The bot's, once it runs.
	admin     *admin.Service
	whatsapp  *whatsapp.Channel // Nil unless that channel is on.
	public    http.ServeMux     // What public_url leads to.
	observer  observer
	servers   monitor.Servers
	closers   []func() error // Run in reverse.
}

// Run serves until ctx ends, or the console's input does.
func Run(ctx context.Context, settings *config.Config, o Options) error {
	d := newDaemon(settings, o)
	return runUntilStopped(ctx, func() error { return d.run(ctx, settings) }, func() {
		if flow := d.flow.Load(); flow != nil {
			flow.Close()
		}
	})
}

func (d *Daemon) run(ctx context.Context, settings *config.Config) (err error) {
	defer func() { err = errors.Join(err, d.Close()) }()
	slog.SetDefault(d.log)
	d.observe(settings)

	if err := d.assemble(ctx, storage.Open); err != nil {
		return err
	}
	backup.ClearAbandoned(settings.DataDir)
	d.watchServers(ctx)
	if len(d.admin.Channels) == 0 {
		return errors.New("no channel is on: set whatsapp.enabled, or configure telegram or cloudapi")
	}
	d.admin.Started, d.admin.Reconfigure = time.Now(), d.reconfigure
	if err := d.listenPublicly(settings); err != nil {
		return err
	}
	if err := d.listenToAdmin(ctx); err != nil {
		return err
	}
	if err := d.listenToObservers(settings); err != nil {
		return err
	}
	if err := d.auditStart(ctx, settings); err != nil { // As on a full disk. The next start tries again.
		d.log.Error("could not audit the configuration's changes", "error", err)
	}
	if err := d.logStart(ctx); err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	go d.reloadOnHangup(running)
	go tuneGC(running)
	d.flow.Store(d.bot.Flow())
	return d.bot.Run(ctx)
}

func newDaemon(settings *config.Config, o Options) *Daemon {
	if o.Now == nil {
		o.Now = time.Now
	}
	d := &Daemon{Options: o, http: o.Clients()}
	d.adopt(settings)
	d.log = newLogger(o.Log, settings.Log.Format, &d.level)
	return d
}

// assemble makes the parts, and starts none.
func (d *Daemon) assemble(ctx context.Context, open func(context.Context, storage.Options) (*storage.DB, error)) (err error) {
	settings := d.config.Load()
	d.db, err = open(ctx, storage.Options{
		DataDir: settings.DataDir, URL: settings.Database, KeyFile: settings.KeyFile, Health: &d.health, Log: d.log,
	})
	if err != nil {
		return err
	}
	d.closers = append(d.closers, d.db.Close)
	if err := SealPairing(ctx, d.db); err != nil {
		return err
	}
	channels := d.channels(settings)
	d.bot = conversation.New(conversation.Options{
		Options: dispatch.Options{
			DB: d.db, Config: d.config.Load, Channels: channels, AlsoAllow: d.AlsoAllow, Now: d.Now, Log: d.log,
			Budget: budget.New(settings.DataDir), OnTurn: d.observer.turn, OnSend: d.observer.send,
		},
		HTTP: d.http.For, Health: &d.health, Version: d.Version,
		OnCall: d.observer.call, OnRefresh: d.observer.refresh, OnAttempt: d.servers.Note, OnTokens: d.observer.tokens,
	})
	d.admin = &admin.Service{
		DB: d.db, Bot: d.bot, Config: d.config.Load, Health: &d.health, HTTP: d.http.For,
		Version: d.Version, ConfigFile: d.ConfigFile, Channels: channels, WhatsApp: d.whatsapp,
	}
	return nil
}

// logStart says what is running, and where its data is.
func (d *Daemon) logStart(ctx context.Context) error {
	status, err := d.admin.Status(ctx)
	if err != nil {
		return err
	}
	d.log.Info(status.Name+" is running", "version", status.Version, "channels", strings.Join(status.Channels, ","),
		"servers", strings.Join(slices.Sorted(maps.Keys(d.config.Load().Servers)), ","), "database", status.Database, "data_dir", status.DataDir)
	return nil
}

// Close releases what the daemon holds.
func (d *Daemon) Close() (err error) {
	for _, closer := range slices.Backward(d.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
