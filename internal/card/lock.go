package card

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrBusy reports a card that another run has claimed.
var ErrBusy = errors.New("another fwkit is working on this card; wait for it to end")

// Canonical returns one name for all that sysfs knows to be the same card.
func (h Host) Canonical(device string) string {
	if adapter, ok := h.Find(device); ok && adapter.Address != "" {
		return adapter.Address
	}
	return canonical(device)
}

// Lock claims a name until release is called or the process ends.
func (h Host) Lock(name string) (release func(), err error) {
	lock := flock.New(filepath.Join(h.LockDir, fmt.Sprintf("fwkit-%.8x.lock", sha256.Sum256([]byte(name)))), flock.SetPermissions(0o644))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("the card cannot be locked against other runs (run as root): %w", err)
	}
	if !locked {
		return nil, ErrBusy
	}
	return func() { _ = lock.Unlock() }, nil
}
