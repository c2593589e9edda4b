package safefile

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// create returns a file that gets the name path only when name is called, so that
// a kill leaves nothing behind. Some file systems have no such files.
func create(path string) (file *os.File, name func() error, err error) {
	if _, noProc := os.Stat("/proc/self/fd"); noProc != nil {
		return createNamed(path)
	}
	if file, err = os.OpenFile(filepath.Dir(path), os.O_RDWR|unix.O_TMPFILE, 0o666); err != nil {
		return createNamed(path)
	}
	return file, func() error {
		return unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
