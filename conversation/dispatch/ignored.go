package dispatch

import (
	"slices"
	"sync"
	"time"

	"valet/storage"
)

const maxIgnored = 10

// Ignored is someone who wrote to the bot while they were not let in. They are never stored or logged.
type Ignored struct {
	Sender   storage.User
	Messages int
	LastAt   time.Time
}

// ignoredSenders holds the last few, the latest first.
type ignoredSenders struct {
	mu   sync.Mutex
	last []Ignored
}

func (s *ignoredSenders) add(sender storage.User, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest := Ignored{sender, 1, now}
	if i := slices.IndexFunc(s.last, func(old Ignored) bool { return old.Sender.Address == sender.Address }); i >= 0 {
		latest.Messages += s.last[i].Messages
		s.last = slices.Delete(s.last, i, i+1)
	}
	s.last = slices.Insert(s.last[:min(len(s.last), maxIgnored-1)], 0, latest)
}

// Ignored returns the last few senders whom this replica has ignored, the latest first.
func (d *Dispatcher) Ignored() []Ignored {
	d.ignored.mu.Lock()
	defer d.ignored.mu.Unlock()
	return slices.Clone(d.ignored.last)
}
