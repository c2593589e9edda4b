// Package backup keeps images that were read from cards: each a plain file that
// mstflint alone can burn, with a JSON record beside it.
//
// Store.Save writes one, Store.Of finds a card's, and Open reads one back.
package backup

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
)

const (
	recordFormat = 1
	maxRecord    = 1 << 20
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
	// BeforeRestore marks a backup that restore made of what it was to replace.
	BeforeRestore bool `json:"before_restore,omitempty"`
	// Damage says what was wrong with the image when it was read.
	Damage string `json:"damage,omitempty"`
	// Settings holds mstconfig's, or SettingsError why it gave none.
	Settings      map[string]string `json:"mstconfig,omitempty"`
	SettingsError string            `json:"mstconfig_error,omitempty"`
}

// Backup is a record with the path of its image.
type Backup struct {
	Path string `json:"path"`
	Record
}

// Store is a folder of backups.
type Store struct{ Dir string }

// In returns the store in dir, or if that is empty in the user's state directory.
func In(dir string) (Store, error) {
	if dir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if runtime.GOOS == "windows" {
			state = cmp.Or(state, os.Getenv("LOCALAPPDATA"))
		}
		if state == "" {
			home, err := os.UserHomeDir()
			if err != nil {
				return Store{}, fmt.Errorf("there is no folder for backups (%w)", err)
			}
			state = filepath.Join(home, ".local", "state")
		}
		dir = filepath.Join(state, "fwkit", "backups")
	}
	dir, err := filepath.Abs(dir)
	return Store{dir}, err
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func recordPath(image string) string { return strings.TrimSuffix(image, filepath.Ext(image)) + ".json" }

// Save writes image and record under a new name, and syncs them.
func (s Store) Save(image []byte, record Record) (Backup, error) {
	record.Format, record.Created, record.Size, record.SHA256 = recordFormat, time.Now().UTC(), len(image), checksum(image)
	text, err := json.MarshalIndent(record, "", "  ")
	if err == nil {
		err = os.MkdirAll(s.Dir, 0o755)
	}
	if err != nil {
		return Backup{}, err
	}
	for n := 1; ; n++ {
		path := filepath.Join(s.Dir, record.fileName(n))
		if err = safefile.Write(path, image, safefile.Options{}); errors.Is(err, safefile.ErrExists) {
			continue
		}
		if err != nil {
			return Backup{}, err
		}
		if err = safefile.Write(recordPath(path), append(text, '\n'), safefile.Options{}); err != nil {
			os.Remove(path)
		}
		if !errors.Is(err, safefile.ErrExists) {
			return Backup{path, record}, err
		}
	}
}

// fileName takes only letters and digits from the card's PSID.
func (r Record) fileName(n int) string {
	card := "unknown"
	if mac, own := identity.OwnMAC(r.Identity); own {
		card = mac.String()
	}
	psid := strings.Map(func(c rune) rune {
		if ('0' <= c && c <= '9') || ('A' <= c && c <= 'Z') || ('a' <= c && c <= 'z') {
			return c
		}
		return '_'
	}, fmt.Sprintf("%.16s", r.PSID))
	name := fmt.Sprintf("%s-%s-%s", card, r.Created.Format("20060102T150405Z"), cmp.Or(psid, "unknown"))
	if n > 1 {
		name += fmt.Sprint("-", n)
	}
	return name + ".bin"
}

// SaveOnce is Save, unless an intact backup holds the same already.
func (s Store) SaveOnce(image []byte, record Record) (Backup, error) {
	sum := checksum(image)
	for _, earlier := range s.All() {
		if earlier.SHA256 == sum && earlier.Device == record.Device && maps.Equal(earlier.Settings, record.Settings) {
			if _, err := Open(earlier.Path); err == nil {
				return earlier, nil
			}
		}
	}
	return s.Save(image, record)
}

// All returns the backups whose records can be read, the oldest first.
func (s Store) All() []Backup {
	var all []Backup
	files, _ := os.ReadDir(s.Dir)
	for _, file := range files {
		if path := filepath.Join(s.Dir, file.Name()); filepath.Ext(path) == ".bin" {
			if record, err := readRecord(path); err == nil {
				all = append(all, Backup{path, record})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Backup) int { return a.Created.Compare(b.Created) })
	return all
}

// Of returns a card's backups, those from before a change of its MAC too, the
// oldest first and each content once. A placeholder MAC finds none.
func (s Store) Of(card fwimage.Identity) []Backup {
	mac, own := identity.OwnMAC(card)
	all, renames, macs := s.All(), s.renames(), map[fwimage.MAC]bool{mac: own}
	belongs := func(b Backup) bool {
		return macs[b.Identity.MACs[0]] || slices.ContainsFunc(renames[b.SHA256], func(later fwimage.MAC) bool { return macs[later] })
	}
	for _, b := range slices.Backward(all) {
		if earlier, own := identity.OwnMAC(b.Identity); own && belongs(b) {
			macs[earlier] = true
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(b Backup) bool {
		repeated := seen[b.SHA256]
		seen[b.SHA256] = true
		return !belongs(b) || repeated
	})
}

// Holds reports whether one of the backups has this content.
func Holds(backups []Backup, content []byte) bool {
	sum := checksum(content)
	return slices.ContainsFunc(backups, func(b Backup) bool { return b.SHA256 == sum })
}

// Recorded reports content that a record, beside path or in the store, shows to
// have been read from a card.
func (s Store) Recorded(path string, content []byte) bool {
	beside, _ := readRecord(path)
	return Holds(append(s.All(), Backup{path, beside}), content)
}

// Oldest returns a card's oldest backup that has a readable INI text: the best
// witness of what its board is. It is nil if there is none.
func (s Store) Oldest(card fwimage.Identity) *source.Source {
	for _, b := range s.Of(card) {
		if image, err := Open(b.Path); err == nil && image.Config != nil {
			return image
		}
	}
	return nil
}

func readRecord(image string) (Record, error) {
	var record Record
	text, err := safefile.Read(recordPath(image), maxRecord)
	if err != nil {
		return record, err
	}
	if err := json.Unmarshal(text, &record); err != nil {
		return record, fmt.Errorf("%s is damaged (%w); move it away to use the image unchecked", recordPath(image), err)
	}
	if record.Format != recordFormat {
		return record, fmt.Errorf("%s has format %d, and this fwkit reads %d; upgrade fwkit", recordPath(image), record.Format, recordFormat)
	}
	return record, nil
}

// Open loads a backup and checks it against its record. An image without a
// record, as mstflint reads one, is a backup too.
func Open(path string) (*source.Source, error) {
	data, err := safefile.Read(path, source.MaxSize)
	if err != nil {
		return nil, err
	}
	record, err := readRecord(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err == nil && record.SHA256 != checksum(data) {
		return nil, fmt.Errorf("%s has changed since it was saved: its checksum is not that of its record; use another backup", path)
	}
	image, err := source.Loader{}.Decode(path, data, source.Pick{})
	if err != nil {
		return nil, err
	}
	return image, image.NeedImage()
}
