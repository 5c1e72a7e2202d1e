package oauthflow

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"valet/storage"
)

const (
	// jumpSize is how far the clock must move back, or forward past the sweep's interval, to count as a jump.
	jumpSize = time.Hour
	maxGaps  = 64

	clockSetting = "sweep clock"
)

// gap is a stretch of the clock that no sweep saw. Whether the clock jumped or the bot was down,
// which a start cannot tell, nobody could use a sign-in meanwhile.
type gap struct{ From, To time.Time }

// clockRecord is what the sweeps have seen of the clock. It is stored, since a clock often jumps at a boot.
type clockRecord struct {
	Last time.Time
	Gaps []gap // Oldest first.
}

// clock notices the jumps of the wall clock. Each replica compares only its own readings.
type clock struct {
	mu      sync.Mutex
	record  clockRecord
	savedAt time.Time // Zero if the record has changed.
	setBack bool      // The connections have yet to be rewound.
}

// observeClock reads the clock, and notes a jump since the last reading.
func (f *Flow) observeClock() time.Time {
	longestWait, c := f.sweepInterval(), &f.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	now, last := f.o.Now().Round(0), c.record.Last // Without the monotonic reading, which hides a jump.
	switch moved := now.Sub(last); {
	case last.IsZero():
	case moved > longestWait+jumpSize:
		c.record.Gaps = append(c.record.Gaps, gap{last, now})
		c.record.Gaps = c.record.Gaps[max(len(c.record.Gaps)-maxGaps, 0):]
		c.savedAt = time.Time{}
	case moved < -jumpSize:
		c.record.Gaps = slices.DeleteFunc(c.record.Gaps, func(g gap) bool { return g.To.After(now) })
		c.savedAt, c.setBack = time.Time{}, true
	}
	c.record.Last = now
	return now
}

// skippedSince is how much of the time since a moment no sweep saw.
func (c *clock) skippedSince(moment time.Time) (skipped time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, g := range c.record.Gaps {
		skipped += max(g.To.Sub(latest(g.From, moment)), 0)
	}
	return skipped
}

// watchClock is observeClock for the start of a sweep. It keeps the stored record fresh enough
// that a restart does not look like a jump.
func (f *Flow) watchClock(ctx context.Context) (time.Time, error) {
	now, c := f.observeClock(), &f.clock
	c.mu.Lock()
	stale, setBack := now.Sub(c.savedAt) > jumpSize/2, c.setBack
	record, err := json.Marshal(c.record)
	c.mu.Unlock()
	if err != nil || !stale {
		return now, err
	}
	return now, f.db.Write(ctx, func(tx *storage.Tx) error {
		if setBack {
			if err := tx.RewindConnections(now); err != nil {
				return err
			}
		}
		tx.AfterCommit(func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.savedAt, c.setBack = now, c.setBack && !setBack
		})
		return tx.PutSetting(clockSetting, record, time.Time{})
	})
}

func (c *clock) load(r storage.Reader) error {
	body, err := r.Setting(clockSetting)
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = json.Unmarshal(body, &c.record) // Without a record, the clock is watched from now on.
	return err
}
