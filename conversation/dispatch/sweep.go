package dispatch

import (
	"context"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"valet/internal/contain"
	"valet/storage"
)

// verifyInterval is how often the whole database is read, to find damage while a backup from before it is still kept.
const verifyInterval = 24 * time.Hour

// startSweeping runs the sweep now and then on the configured schedule, until stop returns.
func (d *Dispatcher) startSweeping() (stop func()) {
	ctx, cancel := context.WithCancel(d.work)
	nextPrune := d.Now().Add(min(time.Minute, d.pruneInterval()))
	nextVerify := d.Now().Add(time.Minute)
	sweep := cron.NewChain(cron.SkipIfStillRunning(cron.DiscardLogger)).Then(cron.FuncJob(func() {
		err := contain.Panic(func() error { return d.handler.Sweep(ctx) })
		if ctx.Err() != nil {
			return
		}
		d.warn("finish the sweep", err)
		now := d.Now()
		d.pace.forgetRested(now)
		if now.After(nextPrune) {
			nextPrune = now.Add(d.pruneInterval())
			keep := d.Config().Retention
			d.warn("prune old records", d.DB.Prune(ctx, now, storage.Retention{MessageIDs: keep.MessageIDs, Audit: keep.Audit}))
		}
		if now.After(nextVerify) {
			nextVerify = now.Add(verifyInterval)
			d.warn("verify the database", d.DB.Verify(ctx))
		}
		d.warn("give free space back", d.DB.Reclaim(ctx))
	}))

	var first sync.WaitGroup
	first.Go(sweep.Run)
	clock := cron.New(cron.WithLogger(cron.DiscardLogger))
	clock.Schedule(liveSchedule{d}, sweep)
	clock.Start()
	return func() {
		cancel()
		<-clock.Stop().Done()
		first.Wait()
	}
}

// pruneInterval is long, because pruning reads whole tables, but keeps in step with a short retention.
func (d *Dispatcher) pruneInterval() time.Duration {
	keep := d.Config().Retention
	return min(time.Hour, keep.MessageIDs/4, keep.Audit/4)
}

// liveSchedule follows the configuration through reloads.
type liveSchedule struct{ *Dispatcher }

func (s liveSchedule) Next(after time.Time) time.Time {
	schedule, err := cron.ParseStandard(s.Config().Refresh.Schedule)
	if err != nil {
		panic(err) // Loading the configuration has checked it.
	}
	return schedule.Next(after)
}
