package control

import (
	"cmp"
	"context"
	"errors"

	"valet/daemon/admin"
)

// Pair links a WhatsApp account to the running bot, by code if phone is given and else by QR.
// It shows each new code and then the link, and returns once there is one.
func (b Bot) Pair(ctx context.Context, phone string, relink bool, show func(admin.Pairing) error) (admin.Welcome, error) {
	running, err := b.running(ctx)
	if err != nil {
		return admin.Welcome{}, err
	}
	begin := admin.Pair
	if relink {
		begin = admin.Relink
	}
	target, err := onHolder(ctx, running, begin, admin.Request{Phone: phone})
	for shown := (admin.Pairing{}); err == nil; {
		var now admin.Pairing
		switch now, err = admin.GetPairing.Run(ctx, target, admin.Request{}); {
		case err != nil:
		case now.Problem != "":
			err = errors.New(now.Problem)
		case now == shown || now == admin.Pairing{}:
			err = pause(ctx)
		default:
			if shown, err = now, show(now); err == nil && now.Linked {
				return admin.GetWelcome.Run(ctx, target, admin.Request{})
			}
		}
	}
	return admin.Welcome{}, err
}

// onHolder runs an operation that only the replica with WhatsApp accepts, and returns that replica.
// It tries each, because between two connections the holder looks like the others.
func onHolder(ctx context.Context, running []admin.Target, operation admin.Operation[admin.Done], request admin.Request) (admin.Target, error) {
	var first error
	for _, target := range running {
		_, err := operation.Run(ctx, target, request)
		if err == nil {
			return target, nil
		}
		first = cmp.Or(first, err)
	}
	return admin.Target{}, first
}
