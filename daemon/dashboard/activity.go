package dashboard

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"valet/storage"
)

// Event is a kind of thing that the charts count. Its name is stored.
type Event string

// The events.
const (
	Call    Event = "call"
	Error   Event = "error"
	Refresh Event = "refresh"
)

// storeAfter is how long counts gather in memory, and so what a crash can lose of them.
const storeAfter = 5 * time.Second

// Activity counts events by the minute in the database, so that the charts cover every run and every replica.
type Activity struct {
	DB  *storage.DB
	Log *slog.Logger

	storing sync.Mutex
	mu      sync.Mutex
	pending map[storage.Tally]int
	timer   *time.Timer // Running while anything is pending.
}

// Add counts one event. It does not block.
func (a *Activity) Add(event Event, at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.pending == nil {
		a.pending, a.timer = map[storage.Tally]int{}, time.AfterFunc(storeAfter, a.Store)
	}
	a.pending[storage.Tally{Event: string(event), Minute: at.Truncate(time.Minute).UnixMilli()}]++
}

// Store writes the counts that have gathered. If that fails, the charts go without them.
func (a *Activity) Store() {
	a.storing.Lock()
	defer a.storing.Unlock()
	a.mu.Lock()
	pending, timer := a.pending, a.timer
	a.pending = nil
	a.mu.Unlock()
	if pending == nil {
		return
	}
	timer.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), storeAfter)
	defer cancel()
	if err := a.DB.Write(ctx, func(tx *storage.Tx) error { return tx.AddActivity(pending) }); err != nil {
		a.Log.Warn("could not store the dashboard's counts", "error", err)
	}
}

// sums returns each event's counts in n periods of step each, from start on.
func (a *Activity) sums(ctx context.Context, start time.Time, step time.Duration, n int) (map[Event][]int, error) {
	a.Store()
	counts, err := a.DB.Read(ctx).Activity(start, start.Add(time.Duration(n)*step))
	if err != nil {
		return nil, fmt.Errorf("read the activity: %w", err)
	}
	sums := map[Event][]int{Call: make([]int, n), Error: make([]int, n), Refresh: make([]int, n)}
	for tally, count := range counts {
		if periods, known := sums[Event(tally.Event)]; known {
			periods[time.UnixMilli(tally.Minute).Sub(start)/step] += count
		}
	}
	return sums, nil
}
