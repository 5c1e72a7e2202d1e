//go:build linux

package main

// recordLists measures all that a user does with a list, at two sizes.
func recordLists(l *lab) {
	l.rounds = (l.rounds + 1) / 2
	for _, kilobytes := range []int{l.large / 10_000, l.large / 1000} {
		for _, w := range []workload{
			{"Listing %d kB of records", kilobytes, 2, resultOf("records")},
			{"/more in %d kB", kilobytes, 1, afterListing("/more", "21. ")},
			{"Opening a record in %d kB", kilobytes, 1, afterListing("2", "Note: ")},
			{"/raw of %d kB", kilobytes, 1, afterListing("/raw", "as a file")},
		} {
			l.scoped(func() { l.compareSizes(w) })
		}
	}
	l.note("Each record is also repeated as text. Peak memory is that of the whole process.")
}

// afterListing times one message, each time after a fresh list.
func afterListing(text, want string) func(*lab, int) contender {
	return func(l *lab, kilobytes int) contender {
		bot, alice := l.connected()
		list := alice.calling(sized(1000*kilobytes, "records"))
		return contender{bot.processes(), list, func() { alice.ask(text, want) }}
	}
}
