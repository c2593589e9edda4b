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
		err = publish(temporary, path, options.Overwrite)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the temporary name would only confuse
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// Vacant reports why Write would refuse path, if it would.
func Vacant(path string, options Options) error {
	existing, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // nothing is there; Write reports any other cause
	}
	for _, input := range options.Inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%s is an input, and inputs are never overwritten; choose another name with -o", path)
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

func createNamed(path string) (file *os.File, name func() error, err error) {
	file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	return file, func() error { return nil }, err
}

func store(path string, data []byte) (err error) {
	file, name, err := create(path)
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
	return name()
}

func readsBack(file *os.File, data []byte) error {
	buffer, offset := make([]byte, 32<<10), int64(0)
	for piece := range slices.Chunk(data, len(buffer)) {
		n, err := file.ReadAt(buffer[:len(piece)], offset)
		if offset += int64(n); err != nil || !bytes.Equal(buffer[:n], piece) {
			return cmp.Or(err, errors.New("it read back differently from the disk"))
		}
	}
	return nil
}

func publish(temporary, path string, overwrite bool) error {
	if !overwrite {
		// A link fails if the name was taken meanwhile. FAT has no links.
		switch err := os.Link(temporary, path); {
		case err == nil:
			return nil
		case errors.Is(err, fs.ErrExist):
			return ErrExists
		}
	}
	return os.Rename(temporary, path)
}

// syncFolder makes the new name last. Windows cannot sync a folder, and needs not.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}
