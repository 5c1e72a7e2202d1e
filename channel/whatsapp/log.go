package whatsapp

import (
	"errors"
	"log/slog"
	"regexp"

	waLog "go.mau.fi/whatsmeow/util/log"
)

// clientLog passes on whatsmeow's complaints without their arguments, which hold numbers, keys and QR codes.
type clientLog struct{ log *slog.Logger }

func (l clientLog) Errorf(format string, _ ...any) { l.log.Debug("whatsmeow error", "format", format) }
func (l clientLog) Warnf(format string, _ ...any)  { l.log.Debug("whatsmeow warning", "format", format) }
func (clientLog) Infof(string, ...any)             {}
func (clientLog) Debugf(string, ...any)            {}
func (l clientLog) Sub(string) waLog.Logger        { return l }

// refreshWatch hears of companion_reg_refresh, which this version of whatsmeow only logs as unhandled.
type refreshWatch struct {
	clientLog
	refresh func()
}

func (w refreshWatch) Debugf(_ string, args ...any) {
	if len(args) == 1 && args[0] == any("companion_reg_refresh") {
		w.refresh()
	}
}

// withoutNumbers keeps the words of an error from whatsmeow, but not the accounts and files that it names.
func withoutNumbers(err error) error {
	return errors.New(personal.ReplaceAllString(err.Error(), "…"))
}

var personal = regexp.MustCompile(`\d{7,}|\?[^\s"]+`)
