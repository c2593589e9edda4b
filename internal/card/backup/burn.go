package backup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"fwkit/fwimage"
	"fwkit/internal/safefile"
)

const (
	burnSuffix = ".burn.json"
	// renameSuffix ends the files in which the first releases recorded a new MAC, and no other burn.
	renameSuffix = ".rename.json"
)

// Burn is the record of a burn. It leads from what a card held to what it was given, and so ties the
// card to its backups.
type Burn struct {
	// Record is the card before the burn.
	Record
	// Backup is the name of the file that holds it.
	Backup    string      `json:"backup"`
	NewSHA256 string      `json:"new_sha256"`
	NewMAC    fwimage.MAC `json:"new_mac"`
	// BackTo is the name of the backup that `restore --last` went back to.
	BackTo string `json:"back_to,omitempty"`
	// Verified says that the card read back as the new image.
	Verified bool `json:"verified"`
}

// rename records that the card of a backup was given another MAC.
type rename struct {
	MAC    fwimage.MAC `json:"mac"`
	SHA256 string      `json:"backup_sha256"`
}

// OpenBurn is a burn whose record says that it has begun. The zero value has no record.
type OpenBurn struct {
	burn Burn
	path string
}

// Begin records a burn before it starts, so that the record is there if the power fails.
// It takes the burn's backups by their paths.
func (s Store) Begin(card Record, burn Burn) (OpenBurn, error) {
	burn.Record = card
	burn.Settings = Settings{}
	burn.Backup = filepath.Base(burn.Backup)
	if burn.BackTo != "" {
		burn.BackTo = filepath.Base(burn.BackTo)
	}
	for attempt := 1; ; attempt++ {
		name := fmt.Sprintf("%s-%s-%d%s", burn.NewMAC, burn.Created.Format(timeInName), attempt, burnSuffix)
		open := OpenBurn{burn: burn, path: filepath.Join(s.Dir, name)}
		err := writeJSON(open.path, burn, safefile.Options{})
		if !errors.Is(err, safefile.ErrExists) {
			return open, err
		}
	}
}

// Verified records that the card holds the new image.
func (o OpenBurn) Verified() error {
	if o.path == "" {
		return nil
	}
	o.burn.Verified = true
	return writeJSON(o.path, o.burn, safefile.Options{Overwrite: true})
}

// Withdraw removes the record of a burn that has left the card as it was.
func (o OpenBurn) Withdraw() error { return os.Remove(o.path) }
