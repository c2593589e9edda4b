package simcard

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"fwkit/fwimage"
)

const (
	proHardwareID   = 0x1f7
	plainRecoveryID = 0x01f6
	proRecoveryID   = 0x01f8
)

// Plug shows the card at a PCI address in a simulated sysfs, now and after each PowerCycle.
// The driver's options are read from etc/modprobe.d beside the sysfs folder.
func (c Card) Plug(sysfs, address string) {
	c.Update(func(s *State) {
		s.Sysfs = sysfs
		s.Address = address
	})
	must(os.MkdirAll(c.State().optionsDir(), 0o777))
	c.showInSysfs()
}

// PowerCycle turns the machine off and on. The card boots what its flash holds, with its
// stored settings. An image with a damaged section leaves it in flash recovery.
func (c Card) PowerCycle() {
	state := c.State()
	state.Locked = false
	state.PowerOff = false
	state.Running = ""
	state.PCIDevice = plainRecoveryID
	if state.Hardware.ID == proHardwareID {
		state.PCIDevice = proRecoveryID
	}
	var booted []byte
	if image := c.Boots(); image != nil && !image.Has(fwimage.BadSectionCRC) {
		booted = image.Bytes()
		state.Running = image.Info().Version.String()
		state.PCIDevice = firmware{image}.pciDevice()
	}
	must(os.WriteFile(c.path("running.bin"), booted, 0o666))
	c.save(state)
	if state.Sysfs != "" {
		c.showInSysfs()
	}
}

func (s State) pciDir() string { return filepath.Join(s.Sysfs, "bus/pci/devices", s.Address) }

func (s State) optionsDir() string { return filepath.Join(s.Sysfs, "..", "etc/modprobe.d") }

// showInSysfs writes the files that the kernel and its mlx4 drivers would show.
func (c Card) showInSysfs() {
	state := c.State()
	dir := state.pciDir()
	must(os.RemoveAll(dir))
	writeLine(dir, "vendor", "0x15b3")
	writeLine(dir, "device", fmt.Sprintf("%#04x", state.PCIDevice))
	running, booted := c.running()
	if !booted {
		return
	}
	rdmaDir := filepath.Join(dir, "infiniband", freeRDMAName(state.Sysfs))
	writeLine(rdmaDir, "board_id", running.Info().PSID)
	writeLine(rdmaDir, "fw_ver", state.Running)
	for port := 1; port <= running.portCount(); port++ {
		protocol := running.protocols(port, state.Stored)
		if protocol == either {
			protocol = state.driverChoice(port)
		}
		if protocol == 0 {
			continue // a port that offers nothing does not start
		}
		writeLine(dir, fmt.Sprint("mlx4_port", port), map[int]string{infiniBand: "ib", ethernet: "eth"}[protocol])
		showPort(filepath.Join(rdmaDir, "ports", strconv.Itoa(port)), protocol, !state.NoCable)
	}
}

func showPort(dir string, protocol int, hasLink bool) {
	linkLayer, physical := "Ethernet", "3: Disabled"
	if protocol == infiniBand {
		linkLayer = "InfiniBand"
		physical = "2: Polling"
	}
	state, rate := "1: DOWN", "10 Gb/sec (4X SDR)"
	if hasLink {
		state = "4: ACTIVE"
		rate = "40 Gb/sec (4X QDR)"
		physical = "5: LinkUp"
	}
	writeLine(dir, "link_layer", linkLayer)
	writeLine(dir, "state", state)
	writeLine(dir, "phys_state", physical)
	writeLine(dir, "rate", rate)
}

// freeRDMAName returns the first name from mlx4_0 on that no other card has.
func freeRDMAName(sysfs string) string {
	for number := 0; ; number++ {
		name := fmt.Sprint("mlx4_", number)
		if taken, _ := filepath.Glob(filepath.Join(sysfs, "bus/pci/devices/*/infiniband", name)); taken == nil {
			return name
		}
	}
}

// driverChoice returns the protocol that mlx4_core takes on a port that offers both. That
// is InfiniBand, unless its option port_type_array asks for Ethernet.
func (s State) driverChoice(port int) int {
	option := regexp.MustCompile(`(?m)^options mlx4_core .*port_type_array=([\d,]+)`)
	files, _ := filepath.Glob(filepath.Join(s.optionsDir(), "*.conf"))
	choice := infiniBand
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(err)
		match := option.FindStringSubmatch(string(text))
		if match == nil {
			continue
		}
		choice = infiniBand
		if types := strings.Split(match[1], ","); port <= len(types) && types[port-1] == strconv.Itoa(ethernet) {
			choice = ethernet
		}
	}
	return choice
}

func writeLine(dir, name, text string) {
	must(os.MkdirAll(dir, 0o777))
	must(os.WriteFile(filepath.Join(dir, name), []byte(text+"\n"), 0o666))
}
