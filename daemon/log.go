package daemon

import (
	"io"
	"log/slog"
	"regexp"
)

func newLogger(out io.Writer, format string, level slog.Leveler) *slog.Logger {
	query := regexp.MustCompile(`(://[^\s?"]+\?)[^\s"]+`)
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		// Errors quote addresses, and an admin may have put a key in one's query.
		if attr.Value.Kind() == slog.KindAny {
			if err, ok := attr.Value.Any().(error); ok {
				return slog.String(attr.Key, query.ReplaceAllString(err.Error(), "$1…"))
			}
		}
		return attr
	}}
	if format == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
