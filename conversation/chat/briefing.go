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
	"valet/internal/contain"
)

// briefings remembers each active connection's context and skill, so that a turn need not fetch them.
// A write never relies on it: that reads the context afresh.
type briefings struct {
	mu    sync.Mutex
	byKey map[briefingKey]briefing
}

// briefingKey names the server too, since two without a sign-in may share an address and differ in their headers.
type briefingKey struct{ server, connection string }

type briefing struct {
	context, skill     string
	contextAt, skillAt time.Time
	version            string // Of the catalog that the skill came with.
	limits             string // Of the rights that the context was read with.
}

const (
	contextLife = time.Minute
	skillLife   = 15 * time.Minute
)

func (all *briefings) get(
	ctx context.Context, c *action.Connection, version, limits string, now time.Time,
) (briefing, error) {
	key := briefingKey{c.Server.Name, c.Key()}
	all.mu.Lock()
	b := all.byKey[key]
	all.mu.Unlock()

	var due []func() error
	if b.limits != limits || now.Sub(b.contextAt) > contextLife {
		b.limits = limits
		due = append(due, func() error { return b.readContext(ctx, c, now) })
	}
	if c.Server.Skill != "" && (b.version != version || now.Sub(b.skillAt) > skillLife) {
		due = append(due, func() error { b.readSkill(ctx, c, version, now); return nil })
	}
	if err := errors.Join(contain.SideBySide(len(due), func(i int) error { return due[i]() })...); err != nil {
		return briefing{skill: b.skill}, err
	}

	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byKey == nil {
		all.byKey = map[briefingKey]briefing{}
	}
	all.byKey[key] = b
	return b, nil
}

func (b *briefing) readContext(ctx context.Context, c *action.Connection, now time.Time) error {
	account, err := c.Account(ctx)
	if err != nil && !turn.OnlyWritesBlocked(err) {
		return err
	}
	b.context, b.contextAt = account.Context, now
	return nil
}

// readSkill keeps the last text if the server cannot be reached.
func (b *briefing) readSkill(ctx context.Context, c *action.Connection, version string, now time.Time) {
	text, err := resourceText(ctx, c, action.Check, c.Server.Skill, c.Server.Skill)
	if _, refused := errors.AsType[phrase.Refusal](err); err == nil || refused {
		b.skill, b.skillAt, b.version = text, now, version
	}
}

// forget makes the next turn read a connection's context again.
func (all *briefings) forget(write action.Proposal) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byKey, briefingKey{write.Server, write.Connection})
}

// Sweep drops what has been unused for too long.
func (s *Service) Sweep(now time.Time) {
	all := &s.briefings
	all.mu.Lock()
	defer all.mu.Unlock()
	maps.DeleteFunc(all.byKey, func(_ briefingKey, b briefing) bool { return now.Sub(b.contextAt) > skillLife })
}
