//go:build linux

package main

import "valet/e2e/rig"

// A tenth above the first release's figures, in MiB.
const serveLimit, chatLimit, binaryLimit = 1.1 * 32.7, 1.1 * 28.9, 1.1 * 27.5

func idle(l *lab) {
	binary := l.command(rig.Bot).Path
	l.uncache(binary)
	l.uncache(l.command(rig.ConfinedBot).Path)
	s := l.servers("-tools", "5")
	onWhatsApp, serve := l.whatsAppBot(s)
	onWhatsApp.signIn().calling("")()
	chat := l.bot(s.config(s.withModel()))
	chat.user().signIn().converse()

	var theirs []int
	for _, p := range l.peers {
		l.uncache(p.path)
		person, processes := l.startPicoClaw(p, s, false)
		person.converse()
		theirs = append(theirs, processes[0])
	}
	l.sleep(l.rest)
	for _, ours := range []struct {
		work  string
		limit float64
		memory
	}{
		{"`serve`, linked to WhatsApp", serveLimit, l.memory(serve[0])},
		{"`chat --jsonl`", chatLimit, l.memory(chat.processes()[0])},
	} {
		l.add(row{work: ours.work + ": resident", unit: "MiB", ours: ours.resident, target: within(ours.limit)})
		l.add(row{work: ours.work + ": anonymous", unit: "MiB", ours: ours.anonymous})
		for i, p := range l.peers {
			other := l.memory(theirs[i])
			l.add(row{ours.work + ": resident", "MiB", ours.resident, p.name, other.resident, atMost(0.5)})
			l.add(row{ours.work + ": anonymous", "MiB", ours.anonymous, p.name, other.anonymous, atMost(0.5)})
		}
	}
	l.add(row{work: "Stripped binary", unit: "MiB", ours: l.fileSize(binary), target: within(binaryLimit)})
	for _, p := range l.peers {
		l.add(row{"Stripped binary", "MiB", l.fileSize(binary), p.name, l.fileSize(p.path), atMost(0.5)})
	}
	l.note("Measured %s after a sign-in and one call (`serve`) or one model turn (`chat` and the peer). "+
		"`serve` is the daemon confined to loopback, which lacks the other commands. "+
		"Every executable is first dropped from the page cache, as after a boot: one that was just written shows as more resident.", l.rest)
	l.notePeer()
}
