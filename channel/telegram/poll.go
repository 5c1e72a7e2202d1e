package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/contain"
	"valet/internal/health"
	"valet/internal/sleep"
)

const (
	pollSeconds = 25
	// idlePause keeps the loop from spinning on a server that does not hold a poll open.
	idlePause    = 100 * time.Millisecond
	firstBackoff = time.Second
	lastBackoff  = 20 * time.Second
	// failuresTolerated lets a dropped connection, or a poller that is just leaving, pass unreported.
	failuresTolerated = 2
)

var (
	tokenRefused = health.Problem{
		Code: "telegram_token_refused", Summary: "Telegram refuses the bot's token.", Alert: true,
		Advice: "Get the current token from @BotFather, put it in telegram.token and restart.",
	}
	conflict = health.Problem{
		Code: "telegram_conflict", Summary: "Something else is receiving this Telegram bot's messages.", Alert: true,
		Advice: "Stop the other program that uses the token, or remove its webhook with the Bot API's deleteWebhook.",
	}
	notReceiving = health.Problem{
		Code: "telegram_not_receiving", Summary: "Messages from Telegram are not coming in.",
		Advice: "Check the network, telegram.base_url and the database. Telegram keeps messages for 24 hours.",
	}
)

// Run implements channel.Channel.
func (c *Channel) Run(ctx context.Context, inbox channel.Inbox) error {
	p := poller{Channel: c, inbox: inbox}
	defer c.health.Clear(Name)
	defer p.background.Wait()
	for failures := 0; ; {
		err := p.poll(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			failures = 0
			c.health.Clear(Name)
			continue
		}
		failures++
		c.report(err, failures)
		delay := max(apiErrorIn(err).retryAfter(), min(firstBackoff<<min(failures-1, 8), lastBackoff))
		c.log.Warn("could not receive messages", "error", err, "retry_in", delay)
		if !sleep.For(ctx, delay) {
			return ctx.Err()
		}
	}
}

func (c *Channel) report(err error, failures int) {
	switch code := apiErrorIn(err).Code; {
	case code == http.StatusUnauthorized || code == http.StatusNotFound:
		c.health.Set(Name, tokenRefused, err.Error())
	case failures <= failuresTolerated:
	case code == http.StatusConflict:
		c.health.Set(Name, conflict, err.Error())
	default:
		c.health.Set(Name, notReceiving, err.Error())
	}
}

// poller is the state of one Run.
type poller struct {
	*Channel
	inbox      channel.Inbox
	offset     int64 // Sending it confirms every earlier update.
	menuSet    bool
	background sync.WaitGroup // Requests that no message should wait for.
}

func (p *poller) inBackground(request func()) {
	p.background.Go(func() { contain.Logged(p.log, "finish a request to Telegram", request) })
}

// poll fetches one batch of updates, and moves the offset only once all of it is stored.
func (p *poller) poll(ctx context.Context) error {
	username, err := p.Username(ctx)
	if err != nil {
		return err
	}
	if !p.menuSet {
		p.menuSet = true
		p.inBackground(func() { p.setMenu(ctx, p.language) })
	}
	began := time.Now()
	updates, err := p.fetch(ctx)
	if err != nil {
		return err
	}
	if len(updates) == 0 {
		// After a quiet week Telegram numbers updates afresh, perhaps below the old offset.
		p.offset = 0
		sleep.For(ctx, idlePause-time.Since(began))
		return nil
	}
	if err := p.store(ctx, updates, username); err != nil {
		return fmt.Errorf("storing a message: %w", err)
	}
	p.offset = updates[len(updates)-1].ID + 1
	for _, u := range updates {
		if u.Press != nil {
			p.inBackground(func() {
				// Until this is said, the button shows a spinner.
				p.callOptional(ctx, "answerCallbackQuery", hosted.JSON(map[string]string{"callback_query_id": u.Press.ID}))
			})
		}
	}
	return nil
}

func (p *poller) fetch(ctx context.Context) ([]update, error) {
	batch, err := call[[]json.RawMessage](ctx, p.api, "getUpdates", hosted.JSON(struct {
		Offset  int64    `json:"offset,omitempty"`
		Timeout int      `json:"timeout"`
		Allowed []string `json:"allowed_updates"`
	}{p.offset, pollSeconds, []string{"message", "edited_message", "callback_query", "message_reaction"}}))
	updates := make([]update, len(batch))
	for i, raw := range batch {
		// One update in a form that we do not know must not hold up all that follow it.
		if err := json.Unmarshal(raw, &updates[i]); err != nil {
			if updates[i].ID == 0 {
				return nil, errors.New("telegram getUpdates: an update has no id")
			}
			p.log.Warn("skipped an unreadable update", "update", updates[i].ID, "error", err)
			updates[i] = update{ID: updates[i].ID}
		}
	}
	return updates, err
}

func (p *poller) store(ctx context.Context, updates []update, username string) error {
	var messages []channel.Message
	for _, u := range updates {
		var message channel.Message
		var ok bool
		contain.Logged(p.log, "read an update", func() { message, ok = u.message() })
		if !ok {
			continue
		}
		// Each bot has its own numbers, and the database outlives a change of bot.
		message.ID = fmt.Sprintf("%s:%d", p.botID, u.ID)
		if message.Kind == channel.Typed {
			message.Text = p.asTyped(message.Text, username)
		}
		if u.Reaction != nil && !message.Group {
			var err error
			if message.Question, err = p.chats.Question(ctx, message.From, u.Reaction.MessageID.String()); err != nil {
				return err
			}
		}
		messages = append(messages, message)
	}
	return hosted.AcceptAll(ctx, messages, p.inbox.Accept)
}
