package daemon

import (
	"context"
	"errors"
	"time"

	"valet/channel"
	"valet/daemon/dashboard"
	"valet/daemon/monitor"
	"valet/internal/config"
	"valet/storage"
)

// observer passes what the bot does to the metrics and the charts. Each is nil while it is off.
type observer struct {
	metrics  *monitor.Metrics
	activity *dashboard.Activity
}

// observe comes before the parts are made, so that it hears of their first problems.
func (d *Daemon) observe(settings *config.Config) {
	alerter := monitor.NewAlerter(d.config.Load, d.http.For, d.log)
	d.health.OnProblem, d.closers = alerter.Notify, append(d.closers, alerter.Close)
	if settings.Monitoring.Listen != "" {
		d.observer.metrics = monitor.NewMetrics()
	}
	if settings.Dashboard != nil {
		d.observer.activity = &dashboard.Activity{Log: d.log}
	}
}

func (d *Daemon) watchServers(ctx context.Context) {
	d.closers = append(d.closers, d.servers.Start(ctx, monitor.Surroundings{
		DB: d.db, Config: d.config.Load, HTTP: d.http.For, Health: &d.health, Log: d.log,
	}))
}

func (d *Daemon) listenToObservers(settings *config.Config) error {
	if d.observer.metrics != nil {
		if err := d.listen("monitoring.listen", settings.Monitoring.Listen, monitor.Handler(d.admin, d.observer.metrics)); err != nil {
			return err
		}
	}
	if d.observer.activity == nil {
		return nil
	}
	d.observer.activity.DB = d.db
	d.closers = append(d.closers, func() error { d.observer.activity.Store(); return nil })
	return d.listen("dashboard.listen", settings.Dashboard.Listen, dashboard.New(dashboard.Options{
		Service: d.admin, Activity: d.observer.activity, Config: d.config.Load, Now: time.Now, Log: d.log,
	}))
}

func (o observer) call(entry storage.AuditEntry) {
	if o.metrics != nil {
		o.metrics.Call(entry)
	}
	o.chart(dashboard.Call, true)
	o.chart(dashboard.Error, dashboard.Failed(entry.Outcome))
}

func (o observer) refresh(server string, err error) {
	if o.metrics != nil {
		o.metrics.Refresh(server, err)
	}
	o.chart(dashboard.Refresh, true)
	o.chart(dashboard.Error, err != nil)
}

func (o observer) turn(network string, took time.Duration, err error) {
	if o.metrics != nil {
		o.metrics.Turn(network, took, err)
	}
	o.chart(dashboard.Error, err != nil)
}

func (o observer) tokens(section string, used storage.Tokens) {
	if o.metrics != nil {
		o.metrics.Tokens(section, used)
	}
}

func (o observer) send(network string, err error) {
	if o.metrics != nil {
		o.metrics.Send(network, err)
	}
	o.chart(dashboard.Error, err != nil && !errors.Is(err, channel.ErrAwaitingUser))
}

func (o observer) chart(event dashboard.Event, happened bool) {
	if happened && o.activity != nil {
		o.activity.Add(event, time.Now())
	}
}
