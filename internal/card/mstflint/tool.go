// Package mstflint runs the two programs that touch a card, mstflint and mstconfig, and
// reads what they print. It uses no shell.
//
// Find gives a Tool. Its Query, Hardware, ReadImage and Settings only read, and they end
// when their context does. Start begins a burn, and Store and Reset change the stored
// settings. No signal to fwkit stops those three.
package mstflint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/safefile"
)

// Tool is an installed mstflint, or the vendor's flint.
type Tool struct {
	Path string
	// Timeout ends a query that hangs. Reading an image may take four times as long.
	Timeout time.Duration
}

const defaultTimeout = 30 * time.Second

// ErrMissing reports that there is no mstflint.
var ErrMissing = errors.New("mstflint is not installed; install it (apt install mstflint), " +
	"or give the path of mstflint or flint with --mstflint")

// Find takes the program at path. With no path it looks for mstflint, then flint, in PATH.
func Find(path string) (Tool, error) {
	names := []string{"mstflint", "flint"}
	if path != "" {
		names = []string{path}
	}
	for _, name := range names {
		found, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		absolute, err := filepath.Abs(found)
		return Tool{Path: absolute, Timeout: defaultTimeout}, err
	}
	if path != "" {
		return Tool{}, fmt.Errorf("%s is not a program that can be run: %w", path, ErrMissing)
	}
	return Tool{}, ErrMissing
}

// The PCI device ids that mstflint opens. A card shows a recovery id when it has booted
// no firmware.
const (
	ConnectX3ID            uint16 = 0x1003
	ConnectX3ProID         uint16 = 0x1007
	ConnectX3RecoveryID    uint16 = 0x01f6
	ConnectX3ProRecoveryID uint16 = 0x01f8
)

// CanOpen reports whether mstflint opens a card with this PCI device id. A card that has
// booted with another id can only be burnt again with its recovery jumper.
func CanOpen(deviceID uint16) bool {
	ids := []uint16{ConnectX3ID, ConnectX3ProID, ConnectX3RecoveryID, ConnectX3ProRecoveryID}
	return slices.Contains(ids, deviceID)
}

// ReadImage reads the card's live image, through a file in dir. mstflint checks no CRC
// while it reads.
func (t Tool) ReadImage(ctx context.Context, device, dir string) ([]byte, error) {
	path := filepath.Join(dir, "read.bin")
	defer os.Remove(path)
	read := t.call("-d", device, "ri", path)
	read.timeout *= 4
	if _, err := read.run(ctx); err != nil {
		return nil, err
	}
	data, err := safefile.Read(path, fwimage.MaxSize)
	if err == nil && len(data) == 0 {
		return nil, errors.New("mstflint wrote an empty file; check whether the disk is full")
	}
	return data, err
}
