package card

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card/mstflint"
)

// Adapter is a Mellanox device or another RDMA device, as sysfs shows it.
type Adapter struct {
	Address string `json:"address"` // on the PCI bus; empty for a device that is not on it
	Name    string `json:"name"`    // such as mlx4_0; empty without a driver
	// Ours says that it is a ConnectX-3 or ConnectX-3 Pro. Kind names it either way.
	Ours     bool   `json:"supported"`
	Kind     string `json:"chip"`
	Recovery bool   `json:"recovery"`
	// PSID and Firmware are those of the running firmware, which may not be on the flash any more.
	PSID     string `json:"psid"`
	Board    string `json:"board"`
	Firmware string `json:"firmware_version"`
	Ports    []Port `json:"ports"`
	// Interfaces are its network interfaces, such as enp4s0.
	Interfaces []string `json:"interfaces,omitempty"`
	// Driver is the one that has taken it, or "".
	Driver string `json:"driver,omitempty"`
	// The running firmware offers TotalVFs virtual functions, the driver was asked for AskedVFs, and VFs exist.
	TotalVFs int `json:"total_vfs,omitempty"`
	AskedVFs int `json:"-"`
	VFs      int `json:"vfs,omitempty"`
	// VendorID and DeviceID are its PCI ids.
	VendorID uint16 `json:"-"`
	DeviceID uint16 `json:"-"`
}

// IsPassedThrough reports a card that is set aside for a virtual machine.
func (a Adapter) IsPassedThrough() bool {
	return slices.Contains([]string{"vfio-pci", "pci-stub", "pciback"}, a.Driver)
}

// LacksVFs reports virtual functions that the driver was asked for, and has not made.
func (a Adapter) LacksVFs() bool { return a.Driver == coreDriver && a.AskedVFs > 0 && a.VFs == 0 }

const (
	mellanoxVendorID  = 0x15b3
	intelVendorID     = 0x8086
	virtualFunctionID = 0x1004
)

// IsMellanox reports a device with Mellanox's PCI vendor id.
func (a Adapter) IsMellanox() bool { return a.VendorID == mellanoxVendorID }

// Adapters lists Mellanox's devices and all other RDMA devices. It leaves out the virtual
// functions of a card that is itself in the machine.
func (h Host) Adapters() []Adapter {
	adapters := []Adapter{}
	onPCI := map[string]bool{}
	for _, address := range listSysfs(h.PCIDir("")) {
		dir := h.PCIDir(address)
		rdmaNames := listSysfs(dir, "infiniband")
		for _, name := range rdmaNames {
			onPCI[name] = true
		}
		vendorID := readID(dir, "vendor")
		if isVirtualFunction(dir) || (vendorID != mellanoxVendorID && len(rdmaNames) == 0) {
			continue
		}
		adapter := identify(vendorID, readID(dir, "device"))
		adapter.Address = address
		adapter.Interfaces = listSysfs(dir, "net")
		if len(rdmaNames) > 0 {
			adapter.readRDMA(filepath.Join(dir, "infiniband", rdmaNames[0]))
		}
		if adapter.Ours {
			adapter.readCore(dir)
			adapter.AskedVFs = h.askedVFs()
		}
		adapters = append(adapters, adapter)
	}
	for _, name := range listSysfs(h.Sysfs, "class/infiniband") {
		if onPCI[name] {
			continue
		}
		kind := "another RDMA device"
		if strings.HasPrefix(name, "scif") {
			kind = "Intel Xeon Phi"
		}
		adapters = append(adapters, Adapter{Name: name, Kind: kind, Ports: []Port{}})
	}
	return adapters
}

// Cards returns the addresses of the ConnectX-3 and ConnectX-3 Pro cards.
func (h Host) Cards() []string {
	var addresses []string
	for _, adapter := range h.Adapters() {
		if adapter.Ours {
			addresses = append(addresses, adapter.Address)
		}
	}
	return addresses
}

func readID(dir, name string) uint16 {
	id, _ := strconv.ParseUint(readSysfs(dir, name), 0, 16)
	return uint16(id)
}

func isVirtualFunction(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, "physfn"))
	return err == nil
}

func identify(vendorID, deviceID uint16) Adapter {
	adapter := Adapter{VendorID: vendorID, DeviceID: deviceID, Ports: []Port{}}
	chip, inRecovery := chipOf(deviceID)
	switch {
	case vendorID == intelVendorID:
		adapter.Kind = "an Intel RDMA device"
	case vendorID != mellanoxVendorID:
		adapter.Kind = fmt.Sprintf("an RDMA device of vendor %04x", vendorID)
	case deviceID == virtualFunctionID:
		adapter.Kind = "a ConnectX-3 virtual function"
	case chip == fwimage.UnknownChip:
		adapter.Kind = fmt.Sprintf("another Mellanox device (%04x)", deviceID)
	default:
		adapter.Kind = string(chip)
		adapter.Ours = chip.Supported()
		adapter.Recovery = inRecovery
	}
	return adapter
}

func chipOf(deviceID uint16) (chip fwimage.Chip, inRecovery bool) {
	switch deviceID {
	case mstflint.ConnectX3RecoveryID:
		return fwimage.ConnectX3, true
	case mstflint.ConnectX3ProRecoveryID:
		return fwimage.ConnectX3Pro, true
	}
	return fwimage.ChipOf(deviceID), false
}

// readRDMA adds what the driver mlx4_ib shows in dir.
func (a *Adapter) readRDMA(dir string) {
	a.Name = filepath.Base(dir)
	a.PSID = readSysfs(dir, "board_id")
	a.Firmware = readSysfs(dir, "fw_ver")
	a.Ports = readRDMAPorts(dir)
}

// readCore adds what the card's own folder shows, also without mlx4_ib.
func (a *Adapter) readCore(dir string) {
	if driver, err := os.Readlink(filepath.Join(dir, "driver")); err == nil {
		a.Driver = filepath.Base(driver)
	}
	a.TotalVFs = readNumber(dir, "sriov_totalvfs")
	for _, name := range listSysfs(dir) {
		if strings.HasPrefix(name, "virtfn") {
			a.VFs++
		}
	}
	if len(a.Ports) == 0 {
		a.Ports = readCorePorts(dir)
	}
	a.readInterfaces(dir)
}

// CheckOurs reports a device that sysfs shows to be something else than our cards.
func (a Adapter) CheckOurs(name string) error {
	if a.Kind == "" || a.Ours {
		return nil
	}
	return fmt.Errorf("%s: it is %s, and fwkit works only on ConnectX-3 and ConnectX-3 Pro cards", name, a.Kind)
}
