package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// crowd is the people who use the bot while it is being disrupted.
type crowd struct {
	seed      uint64
	users     int
	tokenLife time.Duration
	grace     time.Duration // Of the issuer, for a spent refresh token.
}

// deployment is how the bot is run, and what is done to it.
type deployment struct {
	replicas  int
	settings  string
	schedules bool
	disrupt   func(context.Context, *scene) error
}

// scene is a trial in progress, as its disrupter sees it.
type scene struct {
	evidence
	dir      string
	fleet    fleet
	witness  *witness
	random   *rand.Rand
	phones   []*phone
	answered atomic.Int64
}

// progress waits for so many more exchanges, which keeps a slow machine from spending a trial on restarts alone.
func (s *scene) progress(ctx context.Context, exchanges int) error {
	target := s.answered.Load() + int64(exchanges)
	return await(ctx, "answers", func() bool { return s.answered.Load() >= target })
}

// replace kills a replica, searches what it left on disk, and starts another in its place.
func (s *scene) replace(replica int) error {
	d, err := s.fleet.kill(replica)
	if err != nil {
		return err
	}
	if err := s.visible.lookInFolder(filepath.Join(s.dir, fmt.Sprint("replica", replica))); err != nil {
		return err
	}
	err = s.fleet.launch(replica)
	d.Restarted = time.Now()
	s.Disruptions = append(s.Disruptions, d)
	return err
}

func (s *scene) upTo(d time.Duration) time.Duration { return time.Duration(s.random.Int64N(int64(d))) }

func (c crowd) onSQLite(kills int) trial {
	disrupt := func(ctx context.Context, s *scene) error {
		for n := range kills {
			gap := s.upTo(100 * time.Millisecond) // One kill in ten falls during the start and its recovery.
			if s.random.IntN(10) > 0 {
				if err := s.progress(ctx, 1+s.random.IntN(c.users)); err != nil {
					return err
				}
				gap = s.upTo(600 * time.Millisecond)
			}
			if c.grace > 0 && n%3 == 2 { // Aimed at rotations, which the grace period should then save.
				gap = aiming
				s.witness.withhold(aiming + 50*time.Millisecond)
			}
			sleep(ctx, gap)
			if err := s.replace(0); err != nil {
				return err
			}
		}
		return nil
	}
	return func(ctx context.Context, dir string) (*report, error) {
		return c.endure(ctx, dir, deployment{replicas: 1, disrupt: disrupt})
	}
}

func (c crowd) endure(ctx context.Context, dir string, d deployment) (*report, error) {
	s := &scene{dir: dir, witness: newWitness(c), random: rand.New(rand.NewPCG(c.seed, 1))}
	s.visible, s.Grace = sightings{}, c.grace
	defer s.witness.Close()
	settings := fmt.Sprintf("access: {allow: ['console:*']}\nservers: {sample: %s}\n%s", s.witness.Settings(), d.settings)
	err := s.fleet.start(ctx, dir, d.replicas, settings)
	if err == nil {
		err = c.play(ctx, s, d)
	}
	s.fleet.close()
	s.witness.testify(&s.evidence)

	err = errors.Join(err, s.visible.lookInFolder(dir))
	for _, chat := range s.Chats {
		for _, reply := range s.fleet.Replies(chat.User) {
			s.visible.look("the chat with "+chat.User, []byte(reply.Text))
		}
	}
	r := s.judge()
	if err != nil || r.failure() != nil {
		record, failure := json.MarshalIndent(&s.evidence, "", " ")
		err = errors.Join(err, failure, os.WriteFile(filepath.Join(dir, "evidence.json"), record, 0o600))
	}
	return r, err
}

func (c crowd) play(ctx context.Context, s *scene, d deployment) error {
	group, ctx := errgroup.WithContext(ctx)
	calm := make(chan struct{})
	for i := range c.users {
		u := &user{
			phone:    phone{chat: chat{User: fmt.Sprint("user", i)}, fleet: &s.fleet, random: rand.New(rand.NewPCG(c.seed, uint64(2+i))), answered: &s.answered},
			thinking: time.Duration(c.users) * 10 * time.Millisecond, schedule: d.schedules,
		}
		s.Chats, s.phones = append(s.Chats, &u.chat), append(s.phones, &u.phone)
		group.Go(func() error {
			if err := u.live(ctx, calm); !errors.Is(err, errSilence) {
				return err
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(calm)
		defer s.witness.calm()
		if err := d.disrupt(ctx, s); err != nil {
			return err
		}
		return await(ctx, "a token's rotation", func() bool { return len(s.witness.Ledger().Refreshes) > 0 })
	})
	return group.Wait()
}
