//go:build linux

package main

import (
	"fmt"
	"strconv"

	"valet/bench/wire"
)

// turnsInRound is few, so that a short history stays short.
const turnsInRound = 5

func modelTurns(l *lab) {
	for _, c := range []struct{ tools, past int }{{5, 0}, {40, 0}, {500, 0}, {5, l.history}} {
		l.scoped(func() { l.compareTurns(c.tools, c.past) })
	}
	for _, links := range []int{6, 20} {
		l.scoped(func() { l.compareJob(links) })
	}
	l.note("A job is a question that needs a tool, a follow-up and thanks, on an invented server of 62 tools that " +
		"wraps a REST API. An issue from GitHub's API has about 20 links.")
	l.note("A turn is a question, a tool call and an answer: two requests to a scripted model, or three "+
		"where the tool is first searched for. Each round of %d turns starts from a cleared conversation.", turnsInRound)
	l.notePeer()
}

func (l *lab) notePeer() {
	if len(l.peers) == 0 {
		l.note(noPeer)
	} else {
		l.note(peerNote)
	}
}

func (l *lab) compareTurns(tools, past int) {
	work := fmt.Sprintf("%d tools", tools)
	if past > 0 {
		work += fmt.Sprintf(", after %d turns", past)
	}
	s := l.servers("-tools", strconv.Itoa(tools))
	bot := l.bot(s.config(s.withModel()))
	ours := talker{bot.user().signIn(), bot.processes(), s, "/new", past}
	if len(l.peers) == 0 {
		floor := l.floor(s)
		costs := l.compare(turnsInRound, ours.contender(), floor.doing(floor.user().calling("")))
		l.addCost(work, costs[0], "floor of a /call", costs[1], target{})
		l.add(row{work: work + ": sent to the model", unit: "kB", ours: ours.kilobytesSent()})
		return
	}
	var theirs []talker
	contenders := []contender{ours.contender()}
	for i, p := range l.peers {
		person, processes := l.startPicoClaw(p, s, tools > 128)
		theirs = append(theirs, talker{person, processes, s, "/clear", past})
		contenders = append(contenders, theirs[i].contender())
	}
	costs, sent := l.compare(turnsInRound, contenders...), ours.kilobytesSent()
	for i, t := range theirs {
		l.add(row{work + ": median", "ms", costs[0].median, t.name, costs[i+1].median, atMost(0.25)})
		l.add(row{work + ": CPU", "ms", costs[0].cpu, t.name, costs[i+1].cpu, atMost(0.25)})
		l.add(row{work + ": sent to the model", "kB", sent, t.name, t.kilobytesSent(), target{}})
	}
}

// compareJob counts the bytes of a short conversation, which is what an admin pays for.
func (l *lab) compareJob(links int) {
	s := l.servers("-rest", strconv.Itoa(links))
	kilobytes := func(u user) float64 {
		before := s.ledger(0).ModelBytes
		u.converse()
		u.ask("Which is the oldest?", wire.FromMemory)
		u.ask("Thanks", wire.FromMemory)
		return float64(s.ledger(0).ModelBytes-before) / 1000
	}
	job := row{work: fmt.Sprintf("A job on records with %d links: sent to the model", links), unit: "kB"}
	job.ours = kilobytes(l.bot(s.config(s.withModel())).user().signIn())
	if len(l.peers) > 0 { // Its builds send the same.
		direct, _ := l.startPicoClaw(l.peers[0], s, false)
		searching, _ := l.startPicoClaw(l.peers[0], s, true)
		job.beside, job.other, job.target = "PicoClaw's best", min(kilobytes(direct), kilobytes(searching)), atMost(0.5)
	}
	l.add(job)
}

// talker is the user of an assistant.
type talker struct {
	user
	processes []int
	servers   servers
	clear     string // The command that ends a conversation.
	past      int    // Turns before those that count.
}

func (t talker) prepare() {
	t.ask(t.clear, "cleared")
	for range t.past {
		t.converse()
	}
}

func (t talker) contender() contender { return contender{t.processes, t.prepare, t.converse} }

// kilobytesSent is the mean of a round's turns.
func (t talker) kilobytesSent() float64 {
	t.prepare()
	before := t.servers.ledger(0).ModelBytes
	for range turnsInRound {
		t.converse()
	}
	return float64(t.servers.ledger(0).ModelBytes-before) / 1000 / turnsInRound
}
