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

// Rename keeps a backup findable by the MAC that its card is about to get.
func (s Store) Rename(saved Backup, mac fwimage.MAC) error {
	text, _ := json.MarshalIndent(rename{recordFormat, mac, saved.SHA256}, "", "  ")
	path := filepath.Join(s.Dir, fmt.Sprintf("%s-%.12s%s", mac, saved.SHA256, renameSuffix))
	if err := safefile.Write(path, append(text, '\n'), safefile.Options{}); !errors.Is(err, safefile.ErrExists) {
		return err
	}
	return nil
}

// renames returns, by a backup's checksum, the MACs that its card was given.
func (s Store) renames() map[string][]fwimage.MAC {
	all := map[string][]fwimage.MAC{}
	files, _ := os.ReadDir(s.Dir)
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), renameSuffix) {
			continue
		}
		var r rename
		text, _ := safefile.Read(filepath.Join(s.Dir, file.Name()), maxRecord)
		if json.Unmarshal(text, &r) == nil && r.Format == recordFormat {
			all[r.SHA256] = append(all[r.SHA256], r.MAC)
		}
	}
	return all
}
