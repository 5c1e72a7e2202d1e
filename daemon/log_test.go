package daemon

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
)

func TestTheLogHidesTheQueryOfAnAddressInAnError(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		var out strings.Builder
		newLogger(&out, format, slog.LevelInfo).Info("failed", "error", errors.New(`Post "https://crm.test/mcp?key=hunter2": refused`))
		if got := out.String(); strings.Contains(got, "hunter2") || !strings.Contains(got, `https://crm.test/mcp?…\": refused`) {
			t.Errorf("logged %s", got)
		}
	}
}
