package admin

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"valet/daemon/doctor"
)

// Doctor examines the bot from within, with its environment and its way to the network.
// Both the server and the user as whom to look may be empty.
func (s *Service) Doctor(ctx context.Context, server, as string) (report doctor.Report, err error) {
	installation := doctor.Installation{
		Config: s.Config(), ConfigFile: s.ConfigFile, HTTP: s.HTTP, DB: s.DB, Bot: s.Bot,
		Running: !s.Started.IsZero(), Problems: s.Health.Reports(), WhatsAppLinked: s.linked(),
	}
	var scope doctor.Scope
	if server != "" {
		if scope.Server, err = ServerNamed(installation.Config, server); err != nil {
			return report, err
		}
	}
	if as != "" {
		user, err := s.find(s.DB.Read(ctx), as)
		if err != nil {
			return report, err
		}
		scope.As = user.ID
	}
	report = installation.Examine(ctx, scope)
	report.Checks = append([]doctor.Check{s.checkConfiguration()}, report.Checks...)
	return report, nil
}

// checkConfiguration compares the file with what is in force.
func (s *Service) checkConfiguration() doctor.Check {
	check := CheckLoaded(s.ConfigFile)
	if _, err := os.Stat(s.ConfigFile); err != nil || s.Reconfigure == nil {
		return check
	}
	pending, err := s.Reconfigure(false)
	if err != nil {
		return doctor.Found(doctor.Problem, check.Name, err.Error(), "The running bot keeps its configuration, but could not start with this one.")
	}
	if len(pending.Applied) > 0 {
		check.Advice = append(check.Advice, "Run `bot reload` for "+strings.Join(pending.Applied, ", ")+".")
	}
	if len(pending.NeedRestart) > 0 {
		check.Advice = append(check.Advice, "Restart the bot for "+strings.Join(pending.NeedRestart, ", ")+".")
	}
	if check.Advice != nil {
		check.Verdict, check.Detail = doctor.Warning, s.ConfigFile+" has changes that are not in force"
	}
	return check
}

// CheckLoaded is the finding on a configuration that has loaded without error.
func CheckLoaded(file string) doctor.Check {
	check := doctor.Check{Name: "configuration", Verdict: doctor.OK, Detail: file + " is valid"}
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		check.Detail = "there is no file, so the defaults apply"
	}
	return check
}
