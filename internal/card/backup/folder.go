package backup

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"

	"fwkit/internal/safefile"
)

// Store is a folder of backups.
type Store struct {
	Dir string
	// isDefault says that the user has not named the folder.
	isDefault bool
}

// In returns the store in dir. For "" it returns the one in the user's state folder.
func In(dir string) (Store, error) {
	isDefault := dir == ""
	if isDefault {
		state, err := stateDir()
		if err != nil {
			return Store{}, fmt.Errorf("there is no folder for backups (%w)", err)
		}
		dir = storeIn(state)
	}
	dir, err := filepath.Abs(dir)
	return Store{Dir: dir, isDefault: isDefault}, err
}

func storeIn(stateDir string) string { return filepath.Join(stateDir, "fwkit", "backups") }

func stateDirIn(home string) string { return filepath.Join(home, ".local", "state") }

func stateDir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" {
		state = cmp.Or(state, os.Getenv("LOCALAPPDATA"))
	}
	if state != "" {
		return state, nil
	}
	home, err := os.UserHomeDir()
	return stateDirIn(home), err
}

// prepare makes the folder, unless a backup in it would not outlive the power cycle that follows a burn.
func (s Store) prepare() error {
	if s.isDefault && isInMemory(s.Dir) {
		return fmt.Errorf("the folder %s is in memory, as on a live USB stick, so a backup there is lost when the "+
			"power goes off; name a folder on a disk with --backup-dir", s.Dir)
	}
	return safefile.MakeFolder(s.Dir)
}

// Elsewhere says where else the user's backups may be, because sudo changes the home folder. It may return "".
func (s Store) Elsewhere() string {
	if !s.isDefault {
		return ""
	}
	if dir := defaultOf("root"); dir != "" && dir != s.Dir && os.Geteuid() > 0 {
		return fmt.Sprintf("Backups that were made with sudo are in %s. `sudo fwkit backup --list` shows them.", dir)
	}
	for _, name := range []string{"root", os.Getenv("SUDO_USER")} {
		dir := defaultOf(name)
		if _, err := os.Stat(dir); err == nil && dir != s.Dir {
			return fmt.Sprintf("The user %s has backups too. To use those, add --backup-dir %s.", name, dir)
		}
	}
	return ""
}

// defaultOf returns a user's usual store, or "" if there is no such user.
func defaultOf(name string) string {
	account, err := user.Lookup(name)
	if err != nil {
		return ""
	}
	return storeIn(stateDirIn(account.HomeDir))
}
