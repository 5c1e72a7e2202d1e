// Package control works on a bot from outside its process: it finds the running one or opens
// the stopped one, and edits the configuration file.
package control

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"valet/daemon"
	"valet/daemon/admin"
	"valet/internal/config"
	"valet/internal/sleep"
	"valet/storage"
)

// Bot is the bot that a configuration file describes.
type Bot struct {
	Path    string // As the admin gave it. Empty means the default, which need not exist.
	Options daemon.Options
}

// File returns the full path of the configuration file.
func (b Bot) File() string {
	file := cmp.Or(b.Path, config.DefaultPath())
	if absolute, err := filepath.Abs(file); err == nil {
		return absolute
	}
	return file
}

// Run performs an operation on the running bot, or else on its data.
func Run[Result any](ctx context.Context, b Bot, operation admin.Operation[Result], request admin.Request) (none Result, err error) {
	target, closer, err := b.reach(ctx)
	if err != nil {
		return none, err
	}
	defer func() { err = errors.Join(err, closer.Close()) }()
	return operation.Run(ctx, target, request)
}

// reach waits a little while the data is held by a bot that is starting or stopping, or by another command.
func (b Bot) reach(ctx context.Context) (admin.Target, io.Closer, error) {
	for deadline := time.Now().Add(15 * time.Second); ; {
		if running, err := b.running(ctx); err == nil {
			return running[0], io.NopCloser(nil), nil
		} else if !errors.Is(err, admin.ErrStopped) {
			return admin.Target{}, nil, err
		}
		settings, err := config.Load(b.Path)
		if err != nil {
			return admin.Target{}, nil, err
		}
		options := b.Options
		options.ConfigFile = b.File()
		service, closer, err := daemon.Open(ctx, settings, options)
		if !errors.Is(err, storage.ErrInUse) || time.Now().After(deadline) {
			return admin.Target{Service: service}, closer, err
		}
		if err := pause(ctx); err != nil {
			return admin.Target{}, nil, err
		}
	}
}

func pause(ctx context.Context) error {
	sleep.For(ctx, 100*time.Millisecond)
	return context.Cause(ctx)
}

// running returns the replicas that run on this machine, with the one that holds WhatsApp first, or admin.ErrStopped.
// It finds them even if the file has mistakes, or needs variables that only the daemon has.
func (b Bot) running(ctx context.Context) (targets []admin.Target, err error) {
	settings, invalid := config.Load(b.Path)
	if invalid != nil {
		if settings, err = config.LoadDataDir(b.File()); err != nil {
			return nil, invalid
		}
	}
	sockets, err := admin.Sockets(ctx, settings.DataDir)
	if err != nil {
		return nil, err
	}
	for _, socket := range sockets {
		target := admin.Target{Socket: socket}
		place := len(targets)
		if invalid != nil && !b.reads(ctx, target) { // The folder was a guess, and may be another bot's.
			continue
		}
		if len(sockets) > 1 {
			if pairing, _ := admin.GetPairing.Run(ctx, target, admin.Request{}); pairing != (admin.Pairing{}) {
				place = 0
			}
		}
		targets = slices.Insert(targets, place, target)
	}
	if targets == nil { // A mistake may be why none was found.
		return nil, errors.Join(invalid, admin.ErrStopped)
	}
	return targets, nil
}

// reads reports whether a running bot's configuration file is ours.
func (b Bot) reads(ctx context.Context, target admin.Target) bool {
	status, _ := admin.GetStatus.Run(ctx, target, admin.Request{}) // Without an answer there is no file.
	theirs, _ := os.Stat(status.ConfigFile)
	ours, _ := os.Stat(b.File())
	return os.SameFile(ours, theirs)
}

// Reload has every replica on this machine read its file again. It fails with admin.ErrStopped if there is none.
func (b Bot) Reload(ctx context.Context) (changes admin.Reloaded, err error) {
	running, err := b.running(ctx)
	if err != nil {
		return changes, err
	}
	changes = admin.Reloaded{Applied: []string{}, NeedRestart: []string{}}
	for _, target := range running {
		one, err := admin.Reload.Run(ctx, target, admin.Request{})
		if err != nil {
			return changes, err
		}
		if len(changes.Applied) == 0 { // Replicas have the same users.
			changes.Gained, changes.Lost, changes.Changed = one.Gained, one.Lost, one.Changed
		}
		changes.Applied = union(changes.Applied, one.Applied)
		changes.NeedRestart = union(changes.NeedRestart, one.NeedRestart)
	}
	return changes, nil
}

// Ping fails unless a running bot reports its status. Unlike Run it never opens the data,
// whose lock would keep a bot from starting.
func (b Bot) Ping(ctx context.Context) error {
	running, err := b.running(ctx)
	if err == nil {
		_, err = admin.GetStatus.Run(ctx, running[0], admin.Request{})
	}
	return err
}

func union(a, b []string) []string {
	a = append(a, b...)
	slices.Sort(a)
	return slices.Compact(a)
}
