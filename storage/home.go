package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// homeFile is in the data_dir of a replica on PostgreSQL. It holds a random name, and is locked while the replica runs.
const homeFile = "replica"

// home lets a restart prove that the replica before it is dead, so that its leases need not run out first.
// The zero value is that of a process which shares its data_dir with a running one.
type home struct {
	lock  *flock.Flock
	lease string // Held by whichever replica has the lock.
}

func takeHome(dataDir string) (home, error) {
	path, err := filepath.Abs(filepath.Join(dataDir, homeFile))
	if err != nil {
		return home{}, err
	}
	lock := flock.New(path, flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); !locked {
		return home{}, err
	}
	name, err := os.ReadFile(path)
	if err == nil && len(name) == 0 {
		name = []byte(rand.Text())
		err = os.WriteFile(path, name, 0o600)
	}
	host, hostErr := os.Hostname()
	if err := errors.Join(err, hostErr); err != nil {
		return home{}, errors.Join(err, lock.Close())
	}
	// With the host and path, a copy of the folder does not pass for the original.
	return home{lock, "home/" + string(name) + "/" + host + path}, nil
}

// evictPredecessor frees the leases of the replica that last had this home.
func (r *replica) evictPredecessor(ctx context.Context) error {
	_, err := r.heartbeats.ExecContext(ctx,
		`DELETE FROM replicas WHERE id IN (SELECT fence FROM leases WHERE name = $1)`, r.home.lease)
	return err
}

// claimHome records that the home is a tenure's.
func (r *replica) claimHome(ctx context.Context, t *tenure) error {
	if r.home.lock == nil {
		return nil
	}
	_, err := r.heartbeats.ExecContext(ctx, `INSERT INTO leases (name, fence) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET fence = excluded.fence`, r.home.lease, t.fence)
	return err
}

func (h home) leave() {
	if h.lock != nil {
		_ = h.lock.Close() // The lock ends with the process anyway.
	}
}
