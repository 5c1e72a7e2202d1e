package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	replicas = 3

	// pastTheLease is longer than a silent replica keeps its leases, plus the time for another to notice.
	pastTheLease = 20 * time.Second
	// waking is how long a resumed replica may take to send what it had under way when it froze.
	waking = 2 * time.Second
	// aiming spans a sweep, so that each act finds rotations under way.
	aiming = 1200 * time.Millisecond
)

// burst is acts in quick succession, with one pause at most. That lasts until all users are served without its replica.
type burst []act

func (b burst) String() string {
	var names []string
	for _, a := range b {
		names = append(names, string(a))
	}
	return strings.Join(names, ", ")
}

func (c crowd) onPostgres(bursts ...burst) trial {
	return withDatabase(func(ctx context.Context, dir string, db database) (*report, error) {
		disrupt := func(ctx context.Context, s *scene) error {
			s.Due = map[string]int{}
			if err := db.awaitSchedules(ctx, "users to set up schedules", fmt.Sprint("count(*) > ", c.users/2)); err != nil {
				return err
			}
			for _, b := range bursts {
				if err := s.progress(ctx, 5*c.users); err != nil {
					return err
				}
				if err := s.suffer(ctx, b, db); err != nil {
					return err
				}
			}
			return errors.Join(s.progress(ctx, 5*c.users), db.dump(ctx, s.visible),
				db.awaitSchedules(ctx, "due schedules to start", "count(*) FILTER (WHERE due_at = 1) = 0"))
		}
		return c.endure(ctx, dir, deployment{replicas: replicas, settings: db.setting(), schedules: true, disrupt: disrupt})
	})
}

func (s *scene) suffer(ctx context.Context, b burst, db database) error {
	defer s.fleet.shunned.Store(nil)
	running := s.random.Perm(replicas)
	var last time.Time
	for _, a := range b {
		if err := errors.Join(db.dump(ctx, s.visible), db.makeDue(ctx, s.Due)); err != nil {
			return err
		}
		s.witness.withhold(aiming + 50*time.Millisecond)
		sleep(ctx, aiming)

		var err error
		switch last = time.Now(); a {
		case kill:
			victim := running[s.random.IntN(len(running))]
			err = errors.Join(s.replace(victim), s.fleet.ready(ctx, victim))
		case pause:
			defer s.pause(running[0])(ctx)
			running = running[1:]
		case restart:
			err = db.Restart()
			s.Disruptions = append(s.Disruptions, disruption{Act: restart, From: last, To: time.Now()})
		}
		if err != nil {
			return err
		}
	}
	err := await(ctx, "every user to be served again", func() bool {
		return !slices.ContainsFunc(s.phones, func(p *phone) bool { return p.served.Load() < last.UnixNano() })
	})
	s.Outages = append(s.Outages, outage{"until every user was served again after the last of: " + b.String(), time.Since(last)})
	return err
}

func (s *scene) pause(replica int) (resume func(context.Context)) {
	chat, from, entry := s.fleet.replicas[replica].Load(), time.Now(), len(s.Disruptions)
	s.Disruptions = append(s.Disruptions, disruption{Act: pause, From: from})
	chat.Pause()
	return func(ctx context.Context) {
		sleep(ctx, pastTheLease-time.Since(from))
		chat.Resume()
		s.Disruptions[entry].To = time.Now().Add(waking)
	}
}
