// Package recent is a bounded cache in this process, for what is not worth a commit.
package recent

import (
	"cmp"
	"sync"
)

// Map keeps at least the latest Size values, and never more than twice that.
type Map[Key comparable] struct {
	Size int

	mu           sync.Mutex
	newer, older map[Key]string
}

// Put stores a value.
func (m *Map[Key]) Put(key Key, value string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.newer == nil || len(m.newer) >= m.Size {
		m.newer, m.older = map[Key]string{}, m.newer
	}
	m.newer[key] = value
}

// Get returns "" for a key that has no value.
func (m *Map[Key]) Get(key Key) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return cmp.Or(m.newer[key], m.older[key])
}
