package whatsapp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/store"

	"valet/channel"
)

// runner is one call of Run. It makes one connection after another, in place of whatsmeow's own
// reconnection, whose pauses grow without limit and which never reloads the device.
type runner struct {
	*Channel
	inbox channel.Inbox

	version     store.WAVersionContainer // Zero until it has been fetched.
	phone       string                   // The number to pair by code; empty for a QR.
	rounds      int                      // Rounds of pairing that nobody took up.
	wasUnpaired bool
	askedPhone  time.Time
	backOff     time.Duration
}

// Run implements channel.Channel.
func (c *Channel) Run(ctx context.Context, inbox channel.Inbox) error {
	r := &runner{Channel: c, inbox: inbox, phone: c.options.Config.Phone}
	if override := c.options.Config.Version; override != "" {
		var err error
		if r.version, err = store.ParseVersion(override); err != nil {
			return fmt.Errorf("whatsapp.version: %w", err)
		}
	}
	stopped := make(chan struct{})
	c.stopped.Store(&stopped)
	defer func() {
		c.pairing.Store(&Pairing{})
		c.options.Health.Clear(Name)
		c.clearAccountHealth()
		close(stopped)
	}()
	for ctx.Err() == nil {
		if end := r.connect(ctx); ctx.Err() == nil {
			r.await(ctx, end)
		}
	}
	return nil
}

// connect serves one connection to its end.
func (r *runner) connect(ctx context.Context) *ending {
	conn, err := r.newConnection(ctx)
	if err != nil {
		return &ending{problem: problemStorage, cause: err}
	}
	began := time.Now()
	end := conn.serve(r.fetchVersion(ctx))
	if time.Since(began) > r.timing.maxRetry {
		r.backOff = 0
	}
	return end
}

// fetchVersion falls back on the version that whatsmeow was built with.
func (r *runner) fetchVersion(ctx context.Context) store.WAVersionContainer {
	if r.version.IsZero() {
		ctx, cancel := context.WithTimeout(ctx, r.timing.send)
		defer cancel()
		latest, err := whatsmeow.GetLatestVersion(ctx, r.options.HTTP)
		if err != nil {
			return store.GetWAVersion()
		}
		r.version = *latest
	}
	return r.version
}

// await reports why a connection ended, and waits until it is time for the next.
func (r *runner) await(ctx context.Context, end *ending) {
	if errors.Is(end.cause, errRoundOver) {
		end = r.nextRound()
	}
	if end.unlink {
		end.cause = errors.Join(end.cause, r.forgetDevice(ctx))
	}
	if end.problem == problemOutdated && r.options.Config.Version == "" {
		r.version = store.WAVersionContainer{}
	}
	if end.problem.Code != "" {
		r.report(end.problem, end.cause)
		r.announceTrouble(end)
	}
	var due <-chan time.Time
	switch end.next {
	case atOnce:
		return
	case afterBackOff:
		// The first try is immediate: most connections end for no lasting reason.
		due = time.After(r.backOff/2 + rand.N(r.backOff/2+1))
		r.backOff = min(max(2*r.backOff, r.timing.retry), r.timing.maxRetry)
	case afterPause:
		due = time.After(end.pause)
	case afterRelink:
	}
	select {
	case <-ctx.Done():
	case <-due:
	case request := <-r.relinks:
		r.restartPairing(ctx, request)
	}
}

// forgetDevice deletes the keys, and all that was known through them.
func (r *runner) forgetDevice(ctx context.Context) error {
	r.clearAccountHealth()
	return r.options.Records.Clear(ctx)
}

func (c *Channel) clearAccountHealth() {
	c.restrictions.reset()
	c.options.Health.Clear(phoneHealth)
}
