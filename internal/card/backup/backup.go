// Package backup keeps images that were read from cards. Each is a plain file that mstflint
// alone can burn, with a JSON record beside it.
//
// Store.Save writes one, Store.HistoryOf finds those of a card, and Open reads one back.
package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
)

const (
	recordFormat  = 2 // Format 1 lacks the stored settings, and is the same otherwise.
	maxRecordSize = 1 << 20
)

// Record describes a backup.
type Record struct {
	Format  int       `json:"format"`
	Created time.Time `json:"created"`
	Device  string    `json:"device"`
	// Serial is the circuit board's serial number, if the card shows one.
	Serial    string           `json:"serial_number,omitempty"`
	Hardware  fwimage.Hardware `json:"hardware"`
	FlashSize int              `json:"flash_size"`
	PSID      string           `json:"psid"`
	Firmware  string           `json:"firmware_version"`
	Identity  fwimage.Identity `json:"identity"`
	VSD       string           `json:"vsd"`
	Size      int              `json:"size"`
	SHA256    string           `json:"sha256"`
	// BeforeRestore marks a backup that restore made of the image that it was about to replace.
	BeforeRestore bool `json:"before_restore,omitempty"`
	// Damage says what was wrong with the image when it was read.
	Damage string `json:"damage,omitempty"`
	Settings
}

// Backup is a record with the path of its image.
type Backup struct {
	Path string `json:"path"`
	Record
	// Own says that the backup is shown to be of the card whose History lists it.
	Own bool `json:"own,omitempty"`
	// Description is set by Describe.
	Description string `json:"description,omitempty"`
}

func recordPath(imagePath string) string {
	return strings.TrimSuffix(imagePath, filepath.Ext(imagePath)) + ".json"
}

// NewRecord fills in the parts of a record that follow from its image.
func NewRecord(r Record, image []byte) Record {
	r.Format = recordFormat
	r.Created = time.Now().UTC()
	r.Size = len(image)
	r.SHA256 = safefile.SHA256(image)
	return r
}

// isOfOtherBoard reports two records that cannot be of one card.
func (r Record) isOfOtherBoard(other Record) bool {
	knowsChips := r.Hardware != fwimage.Hardware{} && other.Hardware != fwimage.Hardware{}
	knowsSerials := r.Serial != "" && other.Serial != ""
	return (knowsChips && r.Hardware != other.Hardware) || (knowsSerials && r.Serial != other.Serial)
}

func (r Record) hasSerialOf(other Record) bool { return r.Serial != "" && r.Serial == other.Serial }

// SaveAs writes a backup to a path outside any store, with its record beside it.
func SaveAs(path string, image []byte, record Record) (Backup, error) {
	if recordPath(path) == path {
		return Backup{}, fmt.Errorf("%s would also be the name of the backup's record; end the name in .bin", path)
	}
	return write(path, image, record)
}

// write replaces nothing, and leaves both files or neither.
func write(path string, image []byte, record Record) (Backup, error) {
	if err := safefile.Write(path, image, safefile.Options{}); err != nil {
		return Backup{}, err
	}
	if err := writeJSON(recordPath(path), record, safefile.Options{}); err != nil {
		os.Remove(path)
		return Backup{}, err
	}
	return Backup{Path: path, Record: record}, nil
}

func writeJSON[T any](path string, value T, options safefile.Options) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(path, append(text, '\n'), options)
}

// readJSON reads one of the store's records, which all have a format.
func readJSON[T any](path string) (value T, err error) {
	text, err := safefile.Read(path, maxRecordSize)
	if err != nil {
		return value, err
	}
	var versioned struct{ Format int }
	err = json.Unmarshal(text, &versioned)
	switch {
	case err == nil && versioned.Format > recordFormat:
		return value, fmt.Errorf("%s has format %d, and this fwkit reads format %d; upgrade fwkit",
			path, versioned.Format, recordFormat)
	case err == nil && versioned.Format < 1:
		return value, fmt.Errorf("%s is not the record of a backup; move it away to go on without it", path)
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("the record %s is damaged (%w); move it away to go on without it", path, err)
	}
	return value, nil
}

// readRecord reads the record beside a backup's image.
func readRecord(imagePath string) (Record, error) { return readJSON[Record](recordPath(imagePath)) }

// Open loads a backup and checks it against its record. An image without a record, as mstflint
// saves one, is a backup too.
func Open(loader source.Loader, path string) (*firmware.Firmware, error) {
	data, err := safefile.Read(path, source.MaxSize)
	if err != nil {
		return nil, err
	}
	record, err := readRecord(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err == nil && record.SHA256 != safefile.SHA256(data) {
		return nil, fmt.Errorf("%s has changed since it was saved: its checksum is not the one in its record; "+
			"use another backup", path)
	}
	image, err := loader.Decode(path, data, source.Pick{})
	if err != nil {
		return nil, err
	}
	return image, image.NeedImage()
}
