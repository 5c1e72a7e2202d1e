package config

import (
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"golang.org/x/net/http/httpguts"

	"valet/internal/safehttp"
)

const minDashboardToken = 16

var webVersion = regexp.MustCompile(`^\d{1,10}(\.\d{1,10}){2}$`)

// check finds what is wrong with well-formed values, and puts them in their canonical form.
func (r *reader) check(c *Config) {
	if database := c.Database.Reveal(); database != "" &&
		!strings.HasPrefix(database, "postgres://") && !strings.HasPrefix(database, "postgresql://") {
		r.fail("database", "expected a postgres:// address; leave it out to keep an SQLite file in data_dir")
	}
	for key, address := range map[string]string{"public_url": c.PublicURL, "return_page": c.ReturnPage} {
		r.checkURL(key, address)
		if strings.ContainsAny(address, "?#") {
			r.fail(key, "must not have a query or a fragment")
		}
	}
	r.checkURL("alert_url", c.AlertURL.Reveal())
	r.checkSchedule(c.Refresh.Schedule)
	r.checkChoice("log.level", c.Log.Level, "debug", "info", "warn", "error")
	r.checkChoice("log.format", c.Log.Format, "text", "json")
	r.checkListeners(c)
	r.checkBounds(c)
	r.checkChannels(c)
	c.Shortcuts = r.checkShortcuts(c.Shortcuts)
	if c.Model != nil {
		r.checkProvider("model", &c.Model.Provider)
		if c.Model.Fallback != nil {
			r.checkProvider("model.fallback", c.Model.Fallback)
		}
	}
	if c.Transcription != nil {
		r.checkEndpoint("transcription", *c.Transcription)
	}
	for name, server := range c.Servers {
		r.checkServerNames(child("servers", name)+".share_with", server.ShareWith, c.Servers)
		r.checkServer(child("servers", name), server, c)
	}
	c.Roles = r.checkRoles(c)
}

// checkServerNames refuses an unknown name, which would pass to the next server that is given it.
func (r *reader) checkServerNames(key string, names List, servers map[string]*Server) {
	for i, name := range names {
		if names[i] = strings.ToLower(name); servers[names[i]] == nil {
			r.fail(item(key, i), "there is no server of this name")
		}
	}
}

func (r *reader) checkSchedule(expression string) {
	// The library panics on a time zone that nothing follows.
	if strings.HasPrefix(expression, "@") || strings.Contains(expression, " ") {
		if schedule, err := cron.ParseStandard(expression); err == nil && !schedule.Next(time.Now()).IsZero() {
			return
		}
	}
	r.fail("refresh.schedule", `expected a cron expression, such as "@every 15s" or "* * * * *"`)
}

func (r *reader) checkListeners(c *Config) {
	r.checkListen("listen", &c.Listen)
	r.checkListen("monitoring.listen", &c.Monitoring.Listen)
	if c.Dashboard != nil {
		r.checkListen("dashboard.listen", &c.Dashboard.Listen)
		if len(c.Dashboard.Token.Reveal()) < minDashboardToken {
			r.fail("dashboard.token", "needs at least %d characters; `openssl rand -hex 24` makes a good one", minDashboardToken)
		}
	}
}

// checkListen takes a port alone to mean that port on loopback.
func (r *reader) checkListen(key string, address *string) {
	if *address == "" {
		return
	}
	if !strings.Contains(*address, ":") {
		*address = "127.0.0.1:" + *address
	}
	_, port, _ := net.SplitHostPort(*address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		r.fail(key, "expected a host and a port, such as 127.0.0.1:8480")
	}
}

func (r *reader) checkBounds(c *Config) {
	for key, value := range map[string]int64{
		"limits.messages_per_minute": int64(c.Limits.MessagesPerMinute),
		"limits.queued_messages":     int64(c.Limits.QueuedMessages),
		"limits.sign_ins_per_hour":   int64(c.Limits.SignInsPerHour),
		"limits.calls_in_flight":     int64(c.Limits.CallsInFlight),
		"retention.message_ids":      int64(c.Retention.MessageIDs),
		"retention.attempts":         int64(c.Retention.Attempts),
		"retention.audit":            int64(c.Retention.Audit),
		"retention.history":          int64(c.Retention.History),
	} {
		if value <= 0 {
			r.fail(key, "must be more than zero")
		}
	}
}

func (r *reader) checkAddresses(key string, addresses List) {
	for i, typed := range addresses {
		var err error
		if addresses[i], err = Address(typed); err != nil {
			r.fail(item(key, i), "%v", err)
		}
	}
}

