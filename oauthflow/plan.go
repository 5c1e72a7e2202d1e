package oauthflow

import (
	"cmp"
	"time"

	"github.com/robfig/cron/v3"

	"valet/internal/config"
)

const (
	day = 24 * time.Hour

	activeWindow = time.Hour // A connection used within it always has a live token.
	maxMargin    = time.Minute
	maxSkew      = 10 * time.Second
	warningLead  = day
	unusedLimit  = 30 * day
	// keepAlive is how often an idle connection is refreshed if its idle limit is unknown.
	keepAlive = day
	// orphanRecheck is how soon the sweep notices that a removed server is back.
	orphanRecheck = time.Hour
)

// plan is when the sweep has work on a connection. A zero time is never.
type plan struct{ refresh, warn, end, unused, recheck time.Time }

func (p plan) due() time.Time { return earliest(p.refresh, p.warn, p.end, p.unused, p.recheck) }

// plan gives a connection whose server is no longer configured nothing but an end.
// Time that the clock skipped brings no end nearer: if it really passed, the issuer will say so.
func (f *Flow) plan(c *connection, server *config.Server) plan {
	now, end := f.o.Now(), c.endsAt(server)
	p := plan{unused: c.row.UsedAt.Add(unusedLimit).Add(f.clock.skippedSince(c.row.UsedAt))}
	if !end.IsZero() {
		p.end = end.Add(f.clock.skippedSince(c.SignedInAt))
	}
	if server == nil {
		p.recheck = now.Add(orphanRecheck)
		return p
	}
	if warn := end.Add(-warningLead); now.Before(end) && !c.Warned && warn.After(c.SignedInAt) {
		p.warn = warn
	}
	setBack := cmp.Or(c.RetryAt, c.IssuedAt).After(now.Add(jumpSize)) // The clock has been, since then.
	switch {
	case c.Refresh.IsZero():
	case c.row.Refreshing || setBack:
		p.refresh = time.UnixMilli(0)
	case !c.RetryAt.IsZero():
		p.refresh = c.RetryAt
	default:
		p.refresh = c.refreshDue(server.SignIn.IdleLimit, f.sweepInterval())
	}
	return p
}

// refreshDue is always some time after the last refresh, so that the sweep cannot spin.
func (c *connection) refreshDue(idleLimit, sweepInterval time.Duration) time.Time {
	var active, idle time.Time
	if !c.Expiry.IsZero() {
		life := c.Expiry.Sub(c.IssuedAt)
		active = c.IssuedAt.Add(max(life-min(life/5, maxMargin)-sweepInterval, life/4, time.Second))
	}
	stated := c.RefreshEnds.Sub(c.IssuedAt)
	if !c.RefreshEnds.IsZero() && !c.RefreshCaps && (idleLimit == 0 || stated < idleLimit) {
		idleLimit = max(stated, time.Second)
	}
	if idleLimit > 0 {
		idle = c.IssuedAt.Add(max(idleLimit/2, time.Second))
	} else {
		idle = latest(c.IssuedAt.Add(keepAlive), active)
	}
	if active.Sub(c.row.UsedAt) < activeWindow {
		return earliest(active, idle)
	}
	return idle
}

// endsAt is the hard limit of the sign-in, or zero if none is known.
func (c *connection) endsAt(server *config.Server) (end time.Time) {
	switch {
	case c.Refresh.IsZero():
		end = c.Expiry
	case c.RefreshCaps && !c.Expiry.IsZero():
		end = latest(c.RefreshEnds, c.Expiry)
	}
	if server != nil && server.SignIn.TotalLimit > 0 {
		end = earliest(end, c.SignedInAt.Add(server.SignIn.TotalLimit))
	}
	return end
}

// usable reports whether the access token will outlast a request that leaves now.
func (c *connection) usable(now time.Time) bool {
	if c.Refresh.IsZero() {
		return !reached(c.Expiry, now)
	}
	return c.Expiry.IsZero() || now.Before(c.Expiry.Add(-min(c.Expiry.Sub(c.IssuedAt)/10, maxSkew)))
}

// sweepTiming is a sweep schedule and the longest wait between its runs.
type sweepTiming struct {
	schedule string
	interval time.Duration
}

func (f *Flow) sweepInterval() time.Duration {
	expression := f.o.Config().Refresh.Schedule
	if known := f.sweepTiming.Load(); known != nil && known.schedule == expression {
		return known.interval
	}
	interval := time.Second
	if schedule, err := cron.ParseStandard(expression); err == nil { // It was checked on loading.
		run := schedule.Next(f.o.Now())
		for range 60 { // Runs may be unevenly spaced.
			next := schedule.Next(run)
			interval, run = max(interval, next.Sub(run)), next
		}
	}
	f.sweepTiming.Store(&sweepTiming{expression, interval})
	return interval
}

func reached(moment, now time.Time) bool { return !moment.IsZero() && !now.Before(moment) }

// earliest ignores zero times.
func earliest(times ...time.Time) (soonest time.Time) {
	for _, t := range times {
		if !t.IsZero() && (soonest.IsZero() || t.Before(soonest)) {
			soonest = t
		}
	}
	return soonest
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
