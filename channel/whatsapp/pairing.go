package whatsapp

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/types"

	"valet/internal/secret"
)

// Pairing is the state of the link to an account. QR and Code link an account: keep them out of logs.
type Pairing struct {
	QR   string // The content of the QR code to scan now.
	Code string // The code to type into the phone now.

	Linked     bool
	Number     string // The linked account's, as "+15550100".
	JustPaired bool   // The link was made during this run.

	// Err says, in words for an admin, why there is no link and nothing to scan.
	Err error
}

func (p Pairing) waiting() bool { return p.QR != "" || p.Code != "" }

// ErrNotRunning means that the channel is not running here. Another replica may hold it.
var ErrNotRunning = errors.New("WhatsApp is not running in this process")

var errRoundOver = errors.New("nobody linked an account in time")

// maxRounds bounds how long, at 160 s a round, the bot keeps asking when nobody is there to pair it.
const maxRounds = 5

// Pairing returns the current state of the link.
func (c *Channel) Pairing() Pairing { return *c.pairing.Load() }

func (c *Channel) announce(pairing Pairing) {
	c.pairing.Store(&pairing)
	if c.options.OnPairing != nil {
		c.options.OnPairing(pairing)
	}
}

// announceTrouble leaves a link standing through trouble that passes by itself.
func (c *Channel) announceTrouble(end *ending) {
	current, err := c.Pairing(), fmt.Errorf("%s %s", end.problem.Summary, end.problem.Advice)
	repeated := current.Err != nil && current.Err.Error() == err.Error()
	if !repeated && (end.unlink || !current.Linked) {
		c.announce(Pairing{Err: err})
	}
}

type relink struct {
	phone string
	done  chan error
}

// Relink logs out the linked account, if any, and starts pairing: by code if phone is given, else by QR.
// It returns once the old link is gone. Pairing and OnPairing tell the rest.
func (c *Channel) Relink(ctx context.Context, phone string) error {
	stopped := c.stopped.Load()
	if stopped == nil {
		return ErrNotRunning
	}
	request := relink{phone, make(chan error, 1)}
	select {
	case c.relinks <- request:
		return <-request.done
	case <-*stopped:
		return ErrNotRunning
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *runner) restartPairing(ctx context.Context, request relink) {
	r.phone, r.rounds, r.backOff = request.phone, 0, 0
	r.pairing.Store(&Pairing{})
	request.done <- r.forgetDevice(ctx)
}

// logOut takes the bot off the phone's list of linked devices, if it can, and ends the connection.
// Client.Logout would also disconnect and delete the device, under the feet of running sends.
func (c *connection) logOut() {
	defer c.cancel(nil)
	if !c.client.IsLoggedIn() {
		return
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.timing.send)
	defer cancel()
	device := binary.Attrs{"jid": c.number, "reason": "user_initiated"}
	_, err := internals(c.client).SendIQ(ctx, whatsmeow.DangerousInfoQuery{
		Namespace: "md", Type: "set", To: types.ServerJID,
		Content: []binary.Node{{Tag: "remove-companion-device", Attrs: device}},
	})
	if err != nil {
		c.options.Log.Warn("could not log out of WhatsApp; remove the old link under Linked devices on the phone",
			"error", withoutNumbers(err))
	}
}

// offerPairing shows each QR code for as long as it is valid, or one phone code for as long as all of them.
func (c *connection) offerPairing(codes []string) {
	c.options.Health.Set(Name, problemUnpaired, "")
	if c.phone != "" {
		// WhatsApp accepts only the names of common browsers here.
		code, err := c.client.PairPhone(c.ctx, c.phone, true, whatsmeow.PairClientChrome, "Chrome (Linux)")
		if err != nil {
			c.cancel(&ending{problem: problemNoCode, cause: err, next: afterRelink})
			return
		}
		c.announce(Pairing{Code: code})
	}
	c.showCodes(codes)
	c.pairing.Store(&Pairing{})
	c.cancel(&ending{cause: errRoundOver})
}

// showCodes returns once the last code has expired, or the connection has ended.
func (c *connection) showCodes(codes []string) {
	expired := time.After(c.timing.firstQR)
	for len(codes) > 0 {
		if c.phone == "" {
			c.announce(Pairing{QR: codes[0]})
		}
		select {
		case <-c.ctx.Done():
			return
		case secret := <-c.secrets:
			for i, code := range codes {
				codes[i] = withSecret(code, secret)
			}
		case <-expired:
			codes, expired = codes[1:], time.After(c.timing.laterQR)
		}
	}
}

// refreshSecret replaces the secret that WhatsApp has retired. It runs among whatsmeow's handlers,
// and so before the one that checks a scan. Pairing by code derives a secret of its own.
func (c *connection) refreshSecret() {
	if !c.number.IsEmpty() || c.phone != "" {
		return
	}
	fresh := secret.NewKey()
	c.client.Store.AdvSecretKey = fresh[:]
	select {
	case c.secrets <- fresh[:]:
	case <-c.ctx.Done():
	}
}

// withSecret rewrites a QR code, whose fields are a reference, two public keys, the secret and the kind of client.
func withSecret(code string, secret []byte) string {
	fields := strings.Split(code, ",")
	fields[len(fields)-2] = base64.StdEncoding.EncodeToString(secret)
	return strings.Join(fields, ",")
}

func (r *runner) nextRound() *ending {
	if r.rounds++; r.rounds < maxRounds {
		return &ending{next: afterBackOff}
	}
	return &ending{problem: problemUnpaired, cause: errRoundOver, next: afterRelink}
}
