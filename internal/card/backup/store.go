package backup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

// Store is a folder of backups.
type Store struct{ Dir string }

// In returns the store in dir. For "" it returns the one in the user's state folder.
func In(dir string) (Store, error) {
	if dir == "" {
		state, err := stateDir()
		if err != nil {
			return Store{}, fmt.Errorf("there is no folder for backups (%w)", err)
		}
		dir = filepath.Join(state, "fwkit", "backups")
	}
	dir, err := filepath.Abs(dir)
	return Store{Dir: dir}, err
}

func stateDir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" {
		state = cmp.Or(state, os.Getenv("LOCALAPPDATA"))
	}
	if state != "" {
		return state, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// Save writes an image and its record under a new name.
func (s Store) Save(image []byte, record Record) (Backup, error) {
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return Backup{}, err
	}
	record = record.completed(image)
	for attempt := 1; ; attempt++ {
		saved, err := write(filepath.Join(s.Dir, record.fileName(attempt)), image, record)
		if !errors.Is(err, safefile.ErrExists) {
			return saved, err
		}
	}
}

func (r Record) fileName(attempt int) string {
	owner := "unknown"
	if mac, own := identity.OwnMAC(r.Identity); own {
		owner = mac.String()
	}
	psid := strings.Map(letterOrDigit, fmt.Sprintf("%.16s", r.PSID))
	name := fmt.Sprintf("%s-%s-%s", owner, r.Created.Format("20060102T150405Z"), cmp.Or(psid, "unknown"))
	if attempt > 1 {
		name += fmt.Sprint("-", attempt)
	}
	return name + ".bin"
}

// letterOrDigit keeps a PSID, which comes from the card, from meaning anything in a path.
func letterOrDigit(c rune) rune {
	if ('0' <= c && c <= '9') || ('A' <= c && c <= 'Z') || ('a' <= c && c <= 'z') {
		return c
	}
	return '_'
}

// SaveOnce is Save, unless the newest backup from the same address is intact and holds the same.
// An older one is not used again, so that the backups stay in the order in which the card held them.
func (s Store) SaveOnce(image []byte, record Record) (Backup, error) {
	earlier := slices.DeleteFunc(s.All(), func(b Backup) bool { return b.Device != record.Device })
	if len(earlier) == 0 {
		return s.Save(image, record)
	}
	newest := earlier[len(earlier)-1]
	if newest.Holds(image) && maps.Equal(newest.Settings, record.Settings) {
		if _, err := Open(newest.Path); err == nil {
			return newest, nil
		}
	}
	return s.Save(image, record)
}

// All returns the backups whose records can be read, the oldest first.
func (s Store) All() []Backup {
	all := []Backup{}
	files, _ := os.ReadDir(s.Dir) // the folder is made with the first backup
	for _, file := range files {
		path := filepath.Join(s.Dir, file.Name())
		if filepath.Ext(path) != ".bin" {
			continue
		}
		if record, err := readRecord(path); err == nil {
			all = append(all, Backup{Path: path, Record: record})
		}
	}
	slices.SortStableFunc(all, func(a, b Backup) int { return a.Created.Compare(b.Created) })
	return all
}

// Of returns a card's backups, the oldest first, and also those from before a change of its MAC.
// A card with a placeholder MAC has none.
func (s Store) Of(card fwimage.Identity) []Backup {
	mac, own := identity.OwnMAC(card)
	if !own {
		return []Backup{}
	}
	all := s.All()
	renames := s.renames()
	macs := map[fwimage.MAC]bool{mac: true}
	belongs := func(b Backup) bool {
		laterMACs := renames[b.SHA256]
		return macs[b.Identity.MACs[0]] || slices.ContainsFunc(laterMACs, func(m fwimage.MAC) bool { return macs[m] })
	}
	for _, b := range slices.Backward(all) {
		if earlierMAC, wasOwn := identity.OwnMAC(b.Identity); wasOwn && belongs(b) {
			macs[earlierMAC] = true
		}
	}
	return slices.DeleteFunc(all, func(b Backup) bool { return !belongs(b) })
}

// AnyHolds reports whether one of the backups has this image.
func AnyHolds(backups []Backup, image []byte) bool {
	sum := safefile.SHA256(image)
	return slices.ContainsFunc(backups, func(b Backup) bool { return b.SHA256 == sum })
}

// Distinct keeps the first backup of each image.
func Distinct(backups []Backup) []Backup {
	distinct := []Backup{}
	for _, b := range backups {
		if !slices.ContainsFunc(distinct, func(earlier Backup) bool { return earlier.SHA256 == b.SHA256 }) {
			distinct = append(distinct, b)
		}
	}
	return distinct
}

// Recorded reports whether a record, beside path or in the store, shows that an image was read
// from a card.
func (s Store) Recorded(path string, image []byte) bool {
	beside, err := readRecord(path)
	return (err == nil && beside.SHA256 == safefile.SHA256(image)) || AnyHolds(s.All(), image)
}

// Oldest returns a card's oldest usable backup, which best shows what its board is, or nil.
func (s Store) Oldest(card fwimage.Identity, fieldMaps ...*fieldmap.Map) *source.Source {
	for _, b := range s.Of(card) {
		image, err := Open(b.Path, fieldMaps...)
		// Without a text, damage could be hiding anywhere in the settings.
		if err == nil && (image.Config != nil || b.Damage == "") {
			return image
		}
	}
	return nil
}
