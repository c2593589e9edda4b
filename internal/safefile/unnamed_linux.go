package safefile

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// create returns a file that gets the name path only when giveName is called, so that nothing is left
// behind if fwkit is killed. On a file system without unnamed files, it falls back to a named one.
func create(path string) (file *os.File, giveName func() error, err error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return createNamed(path)
	}
	file, err = os.OpenFile(filepath.Dir(path), os.O_RDWR|unix.O_TMPFILE, 0o666)
	if err != nil {
		return createNamed(path)
	}
	giveName = func() error {
		descriptor := fmt.Sprint("/proc/self/fd/", file.Fd())
		return unix.Linkat(unix.AT_FDCWD, descriptor, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}
	return file, giveName, nil
}
