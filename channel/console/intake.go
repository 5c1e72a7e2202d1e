// Package console is the channel of standard input and output: a terminal for a person,
// or JSON lines for a program that bridges some other network.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"valet/channel"
	"valet/internal/sleep"
)

const (
	// Reading pauses while the messages that await Accept weigh this much.
	maxWaiting    = maxLine
	messageWeight = 8 << 10 // Besides its content, so that about 3,000 small ones may wait.

	firstRetry = 50 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// arrival is a message that has been read and not yet accepted.
type arrival struct {
	message  channel.Message
	accepted func() // Optional.
}

func (a arrival) weight() int64 {
	size := messageWeight + len(a.message.Text) + len(a.message.Quoted)
	if a.message.Attachment != nil {
		size += len(a.message.Attachment.Ref)
	}
	return int64(min(size, maxWaiting))
}

// intake is the receiving half of both consoles. Each sender's messages are accepted in order,
// and senders side by side, which lets the inbox group their commits.
type intake struct {
	next    func() (arrival, error)
	reading sync.Once
	room    *semaphore.Weighted
	ended   chan struct{}
	err     error // Why input ended; read it once ended is closed.

	mu     sync.Mutex
	queues map[string][]arrival // By sender. They outlast a Run, so the next one takes them up.
	start  func(sender string)  // Starts emptying a queue; nil between runs.
}

func newIntake(next func() (arrival, error)) *intake {
	room := semaphore.NewWeighted(maxWaiting)
	return &intake{next: next, room: room, ended: make(chan struct{}), queues: map[string][]arrival{}}
}

// Name implements channel.Channel.
func (*intake) Name() string { return "console" }

// Exclusive implements channel.Channel.
func (*intake) Exclusive() bool { return false }

// Typing implements channel.Channel.
func (*intake) Typing(context.Context, channel.Recipient) {}

// ChatLink implements channel.Channel.
func (*intake) ChatLink(string) string { return "" }

// Download implements channel.Channel. A console's attachment travels whole, as its Ref,
// unless it was too large to keep.
func (*intake) Download(_ context.Context, attachment channel.Attachment) ([]byte, error) {
	if attachment.Size > int64(len(attachment.Ref)) {
		return nil, channel.ErrTooLarge
	}
	return attachment.Ref, nil
}

// Run implements channel.Channel. At the end of input it returns nil, once all has been accepted.
func (in *intake) Run(ctx context.Context, inbox channel.Inbox) error {
	var senders sync.WaitGroup
	in.setStart(func(sender string) { senders.Go(func() { in.empty(ctx, inbox, sender) }) })
	defer senders.Wait()
	defer in.setStart(nil)

	// A blocked read cannot be interrupted, so the reader belongs to the channel and not to one Run.
	in.reading.Do(func() { go in.read() })
	select {
	case <-ctx.Done():
		return nil
	case <-in.ended:
		return in.err
	}
}

func (in *intake) setStart(start func(sender string)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.start = start; start != nil {
		for sender := range in.queues {
			start(sender)
		}
	}
}

func (in *intake) read() {
	defer close(in.ended)
	for {
		arrived, err := in.next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				in.err = fmt.Errorf("reading the console: %w", err)
			}
			return
		}
		_ = in.room.Acquire(context.Background(), arrived.weight()) // Fails only when the context ends.
		in.enqueue(arrived)
	}
}

func (in *intake) enqueue(arrived arrival) {
	in.mu.Lock()
	defer in.mu.Unlock()
	sender := arrived.message.From
	in.queues[sender] = append(in.queues[sender], arrived)
	if len(in.queues[sender]) == 1 && in.start != nil {
		in.start(sender)
	}
}

// empty hands over a sender's queue. A message stays at its head until it has been accepted.
func (in *intake) empty(ctx context.Context, inbox channel.Inbox, sender string) {
	for more := true; more; more = in.dequeue(sender) {
		in.mu.Lock()
		head := in.queues[sender][0]
		in.mu.Unlock()
		if !accept(ctx, inbox, head.message) {
			return
		}
		if head.accepted != nil {
			head.accepted()
		}
	}
}

func (in *intake) dequeue(sender string) (more bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	queue := in.queues[sender]
	in.room.Release(queue[0].weight())
	if len(queue) == 1 {
		delete(in.queues, sender)
		return false
	}
	queue[0] = arrival{}
	in.queues[sender] = queue[1:]
	return true
}

// accept tries until the inbox takes the message or ctx ends: standard input does not redeliver.
func accept(ctx context.Context, inbox channel.Inbox, message channel.Message) bool {
	for wait := firstRetry; ctx.Err() == nil; wait = min(2*wait, lastRetry) {
		err := inbox.Accept(ctx, message)
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		slog.Warn("console: a message could not be stored; trying again", "wait", wait, "error", err)
		sleep.For(ctx, wait)
	}
	return false
}
