package dispatch

import (
	"context"
	"sync/atomic"
	"time"

	"valet/channel"
	"valet/internal/sleep"
	"valet/storage"
)

// channelRunner is a channel as this replica runs it.
type channelRunner struct {
	channel.Channel
	dispatcher *Dispatcher
	lease      atomic.Pointer[storage.Lease] // Held while we run an exclusive channel.
}

// takeoverPoll is how often a replica asks whether an exclusive channel has lost its holder.
const takeoverPoll = time.Second

// run runs the channel until ctx ends: an exclusive one, only while this replica holds its lease.
func (r *channelRunner) run(ctx context.Context) error {
	if !r.Exclusive() {
		return r.Run(ctx, r)
	}
	for ctx.Err() == nil {
		lease, err := r.dispatcher.DB.AwaitLease(ctx, "channel/"+r.Name(), takeoverPoll)
		if err != nil {
			r.dispatcher.warn("ask for the "+r.Name()+" channel", err)
			sleep.For(ctx, takeoverPoll)
			continue
		}
		if lost, err := r.hold(ctx, lease); !lost {
			return err
		}
	}
	return nil
}

func (r *channelRunner) hold(ctx context.Context, lease *storage.Lease) (lost bool, err error) {
	defer lease.Release()
	held, unbind := lease.Bind(ctx)
	defer unbind()
	r.lease.Store(lease)
	defer r.lease.Store(nil)
	r.resend(r.dispatcher.Now())
	err = r.Run(held, r)
	return held.Err() != nil, err
}

// sendsHere reports whether this replica may send on the channel.
func (r *channelRunner) sendsHere() bool { return !r.Exclusive() || r.lease.Load() != nil }

// resend wakes the delivery of replies that were queued before the given time.
func (r *channelRunner) resend(before time.Time) {
	if !r.sendsHere() {
		return
	}
	d := r.dispatcher
	users, err := d.DB.Read(d.work).Undelivered(r.Name(), before, d.Now())
	d.warn("scan the outbox", err)
	for _, user := range users {
		d.sends.wake(user, scanned)
	}
}

// qualify prefixes an address on this channel with the channel's name.
func (r *channelRunner) qualify(address string) string {
	if address == "" {
		return ""
	}
	return r.Name() + ":" + address
}

// runnerOf returns nil if the user is locked, or their channel is not configured.
func (d *Dispatcher) runnerOf(user storage.User) *channelRunner {
	name, _ := user.Channel()
	return d.channels[name]
}

func recipient(user storage.User) channel.Recipient {
	_, address := user.Channel()
	return channel.Recipient{Address: address, Identity: user.Identity}
}
