// Package backup keeps images that were read from cards. Each is a plain file that mstflint
// alone can burn, with a JSON record beside it.
//
// Store.Save writes one, Store.Of finds those of a card, and Open reads one back.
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
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

const (
	recordFormat  = 1
	maxRecordSize = 1 << 20
)

// Record describes a backup.
type Record struct {
	Format    int              `json:"format"`
	Created   time.Time        `json:"created"`
	Device    string           `json:"device"`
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
	// Settings holds mstconfig's settings. If it gave none, SettingsError says why.
	Settings      map[string]string `json:"mstconfig,omitempty"`
	SettingsError string            `json:"mstconfig_error,omitempty"`
}

// Backup is a record with the path of its image.
type Backup struct {
	Path string `json:"path"`
	Record
	// Description is set by Describe.
	Description string `json:"description,omitempty"`
}

// Holds reports whether the backup's image is this one.
func (b Backup) Holds(image []byte) bool { return b.SHA256 == safefile.SHA256(image) }

func recordPath(imagePath string) string {
	return strings.TrimSuffix(imagePath, filepath.Ext(imagePath)) + ".json"
}

// completed fills in the parts of a record that follow from its image.
func (r Record) completed(image []byte) Record {
	r.Format = recordFormat
	r.Created = time.Now().UTC()
	r.Size = len(image)
	r.SHA256 = safefile.SHA256(image)
	return r
}

// SaveAs writes a backup to a path outside any store, with its record beside it.
func SaveAs(path string, image []byte, record Record) (Backup, error) {
	if recordPath(path) == path {
		return Backup{}, fmt.Errorf("%s would also be the name of the backup's record; end the name in .bin", path)
	}
	return write(path, image, record.completed(image))
}

// write replaces nothing, and leaves both files or neither.
func write(path string, image []byte, record Record) (Backup, error) {
	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return Backup{}, err
	}
	if err := safefile.Write(path, image, safefile.Options{}); err != nil {
		return Backup{}, err
	}
	if err := safefile.Write(recordPath(path), append(text, '\n'), safefile.Options{}); err != nil {
		os.Remove(path)
		return Backup{}, err
	}
	return Backup{Path: path, Record: record}, nil
}

// readRecord reads the record beside a backup's image.
func readRecord(imagePath string) (Record, error) {
	path := recordPath(imagePath)
	text, err := safefile.Read(path, maxRecordSize)
	if err != nil {
		return Record{}, err
	}
	var record Record
	if err := json.Unmarshal(text, &record); err != nil {
		return Record{}, fmt.Errorf("the record %s is damaged (%w); move it away to use the image without it", path, err)
	}
	switch {
	case record.Format > recordFormat:
		return Record{}, fmt.Errorf("%s has format %d, and this fwkit reads format %d; upgrade fwkit",
			path, record.Format, recordFormat)
	case record.Format != recordFormat:
		return Record{}, fmt.Errorf("%s is not the record of a backup; move it away to use the image without it", path)
	}
	return record, nil
}

// Open loads a backup and checks it against its record. An image without a record, as mstflint
// saves one, is a backup too.
func Open(path string, maps ...*fieldmap.Map) (*source.Source, error) {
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
	image, err := source.Loader{Maps: maps}.Decode(path, data, source.Pick{})
	if err != nil {
		return nil, err
	}
	return image, image.NeedImage()
}
