package control

import (
	"context"

	"valet/daemon/admin"
)

// Ping fails unless a running bot reports its status. Unlike Run it never opens the data,
// whose lock would keep a bot from starting.
func (b Bot) Ping(ctx context.Context) error {
	running, err := b.running(ctx)
	if err != nil {
		return err
	} else if len(running) == 0 {
		return admin.ErrStopped
	}
	_, err = admin.GetStatus.Run(ctx, running[0], admin.Request{})
	return err
}
