package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"valet/daemon/admin"
	"valet/daemon/web"
	"valet/internal/config"
)

func (d *Daemon) listenPublicly(settings *config.Config) error {
	if settings.Listen == "" {
		return nil
	}
	d.public.Handle("/", web.Handler(d.bot.Flow(), d.config.Load, d.bot))
	return d.listen("listen", settings.Listen, &d.public)
}

// listen serves on the address that a key of the configuration gives.
func (d *Daemon) listen(key, address string, handler http.Handler) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	d.serve(listener, handler)
	d.log.Info("listening", strings.TrimSuffix(key, ".listen"), "http://"+listener.Addr().String())
	return nil
}

func (d *Daemon) listenToAdmin(ctx context.Context) error {
	listener, err := admin.Listen(ctx, d.config.Load().DataDir)
	if err != nil {
		return fmt.Errorf("open the admin socket: %w", err)
	}
	d.serve(listener, d.admin.Handler())
	return nil
}

// serve answers HTTP on listener until the daemon stops.
func (d *Daemon) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			d.log.Error("stopped listening", "address", listener.Addr(), "error", err)
		}
	}()
	d.closers = append(d.closers, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // What has not finished by then is cut off.
		_ = listener.Close()     // In case Serve has not begun.
		return server.Close()
	})
}
