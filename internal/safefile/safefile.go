// Package safefile reads a file up to a limit, and writes one so that it appears
// whole or not at all. Read and Write are its main calls.
package safefile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// ErrExists reports a file that Write may not replace.
var ErrExists = errors.New("the file exists")

// Options says what Write may do.
type Options struct {
	Overwrite bool
	// Inputs are paths that are never replaced, whatever name they go by.
	Inputs []string
}

// Write stores data under a temporary name, syncs it, reads it back and renames
// it to path.
func Write(path string, data []byte, options Options) error {
	if err := Vacant(path, options); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), ".fwkit-"+rand.Text()[:8]+".tmp")
	defer os.Remove(temporary)
	err := store(temporary, data)
	if err == nil {
		_ = leaveToUser(temporary) // Some file systems have no owners, and the file is good all the same.
		err = publish(temporary, path, options.Overwrite)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // The temporary name would only confuse the user.
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// MakeFolder makes a folder, and those above it that are missing.
func MakeFolder(path string) error {
	_, err := os.Stat(path)
	above := filepath.Dir(path)
	if !errors.Is(err, fs.ErrNotExist) || above == path {
		return os.MkdirAll(path, 0o777) // It says what is in the way, if anything is.
	}
	if err := MakeFolder(above); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	_ = leaveToUser(path) // Some file systems have no owners.
	return nil
}

// Vacant returns the reason why Write would refuse path, or nil.
func Vacant(path string, options Options) error {
	existing, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // Nothing is there, or else Write will report the cause.
	}
	for _, input := range options.Inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%s is an input, and inputs are never overwritten; choose another name for the output", path)
		}
	}
	if !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder or a device; give a file name", path)
	}
	if !options.Overwrite {
		return fmt.Errorf("%s: %w", path, ErrExists)
	}
	return nil
}

// createNamed is create for systems on which a file has its name from the start.
func createNamed(path string) (file *os.File, giveName func() error, err error) {
	file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	return file, func() error { return nil }, err
}

// store writes a new file, and makes sure that it has reached the disk.
func store(path string, data []byte) (err error) {
	file, giveName, err := create(path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := readsBack(file, data); err != nil {
		return err
	}
	return giveName()
}

func readsBack(file *os.File, data []byte) error {
	buffer := make([]byte, 32<<10)
	var offset int64
	for want := range slices.Chunk(data, len(buffer)) {
		got := buffer[:len(want)]
		if _, err := file.ReadAt(got, offset); err != nil {
			return err
		}
		if !bytes.Equal(got, want) {
			return errors.New("the bytes read back differ from those written; check the disk")
		}
		offset += int64(len(want))
	}
	return nil
}

// publish gives the temporary file its real name.
func publish(temporary, path string, overwrite bool) error {
	if !overwrite {
		// Unlike a rename, a link fails if the name was taken meanwhile. FAT has no links, so it gets a rename.
		switch err := os.Link(temporary, path); {
		case err == nil:
			return nil
		case errors.Is(err, fs.ErrExist):
			return ErrExists
		}
	}
	return os.Rename(temporary, path)
}

// syncFolder makes the new name survive a power cut. Windows cannot sync a folder, and does not need to.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}
