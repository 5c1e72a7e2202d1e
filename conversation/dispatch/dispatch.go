// Package dispatch moves messages from the channels through the inbox to a handler, one turn at a
// time for each user, and replies through the outbox back. It knows nothing of what a turn says.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"valet/channel"
	"valet/internal/budget"
	"valet/internal/config"
	"valet/storage"
)

// Handler decides what messages mean.
type Handler interface {
	// Sort says in which lane a message waits, or that it is not for the bot. It may amend the message.
	// The user has no id before their first message.
	Sort(tx *storage.Tx, user storage.User, m *channel.Message) (lane storage.Lane, wanted bool, err error)

	// OnIgnored sees each message from a group or a stranger, which is never stored.
	OnIgnored(ctx context.Context, m channel.Message) error

	// Overtake works on a message of the Overtake lane while the user's turn may be running.
	// It ends by calling become inside a transaction, which puts an event in the message's place.
	Overtake(
		ctx context.Context, user storage.UserID, m channel.Message,
		become func(tx *storage.Tx, kind string, body []byte) error,
	) error

	// Turn answers one item. After an error nothing that it staged is kept, and it runs again later.
	Turn(ctx context.Context, t *Turn) error

	// SetAside takes Turn's place for an item that keeps failing.
	SetAside(ctx context.Context, t *Turn)

	// Refuse words the reply to a message that passed a limit.
	Refuse(r storage.Reader, user storage.UserID, m channel.Message, limit Limit) channel.Reply

	// Sweep does the timed work.
	Sweep(ctx context.Context) error
}

// Options are a dispatcher's surroundings.
type Options struct {
	DB        *storage.DB
	Config    func() *config.Config
	Channels  []channel.Channel
	AlsoAllow []string       // Addresses that are served whatever the configuration says.
	Budget    *budget.Budget // For large results and attachments. Nil is no limit.
	Now       func() time.Time
	Log       *slog.Logger

	// For metrics. Either may be nil.
	OnTurn func(channel string, took time.Duration, err error)
	OnSend func(channel string, err error)
}

// Dispatcher runs the queues. An idle user costs it no goroutine, timer or memory.
type Dispatcher struct {
	Options
	handler  Handler
	channels map[string]*channelRunner
	rates    rateLimiter
	ignored  ignoredSenders

	turns, overtakes, sends workerPool
	running                 sync.Map // storage.UserID to *Turn.

	work    context.Context // Outlives Run's context by the grace period.
	closing chan struct{}   // Closed when no more input is taken.
}

const (
	// scanInterval is how soon work is found whose wake-up was lost to an error or a dead replica.
	scanInterval = 2 * time.Second
	// grace is how long running turns get to finish when the daemon is told to stop.
	grace = 10 * time.Second
)

var errStopping = errors.New("the bot is stopping")

// New returns a dispatcher that does nothing until Run.
func New(o Options) *Dispatcher {
	d := &Dispatcher{Options: o, channels: map[string]*channelRunner{}, closing: make(chan struct{})}
	for _, c := range o.Channels {
		d.channels[c.Name()] = &channelRunner{Channel: c, dispatcher: d}
	}
	d.turns.job, d.overtakes.job, d.sends.job = d.takeTurns, d.overtake, d.deliver
	return d
}

// Run serves until ctx ends or a channel's input does. At the end of input it answers all that is
// queued; when ctx ends it lets running turns finish and leaves the rest for the next start.
func (d *Dispatcher) Run(ctx context.Context, handler Handler) error {
	work, stopWork := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopWork(errStopping)
	d.handler, d.work = handler, work
	defer context.AfterFunc(ctx, func() {
		d.turns.stop()
		time.AfterFunc(grace, func() { stopWork(errStopping) })
	})()

	for _, pool := range []*workerPool{&d.turns, &d.overtakes, &d.sends} {
		pool.start()
	}
	d.scan(d.Now())
	var background sync.WaitGroup
	ended := make(chan error, len(d.channels))
	for _, r := range d.channels {
		background.Go(func() { ended <- r.run(work) })
	}
	background.Go(func() { d.DB.Listen(work, d.onSignal) })
	sweeping, stopSweeping := context.WithCancel(work)
	var sweeper sync.WaitGroup
	sweeper.Go(func() { d.keepSweeping(sweeping) })

	err := d.watch(ctx, ended)
	close(d.closing)
	stopSweeping()
	sweeper.Wait()
	drain(&d.overtakes, &d.turns, &d.sends)
	stopWork(errStopping)
	background.Wait()
	return err
}

func (d *Dispatcher) watch(ctx context.Context, ended <-chan error) error {
	ticker := time.NewTicker(scanInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-ended:
			return err
		case <-ticker.C:
			d.scan(d.Now().Add(-scanInterval))
		}
	}
}

// scan wakes the work that has been waiting since before the given time.
func (d *Dispatcher) scan(before time.Time) {
	users, err := d.DB.Read(d.work).UnleasedInboxes(turnLease, before)
	d.warn("scan the inbox", err)
	for _, user := range users {
		d.turns.wake(user, scanned)
	}
	for _, r := range d.channels {
		r.resend(before)
	}
}

// The queues that replicas signal each other about.
const (
	inboxQueue  = "inbox"
	outboxQueue = "outbox"
)

func (d *Dispatcher) onSignal(s storage.Signal) {
	switch s.Queue {
	case inboxQueue:
		d.turns.wake(s.User, signalled)
		d.checkInterrupts(s.User)
	case outboxQueue:
		d.sends.wake(s.User, signalled)
	}
}

// signalIfQueuedHere tells the other replicas of work that was queued here and that one of them must do.
func (d *Dispatcher) signalIfQueuedHere(queue string, w *worker) {
	if w.why&queuedHere != 0 {
		d.signal(queue, w.user)
	}
}

func (d *Dispatcher) signal(queue string, user storage.UserID) {
	d.warn("signal the other replicas", d.DB.Signal(d.work, storage.Signal{Queue: queue, User: user}))
}

// Channel returns the channel of a user, or nil if they are locked or it is not configured.
func (d *Dispatcher) Channel(user storage.User) channel.Channel {
	if r := d.runnerOf(user); r != nil {
		return r.Channel
	}
	return nil
}

// warn logs a failure that a later scan or sweep makes good.
func (d *Dispatcher) warn(action string, err error) {
	if err != nil && d.work.Err() == nil && !errors.Is(err, context.Canceled) {
		d.Log.Warn("could not "+action, "error", err)
	}
}
