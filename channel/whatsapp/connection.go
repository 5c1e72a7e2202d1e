package whatsapp

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waWa6"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"
	"google.golang.org/protobuf/proto"

	"valet/channel/internal/recent"
	"valet/channel/whatsapp/internal/devicestore"
	"valet/internal/contain"
)

// handshakeGrace lets a handshake finish before its socket is closed, which whatsmeow does not expect.
const handshakeGrace = time.Second

// connection is one whatsmeow client and its one socket.
type connection struct {
	*runner
	client      *whatsmeow.Client
	number, lid types.JID // Our own; empty while pairing.

	ctx    context.Context // Its cause is the connection's ending.
	cancel context.CancelCauseFunc
	// closeSocket closes the socket, after which whatsmeow acknowledges nothing more.
	// Client.Disconnect is not used: it races with a socket that is closing by itself.
	closeSocket context.CancelFunc
	socket      context.Context

	keys       *keystore
	companions recent.Map[deviceKey] // The identity that each linked device of a person belongs to.
	ownReplies *ownReplies
	pushName   atomic.Pointer[string]

	handling sync.RWMutex  // Read-locked while a message is handed over.
	sending  lock          // Held while a message is encrypted and written.
	waiting  chan struct{} // Receives while anyone waits for that lock, or for the sessions.

	codes        chan []string
	secrets      chan []byte // Each replaces the secret in the QR codes.
	loggedIn     chan struct{}
	renamed      chan struct{}
	historyWaits chan struct{}
	halfPaired   atomic.Bool
}

func (r *runner) newConnection(ctx context.Context) (*connection, error) {
	stored, err := devicestore.Open(ctx, r.options.Records)
	if err != nil {
		return nil, err
	}
	device, waiting := stored.Device, make(chan struct{})
	c := &connection{
		runner: r, number: device.GetJID(), lid: device.GetLID(), sending: newLock(waiting), waiting: waiting,
		companions: recent.Map[deviceKey]{Size: 2048},
		codes:      make(chan []string, 1), secrets: make(chan []byte, 1),
		loggedIn: make(chan struct{}, 1), renamed: make(chan struct{}, 1), historyWaits: make(chan struct{}, 1),
	}
	c.pushName.Store(new(device.PushName))
	if device.ID == nil {
		r.wasUnpaired = true
		err = r.forgetDevice(ctx) // A device whose own record was damaged leaves its sessions behind.
	} else if err = c.loadTimeLock(ctx, stored); err == nil {
		c.ownReplies, err = loadOwnReplies(ctx, r.options.Memory)
	}
	if err != nil {
		return nil, err
	}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.keys = c.guardKeys(stored)
	c.client = c.newClient(device)
	return c, nil
}

const backgroundGrace = time.Second

func (c *connection) newClient(device *store.Device) *whatsmeow.Client {
	client := whatsmeow.NewClient(device, refreshWatch{clientLog{c.options.Log}, c.refreshSecret})
	client.SetPreLoginHTTPClient(c.options.HTTP)
	client.SetWebsocketHTTPClient(c.options.HTTP)
	client.SetMediaHTTPClient(c.options.HTTP)
	c.socket, c.closeSocket = context.WithCancel(context.WithoutCancel(c.ctx))
	// whatsmeow's background requests end only once the socket has: one that is cancelled
	// just as its answer arrives closes a channel that the reader is sending on.
	var endBackground context.CancelFunc
	client.BackgroundEventCtx, endBackground = context.WithCancel(context.WithoutCancel(c.ctx))
	context.AfterFunc(c.socket, func() { time.AfterFunc(backgroundGrace, endBackground) })
	client.EnableAutoReconnect, client.DisableLoginAutoReconnect = false, true
	client.SynchronousAck, client.EnableDecryptedEventBuffer = true, true
	client.ManualHistorySyncDownload, client.EmitAppStateEventsOnFullSync = true, true
	client.SendReportingTokens = true
	client.SetForceActiveDeliveryReceipts(true)
	client.GetMessageForRetry, client.PreRetryCallback = c.messageForRetry, c.mayRetry
	client.AddEventHandlerWithSuccessStatus(c.handle)
	return client
}

