package conversation

import (
	"errors"
	"fmt"
	"math"
	"net/http"

	"valet/channel"
	"valet/conversation/action"
	"valet/conversation/assistant"
	"valet/conversation/dispatch"
	"valet/conversation/form"
	"valet/conversation/render"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
)

// describe words an error that is not our own, and returns nil for any other.
func describe(err error) channel.Text {
	server := serverOf(err)
	if reason, _, ok := whySignIn(err); ok {
		return plain("%s Send /connect %s.", reason, server.Name)
	}
	if r, ok := errors.AsType[refusal](err); ok {
		return plain("%s", r)
	}
	if failure, ok := errors.AsType[*action.ContextError](err); ok {
		return lines(plain("I couldn't read your %s context (%s), and I change nothing without it.", server.Title, safeName(failure.Tool)),
			said(failure.Refusal), describeCause(server, failure))
	}
	if failure, ok := errors.AsType[*action.SwitchError](err); ok {
		return lines(plain("%s didn't switch to %s. Switch there yourself, then ask again.", server.Title, failure.To.Name), said(failure.Answer))
	}
	if failure, ok := errors.AsType[*form.Error](err); ok {
		return plain("%s", failure.Error())
	}
	if failure, ok := errors.AsType[linkError](err); ok {
		return describeSignIn(server, failure.cause)
	}
	if failure, ok := errors.AsType[*mcpclient.Error](err); ok && server != nil {
		return describeServer(server, failure)
	}
	if failure, ok := errors.AsType[*assistant.Error](err); ok {
		return plain("%s", describeModel(failure))
	}
	switch {
	case errors.Is(err, action.ErrNoSuchTool):
		return plain("%s no longer offers that tool. See /tools %s.", server.Title, server.Name)
	case errors.Is(err, action.ErrNotARead):
		return plain("That tool can change things now, so it needs your approval. Ask for it with /call.")
	}
	return nil
}

func describeCause(server *config.Server, e *action.ContextError) channel.Text {
	setting := "servers." + server.Name + ".context." + e.Setting
	switch {
	case e.Setting == "":
		return describe(&action.Error{Server: server, Err: e.Err})
	case e.Err != nil:
		return plain("The server has no tool that fits. The admin can correct %s.", setting)
	}
	return plain("Check your account and team in %s. If they are right, the admin can correct %s.", server.Title, setting)
}

// said quotes the start of what a server answered.
func said(result *mcpclient.Result) channel.Text {
	if result == nil {
		return nil
	}
	body, _ := render.Result(result)
	text, _ := body.Page(0)
	return text
}

func describeServer(server *config.Server, e *mcpclient.Error) channel.Text {
	cause, next := serverTrouble(server, e)
	var detail channel.Text
	if e.Detail != "" && e.Detail != http.StatusText(e.Status) {
		detail = render.Quote(render.Line(e.Detail, 300))
	}
	return lines(plain("%s %s", cause, next), detail)
}

func serverTrouble(server *config.Server, e *mcpclient.Error) (cause, next string) {
	name, doctor := server.Title, "The admin can find out why with: bot doctor "+server.Name
	step := safeName(e.Step)
	if e.Status != 0 {
		step = fmt.Sprintf("HTTP %d at %s", e.Status, step)
	}
	switch e.Kind {
	case mcpclient.Forbidden:
		return fmt.Sprintf("%s says that your account may not do that (%s).", name, step), "Ask its owner for access, or switch to a workspace where you have it."
	case mcpclient.NoToken:
		return fmt.Sprintf("I couldn't reach %s's sign-in service to renew your access.", name), "You are still signed in, so try again in a few minutes."
	case mcpclient.Unavailable:
		return fmt.Sprintf("%s isn't answering (%s).", name, step), "Try again in a few minutes."
	case mcpclient.Timeout:
		return fmt.Sprintf("%s took too long (%s).", name, step), "Try again, or ask for less."
	case mcpclient.RateLimited, mcpclient.Busy:
		wait := count(max(1, int(math.Ceil(e.RetryAfter.Minutes()))), "minute")
		return fmt.Sprintf("%s has too many requests right now.", name), "Try again in " + wait + "."
	case mcpclient.TooLarge:
		return fmt.Sprintf("%s's answer is more than I can take (%s).", name, step), "Ask for less."
	case mcpclient.Blocked:
		return fmt.Sprintf("%s leads to an address that I may not use.", name), doctor
	case mcpclient.OldTransport:
		return name + " speaks only HTTP+SSE at this address, the MCP transport of 2024, which I don't support.",
			"The admin needs to give me its Streamable HTTP address, which often ends in /mcp."
	case mcpclient.Cancelled:
		return "The call was cancelled.", "Send it again if you want it."
	}
	return fmt.Sprintf("%s gave an answer that I can't use (%s).", name, step), doctor
}

