package control

import (
	"context"
	"errors"

	"valet/daemon/admin"
	"valet/daemon/doctor"
	"valet/internal/config"
)

// Doctor examines the bot, and as much of it as is left when it cannot even be opened.
func (b Bot) Doctor(ctx context.Context, server, as string) (report doctor.Report, err error) {
	target, closer, unreachable := b.reach(ctx)
	if unreachable == nil {
		defer func() { err = errors.Join(err, closer.Close()) }()
		return admin.Examine.Run(ctx, target, admin.Request{Server: server, User: as})
	}
	loaded := admin.CheckLoaded(b.File())
	settings, invalid := config.Load(b.Path)
	if invalid != nil {
		loaded.Verdict, loaded.Detail = doctor.Problem, invalid.Error()
		return doctor.Report{Checks: []doctor.Check{loaded}}, nil
	}
	if as != "" {
		return report, unreachable
	}
	var scope doctor.Scope
	if server != "" {
		if scope.Server, err = admin.ServerNamed(settings, server); err != nil {
			return report, err
		}
	}
	installation := doctor.Installation{Config: settings, ConfigFile: b.File(), HTTP: b.Options.Clients().For, DBErr: unreachable}
	report.Checks = append([]doctor.Check{loaded}, installation.Examine(ctx, scope).Checks...)
	return report, nil
}
