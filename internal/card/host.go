// Package card reads what Linux knows about the machine's adapters, and keeps two
// runs of fwkit off one card. Elsewhere it knows no adapters, which is no error.
//
// Host.Adapters lists them, Host.Find takes a device's name, and Host.Lock
// claims a card.
package card

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fwkit/fwimage"
)

// Host is a machine.
type Host struct {
	// Sysfs is where /sys is, and LockDir where lock files go.
	Sysfs, LockDir string
}

// Local returns this machine. FWKIT_SYSFS and FWKIT_LOCK_DIR move its folders.
func Local() Host {
	// Every user and every sudo must arrive at the same folder.
	locks := "/run/lock"
	if _, err := os.Stat(locks); err != nil {
		locks = os.TempDir()
	}
	return Host{Sysfs: cmp.Or(os.Getenv("FWKIT_SYSFS"), "/sys"), LockDir: cmp.Or(os.Getenv("FWKIT_LOCK_DIR"), locks)}
}

// Adapter is a Mellanox or other RDMA device.
type Adapter struct {
	Address string `json:"address"` // PCI; empty for a device that has none
	Name    string `json:"name"`    // such as mlx4_0; empty without a driver
	// Ours says that it is a ConnectX-3 or ConnectX-3 Pro. Kind names it either way.
	Ours     bool   `json:"supported"`
	Kind     string `json:"chip"`
	Recovery bool   `json:"recovery"`
	PSID     string `json:"psid"`
	Board    string `json:"board"`
	Firmware string `json:"firmware_version"`
	Ports    []Port `json:"ports"`
}

// Port is a port's state, in the kernel's words.
type Port struct {
	Number    int    `json:"number"`
	LinkLayer string `json:"link_layer"`     // InfiniBand or Ethernet
	State     string `json:"state"`          // DOWN, INIT, ARMED or ACTIVE
	Physical  string `json:"physical_state"` // Polling, LinkUp, Disabled, ...
	Rate      string `json:"rate"`
}

const mellanox = 0x15b3

func read(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(data))
}

func entries(path ...string) []string {
	list, _ := os.ReadDir(filepath.Join(path...))
	names := make([]string, len(list))
	for i, entry := range list {
		names[i] = entry.Name()
	}
	return names
}

// Adapters lists Mellanox's devices, but for virtual functions, and all other
// RDMA devices.
func (h Host) Adapters() []Adapter {
	adapters := []Adapter{}
	known := map[string]bool{}
	for _, address := range entries(h.Sysfs, "bus/pci/devices") {
		dir := filepath.Join(h.Sysfs, "bus/pci/devices", address)
		names := entries(dir, "infiniband")
		for _, name := range names {
			known[name] = true
		}
		vendor, _ := strconv.ParseUint(read(dir, "vendor"), 0, 16)
		if _, err := os.Lstat(filepath.Join(dir, "physfn")); err == nil || (vendor != mellanox && len(names) == 0) {
			continue
		}
		device, _ := strconv.ParseUint(read(dir, "device"), 0, 16)
		adapter := identify(uint16(vendor), uint16(device))
		if adapter.Address = address; len(names) > 0 {
			adapter.readDriver(filepath.Join(dir, "infiniband", names[0]))
		}
		adapters = append(adapters, adapter)
	}
	for _, name := range entries(h.Sysfs, "class/infiniband") {
		if !known[name] {
			kind := "another RDMA device"
			if strings.HasPrefix(name, "scif") {
				kind = "Intel Xeon Phi"
			}
			adapters = append(adapters, Adapter{Name: name, Kind: kind, Ports: []Port{}})
		}
	}
	return adapters
}

// Cards returns the addresses of the adapters that are ours.
func (h Host) Cards() (addresses []string) {
	for _, adapter := range h.Adapters() {
		if adapter.Ours {
			addresses = append(addresses, adapter.Address)
		}
	}
	return addresses
}

func identify(vendor, device uint16) Adapter {
	const intel, recoveryCX3, recoveryPro, virtualFunction = 0x8086, 0x01f6, 0x01f8, 0x1004
	a := Adapter{Ports: []Port{}}
	chip := fwimage.ChipOf(device)
	if recovering, ok := map[uint16]fwimage.Chip{recoveryCX3: fwimage.ConnectX3, recoveryPro: fwimage.ConnectX3Pro}[device]; ok {
		chip, a.Recovery = recovering, vendor == mellanox
	}
	switch {
	case vendor == intel:
		a.Kind = "an Intel RDMA device"
	case vendor != mellanox:
		a.Kind = fmt.Sprintf("an RDMA device of vendor %04x", vendor)
	case device == virtualFunction:
		a.Kind = "a ConnectX-3 virtual function"
	case chip == fwimage.UnknownChip:
		a.Kind = fmt.Sprintf("another Mellanox device (%04x)", device)
	default:
		a.Kind, a.Ours = string(chip), chip.Supported()
	}
	return a
}

func (a *Adapter) readDriver(dir string) {
	a.Name, a.PSID, a.Firmware = filepath.Base(dir), read(dir, "board_id"), read(dir, "fw_ver")
	for _, number := range entries(dir, "ports") {
		state := func(name string) string { // "4: ACTIVE"
			_, text, _ := strings.Cut(read(dir, "ports", number, name), ": ")
			return text
		}
		n, _ := strconv.Atoi(number)
		a.Ports = append(a.Ports, Port{n, read(dir, "ports", number, "link_layer"), state("state"), state("phys_state"), read(dir, "ports", number, "rate")})
	}
}

// Find returns the adapter that a name for mstflint stands for, if sysfs tells.
func (h Host) Find(device string) (Adapter, bool) {
	adapters, address := h.Adapters(), canonical(device)
	i := slices.IndexFunc(adapters, func(a Adapter) bool { return a.Name == device || a.Address == address })
	if i < 0 {
		return Adapter{}, false
	}
	return adapters[i], true
}

// canonical spells a PCI address in full, and leaves any other name as it is.
func canonical(device string) string {
	name := strings.TrimSuffix(strings.TrimPrefix(device, "/sys/bus/pci/devices/"), "/config")
	if strings.Count(name, ":") == 1 {
		name = "0:" + name
	}
	var domain, bus, slot, function int
	if _, err := fmt.Sscanf(name, "%x:%x:%x.%x", &domain, &bus, &slot, &function); err != nil {
		return device
	}
	return fmt.Sprintf("%04x:%02x:%02x.%x", domain, bus, slot, function)
}

// Lockdown returns the kernel's lockdown mode, or "" if it is not locked down.
func (h Host) Lockdown() string {
	_, mode, _ := strings.Cut(read(h.Sysfs, "kernel/security/lockdown"), "[")
	if mode, _, _ = strings.Cut(mode, "]"); mode != "none" {
		return mode
	}
	return ""
}
