package whatsapp

import (
	"errors"

	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/types"

	"valet/channel/whatsapp/internal/devicestore"
)

// syncSettings fetches the account's name and token salt, if that has never been done.
// whatsmeow follows their changes by itself.
func (c *connection) syncSettings() error {
	key, err := c.keys.GetLatestAppStateSyncKeyID(c.ctx)
	if key == nil {
		return err // whatsmeow fetches them when the phone sends its keys.
	}
	for _, collection := range devicestore.Collections {
		err = errors.Join(err, c.client.FetchAppState(c.ctx, collection, false, true))
	}
	return err
}

// announceName tells the server the account's own name, without which people see "-" on our messages.
// It says "unavailable", because the owner's phone stays silent while a linked device is available.
func (c *connection) announceName() error {
	pushName := *c.pushName.Load()
	if pushName == "" {
		return nil
	}
	// SendPresence would read the name while whatsmeow may be changing it.
	presence := binary.Attrs{"type": string(types.PresenceUnavailable), "name": pushName}
	return internals(c.client).SendNode(c.ctx, binary.Node{Tag: "presence", Attrs: presence})
}
