package mcpclient

import (
	"crypto/sha256"
	"maps"
	"sync"
	"weak"
)

type digest [sha256.Size]byte

// listings lets sessions share what they are offered: each list by itself, and the whole if all are the same.
type listings struct {
	whole     shared[listing]
	tools     shared[toolList]
	resources shared[entries[Resource]]
	templates shared[entries[Template]]
	prompts   shared[entries[Prompt]]
}

func (ls *listings) prune() {
	ls.whole.prune()
	ls.tools.prune()
	ls.resources.prune()
	ls.templates.prune()
	ls.prompts.prune()
}

// shared finds values by their digest, for as long as anything else holds them.
type shared[T any] struct {
	mu    sync.Mutex
	known map[digest]weak.Pointer[T]
}

// share returns the value with that digest, which is the given one the first time.
func (s *shared[T]) share(d digest, value *T) *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if same := s.known[d].Value(); same != nil {
		return same
	}
	if s.known == nil {
		s.known = map[digest]weak.Pointer[T]{}
	}
	s.known[d] = weak.Make(value)
	return value
}

func (s *shared[T]) prune() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.known, func(_ digest, value weak.Pointer[T]) bool { return value.Value() == nil })
}
