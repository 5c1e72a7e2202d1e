package dashboard

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

const cookieName = "valet_dashboard"

func sessionOf(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func setSession(w http.ResponseWriter, r *http.Request, id string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: id, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https://"), // Behind a proxy only the browser knows.
	})
	http.Redirect(w, r, ownPage(r.PostFormValue("next")), http.StatusSeeOther)
}

// ownPage returns an address if it is one of the dashboard's pages, and else the overview's.
func ownPage(address string) string {
	path, rawQuery, _ := strings.Cut(address, "?")
	if !slices.Contains([]string{"/", "/users", "/calls", "/whatsapp", "/whatsapp/relink"}, path) {
		return "/"
	}
	query, _ := url.ParseQuery(rawQuery) // What it can read of it.
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

func (d *dashboard) behindToken(private http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !d.sessions.valid(sessionOf(r)) {
			d.show(w, http.StatusUnauthorized, loginView, loginForm(r.URL.RequestURI(), ""))
			return
		}
		private.ServeHTTP(w, r)
	})
}

func (d *dashboard) logIn(w http.ResponseWriter, r *http.Request) {
	id, err := d.sessions.start(strings.TrimSpace(r.PostFormValue("token")))
	next := r.PostFormValue("next")
	switch {
	case errors.Is(err, errTooMany):
		w.Header().Set("Retry-After", strconv.Itoa(int(guessEvery.Seconds())))
		d.show(w, http.StatusTooManyRequests, loginView,
			loginForm(next, "Too many wrong tokens. Wait a little, then try again."))
	case err != nil:
		d.Log.Warn("the dashboard refused a wrong token", "from", hostOf(r.RemoteAddr))
		d.show(w, http.StatusUnauthorized, loginView, loginForm(next, "That is not the token."))
	default:
		d.Log.Info("an admin signed in to the dashboard", "from", hostOf(r.RemoteAddr))
		setSession(w, r, id, int(sessionLife.Seconds()))
	}
}

func (d *dashboard) logOut(w http.ResponseWriter, r *http.Request) {
	d.sessions.end(sessionOf(r))
	setSession(w, r, "", -1)
}

func loginForm(next, problem string) g.Node {
	return h.Form(h.Class("card narrow"), h.Method("post"), h.Action("/login"),
		h.H1(g.Text("Dashboard")),
		h.Label(h.For("token"), advice("Paste `dashboard.token` from the configuration.")),
		h.Input(h.ID("token"), h.Name("token"), h.Type("password"), h.AutoComplete("current-password"),
			h.Required(), h.AutoFocus()),
		h.Input(h.Name("next"), h.Type("hidden"), h.Value(ownPage(next))),
		alert(problem),
		h.Button(h.Class("button"), h.ID("login"), g.Text("Sign in")))
}
