// Package dashboard is the admin's web page. It is rendered on the server; one script keeps pages current.
package dashboard

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"valet/daemon/admin"
	"valet/internal/config"
	"valet/internal/webpage"
)

// Service is what the dashboard shows. An *admin.Service is one.
type Service interface {
	Status(ctx context.Context) (admin.Status, error)
	UsersByName(ctx context.Context, cursor string, limit int) (admin.UserPage, error)
	NewestUsers(ctx context.Context, cursor string, limit int) (admin.UserPage, error)
	SearchUsers(ctx context.Context, typed string, limit int) (users []admin.User, more bool, err error)
	Audit(ctx context.Context, filter admin.AuditFilter, cursor string, limit int) (admin.AuditPage, error)
	Link(ctx context.Context) (admin.Link, error)
	Relink(ctx context.Context, phone string) error
}

// Options are a dashboard's surroundings.
type Options struct {
	Service  Service
	Activity *Activity
	Config   func() *config.Config
	Now      func() time.Time
	Log      *slog.Logger
}

type dashboard struct {
	Options
	sessions *sessions
}

// maxForm bounds a request's body: the forms hold a token or a phone number.
const maxForm = 8 << 10

// New returns the dashboard's handler. The configuration must have a dashboard section.
func New(o Options) http.Handler {
	d := &dashboard{Options: o, sessions: newSessions(o.Config().Dashboard.Token, o.Now)}
	private := http.NewServeMux()
	private.HandleFunc("GET /{$}", d.overview)
	private.HandleFunc("GET /users", d.users)
	private.HandleFunc("GET /calls", d.calls)
	private.HandleFunc("GET /whatsapp", d.pairing)
	private.HandleFunc("GET /whatsapp/relink", d.confirmRelink)
	private.HandleFunc("POST /whatsapp/relink", d.relink)
	private.HandleFunc("POST /logout", d.logOut)
	private.Handle("GET /login", http.RedirectHandler("/", http.StatusSeeOther))
	private.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		d.showError(w, http.StatusNotFound, "There is no such page.")
	})

	mux := http.NewServeMux()
	mux.HandleFunc("POST /login", d.logIn)
	mux.Handle("/", d.behindToken(private))
	return d.guard(http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxForm)))
}

// guard sets the headers of every answer, and turns away requests that were addressed to another site.
func (d *dashboard) guard(next http.Handler) http.Handler {
	policy := webpage.Policy(style) + "; form-action 'self'; connect-src 'self'; script-src " + webpage.Hash(liveScript)
	listen := d.Config().Dashboard.Listen
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		if !ownHost(r.Host, listen) {
			http.Error(w, "Open the dashboard by its IP address, as localhost, or by the name in dashboard.listen. "+
				"A proxy must send one of those as the Host header.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// ownHost defeats DNS rebinding, which needs a name that the attacker controls.
func ownHost(requested, listen string) bool {
	host := hostOf(requested)
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || host != "" && host == hostOf(listen)
}

func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	return strings.ToLower(strings.Trim(address, "[]"))
}