// clientPayload says who the client is, without touching whatsmeow's package variables.
func (c *connection) clientPayload(version store.WAVersionContainer) *waWa6.ClientPayload {
	payload := c.client.Store.GetClientPayload()
	payload.UserAgent.AppVersion = version.ProtoAppVersion()
	if registration := payload.DevicePairingData; registration != nil {
		properties, hash := proto.CloneOf(store.DeviceProps), version.Hash()
		properties.Os = &c.options.Name
		registration.BuildHash = hash[:]
		registration.DeviceProps, _ = proto.Marshal(properties) // It has no required field, so this cannot fail.
	}
	return payload
}

// serve connects, and returns once the connection has ended and no message is being handed over.
func (c *connection) serve(version store.WAVersionContainer) *ending {
	c.client.GetClientPayload = func() *waWa6.ClientPayload { return c.clientPayload(version) }
	deadline := time.AfterFunc(c.timing.login, func() { c.lost(errors.New("WhatsApp did not answer")) })
	defer deadline.Stop()
	connected := make(chan struct{})
	go func() { // The handshake ignores its context.
		defer close(connected)
		if err := contain.Panic(func() error { return c.client.ConnectContext(c.socket) }); err != nil {
			c.lost(err)
		}
	}()
	var background sync.WaitGroup
	var request *relink
	for c.ctx.Err() == nil {
		select {
		case <-c.ctx.Done():
		case codes := <-c.codes:
			deadline.Stop()
			background.Go(func() { contain.Logged(c.options.Log, "offer pairing", func() { c.offerPairing(codes) }) })
		case <-c.loggedIn:
			deadline.Stop()
			c.goOnline()
			background.Go(c.followAccount)
			background.Go(c.runTimers)
		case received := <-c.relinks:
			request = &received
			c.logOut()
		}
	}
	select {
	case <-connected:
	case <-time.After(handshakeGrace):
	}
	c.closeSocket()
	background.Wait()
	c.handling.Lock()
	defer c.handling.Unlock()
	c.online.Store(nil)
	c.keys.Close()

	end := &ending{next: atOnce}
	if request != nil {
		c.restartPairing(context.WithoutCancel(c.ctx), *request)
	} else {
		errors.As(context.Cause(c.ctx), &end)
	}
	return end
}

func (c *connection) goOnline() {
	c.online.Store(c)
	c.options.Health.Clear(Name)
	c.options.Log.Info("connected to WhatsApp")
	if !c.Pairing().Linked {
		c.announce(Pairing{Linked: true, Number: phoneNumber(c.number), JustPaired: c.wasUnpaired})
	}
	c.wasUnpaired, c.rounds = false, 0
}

// followAccount keeps what the bot needs of the account's own data, until the connection ends.
func (c *connection) followAccount() {
	c.try("announce the account's name", c.announceName)
	c.try("download the first sync", c.downloadHistory)
	c.try("sync the account's settings", c.syncSettings)
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.renamed:
			c.try("announce the account's name", c.announceName)
		case <-c.historyWaits:
			c.try("download the first sync", c.downloadHistory)
		}
	}
}

// runTimers does the timed work, until the connection ends.
func (c *connection) runTimers() {
	ticker := time.NewTicker(c.timing.resend)
	defer ticker.Stop()
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-ticker.C:
			c.restrictions.expire()
			c.try("check on the phone", c.checkPhone)
			c.try("resend unconfirmed replies", c.resendUnconfirmed)
		}
	}
}

func (c *connection) try(what string, work func() error) {
	if err := contain.Panic(work); err != nil && c.ctx.Err() == nil {
		c.options.Log.Warn("could not "+what, "channel", Name, "error", withoutNumbers(err))
	}
}

func (c *connection) lost(cause error) { c.cancel(&ending{problem: problemUnreachable, cause: cause}) }

// cannotStore ends the connection, so that nothing is acknowledged and nothing overtakes what was not stored.
func (c *connection) cannotStore(err error) error {
	if err != nil {
		c.cancel(&ending{problem: problemStorage, cause: err})
		c.closeSocket()
	}
	return err
}