func (r *reader) checkChannels(c *Config) {
	r.checkAddresses("access.allow", c.Access.Allow)
	var err error
	if c.WhatsApp.Phone != "" {
		if c.WhatsApp.Phone, err = phoneNumber(c.WhatsApp.Phone); err != nil {
			r.fail("whatsapp.phone", "%v", err)
		}
	}
	if c.WhatsApp.Version != "" && !webVersion.MatchString(c.WhatsApp.Version) {
		r.fail("whatsapp.version", "expected three numbers with dots between, such as 2.3000.1027934701")
	}
	if c.Telegram != nil {
		r.require("telegram.token", c.Telegram.Token.Reveal())
		r.checkURL("telegram.base_url", c.Telegram.BaseURL)
	}
	if api := c.CloudAPI; api != nil {
		r.require("cloudapi.phone_number_id", api.PhoneNumberID)
		r.require("cloudapi.access_token", api.AccessToken.Reveal())
		r.require("cloudapi.app_secret", api.AppSecret.Reveal())
		r.require("cloudapi.verify_token", api.VerifyToken.Reveal())
		r.checkURL("cloudapi.base_url", api.BaseURL)
		for i, code := range api.TemplateLanguages {
			if strings.ContainsAny(code, ",; ") {
				r.fail(item("cloudapi.template_language", i), "expected one language code; write several as [en_US, pt_BR]")
			}
		}
	}
}

// checkShortcuts returns the shortcuts under their names in lower case, without a slash.
func (r *reader) checkShortcuts(written map[string]string) map[string]string {
	shortcuts := make(map[string]string, len(written))
	for _, spelling := range slices.Sorted(maps.Keys(written)) {
		key, name := child("shortcuts", spelling), strings.ToLower(strings.TrimPrefix(spelling, "/"))
		switch {
		case !word.MatchString(name):
			r.fail(key, wordRule)
		case shortcuts[name] != "":
			r.fail(key, "there is already a shortcut of this name")
		case !strings.HasPrefix(written[spelling], "/"):
			r.fail(key, `expected a command that starts with "/", such as "/call list_notes"`)
		}
		shortcuts[name] = written[spelling]
	}
	return shortcuts
}

func (r *reader) checkEndpoint(section string, endpoint Endpoint) {
	r.require(section+".base_url", endpoint.BaseURL)
	r.checkURL(section+".base_url", endpoint.BaseURL)
	r.require(section+".name", endpoint.Name)
}

func (r *reader) checkServer(section string, s *Server, c *Config) {
	r.require(section+".url", s.URL)
	r.checkURL(section+".url", s.URL)
	if s.Timeout <= 0 {
		r.fail(section+".timeout", "must be more than zero")
	}
	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value.Reveal()) {
			r.fail(child(section+".headers", name), "expected a header name without spaces and a value on one line")
		}
	}
	r.checkTools(section, s)
	r.checkAccounts(section, s)
	r.checkSignIn(section+".sign_in", s.SignIn, c)
}

func (r *reader) checkSignIn(section string, s SignIn, c *Config) {
	r.checkChoice(section+".route", s.Route, "callback", "return_page", "address_bar")
	r.checkChoice(section+".auth_method", s.AuthMethod, "none", "client_secret_basic", "client_secret_post")
	switch {
	case s.Route == "callback" && c.PublicURL == "":
		r.fail(section+".route", "the callback route needs public_url")
	case s.Route == "return_page" && s.ReturnPage == "" && c.ReturnPage == "":
		r.fail(section+".return_page", "is required, here or at the top level")
	}
	r.checkURL(section+".issuer", s.Issuer)
	if !s.ClientSecret.IsZero() {
		r.require(section+".client_id", s.ClientID)
	}
	for key, address := range map[string]string{".return_page": s.ReturnPage, ".issuer_metadata": s.IssuerMetadata} {
		if strings.Contains(address, "://") {
			r.checkURL(section+key, address)
		} else if address != "" && (address[0] != '/' || strings.HasPrefix(address, "//")) {
			r.fail(section+key, `expected a URL, or a path on the server's own host that starts with "/"`)
		}
	}
}

func (r *reader) checkURL(key, address string) {
	if address == "" {
		return
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" || strings.Contains(address, " "):
		r.fail(key, "expected an address that starts with https://")
	case parsed.User != nil:
		r.fail(key, "must not hold a user name or password")
	case parsed.Scheme == "http" && !safehttp.PrivateHost(parsed.Hostname()):
		r.fail(key, "use https://; plain http:// is only for this machine or a private network")
	}
}

func (r *reader) checkChoice(key, value string, choices ...string) {
	if value != "" && !slices.Contains(choices, value) {
		r.fail(key, "expected one of %s", strings.Join(choices, ", "))
	}
}

func (r *reader) require(key, value string) {
	if value == "" {
		r.fail(key, "is required")
	}
}

// refuseEmpty fails for a list that limits something, and was written with nothing in it: that would limit nothing.
func (r *reader) refuseEmpty(key string, list []string, message string) {
	if len(list) == 0 && r.mentioned(key) {
		r.fail(key, "%s", message)
	}
}
