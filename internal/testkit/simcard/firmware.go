package simcard

import (
	"os"

	"fwkit/fwimage"
)

// The values of LINK_TYPE. The driver's port_type_array uses the first two.
const (
	infiniBand = 1
	ethernet   = 2
	either     = 3
)

const (
	ethernetClass   = 0x020000
	infiniBandClass = 0x020700
	vpiClass        = 0x028000
	hawk3Board      = 0x102
)

// firmware is the image that the card has booted. It reads its compiled settings at the
// places that the ConnectX-3 Pro's 2.42.5000 does, whatever its version.
type firmware struct{ *fwimage.Image }

// running returns the booted firmware. A card in flash recovery has none.
func (c Card) running() (firmware, bool) {
	data, err := os.ReadFile(c.path("running.bin"))
	must(err)
	image, err := fwimage.Parse(data)
	return firmware{image}, err == nil
}

// field is the place of a compiled setting, and its value in an image that lacks the word.
type field struct {
	table      int
	address    uint32
	bit, width int
	otherwise  int
}

func (f firmware) read(place field) int {
	tables := f.Tables()
	if len(tables) < place.table {
		return place.otherwise
	}
	for _, word := range tables[place.table-1] {
		if word.Address == place.address {
			return int(word.Value>>place.bit) & (1<<place.width - 1)
		}
	}
	return place.otherwise
}

func (f firmware) pciDevice() uint16 {
	if id := f.read(field{table: 1, address: 0x1fd00, bit: 16, width: 16}); id != 0 {
		return uint16(id)
	}
	return f.Info().DeviceID
}

func (f firmware) class() int {
	return f.read(field{table: 1, address: 0x1fd08, bit: 8, width: 24, otherwise: vpiClass})
}

func (f firmware) portCount() int {
	if f.read(field{table: 2, address: 0x1f3a0, width: 2}) == 1 {
		return 1
	}
	return 2
}

func (f firmware) usesStoredSettings() bool {
	return f.read(field{table: 1, address: 0x1f1c4, bit: 31, width: 1, otherwise: 1}) == 1
}

func (f firmware) isHawk3(port int) bool {
	address := uint32(0x1f994 + 0x10*(port-1))
	return f.read(field{table: 2, address: address, width: 9}) == hawk3Board
}

// offersLinkType reports whether mstconfig is shown the LINK_TYPE settings.
func (f firmware) offersLinkType() bool {
	return f.class() != ethernetClass && f.class() != infiniBandClass
}

// protocols returns what a port can start with, as the bits infiniBand and ethernet.
func (f firmware) protocols(port int, stored map[string]int) int {
	if !f.usesStoredSettings() {
		stored = nil
	}
	protocols := either
	switch linkType := stored[perPort("LINK_TYPE", port)]; {
	case linkType == infiniBand || linkType == ethernet:
		protocols = linkType
	case f.class() == ethernetClass:
		protocols = ethernet
	case f.class() == infiniBandClass:
		protocols = infiniBand
	}
	if f.isHawk3(port) || f.refusesInfiniBand(stored) {
		protocols &^= infiniBand
	}
	return protocols
}

// refusesInfiniBand reports an Ethernet firmware that has InfiniBand stored for only some ports.
func (f firmware) refusesInfiniBand(stored map[string]int) bool {
	for port := 1; port <= f.portCount(); port++ {
		if f.class() == ethernetClass && stored[perPort("LINK_TYPE", port)] != infiniBand {
			return true
		}
	}
	return false
}
