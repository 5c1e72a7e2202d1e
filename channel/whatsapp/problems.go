package whatsapp

import (
	"time"

	"valet/internal/health"
)

var (
	problemUnreachable = health.Problem{
		Code: "whatsapp_unreachable", Summary: "WhatsApp cannot be reached.",
		Advice: "Check that this machine can reach web.whatsapp.com on port 443, or set HTTPS_PROXY. The bot keeps trying.",
	}
	problemStorage = health.Problem{
		Code: "whatsapp_storage", Summary: "WhatsApp messages cannot be stored.",
		Advice: "Check the database and the free disk space. WhatsApp keeps the messages until they are stored.",
	}
	problemUnpaired = health.Problem{
		Code: "whatsapp_unpaired", Summary: "No WhatsApp account is linked.",
		Advice: "Run `bot pair`, then open Linked devices on the phone.",
	}
	problemNoCode = health.Problem{
		Code: "whatsapp_no_code", Summary: "WhatsApp gave no pairing code for that number.",
		Advice: "Run `bot pair` again with the number and its country code, or pair by QR.",
	}
	problemPasskey = health.Problem{
		Code: "whatsapp_passkey", Summary: "This WhatsApp account demands a passkey to link a device, which the bot cannot give.",
		Advice: "Run `bot pair` with another number. Removing the passkey on the phone often does not help.",
	}
	problemLoggedOut = health.Problem{
		Code: "whatsapp_logged_out", Summary: "WhatsApp has unlinked the bot.", Alert: true,
		Advice: "Run `bot pair` to link it again. Nobody has to sign in again.",
	}
	problemReplaced = health.Problem{
		Code: "whatsapp_replaced", Summary: "Another program is using the bot's WhatsApp link.",
		Advice: "Stop the other copy of this data, then restart the bot. Or run `bot pair --relink` for a link of its own.",
	}
	problemBanned = health.Problem{
		Code: "whatsapp_banned", Summary: "WhatsApp has banned the number.", Alert: true,
		Advice: "Open WhatsApp on the phone for the reason. The bot reconnects when a temporary ban ends; otherwise run `bot pair --relink` with another number.",
	}
	problemTimeLock = health.Problem{
		Code: "whatsapp_time_lock", Summary: "WhatsApp has restricted the number, and may refuse replies.", Alert: true,
		Advice: "Open WhatsApp on the phone for the reason, and wait: refused replies go out when the restriction ends.",
	}
	problemRestricted = health.Problem{
		Code: "whatsapp_restricted", Summary: "WhatsApp refuses the bot's replies to some people (463).", Alert: true,
		Advice: "The replies are kept. Ask those people to write again, and look for a restriction on the phone.",
	}
	problemPhoneOffline = health.Problem{
		Code: "whatsapp_phone_offline", Summary: "The account's phone has not been heard from for 12 days.", Alert: true,
		Advice: "Open WhatsApp on the phone. After 14 days without it, WhatsApp unlinks the bot.",
	}
	problemOutdated = health.Problem{
		Code: "whatsapp_outdated", Summary: "WhatsApp refuses this client as too old.",
		Advice: "Update the bot, or set whatsapp.version to the current WhatsApp Web version.",
	}
	problemRefused = health.Problem{
		Code: "whatsapp_refused", Summary: "WhatsApp refuses the bot's login.",
		Advice: "The bot tries again each hour. If this lasts, update the bot or run `bot pair --relink`.",
	}
)

// ending is why a connection ended, and what comes next.
type ending struct {
	problem health.Problem // Zero if nothing is wrong.
	cause   error
	next    step
	pause   time.Duration // For afterPause.
	unlink  bool          // The device's keys are now worthless.
}

type step int

const (
	afterBackOff step = iota
	afterPause
	atOnce
	afterRelink
)

func (e *ending) Error() string { return "the WhatsApp connection ended" }

func (c *Channel) report(problem health.Problem, cause error) {
	detail := ""
	if cause != nil {
		detail = withoutNumbers(cause).Error()
	}
	c.options.Health.Set(Name, problem, detail)
	c.options.Log.Warn(problem.Summary, "problem", problem.Code, "detail", detail, "advice", problem.Advice)
}
