//go:build linux

package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"valet/bench/wire"
	"valet/storage"
)

const (
	watchInterval = 15 * time.Minute
	watchedBytes  = 8000 // About 20 records.
	withNews      = 10   // One watch in so many.
)

func watches(l *lab) {
	s := l.servers("-latency", l.latency.String())
	config := s.config()
	c := l.bot(config).crowd(l.connections).signIn()
	caller := c.user().signIn()
	l.each(len(c.users), 32, func(i int) {
		if u := c.users[i]; i%withNews == 0 {
			u.ask("/watch /call list_notes", "Watching")
			u.write()
		} else {
			u.ask("/watch /call "+wire.Report+" tag="+u.tag()+sized(watchedBytes, "records"), "Watching")
		}
	})
	c.stop()
	l.scoped(func() { c.makeSchedulesDue(config, storage.Watch) })

	quiet := len(c.users) - (len(c.users)+withNews-1)/withNews
	reports, back := s.ledger(0).Reports+quiet, time.Now()
	c.restart(config)
	var waits []float64
	for waits == nil || s.ledger(0).Reports < reports+len(waits) {
		if time.Since(back) > 2*watchInterval {
			l.check(fmt.Errorf("the watches have not been served in %s", 2*watchInterval))
		}
		waits = append(waits, milliseconds(timed(caller.calling(""))))
		l.sleep(5 * l.latency)
	}
	for i := 0; i < len(c.users); i += withNews {
		_, err := c.users[i].await("1 new")
		l.check(err)
	}
	took, cpu := time.Since(back), l.cpu(c.processes())

	work := fmt.Sprintf("%d watches, all due at once: ", len(c.users))
	l.add(row{work + "served in", "s", took.Seconds(), "their interval", watchInterval.Seconds(), atMost(1)})
	l.add(row{work: work + "CPU a look", unit: "ms", ours: milliseconds(cpu) / float64(len(c.users))})
	l.add(row{work: work + "peak memory", unit: "MiB", ours: l.memory(c.processes()[0]).peak})
	l.add(row{work: work + "median of a typed call meanwhile", unit: "ms", ours: quantile(waits, 0.5)})
	l.add(row{work: work + "messages with no news", ours: float64(c.unasked()), target: within(0)})
	l.note("Each watch is another user's, on a bot that has just started. One in %d has a new record to tell of. "+
		"The others read about 20 records from a tool that takes %s, as the typed call does.", withNews, l.latency)
}

// unasked counts the users who have a message that they have not read. Their chats keep their order.
func (c *crowd) unasked() int64 {
	var count atomic.Int64
	c.each(len(c.users), 32, func(i int) {
		if reply := c.users[i].ask("/watch", ""); !strings.Contains(reply, "/watch remove") {
			count.Add(1)
		}
	})
	return count.Load()
}
