//go:build linux

package main

import (
	"fmt"
	"path/filepath"

	"valet/storage/pgtest"
)

func postgres(l *lab) {
	server, err := pgtest.Start()
	l.check(err)
	l.cleanup(func() { _ = server.Stop() }) // At worst a temporary folder stays.
	newDatabase := func() string {
		url, err := server.NewDatabase()
		l.check(err)
		return url
	}

	l.scoped(func() {
		s := l.servers()
		bot, floor := l.replicas(s, newDatabase(), 1), l.floor(s, "-database", newDatabase())
		alice := bot.user().signIn()
		for _, r := range l.smallAndLarge() {
			costs := l.compare(r.steps, bot.doing(alice.calling(r.arguments)), floor.doing(floor.user().calling(r.arguments)))
			l.addCost(r.work, costs[0], "floor on PostgreSQL", costs[1], target{})
		}
	})

	slow, users := l.servers("-latency", l.latency.String()), l.crowd/5
	var crowds []*crowd
	var contenders []contender
	var load [3]ticks
	for i := range load {
		c := l.replicas(slow, newDatabase(), i+1).crowd(users).signIn()
		crowds, contenders = append(crowds, c), append(contenders, c.doing(func() { l.countTicks(&load[i], c.wave) }))
	}
	l.rounds = (l.rounds + 1) / 2
	for i, wave := range l.compare(1, contenders...) {
		c, work := crowds[i], fmt.Sprintf("%d users, a server that takes %s, replicas: %d: ", users, l.latency, i+1)
		l.add(row{work + "rate", "calls/s", c.rate(wave), "the latency's bound", float64(users) / l.latency.Seconds(), target{}})
		l.add(row{work: work + "median of a call", unit: "ms", ours: quantile(c.waits, 0.5)})
		l.add(row{work: work + "p99 of a call", unit: "ms", ours: quantile(c.waits, 0.99)})
		l.add(row{work: work + "CPU a call", unit: "ms", ours: c.perCall(wave.cpu)})
		l.add(row{work: work + "all cores busy", unit: "%", ours: 100 * load[i].busy / max(load[i].all, 1)})
		l.add(row{work: work + "errors", ours: float64(c.failed.Load()), target: within(0)})
	}
	l.note("CPU is the replicas' own, without PostgreSQL's. The replicas, PostgreSQL, the servers and the users share this machine's cores.")
}

// replicas share a database and a key, which the first has made before the others start.
func (l *lab) replicas(s servers, database string, count int) *bridge {
	shared := fmt.Sprintf("database: %q\nkey_file: %q", database, filepath.Join(l.folder(), "key"))
	b := l.bot(s.config(shared))
	b.user().ask("/help", "/connect")
	for i := 1; i < count; i++ {
		b.add(l.chat(s.config(shared)))
		b.userAt("alice", i).ask("/help", "/connect")
	}
	return b
}
