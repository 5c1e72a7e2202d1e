package cloudapi

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"

	"valet/channel"
	"valet/channel/internal/hosted"
)

// maxWebhook is the size that Meta says no webhook passes.
const maxWebhook = 3 << 20

// ServeHTTP answers 200 only when every message of a webhook is stored. Meta repeats any other.
func (c *Channel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, POST")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		return
	}
	// Read before locking, so that a slow sender cannot hold up a shutdown.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhook))
	if err != nil {
		http.Error(w, "the body is incomplete or over 3 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	c.receiving.RLock()
	defer c.receiving.RUnlock()
	switch {
	case c.run == nil:
		http.Error(w, "not running", http.StatusServiceUnavailable)
	case r.Method == http.MethodGet:
		c.verify(w, r)
	case !c.signed(body, r.Header.Get("X-Hub-Signature-256")):
		// Anyone can cause this, so it is no health problem and cannot flood the log.
		c.forgeries.Do(func() {
			c.log.Warn("refused a webhook with a wrong signature; if Meta sent it, check cloudapi.app_secret")
		})
		http.Error(w, "wrong signature", http.StatusUnauthorized)
	default:
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(c.run.ctx, cancel)()
		if err := c.receive(ctx, body); err != nil {
			c.log.Warn("could not store a webhook; Meta will repeat it", "error", err)
			http.Error(w, "not stored", http.StatusServiceUnavailable)
		}
	}
}

// verify answers the challenge that Meta sends when an admin saves the webhook's address.
func (c *Channel) verify(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	token := []byte(query.Get("hub.verify_token"))
	if query.Get("hub.mode") != "subscribe" || !hmac.Equal(token, []byte(c.config.VerifyToken.Reveal())) {
		http.Error(w, "wrong verify token", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = io.WriteString(w, query.Get("hub.challenge"))
}

func (c *Channel) signed(body []byte, signature string) bool {
	mac := hmac.New(sha256.New, []byte(c.config.AppSecret.Reveal()))
	mac.Write(body)
	return hmac.Equal([]byte(signature), []byte("sha256="+hex.EncodeToString(mac.Sum(nil))))
}

func (c *Channel) receive(ctx context.Context, body []byte) error {
	var hook webhook
	if err := json.Unmarshal(body, &hook); err != nil {
		// Repeating it for days would not help. Whatever could be read is used.
		c.log.Warn("part of a webhook is unreadable", "error", err)
	}
	var messages []channel.Message
	for _, entry := range hook.Entries {
		for _, change := range entry.Changes {
			// One app's webhook hears of all its numbers.
			if change.Field != "messages" || change.Value.Metadata.PhoneNumberID != c.config.PhoneNumberID {
				continue
			}
			said, err := c.read(ctx, change.Value)
			if err != nil {
				return err
			}
			messages = append(messages, said...)
		}
	}
	slices.SortStableFunc(messages, func(a, b channel.Message) int { return a.SentAt.Compare(b.SentAt) })
	return hosted.AcceptAll(ctx, messages, c.accept)
}

// accept opens the window first: storing the message releases the replies that wait for it.
func (c *Channel) accept(ctx context.Context, message channel.Message) error {
	if !message.Group {
		if err := c.windows.open(ctx, message.From, message.SentAt); err != nil {
			return err
		}
		c.latest.Put(message.From, message.ID)
	}
	return c.run.inbox.Accept(ctx, message)
}

// noteStatus hears what became of a message that Meta had accepted.
func (c *Channel) noteStatus(ctx context.Context, s status) error {
	if s.Status == "delivered" {
		c.health.Clear(deliveryComponent)
	}
	for _, failed := range s.Errors {
		c.log.Warn("a message was not delivered", "error", &failed)
		c.report(deliveryComponent, &failed)
		if errors.Is(&failed, channel.ErrIdentityChanged) {
			continue // Whoever reads the chat now was not meant.
		}
		// A status may name the user both ways, and not as we addressed them.
		for _, address := range []string{s.UserID, phoneNumber(s.Number)} {
			if address == "" {
				continue
			}
			err := c.noteLost(ctx, address, s.ID)
			if err == nil && errors.Is(&failed, channel.ErrAwaitingUser) {
				err = c.windows.close(ctx, address, unixTime(s.Timestamp))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
