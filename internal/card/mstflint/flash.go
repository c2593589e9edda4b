package mstflint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/safefile"
)

// This file has the calls that work on the flash's bytes, other than a burn.

var errCutFile = errors.New("mstflint did not save all that it read; check whether the disk is full")

// ReadImage reads the card's live image, through a file in dir. mstflint checks no CRC
// while it reads.
func (t Tool) ReadImage(ctx context.Context, device, dir string) ([]byte, error) {
	return readThroughFile(ctx, dir, t.call(Reading, "-d", device, "ri"))
}

// ReadRaw reads bytes at a physical address of the flash. It works whatever the flash holds.
func (t Tool) ReadRaw(ctx context.Context, device, dir string, address, size int) ([]byte, error) {
	const quickSize = 64 << 10
	activity := Asking
	if size > quickSize {
		activity = Reading
	}
	data, err := readThroughFile(ctx, dir, t.call(activity, "-d", device, "rb", hex(address), hex(size)))
	if err == nil && len(data) != size {
		return nil, errCutFile
	}
	return data, err
}

func hex(number int) string { return fmt.Sprintf("%#x", number) }

func readThroughFile(ctx context.Context, dir string, read call) ([]byte, error) {
	path := filepath.Join(dir, "read.bin")
	defer os.Remove(path)
	read.args = append(read.args, path)
	if _, err := read.run(ctx); err != nil {
		return nil, err
	}
	data, err := safefile.Read(path, fwimage.MaxSize)
	if err == nil && len(data) == 0 {
		return nil, errCutFile
	}
	return data, err
}

// Program clears bits at a physical address of the flash, in whole words, and checks them. It erases nothing.
// mstflint's `wb` must never stand in for this: it erases all of a 64 KiB block.
func (t Tool) Program(device string, locks []*os.File, address int, data []byte) error {
	const wordSize = 4
	args := []string{"-d", device, "wbne", hex(address), hex(len(data))}
	if len(data) == wordSize {
		args = []string{"-d", device, "wwne", hex(address)}
	}
	for word := range slices.Chunk(data, wordSize) {
		args = append(args, fmt.Sprintf("%#x", word))
	}
	return t.change(locks, args...)
}

// Erase erases the sector at a physical address. Hardware gives its size.
func (t Tool) Erase(device string, locks []*os.File, address int) error {
	return t.change(locks, "-d", device, "e", hex(address))
}

// Unlock frees the flash's lock, whoever holds it.
func (t Tool) Unlock(device string, locks []*os.File) error {
	t.Timeout *= 4 // mstflint first waits 40 seconds for the lock to become free.
	return t.change(locks, "-d", device, "--clear_semaphore")
}

// change makes a call that nothing but its time limit stops.
func (t Tool) change(locks []*os.File, args ...string) error {
	change := t.call(Asking, args...)
	change.locks = locks
	_, err := change.run(context.Background())
	return err
}
