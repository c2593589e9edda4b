// Package mstflint runs the two programs that touch a card, mstflint and mstconfig, and
// reads what they print. It uses no shell.
//
// Find gives a Tool. The calls that take a context only read, and they end when it does. The others,
// such as Start, which begins a burn, change the card. No signal to fwkit stops those.
package mstflint

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fwkit/internal/system"
)

// Tool is an installed mstflint, or the vendor's flint.
type Tool struct {
	Path string
	// Timeout ends a query that hangs. Reading an image may take four times as long.
	Timeout time.Duration
	// Watch, if set, is told when a call begins. The function that it returns is called at the end.
	Watch func(Activity) (done func())

	filtered bool
}

// Activity is what a call does.
type Activity int

// The activities.
const (
	silent Activity = iota
	// Asking is quick, unless mstflint waits for the flash's lock or hangs.
	Asking
	// Reading a whole image takes a while.
	Reading
)

// ForConnectX3 returns the tool as this release must be started to reach a ConnectX-3.
// Use the result on no other device.
func (t Tool) ForConnectX3(release Release) Tool {
	t.filtered = canFilter && release.NeedsFilter()
	return t
}

// Filtered reports a tool that is started under the seccomp filter.
func (t Tool) Filtered() bool { return t.filtered }

const defaultTimeout = 30 * time.Second

// ErrMissing reports that there is no mstflint.
var ErrMissing = errors.New("mstflint is not installed; " + system.Current().HowToInstall() + ", " +
	"or give the path of mstflint or flint with --mstflint")

// Find takes the program at path. With no path it looks for mstflint, then the vendor's flint, in PATH.
func Find(path string) (Tool, error) {
	names := []string{"mstflint", "flint", "flint_ext"}
	if path != "" {
		names = []string{path}
	}
	for _, name := range names {
		found, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		absolute, err := filepath.Abs(withoutBatchFile(found))
		return Tool{Path: absolute, Timeout: defaultTimeout}, err
	}
	if path != "" {
		return Tool{}, fmt.Errorf("%s is not a program that can be run: %w", path, ErrMissing)
	}
	return Tool{}, ErrMissing
}

// withoutBatchFile prefers the program that one of WinMFT's .bat files starts. Those break on an argument with a space.
func withoutBatchFile(path string) string {
	extension := filepath.Ext(path)
	program := strings.TrimSuffix(path, extension) + "_ext.exe"
	if _, err := os.Stat(program); err == nil && strings.EqualFold(extension, ".bat") {
		return program
	}
	return path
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
