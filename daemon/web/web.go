// Package web serves what public_url leads to: the page on which a sign-in returns,
// and the document that describes the bot as an OAuth client.
package web

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"valet/internal/config"
	"valet/oauthflow"
	"valet/storage"
)

type site struct {
	flow     *oauthflow.Flow
	config   func() *config.Config
	chatLink func(ctx context.Context, user storage.UserID, text string) string
}

// Handler serves oauthflow.CallbackPath and oauthflow.ClientDocumentPath, with or without the path of
// public_url before them. chatLink gives a link that opens a user's chat with text typed in, or "".
func Handler(flow *oauthflow.Flow, config func() *config.Config, chatLink func(context.Context, storage.UserID, string) string) http.Handler {
	return &site{flow, config, chatLink}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Robots-Tag", "noindex")

	c := s.config()
	at := func(path string) bool {
		public, err := url.Parse(c.PublicURL + path)
		return c.PublicURL != "" && err == nil && (r.URL.Path == path || r.URL.Path == public.Path)
	}
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
	case at(oauthflow.CallbackPath):
		s.callback(r, c).write(w)
	case at(oauthflow.ClientDocumentPath):
		header.Set("Content-Type", "application/json")
		header.Set("Cache-Control", "public, max-age=300")
		_ = json.NewEncoder(w).Encode(oauthflow.ClientDocument(c)) // Fails only if the reader has gone.
	default:
		http.NotFound(w, r)
	}
}

func (s *site) callback(r *http.Request, c *config.Config) page {
	// Some issuers leave a code's "+" unescaped. Only in the description does it stand for a space.
	query, _ := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, "+", "%2B")) // A malformed field counts as missing.
	query.Set("error_description", r.URL.Query().Get("error_description"))
	arrival, err := s.flow.Arrive(r.Context(), query)
	if err != nil {
		return page{
			Bot: c.Name, status: http.StatusServiceUnavailable,
			Heading: "Something went wrong here", Text: "Your sign-in is not lost. Reload this page in a moment.",
		}
	}
	title := arrival.Server
	if server := c.Servers[arrival.Server]; server != nil {
		title = server.Title
	}
	if arrival.ShortCode == "" {
		return withoutCode(c.Name, title, arrival.Completion)
	}
	return page{
		Bot: c.Name, status: http.StatusOK,
		Heading: "One more step", Text: "Send this code to " + c.Name + " to finish connecting " + title + ".",
		Code: arrival.ShortCode, ChatLink: s.chatLink(r.Context(), arrival.User, arrival.ShortCode),
	}
}

// withoutCode says why there is no code to send, and what to do. It never says that a server is connected:
// only the chat knows whether the sign-in passed verification.
func withoutCode(bot, title string, c oauthflow.Completion) page {
	next := "Send /connect " + c.Server + " in the chat for a new link."
	switch {
	case c.Newer == oauthflow.NewerLink:
		next = "Close this tab, and open the newest link in the chat."
	case c.Newer == oauthflow.NewerSignIn:
		next = "A newer link has been used since. /status in the chat shows where you stand."
	case c.Verdict == oauthflow.Failed, c.Verdict == oauthflow.Refused:
		// A new link may be on its way, or be of no use.
		next = "The chat says more, and what to do next."
	}

	p := page{Bot: bot, Said: c.Said, status: http.StatusOK}
	gone := func(heading, text string) { p.status, p.Heading, p.Text = http.StatusGone, heading, text }
	switch c.Verdict {
	case oauthflow.Exchanging:
		p.Heading, p.Text = "Your code has arrived", bot+" is checking it with "+title+", and will answer in the chat."
	case oauthflow.AlreadyUsed:
		p.Heading, p.Text = "This code has been used", "The chat says whether "+title+" is connected."
	case oauthflow.Denied:
		p.Heading, p.Text = "Nothing was connected", "Access was declined. "+next
	case oauthflow.Refused:
		p.Heading, p.Text = "Nothing was connected", "The sign-in service refused ("+c.Detail+"). "+next
	case oauthflow.Incomplete:
		p.status = http.StatusBadRequest
		p.Heading = "The sign-in did not finish"
		p.Text = "The sign-in service sent no code. Open the link in the chat again."
	case oauthflow.LinkUsed:
		gone("This link was used already", "It works once, so what you just did changed nothing. "+
			"To connect your own account, ask "+bot+" for a link of your own with /connect.")
	case oauthflow.Superseded:
		gone("A newer link replaced this one", next)
	case oauthflow.Cancelled:
		gone("This sign-in was cancelled", next)
	case oauthflow.Expired:
		gone("This link has expired", next)
	case oauthflow.Failed:
		gone("This sign-in did not finish", next)
	default:
		gone("This link is not known", "It is old, or incomplete. Open the newest link in the chat. "+
			"If none is waiting, send /connect.")
	}
	return p
}
