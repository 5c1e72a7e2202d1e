// Command chaos runs the real binary under kills and faults, and reports whether its guarantees held.
//
//	go run ./e2e/chaos [-seed 1] [-users 200] [-kills 200] [-grace 10s] [sqlite] [postgres] [failover]
//
// The seed fixes what users do, the sequence of faults and the gaps between kills. How these
// interleave is up to the machine. A run that fails keeps its logs and transcripts, and says where.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"valet/e2e/rig"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	seed := flag.Uint64("seed", 1, "seeds the users, faults and kills")
	users := flag.Int("users", 200, "how many people use the bot")
	kills := flag.Int("kills", 200, "how often the daemon on SQLite is killed")
	grace := flag.Duration("grace", 0, "for how long the issuer repeats its answer to a spent refresh token")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer rig.RemoveBuilds()

	crowd := crowd{seed: *seed, users: *users, tokenLife: 10 * time.Second, grace: *grace}
	trials := map[string]trial{
		"sqlite":   crowd.onSQLite(*kills),
		"postgres": crowd.onPostgres(burst{kill}, burst{pause}, burst{restart}, burst{kill, kill, restart, kill, kill}, burst{kill, pause, restart, kill, kill}),
		"failover": failover(kill, pause, kill),
	}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"sqlite", "postgres", "failover"}
	}
	for _, name := range names {
		if trials[name] == nil {
			return fmt.Errorf("there is no trial called %q: choose from sqlite, postgres and failover", name)
		}
		fmt.Printf("\n%s, seed %d\n", name, *seed)
		err = errors.Join(err, trials[name].run(ctx, os.Stdout))
	}
	return err
}

// trial puts the bot through something, with its files in dir.
type trial func(ctx context.Context, dir string) (*report, error)

func (t trial) run(ctx context.Context, out io.Writer) error {
	dir, err := os.MkdirTemp("", "valet-chaos-")
	if err != nil {
		return err
	}
	began := time.Now()
	r, err := t(ctx, dir)
	if err == nil {
		r.count("seconds", int(time.Since(began).Seconds()))
		r.print(out)
		err = r.failure()
	}
	if err != nil {
		return fmt.Errorf("%w (see %s)", err, dir)
	}
	return os.RemoveAll(dir)
}
