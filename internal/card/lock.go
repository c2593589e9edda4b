package card

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"fwkit/internal/system"
)

// ErrBusy reports a card that another run has claimed.
var ErrBusy = errors.New("another fwkit is working on this card, or a burn that it started is still running; " +
	"wait for it to end")

// Lock keeps other runs of fwkit off a card. It belongs to an open file, so a program that
// inherits the file holds the lock too. The usual locking libraries hide that file.
type Lock struct{ file *os.File }

// Claim locks a name. The lock lasts until Release, or until this process and all that
// inherited its File have ended.
func (h Host) Claim(name string) (*Lock, error) {
	file, err := openLocked(h.fileFor(name, ".lock"))
	if errors.Is(err, ErrBusy) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("the card cannot be locked against other runs (%w); %s", err, h.wayToLock())
	}
	return &Lock{file}, nil
}

func (h Host) fileFor(name, suffix string) string {
	return filepath.Join(h.LockDir, fmt.Sprintf("fwkit-%.8x%s", sha256.Sum256([]byte(name)), suffix))
}

func (h Host) wayToLock() string {
	if h.IsRoot {
		return "set FWKIT_LOCK_DIR to a folder that can be written"
	}
	return "run fwkit " + system.Current().WithAllRights()
}

// File returns the open file, for a program that must keep the lock if fwkit is killed.
func (l *Lock) File() *os.File { return l.file }

// Release gives the lock up. Call it only after the programs that inherited it have ended.
func (l *Lock) Release() {
	unlock(l.file)
	l.file.Close()
}
