package dispatch

import (
	"context"

	"valet/storage"
)

// AwaitTurn returns once no turn of the user's is running, on any replica.
func (d *Dispatcher) AwaitTurn(ctx context.Context, user storage.UserID) error {
	unlock, err := d.DB.Lock(ctx, turnLease+user.String())
	if err == nil {
		unlock()
	}
	return err
}
