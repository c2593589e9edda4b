package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/safefile"
)

const renameSuffix = ".rename.json"

// rename records that the card of a backup was given another MAC.
type rename struct {
	Format int         `json:"format"`
	MAC    fwimage.MAC `json:"mac"`
	SHA256 string      `json:"backup_sha256"`
}

// Rename lets a backup be found by the MAC that its card is about to get. Call undo if the card
// does not get it after all: the MAC may be another card's.
func (s Store) Rename(saved Backup, mac fwimage.MAC) (undo func(), err error) {
	text, err := json.MarshalIndent(rename{Format: recordFormat, MAC: mac, SHA256: saved.SHA256}, "", "  ")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(s.Dir, fmt.Sprintf("%s-%.12s%s", mac, saved.SHA256, renameSuffix))
	err = safefile.Write(path, append(text, '\n'), safefile.Options{})
	if errors.Is(err, safefile.ErrExists) {
		return func() {}, nil // an earlier burn has recorded the same
	}
	if err != nil {
		return nil, err
	}
	return func() { os.Remove(path) }, nil
}

// renames returns the MACs that cards were given, by the checksum of the backup before the change.
func (s Store) renames() map[string][]fwimage.MAC {
	all := map[string][]fwimage.MAC{}
	files, _ := os.ReadDir(s.Dir)
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), renameSuffix) {
			continue
		}
		text, err := safefile.Read(filepath.Join(s.Dir, file.Name()), maxRecordSize)
		var r rename
		if err == nil && json.Unmarshal(text, &r) == nil && r.Format == recordFormat {
			all[r.SHA256] = append(all[r.SHA256], r.MAC)
		}
	}
	return all
}
