// Package card reaches a card and the machine that it is in.
//
// Host lists the adapters and resolves their names. Access.Open claims a card for a Session, which
// reads its State. The packages below this one change cards.
package card

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fwkit/internal/system"
)

// Host is the machine that a card is in. It is known through Linux's sysfs. On other
// systems it has no adapters, which is not an error.
type Host struct {
	// Sysfs is where /sys is.
	Sysfs string
	// LockDir is where lock files go.
	LockDir string
	// IsRoot says that fwkit has the rights that mstflint needs.
	IsRoot bool
}

// Local returns this machine. FWKIT_SYSFS and FWKIT_LOCK_DIR move its folders.
func Local() Host {
	// Every user, with or without sudo, must arrive at the same folder.
	lockDir := "/run/lock"
	if _, err := os.Stat(lockDir); err != nil {
		lockDir = os.TempDir()
	}
	return Host{
		Sysfs:   cmp.Or(os.Getenv("FWKIT_SYSFS"), "/sys"),
		LockDir: cmp.Or(os.Getenv("FWKIT_LOCK_DIR"), lockDir),
		IsRoot:  os.Geteuid() <= 0, // Windows has no root, and gives -1.
	}
}

// ShowsPCI reports whether the machine lists its PCI devices in sysfs, as Linux does.
func (h Host) ShowsPCI() bool {
	_, err := os.Stat(h.PCIDir(""))
	return err == nil
}

// PCIDir returns the sysfs folder of the device at a full PCI address.
func (h Host) PCIDir(address string) string {
	return filepath.Join(h.Sysfs, "bus/pci/devices", address)
}

// DriverOptionsDir returns /etc/modprobe.d, in the same tree as Sysfs.
func (h Host) DriverOptionsDir() string { return h.root("etc/modprobe.d") }

func (h Host) root(path string) string { return filepath.Join(cmp.Or(h.Sysfs, "/sys"), "..", path) }

// Lockdown returns the kernel's lockdown mode, or "" if it is not locked down.
func (h Host) Lockdown() string {
	// The file lists all modes, with the active one in brackets.
	_, rest, _ := strings.Cut(readSysfs(h.Sysfs, "kernel/security/lockdown"), "[")
	mode, _, _ := strings.Cut(rest, "]")
	if mode == "none" {
		return ""
	}
	return mode
}

// Find returns the adapter that a name stands for, if sysfs shows it. The name may be a PCI
// address in any of mstflint's spellings, an RDMA name or the name of a network interface.
func (h Host) Find(device string) (Adapter, bool) {
	address, isAddress := pciAddress(device)
	for _, adapter := range h.Adapters() {
		byAddress := isAddress && adapter.Address == address
		byName := device != "" && adapter.Name == device
		if byAddress || byName || slices.Contains(adapter.Interfaces, device) {
			return adapter, true
		}
	}
	return Adapter{}, false
}

// OnlyCard returns the address of the machine's one card, for a command that was given no name.
func (h Host) OnlyCard() (string, error) {
	switch cards := h.Cards(); {
	case len(cards) == 1:
		return cards[0], nil
	case len(cards) > 1:
		return "", fmt.Errorf("this machine has %d cards (%s). Name one with -d; `fwkit devices` lists them",
			len(cards), strings.Join(cards, ", "))
	}
	return "", h.NoCard()
}

// NoCard is the error for a machine in which Cards finds none.
func (h Host) NoCard() error {
	if h.ShowsPCI() {
		return errors.New("this machine shows no ConnectX-3 card. Name it with -d, or run `fwkit doctor`")
	}
	return errors.New(
		"fwkit cannot look for cards on this system. " + strings.TrimSuffix(system.Current().HowToName(), "."),
	)
}

// NamesCard reports a name that stands for a device, and not for a board or a file.
func (h Host) NamesCard(name string) bool {
	_, isAddress := pciAddress(name)
	_, isFound := h.Find(name)
	return isAddress || isFound
}

// Canonical returns the same text for all names of one card: its full PCI address. A name
// that cannot be traced to an address is returned as it is.
func (h Host) Canonical(device string) string {
	if adapter, found := h.Find(device); found && adapter.Address != "" {
		return adapter.Address
	}
	if address, isAddress := pciAddress(device); isAddress {
		return address
	}
	return device
}

// ToolName returns the name to give to mstflint and mstconfig. They do not know renamed
// RDMA devices (ibp4s0) or network interfaces, so those become the PCI address. An address
// keeps its spelling, because "pciconf-" in front of it chooses another way to the card.
func (h Host) ToolName(device string) string {
	if _, isAddress := pciAddress(device); isAddress {
		return device
	}
	return h.Canonical(device)
}

// pciAddress spells a PCI address in full, as sysfs does.
func pciAddress(device string) (string, bool) {
	name := strings.TrimPrefix(device, "pciconf-")
	if inSysfs, ok := strings.CutPrefix(name, "/sys/bus/pci/devices/"); ok {
		name, _, _ = strings.Cut(inSysfs, "/")
	}
	if strings.Count(name, ":") == 1 {
		name = "0000:" + name
	}
	var domain, bus, slot, function uint
	// The newline makes Sscanf refuse any text after the address.
	if _, err := fmt.Sscanf(name+"\n", "%x:%x:%x.%x\n", &domain, &bus, &slot, &function); err != nil {
		return "", false
	}
	return fmt.Sprintf("%04x:%02x:%02x.%x", domain, bus, slot, function), true
}

// readSysfs returns a file's text, or "" if the kernel does not show the file.
func readSysfs(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(data))
}

// readNumber returns 0 for a file that the kernel does not show.
func readNumber(path ...string) int {
	number, _ := strconv.Atoi(readSysfs(path...))
	return number
}

// listSysfs returns the names in a folder, or none if the kernel does not show it.
func listSysfs(path ...string) []string {
	entries, _ := os.ReadDir(filepath.Join(path...))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
