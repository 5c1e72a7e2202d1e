//go:build linux

package main

import (
	"net/http"

	"valet/demo/demotest"
)

func roundTrips(l *lab) {
	s := l.servers("-distance", l.latency.String())
	config := s.config(s.withModel())
	bot := l.bot(config)
	count := func(work string, most float64, step func()) {
		l.sleep(2 * l.latency) // Until no earlier request is under way.
		s.ledger(0)
		step()
		l.add(row{work: work, unit: "round trips", ours: float64(s.ledger(0).RoundTrips), target: within(most)})
	}
	restart := func() {
		bot.stop()
		bot.restart(config)
	}

	bot.userAt("first", 0).signIn()
	alice := bot.user()
	response, err := demotest.Approve(alice.link(), alice.name)
	l.check(err)
	count(`From the paste to "Connected"`, 5, func() { alice.ask(response, "Connected to") })
	count("A read", 1, alice.calling(""))
	restart()
	count("A read after a restart", 2, alice.calling(""))
	restart()
	count("A model turn after a restart", 3, alice.converse)
	restart()
	_, err = get(http.DefaultClient, s.DropSessions)
	l.check(err)
	count("A read after a restart, if the server lost the session", 5, alice.calling(""))
	l.note("The longest chain of requests to the server and its issuer, each begun after the one before was answered, " +
		"up to the last tool call. The server speaks the protocol of 2025, and someone else has signed in before.")
}
