package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"

	"valet/daemon/admin"
	"valet/internal/config"
)

// readAtStart are the keys that a reload cannot change, besides log.format.
var readAtStart = []string{
	"data_dir", "database", "key_file", "listen", "alert_url", "whatsapp", "telegram", "cloudapi", "dashboard", "monitoring",
}

// adopt puts settings into force.
func (d *Daemon) adopt(settings *config.Config) {
	var level slog.Level
	_ = level.UnmarshalText([]byte(settings.Log.Level)) // Checked on loading.
	if d.Quiet && level == slog.LevelInfo {
		level = slog.LevelWarn
	}
	d.level.Set(level)
	d.config.Store(settings)
}

// reconfigure reads the file, says how it differs from what is in force and, if told to, applies it.
func (d *Daemon) reconfigure(apply bool) (admin.Reloaded, error) {
	if d.ConfigFile == "" {
		return admin.Reloaded{}, errors.New("this bot has no configuration file")
	}
	d.reloading.Lock()
	defer d.reloading.Unlock()
	next, err := config.Load(d.ConfigFile)
	if err != nil && apply {
		d.log.Error("kept the running configuration", "error", err)
		err = fmt.Errorf("%w\nThe running bot keeps its configuration", err)
	}
	if err != nil {
		return admin.Reloaded{}, err
	}
	running := d.config.Load()
	changes := reconcile(running, next)
	if !apply {
		return changes, nil
	}
	d.adopt(next)
	d.servers.Reconsider()
	for _, key := range changes.Applied {
		// Only a request could clear these, and a provider that is gone or a fallback may never get one.
		if key == "model" || key == "transcription" {
			d.health.ClearAll(key)
		}
	}
	if err = d.admin.RecordReload(context.Background(), running, next, &changes); err == nil {
		err = d.rememberRules(context.Background(), rulesOf(next))
	}
	if err != nil {
		d.log.Error("could not record a reload", "error", err)
		err = fmt.Errorf("the configuration is in force, but the reload could not be recorded: %w", err)
	}
	d.log.Info("reloaded the configuration", "changed", strings.Join(changes.Applied, ","),
		"gained_access", changes.Gained.Count, "lost_access", changes.Lost.Count)
	if len(changes.NeedRestart) > 0 {
		d.log.Warn("some changes need a restart", "keys", strings.Join(changes.NeedRestart, ","))
	}
	return changes, err
}

// reconcile names the keys that differ, and gives next the running values of those that need a restart.
func reconcile(running, next *config.Config) admin.Reloaded {
	changes := admin.Reloaded{Applied: []string{}, NeedRestart: []string{}}
	fixed := readAtStart
	if running.Listen != next.Listen { // Links would lead to a page that nothing serves yet.
		fixed = append(slices.Clone(fixed), "public_url")
	}
	if running.Log.Format != next.Log.Format {
		changes.NeedRestart, next.Log.Format = append(changes.NeedRestart, "log.format"), running.Log.Format
	}
	before, after := reflect.ValueOf(running).Elem(), reflect.ValueOf(next).Elem()
	for i := range before.NumField() {
		switch key := before.Type().Field(i).Tag.Get("yaml"); {
		case reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()):
		case slices.Contains(fixed, key):
			changes.NeedRestart = append(changes.NeedRestart, key)
			after.Field(i).Set(before.Field(i))
		case key == "servers":
			changes.Applied = append(changes.Applied, changedKeys("servers.", running.Servers, next.Servers)...)
		default:
			changes.Applied = append(changes.Applied, key)
		}
	}
	return changes
}

func changedKeys[Value any](prefix string, running, next map[string]Value) (changed []string) {
	either := maps.Clone(running)
	maps.Copy(either, next)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if !reflect.DeepEqual(running[name], next[name]) {
			changed = append(changed, prefix+name)
		}
	}
	return changed
}

func (d *Daemon) reloadOnHangup(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.Hangups:
			_, _ = d.reconfigure(true) // It logs the outcome.
		}
	}
}
