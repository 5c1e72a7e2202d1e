package whatsapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/types"

	"valet/channel"
	"valet/internal/secret"
)

// A person's identity is the key of their phone, which is device 0. It changes when the number
// is registered again. Laptops have keys of their own, so for them the server is asked.

var (
	errNoKeys       = errors.New("WhatsApp gave no keys for the account")
	errStaleSession = errors.New("a session with the number's last holder had to be dropped")
)

func (d deviceKey) belongsTo(person types.JID) bool {
	return strings.HasPrefix(d.address, person.User+"_") || strings.HasPrefix(d.address, person.User+":")
}

// identityOf returns the identity behind one of a person's devices.
func (c *connection) identityOf(ctx context.Context, person types.JID, device deviceKey) (string, error) {
	if !device.belongsTo(person) { // We did not decrypt their message ourselves.
		return c.currentIdentity(ctx, person)
	}
	if strings.HasSuffix(device.address, ":0") {
		return secret.Fingerprint(device.key[:]), nil
	}
	if identity := c.companions.Get(device); identity != "" {
		return identity, nil
	}
	identity, err := c.currentIdentity(ctx, person)
	if err == nil {
		c.companions.Put(device, identity)
	}
	return identity, err
}

// currentIdentity asks the server. The key that we hold for the phone may be its last holder's.
func (c *connection) currentIdentity(ctx context.Context, person types.JID) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timing.send)
	defer cancel()
	bundle := internals(c.client).FetchPreKeysNoError(ctx, []types.JID{person})[person]
	if bundle == nil {
		return "", errNoKeys
	}
	key := bundle.IdentityKey().PublicKey().PublicKey()
	return secret.Fingerprint(key[:]), nil
}

// checkRecipient stops a send before it leaves if one of the recipient's devices belongs to another identity.
func (c *connection) checkRecipient(ctx context.Context, t *transmission, device deviceKey) error {
	if !device.belongsTo(t.to) {
		return nil
	}
	if t.identity != "" {
		identity, err := c.identityOf(ctx, t.to, device)
		if err != nil {
			return err // Only this device goes without.
		}
		if identity != t.identity {
			err := c.explainMismatch(ctx, t, device)
			t.abort(err)
			return err
		}
	}
	t.reached = true
	return nil
}

// explainMismatch tells a reply meant for a number's last holder from a session left over from them.
func (c *connection) explainMismatch(ctx context.Context, t *transmission, device deviceKey) error {
	current, err := c.currentIdentity(ctx, t.to)
	switch {
	case err != nil:
		return err
	case current != t.identity:
		return channel.ErrIdentityChanged
	default:
		return cmp.Or(c.keys.DeleteSession(ctx, device.address), errStaleSession)
	}
}

// parseAddress reads a Message.From: a LID or, for the rare sender without one, a number.
func parseAddress(address string) (types.JID, error) {
	if number, ok := strings.CutPrefix(address, "+"); ok {
		return types.NewJID(number, types.DefaultUserServer), nil
	}
	if user, ok := strings.CutSuffix(address, "@"+types.HiddenUserServer); ok {
		return types.NewJID(user, types.HiddenUserServer), nil
	}
	return types.EmptyJID, fmt.Errorf("%w: not the address of a private WhatsApp chat", channel.ErrUndeliverable)
}

// names returns both of a sender's names. Either may be empty.
func (c *connection) names(ctx context.Context, sender, alternative types.JID) (lid, number types.JID, err error) {
	if alternative.IsEmpty() {
		alternative, err = c.client.Store.GetAltJID(ctx, sender.ToNonAD())
	}
	if sender.Server == types.HiddenUserServer {
		return sender.ToNonAD(), alternative.ToNonAD(), err
	}
	return alternative.ToNonAD(), sender.ToNonAD(), err
}

func phoneNumber(jid types.JID) string {
	if jid.User == "" {
		return ""
	}
	return "+" + jid.User
}

func (c *connection) isOwn(jid types.JID) bool {
	return jid.ToNonAD() == c.lid.ToNonAD() || jid.ToNonAD() == c.number.ToNonAD()
}

func internals(client *whatsmeow.Client) *whatsmeow.DangerousInternalClient {
	return client.DangerousInternals() //nolint:staticcheck // whatsmeow has no stable way to do these things.
}
