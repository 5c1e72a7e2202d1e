package dashboard

import (
	"sync"
	"time"
)

// Event is a kind of thing that the charts count.
type Event int

// The events, in the order of their charts.
const (
	Call Event = iota
	Error
	Refresh
	events
)

const minutesKept = 24 * 60

// Activity counts events by the minute for a day, in a fixed amount of memory. The zero value is ready to use.
type Activity struct {
	mu      sync.Mutex
	buckets [minutesKept]bucket
}

type bucket struct {
	minute int64 // Since 1970.
	counts [events]int32
}

func minuteOf(t time.Time) int64 { return t.Unix() / 60 }

// Add counts one event.
func (a *Activity) Add(event Event, at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	minute := minuteOf(at)
	b := &a.buckets[minute%minutesKept]
	if b.minute != minute {
		*b = bucket{minute: minute}
	}
	b.counts[event]++
}

// sums returns an event's counts in n periods of step each, from start on.
func (a *Activity) sums(event Event, start time.Time, step time.Duration, n int) []int {
	a.mu.Lock()
	defer a.mu.Unlock()
	sums, first, width := make([]int, n), minuteOf(start), int64(step/time.Minute)
	for offset := range int64(n) * width {
		if b := a.buckets[(first+offset)%minutesKept]; b.minute == first+offset {
			sums[offset/width] += int(b.counts[event])
		}
	}
	return sums
}
