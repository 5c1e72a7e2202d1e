package dispatch

import (
	"context"
	"time"

	"github.com/robfig/cron/v3"

	"valet/internal/config"
	"valet/internal/contain"
	"valet/internal/sleep"
	"valet/storage"
)

// verifyInterval is how often the whole database is read, to find damage while a backup from before it is still kept.
const verifyInterval = 24 * time.Hour

// keepSweeping runs the sweep now and then on the configured schedule, until ctx ends.
func (d *Dispatcher) keepSweeping(ctx context.Context) {
	nextPrune := d.Now().Add(min(time.Minute, pruneInterval(d.Config().Retention)))
	nextVerify := d.Now().Add(time.Minute)
	for again := true; again; again = sleep.For(ctx, untilNext(d.Config().Refresh.Schedule)) {
		err := contain.Panic(func() error { return d.handler.Sweep(ctx) })
		if ctx.Err() != nil {
			return
		}
		d.warn("finish the sweep", err)
		now := d.Now()
		d.rates.dropIdle(now)
		if now.After(nextPrune) {
			keep := d.Config().Retention
			nextPrune = now.Add(pruneInterval(keep))
			retention := storage.Retention{MessageIDs: keep.MessageIDs, Audit: keep.Audit}
			d.warn("prune old records", d.DB.Prune(ctx, now, retention))
		}
		if now.After(nextVerify) {
			nextVerify = now.Add(verifyInterval)
			d.warn("verify the database", d.DB.Verify(ctx))
		}
		d.warn("give free space back", d.DB.Reclaim(ctx))
	}
}

// pruneInterval is long, because pruning reads whole tables, but keeps in step with a short retention.
func pruneInterval(keep config.Retention) time.Duration {
	return min(time.Hour, keep.MessageIDs/4, keep.Audit/4)
}

func untilNext(expression string) time.Duration {
	schedule, err := cron.ParseStandard(expression)
	if err != nil {
		panic(err) // Loading the configuration has checked it, and that it has a next time.
	}
	return time.Until(schedule.Next(time.Now()))
}
