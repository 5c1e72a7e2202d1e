//go:build linux

package main

import (
	"fmt"
	"sync/atomic"
	"time"
)

// callsInWave is how many calls each user of a crowd makes, one after another, in a step.
const callsInWave = 3

// crowd is users who call at once.
type crowd struct {
	*bridge
	users  []user
	failed atomic.Int64
	waits  []float64 // Of each call in the last wave or in turn, in milliseconds.
}

// crowd spreads its users over the bridge's replicas.
func (b *bridge) crowd(size int) *crowd {
	c := &crowd{bridge: b, waits: make([]float64, size*callsInWave)}
	for i := range size {
		c.users = append(c.users, b.userAt(userName(i), i%len(b.children)))
	}
	return c
}

func userName(i int) string { return fmt.Sprint("user", i) }

func (c *crowd) signIn() *crowd {
	c.each(len(c.users), 32, func(i int) { c.users[i].signIn() })
	return c
}

func (c *crowd) wave() {
	c.each(len(c.users), len(c.users), func(i int) {
		for call := range callsInWave {
			began := time.Now()
			if err := c.users[i].tryCall(""); err != nil {
				c.failed.Add(1)
				fmt.Fprintln(c.log, err)
			}
			c.waits[i*callsInWave+call] = milliseconds(time.Since(began))
		}
	})
	if c.failed.Load() > int64(len(c.users)) { // Each has cost a timeout.
		c.check(fmt.Errorf("%d calls have failed", c.failed.Load()))
	}
}

// rate is in calls a second, given the cost of a wave.
func (c *crowd) rate(wave cost) float64 { return 1000 / c.perCall(wave.median) }

func (c *crowd) perCall(ofWave float64) float64 { return ofWave / float64(len(c.users)*callsInWave) }

func crowdCalls(l *lab) {
	s := l.servers()
	ours, floor := l.bot(s.config()).crowd(l.crowd).signIn(), l.floor(s).crowd(l.crowd)
	costs := l.compare(1, ours.doing(ours.wave), floor.doing(floor.wave))
	work := fmt.Sprintf("%d users at once: ", l.crowd)
	l.add(row{work + "rate", "calls/s", ours.rate(costs[0]), "floor", floor.rate(costs[1]), atLeast(0.35)})
	l.add(row{work + "CPU a call", "ms", ours.perCall(costs[0].cpu), "floor", floor.perCall(costs[1].cpu), target{}})
	l.add(row{work + "p99 of a call", "ms", quantile(ours.waits, 0.99), "floor", quantile(floor.waits, 0.99), target{}})
	l.add(row{work + "peak memory", "MiB", costs[0].peak, "floor", costs[1].peak, target{}})
	l.add(row{work: work + "errors", ours: float64(ours.failed.Load() + floor.failed.Load()), target: within(0)})
	l.note("Each user makes %d calls in a row; the rate is that of the median wave. The floor groups its commits, and shares one token and session. "+
		"The servers and the users run on the same cores.", callsInWave)
}

// inTurn has one user after another make a call, with a pause before each.
func (c *crowd) inTurn(pause time.Duration) contender {
	c.waits = nil
	return c.doing(func() {
		c.sleep(pause)
		c.waits = append(c.waits, milliseconds(timed(c.users[len(c.waits)%len(c.users)].calling(""))))
	})
}

func pacedCalls(l *lab) {
	s := l.servers()
	ours, floor := l.bot(s.config()).crowd(l.paced).signIn(), l.floor(s).crowd(l.paced)
	for _, pause := range []time.Duration{l.pause, 4 * l.pause} {
		costs := l.compare(l.paced/2, ours.inTurn(pause), floor.inTurn(pause))
		costs[0].median, costs[1].median = quantile(ours.waits, 0.5), quantile(floor.waits, 0.5) // Without the pause.
		l.addCost(fmt.Sprintf("%d users, %s between calls", l.paced, pause), costs[0], "floor", costs[1], atMost(2))
	}
	l.note("In a pause caches cool and threads go to sleep. " +
		"In the longer one, removing a delivered reply finds no commit to share.")
}

func largeResults(l *lab) {
	users, size := min(l.crowd, 80), 10*l.large
	c := l.bot(l.servers().config()).crowd(users).signIn()
	c.users[0].calling(sized(size, "prose"))() // The server makes the result once.
	took := timed(func() { c.each(users, users, func(i int) { c.users[i].calling(sized(size, "prose"))() }) })
	work := fmt.Sprintf("%d results of %s: ", users, megabytes(size))
	l.add(row{work: work + "peak memory", unit: "MiB", ours: l.memory(c.processes()[0]).peak, target: within(300)})
	l.add(row{work: work + "until the last", unit: "ms", ours: milliseconds(took)})
}
