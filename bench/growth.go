//go:build linux

package main

import (
	"fmt"
	"strconv"

	"valet/bench/wire"
	"valet/storage"
)

// aboutTenTimes is the most that ten times the input may cost.
const aboutTenTimes = 12

// workload sets up some work on an input of a size.
type workload struct {
	work    string // With a verb for the size.
	small   int
	steps   int
	prepare func(l *lab, size int) contender
}

func growth(l *lab) {
	l.rounds = (l.rounds + 1) / 2
	kilobytes, tools, few := l.large/1000, l.tools/10, l.steps/10
	for _, w := range []workload{
		{"A result of %d kB of Markdown", kilobytes, 1, resultOf("prose")},
		{"A sign-in, with a catalog of %d tools", tools, few / 2, signingIn},
		{"/call among %d tools", tools, few, withCatalog(func(u user) { u.calling("")() })},
		{"/tools and /more among %d", tools, few, withCatalog(func(u user) { u.ask("/tools", "\n1. "); u.ask("/more", "\n16. ") })},
		{"A search of %d tools", tools, few, withCatalog(func(u user) { u.ask("/tools weekly", wire.Report) })},
		{"Filling in a form of %d fields", 3, 2, fillingIn},
		{"Adding, listing and removing one of %d schedules", 2, few, scheduling},
		{"A start with %d schedules due", max(l.crowd/50, 1), 1, schedulesDue},
	} {
		l.scoped(func() { l.compareSizes(w) })
	}
	l.note("A sign-in includes the browser's requests. Peak memory is that of the whole process.")
}

func (l *lab) compareSizes(w workload) {
	costs := l.compare(w.steps, w.prepare(l, 10*w.small), w.prepare(l, w.small))
	work, large, small := fmt.Sprintf(w.work, 10*w.small), costs[0], costs[1]
	l.add(row{work + ": median", "ms", large.median, "a tenth", small.median, atMost(aboutTenTimes)})
	if large.peak > 0 { // It has a lasting process.
		l.add(row{work + ": CPU", "ms", large.cpu, "a tenth", small.cpu, atMost(aboutTenTimes)})
		l.add(row{work + ": peak memory", "MiB", large.peak, "a tenth", small.peak, atMost(aboutTenTimes)})
	}
}

// connected starts servers and a bot, and signs a user in.
func (l *lab) connected(serverFlags ...string) (*bridge, user) {
	bot := l.bot(l.servers(serverFlags...).config())
	return bot, bot.user().signIn()
}

func resultOf(shape string) func(*lab, int) contender {
	return func(l *lab, kilobytes int) contender {
		bot, alice := l.connected()
		return bot.doing(alice.calling(sized(1000*kilobytes, shape)))
	}
}

func signingIn(l *lab, tools int) contender {
	bot, _ := l.connected("-tools", strconv.Itoa(tools))
	return bot.doing(func() { bot.userAt(l.tag(), 0).signIn() })
}

func withCatalog(step func(user)) func(*lab, int) contender {
	return func(l *lab, tools int) contender {
		bot, alice := l.connected("-tools", strconv.Itoa(tools))
		return bot.doing(func() { step(alice) })
	}
}

func fillingIn(l *lab, fields int) contender {
	bot, alice := l.connected("-fields", strconv.Itoa(fields))
	return bot.doing(func() {
		text := "/call survey"
		for i := range fields {
			alice.ask(text, fmt.Sprintf("%03d", i))
			text = l.tag()
		}
		alice.ask(text, wire.Answer(text))
	})
}

// schedule adds a daily report, whose tag it returns.
func (u user) schedule() string {
	tag := u.tag()
	u.ask("/every day 8:00 /call "+wire.Report+" tag="+tag, "The next run")
	return tag
}

func (u user) setZone() { u.ask("/every zone Berlin", "Europe/Berlin") }

func scheduling(l *lab, schedules int) contender {
	bot, alice := l.connected()
	alice.setZone()
	for range schedules - 1 {
		alice.schedule()
	}
	return bot.doing(func() {
		alice.ask("/every", alice.schedule())
		alice.ask(fmt.Sprint("/every remove ", schedules), "Removed")
	})
}

func schedulesDue(l *lab, users int) contender {
	config := l.servers().config()
	c, tags := l.bot(config).crowd(users).signIn(), make([]string, users)
	l.each(users, users, func(i int) {
		c.users[i].setZone()
		tags[i] = c.users[i].schedule()
	})
	return contender{
		prepare: func() {
			c.stop()
			l.scoped(func() { c.makeSchedulesDue(config, storage.Repeat) })
		},
		step: func() {
			c.restart(config)
			for i, u := range c.users {
				_, err := u.await(wire.Answer(tags[i]))
				l.check(err)
			}
		},
	}
}
