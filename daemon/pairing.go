package daemon

import (
	"context"
	"fmt"

	"valet/channel/whatsapp"
	"valet/daemon/admin"
)

// showPairing tells the admin at the terminal what to do next.
func (d *Daemon) showPairing(p whatsapp.Pairing) {
	if p.Linked && !p.JustPaired {
		d.log.Info("WhatsApp is connected")
		return
	}
	if p.Err != nil && d.whatsapp.Number() != "" { // The link stands, and the log has its trouble.
		return
	}
	fmt.Fprintln(d.Out, admin.PairingOf(p))
	if !p.JustPaired {
		return
	}
	welcome, err := d.admin.Welcome(context.Background())
	if err != nil {
		d.log.Error("could not make the first invitation", "error", err)
		return
	}
	fmt.Fprintln(d.Out, welcome)
}
