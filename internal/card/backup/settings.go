package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
)

// SettingsOf returns the stored settings that mstconfig showed when a backup was made. They
// are in the backup's record, because they are not a part of the image.
func SettingsOf(path string) (map[string]string, error) {
	record, err := readRecord(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no record %s, which would hold the settings; name a backup that fwkit made",
			path, recordPath(path))
	}
	if err != nil {
		return nil, err
	}
	if len(record.Settings) == 0 {
		return nil, fmt.Errorf("%s was saved without the card's settings (%s); name another backup",
			path, cmp.Or(record.SettingsError, "mstconfig showed none"))
	}
	return record.Settings, nil
}
