// Package budget bounds the memory that large results and attachments take in the whole process.
//
// Each piece of work has a share, which travels in its context and holds one amount at a time. It gives
// that up before it waits for another, so no two shares can wait for each other. What is Small is not counted.
package budget

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// Small is the size in bytes up to which nothing is counted, and nobody waits.
	Small = 128 << 10

	// total counts each payload once. Decoding, sealing and garbage make that about six times as much memory.
	total = 32 << 20
	// transfers is the part of total that may be held while waiting on a peer. The rest never waits for one.
	transfers = total / 2
	// maxHold is how long work that hangs can keep others waiting.
	maxHold = 10 * time.Second
)

// Budget admits large payloads to memory in the order in which they ask.
type Budget struct {
	dir              string
	total, transfers *semaphore.Weighted
}

// New returns a budget whose buffers overflow into dir.
func New(dir string) *Budget {
	return &Budget{dir: dir, total: semaphore.NewWeighted(total), transfers: semaphore.NewWeighted(transfers)}
}

type share struct {
	budget *Budget

	mu   sync.Mutex
	held hold
}

type hold struct {
	size     int64
	transfer bool
	release  func() // Nil if nothing is held.
}

type shareKey struct{}

func shareOf(ctx context.Context) *share {
	s, _ := ctx.Value(shareKey{}).(*share)
	return s
}

// Of returns the budget that ctx has a share of, or nil.
func Of(ctx context.Context) *Budget {
	if s := shareOf(ctx); s != nil {
		return s.budget
	}
	return nil
}

// Share starts a piece of work, which must call done at its end. A nil budget counts nothing.
func (b *Budget) Share(ctx context.Context) (_ context.Context, done func()) {
	if b == nil {
		return ctx, func() {}
	}
	s := &share{budget: b}
	return context.WithValue(ctx, shareKey{}, s), func() { s.replace(hold{}) }
}

// Hold waits for room for a payload that the work only has to process. It fails only if ctx ends.
func Hold(ctx context.Context, size int64) error { return shareOf(ctx).hold(ctx, size, false) }

// HoldForTransfer is Hold for a payload that stays in memory while a server or a chat network takes its time.
func HoldForTransfer(ctx context.Context, size int64) error {
	return shareOf(ctx).hold(ctx, size, true)
}

// Yield gives up what Hold took. Work calls it before it waits on a peer.
func Yield(ctx context.Context) {
	if s := shareOf(ctx); s != nil && !s.current().transfer {
		s.replace(hold{})
	}
}

func (s *share) hold(ctx context.Context, size int64, transfer bool) error {
	if s == nil || size <= Small {
		return nil
	}
	b := s.budget
	size, inTransfer := min(size, total), int64(0)
	if transfer {
		size = min(size, transfers)
		inTransfer = size
	}
	if held := s.current(); held.size >= size && held.transfer == transfer {
		return nil
	}
	s.replace(hold{})

	if transfer {
		if b.transfers.Acquire(ctx, size) != nil {
			return context.Cause(ctx)
		}
	}
	if b.total.Acquire(ctx, size) != nil {
		b.transfers.Release(inTransfer)
		return context.Cause(ctx)
	}
	release := sync.OnceFunc(func() {
		b.total.Release(size)
		b.transfers.Release(inTransfer)
	})
	lapse := time.AfterFunc(maxHold, release)
	s.replace(hold{size, transfer, func() {
		lapse.Stop()
		release()
	}})
	return nil
}

func (s *share) current() hold {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held
}

func (s *share) replace(next hold) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held.release != nil {
		s.held.release()
	}
	s.held = next
}
