package whatsapp

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"
	"google.golang.org/protobuf/proto"

	"valet/channel"
	"valet/channel/whatsapp/internal/devicestore"
	"valet/internal/contain"
	"valet/internal/kv"
)

// The server's acknowledgement is not delivery. The ledger stores each message until its receipt, and one
// without is sent again under its id, off to the side, so that a phone that is merely offline holds nothing up.
const (
	unconfirmedKind = "unconfirmed"
	sentKind        = "sent"

	ledgerLife = 7 * day
	maxResends = 2
)

// unconfirmed is a message that has no receipt yet.
type unconfirmed struct {
	ID       string    `json:"id"`
	To       types.JID `json:"to"`
	Identity string    `json:"identity"`
	Message  []byte    `json:"message"`
	SentAt   time.Time `json:"sent_at"`
	Resends  int       `json:"resends"`
}

// sent outlasts the receipt, for another device's request and for a reaction. It has none of the text.
type sent struct {
	Identity string `json:"identity"`
	Reply    string `json:"reply,omitempty"`
}

func ledgerKey(kind string, chat types.JID, id string) kv.Key {
	return kv.Key{Kind: kind, Address: devicestore.Address(chat), Name: id}
}

func ledgerRecord[T sent | unconfirmed](kind string, chat types.JID, id string, value T) kv.Record {
	return kv.Record{Key: ledgerKey(kind, chat, id), Value: devicestore.JSON(value), Expires: time.Now().Add(ledgerLife)}
}

func (c *connection) recordSent(ctx context.Context, part outgoing) error {
	message, err := proto.Marshal(part.message)
	if err != nil {
		return err
	}
	waiting := unconfirmed{ID: part.id, To: part.to, Identity: part.identity, Message: message, SentAt: time.Now()}
	return c.keys.Put(ctx, ledgerRecord(unconfirmedKind, part.to, part.id, waiting),
		ledgerRecord(sentKind, part.to, part.id, sent{part.identity, part.reply}))
}

// stopResending stops the resending of messages.
func (c *connection) stopResending(chat types.JID, ids ...string) error {
	var deletions []kv.Record
	for _, id := range ids {
		key := ledgerKey(unconfirmedKind, chat, id)
		if stored, err := c.keys.Get(c.ctx, key); err != nil {
			return err
		} else if stored != nil {
			deletions = append(deletions, kv.Record{Key: key})
		}
	}
	return c.keys.Put(c.ctx, deletions...)
}

// due reports whether to send a message again: once after timeout, and once more after ten times that.
func (u unconfirmed) due(timeout time.Duration) bool {
	return u.Resends < maxResends && time.Since(u.SentAt) >= timeout*time.Duration(1+9*u.Resends)
}

func (u unconfirmed) message() *waE2E.Message {
	message := &waE2E.Message{}
	if proto.Unmarshal(u.Message, message) != nil {
		return nil
	}
	return message
}

// resendUnconfirmed goes through each chat in order, and through the chats side by side.
func (c *connection) resendUnconfirmed() error {
	all, err := devicestore.AllJSON[unconfirmed](c.ctx, c.keys.Store, unconfirmedKind)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b unconfirmed) int { return a.SentAt.Compare(b.SentAt) })
	chats := map[types.JID][]unconfirmed{}
	for _, u := range all {
		if u.due(c.timing.resend) {
			chats[u.To] = append(chats[u.To], u)
		}
	}
	var resending sync.WaitGroup
	for _, overdue := range chats {
		resending.Go(func() { contain.Logged(c.options.Log, "resend a reply", func() { c.resend(overdue) }) })
	}
	resending.Wait()
	return nil
}

func (c *connection) resend(overdue []unconfirmed) {
	for _, u := range overdue {
		u.Resends++
		record := ledgerRecord(unconfirmedKind, u.To, u.ID, u)
		if stored, _ := c.keys.Get(c.ctx, record.Key); stored == nil || c.keys.Put(c.ctx, record) != nil {
			continue // Its receipt has come meanwhile, or the connection is ending.
		}
		err := c.transmit(c.ctx, outgoing{id: u.ID, to: u.To, identity: u.Identity, message: u.message(), again: true})
		if errors.Is(err, channel.ErrIdentityChanged) || errors.Is(err, channel.ErrUndeliverable) {
			_ = c.stopResending(u.To, u.ID) // A failure ends the connection.
		}
	}
}

// chatOf names a chat by its LID, to which its sessions move as soon as that is known.
func (c *connection) chatOf(chat types.JID) types.JID {
	if chat.Server == types.DefaultUserServer {
		if lid, err := c.client.Store.GetAltJID(c.ctx, chat.ToNonAD()); err == nil && !lid.IsEmpty() {
			return lid
		}
	}
	return chat.ToNonAD()
}

func (c *connection) noteReceipt(receipt *events.Receipt) error {
	// Our own phone confirms its copy of every reply, which says nothing about the recipient's.
	if receipt.Type == types.ReceiptTypeRetry || receipt.IsFromMe && !c.isOwn(receipt.Chat) {
		return nil
	}
	return c.stopResending(c.chatOf(receipt.Chat), receipt.MessageIDs...)
}

func (c *connection) findSent(chat types.JID, id string) (sent, bool, error) {
	return devicestore.GetJSON[sent](c.ctx, c.keys.Store, ledgerKey(sentKind, chat, id))
}

// messageForRetry serves a request to send again what went out on an earlier connection.
func (c *connection) messageForRetry(_, chat types.JID, id types.MessageID) *waE2E.Message {
	u, found, _ := devicestore.GetJSON[unconfirmed](c.ctx, c.keys.Store, ledgerKey(unconfirmedKind, c.chatOf(chat), id))
	if !found {
		return nil
	}
	return u.message()
}

// mayRetry decides on a device's request for a message that it could not read. That is also how
// a number's new holder asks for what was meant for the last.
func (c *connection) mayRetry(receipt *events.Receipt, id types.MessageID, _ int, _ *waE2E.Message) bool {
	chat := c.chatOf(receipt.Chat)
	meant, known, _ := c.findSent(chat, id)
	if !known || receipt.IsFromMe || meant.Identity == "" {
		return known
	}
	identity, err := c.currentIdentity(c.ctx, chat)
	if err == nil && identity != meant.Identity && c.keys.ratchet.acquire(c.ctx) == nil {
		defer c.keys.ratchet.release()
		// Without the stale session, the next Send fetches the new keys and refuses by itself.
		_ = errors.Join(c.stopResending(chat, id), c.keys.DeleteSession(c.ctx, chat.SignalAddress().String()))
	}
	return identity == meant.Identity
}
