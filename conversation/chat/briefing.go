package chat

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/turn"
)

// briefings remembers each active connection's context and skill, so that a turn need not fetch them.
// A write never relies on it: that reads the context afresh.
type briefings struct {
	mu    sync.Mutex
	byKey map[string]briefing
}

type briefing struct {
	context, skill     string
	contextAt, skillAt time.Time
	version            string // Of the catalog that the skill came with.
}

const (
	contextLife = time.Minute
	skillLife   = 15 * time.Minute
)

func (all *briefings) get(ctx context.Context, c *action.Connection, version string, now time.Time) (briefing, error) {
	all.mu.Lock()
	b := all.byKey[c.Key()]
	all.mu.Unlock()

	if now.Sub(b.contextAt) > contextLife {
		account, err := c.Account(ctx)
		if err != nil && !turn.OnlyWritesBlocked(err) {
			return briefing{skill: b.skill}, err
		}
		b.context, b.contextAt = account.Context, now
	}
	if uri := c.Server.Skill; uri != "" && (b.version != version || now.Sub(b.skillAt) > skillLife) {
		text, err := resourceText(ctx, c, uri)
		if _, refused := errors.AsType[phrase.Refusal](err); err == nil || refused {
			b.skill, b.skillAt, b.version = text, now, version
		}
	}

	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byKey == nil {
		all.byKey = map[string]briefing{}
	}
	all.byKey[c.Key()] = b
	return b, nil
}

// forget makes the next turn read a connection's context again.
func (all *briefings) forget(connection string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byKey, connection)
}

// Sweep drops what has been unused for too long.
func (s *Service) Sweep(now time.Time) {
	all := &s.briefings
	all.mu.Lock()
	defer all.mu.Unlock()
	maps.DeleteFunc(all.byKey, func(_ string, b briefing) bool { return now.Sub(b.contextAt) > skillLife })
}
