package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"fwkit/internal/card/mstflint"
	"fwkit/internal/safefile"
	"fwkit/internal/stored"
)

// Settings is what a record has of the card's stored settings, which are not a part of the image.
type Settings struct {
	// Stored is nil in format 1.
	Stored *Stored `json:"stored,omitempty"`
	// Mstconfig is mstconfig's table. If it gave none, MstconfigError says why.
	Mstconfig      mstflint.Settings `json:"mstconfig,omitempty"`
	MstconfigError string            `json:"mstconfig_error,omitempty"`
}

// Stored is the area of the stored settings, as it stood on the flash.
type Stored struct {
	Status stored.Status `json:"status"`
	// Values repeats for the reader what the Copies say.
	Values stored.Values `json:"settings,omitempty"`
	Area   stored.Area   `json:"area,omitzero"`
	Copies stored.Copies `json:"copies,omitzero"`
	// SHA256 covers the Copies, in which damage would look like a setting that is not stored.
	SHA256 string `json:"sha256,omitempty"`
}

// StoredOf returns the record of what was read.
func StoredOf(settings stored.Settings) *Stored {
	record := &Stored{Status: cmp.Or(settings.Status, stored.Unread), Area: settings.Area, Copies: settings.Copies}
	record.Values = settings.Table(nil).Stored
	record.SHA256 = record.checksum()
	return record
}

func (s Stored) checksum() string { return safefile.SHA256(slices.Concat(s.Copies[:]...)) }

// Records returns all that was stored, if the record has that.
func (s Settings) Records() (records stored.Records, areWhole bool) {
	if s.Stored == nil || s.Stored.Status == stored.Unread || s.Stored.Status == stored.Corrupt {
		return stored.Records{}, false
	}
	records, err := stored.Parse(s.Stored.Copies)
	return records, err == nil
}

func (s Settings) hasSettingsOf(other Settings) bool {
	own, theirs := cmp.Or(s.Stored, &Stored{}), cmp.Or(other.Stored, &Stored{})
	isSameArea := own.Status == theirs.Status && own.checksum() == theirs.checksum()
	return isSameArea && maps.Equal(s.Mstconfig, other.Mstconfig)
}

// SettingsOf returns the settings in the record of a backup. A file without a record has none.
func SettingsOf(path string) (Settings, error) {
	record, err := readRecord(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Settings{MstconfigError: "it has no record " + recordPath(path)}, nil
	case err == nil && record.Stored != nil && record.Stored.SHA256 != record.Stored.checksum():
		return Settings{}, fmt.Errorf("the stored settings in %s have changed since they were saved; use another backup",
			recordPath(path))
	}
	return record.Settings, err
}

// WhyNone says in a clause why there is nothing to put back, or returns "".
func (s Settings) WhyNone() string {
	if _, areWhole := s.Records(); areWhole || len(s.Mstconfig) > 0 {
		return ""
	}
	return cmp.Or(s.MstconfigError, "mstconfig showed none")
}
