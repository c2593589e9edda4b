package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fwkit/internal/identity"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
)

const (
	timeInName = "20060102T150405Z"
	// noOwner stands in a file's name for a MAC that is unreadable or a placeholder.
	noOwner = "unknown"
)

// Save writes an image and its record under a new name.
func (s Store) Save(image []byte, record Record) (Backup, error) {
	if err := s.prepare(); err != nil {
		return Backup{}, err
	}
	for attempt := 1; ; attempt++ {
		saved, err := write(filepath.Join(s.Dir, record.fileName(attempt)), image, record)
		if !errors.Is(err, safefile.ErrExists) {
			return saved, err
		}
	}
}

// owner returns what the names of a card's files start with.
func (r Record) owner() string {
	if mac, own := identity.OwnMAC(r.Identity); own {
		return mac.String()
	}
	return noOwner
}

func (r Record) fileName(attempt int) string {
	psid := strings.Map(letterOrDigit, fmt.Sprintf("%.16s", r.PSID))
	name := fmt.Sprintf("%s-%s-%s", r.owner(), r.Created.Format(timeInName), cmp.Or(psid, "unknown"))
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

// isBackupName reports a name that Save gives.
func isBackupName(name string) bool {
	return regexp.MustCompile(`^\w+-\d{8}T\d{6}Z-`).MatchString(name)
}

// SaveOnce is Save, unless the newest backup from the same address is intact and holds the same.
// An older one is not used again, so that the backups stay in the order in which the card held them.
func (s Store) SaveOnce(image []byte, record Record) (Backup, error) {
	if err := s.prepare(); err != nil {
		return Backup{}, err
	}
	earlier := slices.DeleteFunc(s.Read().Backups, func(b Backup) bool { return b.Device != record.Device })
	if len(earlier) == 0 {
		return s.Save(image, record)
	}
	newest := earlier[len(earlier)-1]
	if newest.SHA256 == record.SHA256 && newest.Serial == record.Serial && newest.hasSettingsOf(record.Settings) {
		if _, err := Open(source.Loader{}, newest.Path); err == nil {
			return newest, nil
		}
	}
	return s.Save(image, record)
}

// Contents is all that a store holds.
type Contents struct {
	// Backups has those whose records can be read, the oldest first.
	Backups  []Backup
	Problems []Problem

	burns   []Burn
	renames []rename
}

// Problem is a part of a store that cannot be read, and that may hide a backup.
type Problem struct {
	// File is the name of the file, or "" if the whole folder cannot be read.
	File  string
	Cause error
}

func (p Problem) String() string { return p.Cause.Error() }

// MarshalText gives the message.
func (p Problem) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// Read reads the store's records.
func (s Store) Read() Contents {
	contents := Contents{Backups: []Backup{}}
	files, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // The folder is made with the first backup.
		cause := fmt.Errorf("the folder of backups cannot be read (%w); check its name and its rights", err)
		contents.Problems = append(contents.Problems, Problem{Cause: cause})
	}
	for _, file := range files {
		if err := contents.add(filepath.Join(s.Dir, file.Name())); err != nil {
			contents.Problems = append(contents.Problems, Problem{File: file.Name(), Cause: err})
		}
	}
	slices.SortStableFunc(contents.Backups, func(a, b Backup) int { return a.Created.Compare(b.Created) })
	return contents
}

func (c *Contents) add(path string) error {
	switch {
	case strings.HasSuffix(path, burnSuffix):
		return appendJSON(&c.burns, path)
	case strings.HasSuffix(path, renameSuffix):
		return appendJSON(&c.renames, path)
	case filepath.Ext(path) == ".bin":
		return c.addBackup(path)
	case filepath.Ext(path) == ".json" && isBackupName(filepath.Base(path)):
		return checkImageExists(path)
	}
	return nil
}

func appendJSON[T any](list *[]T, path string) error {
	value, err := readJSON[T](path)
	if err == nil {
		*list = append(*list, value)
	}
	return err
}

func (c *Contents) addBackup(path string) error {
	record, err := readRecord(path)
	switch {
	case err == nil:
		c.Backups = append(c.Backups, Backup{Path: path, Record: record})
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w. Its image, %s, can then be restored by its name", err, filepath.Base(path))
	case isBackupName(filepath.Base(path)): // Any other image without a record is the user's own file.
		return fmt.Errorf("the backup %s has lost its record. Keep it: you can restore it by its name. "+
			"To go on without it, move it to another folder", path)
	}
	return nil
}

func checkImageExists(record string) error {
	if _, err := os.Stat(strings.TrimSuffix(record, ".json") + ".bin"); err != nil {
		return fmt.Errorf("the record %s has lost its image; move it away to go on without it", record)
	}
	return nil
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
