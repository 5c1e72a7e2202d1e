// Package web serves what public_url leads to: the page on which a sign-in returns,
// and the document that describes the bot as an OAuth client.
package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"valet/conversation/phrase"
	"valet/internal/config"
	"valet/internal/locale"
	"valet/oauthflow"
	"valet/storage"
)

type site struct {
	flow   *oauthflow.Flow
	config func() *config.Config
	chats  Chats
}

// Chats is what a page needs to know of a user's chat.
type Chats interface {
	// ChatLink returns a link that opens it with text typed in, or "".
	ChatLink(ctx context.Context, user storage.UserID, text string) string
	// Language returns nil if nothing is known of theirs.
	Language(ctx context.Context, user storage.UserID) *locale.Language
}

// Handler serves oauthflow.CallbackPath and oauthflow.ClientDocumentPath, with or without the path of
// public_url before them.
func Handler(flow *oauthflow.Flow, config func() *config.Config, chats Chats) http.Handler {
	return &site{flow, config, chats}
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
		s.callback(w, r, c)
	case at(oauthflow.ClientDocumentPath):
		header.Set("Content-Type", "application/json")
		header.Set("Cache-Control", "public, max-age=300")
		_ = json.NewEncoder(w).Encode(oauthflow.ClientDocument(c)) // Fails only if the reader has gone.
	default:
		http.NotFound(w, r)
	}
}

func (s *site) callback(w http.ResponseWriter, r *http.Request, c *config.Config) {
	// Some issuers leave a code's "+" unescaped. Only in the description does it stand for a space.
	query, _ := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, "+", "%2B")) // A malformed field counts as missing.
	query.Set("error_description", r.URL.Query().Get("error_description"))
	arrival, err := s.flow.Arrive(r.Context(), query)

	var user, browser *locale.Language
	if arrival.User != 0 {
		user = s.chats.Language(r.Context(), arrival.User)
	}
	if accepted, ok := locale.Match(r.Header.Get("Accept-Language")); ok {
		browser = &accepted
	}
	shown := s.pageFor(r.Context(), c, arrival, err)
	shown.write(w, *cmp.Or(user, browser, &c.Language), *cmp.Or(browser, user, &c.Language))
}

func (s *site) pageFor(ctx context.Context, c *config.Config, arrival oauthflow.Arrival, err error) page {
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
		Code: arrival.ShortCode, ChatLink: s.chats.ChatLink(ctx, arrival.User, arrival.ShortCode),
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
