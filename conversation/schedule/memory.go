package schedule

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"valet/conversation/turn"
)

const (
	maxRecords    = 5000           // That one look may return.
	maxRemembered = 2 * maxRecords // At 16 bytes each.
)

// sighting is a record as one look found it.
type sighting struct{ Key, Digest uint64 }

func sightingOf(key, digest string) sighting { return sighting{hash(key), hash(digest)} }

func hash(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}

// memory is what a watch has seen, latest first. It also holds records that have left the result, so that one which
// drops off a page and returns is no news. Several records may share a key.
type memory []sighting

// novelty is how a sighting relates to a memory.
type novelty int

const (
	unseen novelty = iota
	changed
	unchanged
)

// index returns a function that tells a sighting's novelty.
func (m memory) index() func(sighting) novelty {
	keys, sightings := make(map[uint64]bool, len(m)), make(map[sighting]bool, len(m))
	for _, s := range m {
		keys[s.Key], sightings[s] = true, true
	}
	return func(s sighting) novelty {
		if sightings[s] {
			return unchanged
		} else if keys[s.Key] {
			return changed
		}
		return unseen
	}
}

// after returns the memory once a look has found some records.
func (m memory) after(found memory) memory {
	noveltyOf := found.index()
	absent := slices.DeleteFunc(slices.Clone(m), func(s sighting) bool { return noveltyOf(s) != unseen })
	all := slices.Concat(found, absent)
	return all[:min(len(all), maxRemembered)]
}

// A memory is a document apart from its schedule, whose row is rewritten at every look.
func memoryDocument(ref string) string { return "watch " + ref }

// loadMemory returns nil if there is none, or if it was damaged.
func loadMemory(ctx context.Context, t *turn.Turn, ref string) (memory, error) {
	stored, err := t.Store.Document(ctx, memoryDocument(ref))
	if stored == nil || err != nil {
		return nil, err
	}
	m := make(memory, len(stored)/binary.Size(sighting{}))
	_, err = binary.Decode(stored, binary.BigEndian, m)
	return m, err
}

func (m memory) save(t *turn.Turn, ref string) {
	encoded, _ := binary.Append([]byte{}, binary.BigEndian, m) // Its entries have a fixed size.
	t.Store.Keep(memoryDocument(ref), encoded, 0)
}