func describeSignIn(server *config.Server, err error) channel.Text {
	failure, _ := errors.AsType[*oauthflow.DiscoveryError](err)
	switch {
	case errors.Is(err, oauthflow.ErrTooManyAttempts):
		return plain("That is too many sign-in links for one hour. Try again later, unless /status shows a link that still works.")
	case errors.Is(err, oauthflow.ErrScopeRefused):
		return plain("%s still wants more permission after you signed in for it, so another link won't help. Ask its owner for access.", server.Title)
	case failure == nil:
		return nil
	case failure.Temporary:
		return plain("I can't start a sign-in to %s right now: %s. Try again in a few minutes.", server.Title, render.Line(failure.Reason, 200))
	}
	return plain("I can't sign you in to %s: %s. The admin can find out why with: bot doctor %s", server.Title, render.Line(failure.Reason, 200), server.Name)
}

func describeModel(e *assistant.Error) string {
	const meanwhile = " Commands such as /tools and /call still work."
	switch e.Kind {
	case assistant.RateLimited:
		return "The language model is busy. Try again in a minute." + meanwhile
	case assistant.OutOfCredit:
		return "The language model's credit has run out, which the admin needs to fix." + meanwhile
	case assistant.BadKey, assistant.Rejected:
		return "The language model's provider refused my request, which the admin needs to look into." + meanwhile
	case assistant.Refused:
		return "The language model declined to answer that. Try putting it another way."
	case assistant.Truncated:
		return "The language model's answer was cut off. Try asking for less at once."
	case assistant.Malformed:
		return "The language model's answer made no sense. Please try again." + meanwhile
	case assistant.TooManySteps:
		return "That took too many steps, so I stopped. Try a narrower question."
	case assistant.OverBudget:
		return "You have used today's share of the language model; it renews at midnight UTC." + meanwhile
	case assistant.TooLong:
		return "That is more than the language model can take. Send /new, or something shorter."
	}
	return "I can't reach the language model. Try again in a few minutes." + meanwhile
}

func unusable(kind channel.Kind) error {
	switch kind {
	case channel.Edit:
		return refuse("I don't act on edits. Send it as a new message.")
	case channel.Forward:
		return refuse("I don't act on forwarded messages. Write what you want in a message of your own.")
	case channel.Contact:
		return refuse("I can't use contact cards. Type the details instead.")
	case channel.Sticker, channel.Location:
		return refuse("I can't use a %s. Please write instead.", kind)
	}
	return refuse("I can't use that kind of message. Please write instead.")
}

// Refuse words the reply to a message that passed a limit.
func (h handler) Refuse(limit dispatch.Limit) channel.Text {
	limits := h.config().Limits
	switch limit {
	case dispatch.TooLong:
		return plain("That message is over %d KB, so I didn't read it. Send something shorter.", dispatch.MaxMessageBytes>>10)
	case dispatch.TooFast:
		return plain("That is more than %d messages in a minute, so I'm skipping this one and any right after it. Wait a moment, then send them again.", limits.MessagesPerMinute)
	}
	return plain("%d of your messages are waiting already, so I skipped this one. Wait for my answers, or send /cancel.", limits.QueuedMessages)
}
