// Package web serves what public_url leads to: the page on which a sign-in returns,
// and the document that describes the bot as an OAuth client.
package web

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"valet/conversation/phrase"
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
func Handler(
	flow *oauthflow.Flow, config func() *config.Config, chatLink func(context.Context, storage.UserID, string) string,
) http.Handler {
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
		const status = http.StatusServiceUnavailable
		return page{Bot: c.Name, status: status, Heading: phrase.PageFault, Text: phrase.PageReload}
	}
	title := arrival.Server
	if server := c.Servers[arrival.Server]; server != nil {
		title = server.Title
	}
	if arrival.ShortCode == "" {
		return withoutCode(c.Name, title, arrival.Completion)
	}
	return page{
		Bot: c.Name, status: http.StatusOK, Heading: phrase.PageOneMoreStep, Text: phrase.PageSendCode(c.Name, title),
		Code: arrival.ShortCode, ChatLink: s.chatLink(r.Context(), arrival.User, arrival.ShortCode),
	}
}

// withoutCode says why there is no code to send, and what to do. It never says that a server is connected:
// only the chat knows whether the sign-in passed verification.
func withoutCode(bot, title string, c oauthflow.Completion) page {
	next := phrase.PageGetNewLink(c.Server)
	switch {
	case c.Newer == oauthflow.NewerLink:
		next = phrase.PageOpenNewest
	case c.Newer == oauthflow.NewerSignIn:
		next = phrase.PageNewerUsed
	case c.Verdict == oauthflow.Failed, c.Verdict == oauthflow.Refused:
		next = phrase.PageChatSaysMore // A new link may be on its way, or be of no use.
	}
	show := func(status int, heading, text phrase.Text) page {
		return page{Bot: bot, Said: c.Said, status: status, Heading: heading, Text: text}
	}
	switch c.Verdict {
	case oauthflow.Exchanging:
		return show(http.StatusOK, phrase.PageCodeArrived, phrase.PageChecking(bot, title))
	case oauthflow.AlreadyUsed:
		return show(http.StatusOK, phrase.PageCodeUsed, phrase.PageChatSaysWhether(title))
	case oauthflow.Denied:
		return show(http.StatusOK, phrase.PageNotConnected, phrase.PageDeclined.Then(next))
	case oauthflow.Refused:
		return show(http.StatusOK, phrase.PageNotConnected, phrase.PageRefused(c.Detail).Then(next))
	case oauthflow.Incomplete:
		return show(http.StatusBadRequest, phrase.PageIncomplete, phrase.PageNoCode)
	case oauthflow.LinkUsed:
		return show(http.StatusGone, phrase.PageLinkUsed, phrase.PageWorksOnce(bot))
	case oauthflow.Superseded:
		return show(http.StatusGone, phrase.PageSuperseded, next)
	case oauthflow.Cancelled:
		return show(http.StatusGone, phrase.PageCancelled, next)
	case oauthflow.Expired:
		return show(http.StatusGone, phrase.PageExpired, next)
	case oauthflow.Failed:
		return show(http.StatusGone, phrase.PageFailed, next)
	default:
		return show(http.StatusGone, phrase.PageUnknownLink, phrase.PageOldLink)
	}
}
