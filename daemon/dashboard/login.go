package dashboard

import (
	"errors"
	"net/http"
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
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (d *dashboard) behindToken(private http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !d.sessions.valid(sessionOf(r)) {
			d.show(w, http.StatusUnauthorized, loginView, loginForm(""))
			return
		}
		private.ServeHTTP(w, r)
	})
}

func (d *dashboard) logIn(w http.ResponseWriter, r *http.Request) {
	id, err := d.sessions.start(strings.TrimSpace(r.PostFormValue("token")))
	switch {
	case errors.Is(err, errTooMany):
		w.Header().Set("Retry-After", strconv.Itoa(int(guessEvery.Seconds())))
		d.show(w, http.StatusTooManyRequests, loginView, loginForm("Too many wrong tokens. Wait a little, then try again."))
	case err != nil:
		d.Log.Warn("the dashboard refused a wrong token", "from", hostOf(r.RemoteAddr))
		d.show(w, http.StatusUnauthorized, loginView, loginForm("That is not the token."))
	default:
		d.Log.Info("an admin signed in to the dashboard", "from", hostOf(r.RemoteAddr))
		setSession(w, r, id, int(sessionLife.Seconds()))
	}
}

func (d *dashboard) logOut(w http.ResponseWriter, r *http.Request) {
	d.sessions.end(sessionOf(r))
	setSession(w, r, "", -1)
}

func loginForm(problem string) g.Node {
	return h.Form(h.Class("card narrow"), h.Method("post"), h.Action("/login"),
		h.H1(g.Text("Dashboard")),
		h.Label(h.For("token"), advice("Paste `dashboard.token` from the configuration.")),
		h.Input(h.ID("token"), h.Name("token"), h.Type("password"), h.AutoComplete("current-password"), h.Required(), h.AutoFocus()),
		alert(problem),
		h.Button(h.Class("button"), h.ID("login"), g.Text("Sign in")))
}
