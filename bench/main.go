//go:build linux

// Command bench measures the real binary beside a floor or a peer, and prints Markdown tables.
//
//	make bench BENCH="-only call,model -picoclaw ./picoclaw -picoclaw-native ./picoclaw-native"
//
// The bot, the floors and the servers are processes of their own. This one plays the users and their
// chat networks, and checks every reply. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"valet/e2e/rig"
)

type section struct {
	name, title string
	run         func(*lab)
}

var sections = []section{
	{"call", "/call through --jsonl", calls},
	{"paced", "/call with pauses, from many users", pacedCalls},
	{"trips", "Round trips", roundTrips},
	{"whatsapp", "/call through WhatsApp", whatsAppCalls},
	{"hosted", "/call through Telegram and the Cloud API", hostedCalls},
	{"model", "A model turn with one tool call", modelTurns},
	{"idle", "Idle memory and binary size", idle},
	{"crowd", "Many users at once", crowdCalls},
	{"large", "Large results at once", largeResults},
	{"users", "Many idle users", idleUsers},
	{"refresh", "Keeping tokens fresh", refreshes},
	{"watches", "Many watches", watches},
	{"records", "Ten times the records", recordLists},
	{"growth", "Ten times the input", growth},
	{"postgres", "PostgreSQL and replicas", postgres},
	{"soak", "Soak", soak},
}

// sizes say how much work the sections do.
type sizes struct {
	rounds      int           // How often the contenders take turns.
	steps       int           // In a round, of the cheapest work.
	large       int           // Bytes of a large result. A huge one has ten times as many.
	tools       int           // In a large catalog.
	history     int           // Turns in a long conversation.
	crowd       int           // Users who call at once.
	paced       int           // Users who call in turn.
	pause       time.Duration // Between their calls.
	idleUsers   int
	connections int           // That the sweep keeps fresh, or that each have a watch.
	lifetime    time.Duration // Of their tokens.
	latency     time.Duration // Of a slow server.
	rest        time.Duration // Before a process counts as idle.
}

var fullSizes = sizes{
	rounds: 10, steps: 100, large: 1e6, tools: 1000, history: 50, crowd: 1000, idleUsers: 100_000,
	paced: 40, pause: 20 * time.Millisecond,
	connections: 10_000, lifetime: 45 * time.Second, latency: 200 * time.Millisecond, rest: 3 * time.Second,
}

type options struct {
	sizes
	dir   string
	peers []peer
	soak  time.Duration
}

func main() {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	o := options{sizes: fullSizes}
	only := flag.String("only", "", "the sections to run, with commas between: "+strings.Join(names, ", "))
	flag.StringVar(&o.dir, "dir", "/var/tmp", "where data goes: a folder on a real disk")
	for name, build := range map[string]string{"picoclaw": "default", "picoclaw-native": "whatsapp_native"} {
		flag.Func(name, "the `path` of PicoClaw's "+build+" build", func(path string) error {
			o.peers = append(o.peers, peer{"PicoClaw, " + build, path})
			return nil
		})
	}
	flag.DurationVar(&o.soak, "soak", 0, "run the soak alone, for this long (30m with -only soak)")
	flag.Parse()

	chosen := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return (name == "soak") != (o.soak > 0) })
	if *only != "" {
		chosen = strings.Split(*only, ",")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, chosen, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run fails if a section could not measure. A missed target is only reported.
func run(ctx context.Context, names []string, o options) (failures error) {
	defer rig.RemoveBuilds()
	var chosen []section
	for _, name := range names {
		i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
		if i < 0 {
			return fmt.Errorf("there is no section %q: -help lists them", name)
		}
		chosen = append(chosen, sections[i])
	}
	fmt.Printf("%s, %s/%s, %d cores.\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, s := range chosen {
		began := time.Now()
		found, err := s.measure(ctx, o)
		fmt.Printf("\n### %s\n\n%s", s.title, found)
		fmt.Fprintf(os.Stderr, "(%s took %s)\n", s.name, time.Since(began).Round(time.Second))
		if err != nil {
			fmt.Printf("\nThis section failed: %v\n", err)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return failures
}
