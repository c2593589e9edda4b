package fwimage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Chip is a generation of adapter silicon.
type Chip string

// The chips that use FS2.
const (
	ConnectX2    Chip = "ConnectX-2"
	ConnectX3    Chip = "ConnectX-3"
	ConnectX3Pro Chip = "ConnectX-3 Pro"
	UnknownChip  Chip = "unknown chip"
)

// ChipOf returns the chip with a PCI device id. The first ConnectX shares the ids
// of ConnectX-2.
func ChipOf(deviceID uint16) Chip {
	connectX2 := []uint16{
		4097, 4098, 25408, 25418, 25448, 25458, 26418, 26428, 26438, 26448, 26458, 26468, 26478, 26488,
	}
	switch {
	case deviceID == 4103:
		return ConnectX3Pro
	case deviceID >= 4099 && deviceID <= 4112:
		return ConnectX3
	case slices.Contains(connectX2, deviceID):
		return ConnectX2
	}
	return UnknownChip
}

// Supported reports whether fwkit can patch and flash images for this chip.
func (c Chip) Supported() bool { return c == ConnectX3 || c == ConnectX3Pro }

// sampleHardwareID marks an image that is made for demonstration. No chip has
// this id, so mstflint refuses to burn such an image.
const sampleHardwareID = 0xfffe

// Hardware is a chip in one silicon revision, which is not the board's revision.
type Hardware struct {
	ID       uint16 `json:"id"`
	Revision uint8  `json:"revision"`
}

var hardwareIDs = map[Chip]uint16{ConnectX2: 0x190, ConnectX3: 0x1f5, ConnectX3Pro: 0x1f7}

// HardwareID returns the ID of the chip's Hardware, or 0.
func (c Chip) HardwareID() uint16 { return hardwareIDs[c] }

// Chip returns the chip with this hardware id.
func (h Hardware) Chip() Chip {
	for chip, id := range hardwareIDs {
		if id == h.ID {
			return chip
		}
	}
	return UnknownChip
}

// String gives a name such as "ConnectX-3 A1".
func (h Hardware) String() string {
	switch chip := h.Chip(); {
	case chip == ConnectX3 && h.Revision <= 1:
		return fmt.Sprintf("%s A%d", chip, h.Revision)
	case chip == ConnectX3Pro && h.Revision == 0:
		return string(chip)
	case chip != UnknownChip:
		return fmt.Sprintf("%s revision %#x", chip, h.Revision)
	}
	return fmt.Sprintf("hardware id %#x revision %#x", h.ID, h.Revision)
}

// Version is a firmware version.
type Version struct{ Major, Minor, Subminor int }

// ParseVersion reads a version such as 2.42.5000.
func ParseVersion(text string) (Version, error) {
	var numbers [3]int
	parts := strings.SplitN(strings.TrimSpace(text), ".", len(numbers))
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil || len(parts) != len(numbers) {
			return Version{}, fmt.Errorf("%.30q is not a version such as 2.42.5000", text)
		}
		numbers[i] = int(number)
	}
	return Version{Major: numbers[0], Minor: numbers[1], Subminor: numbers[2]}, nil
}

// String pads the numbers with zeros, as mstflint does.
func (v Version) String() string {
	if v.Minor >= 100 {
		return fmt.Sprintf("%d.%04d.%04d", v.Major, v.Minor, v.Subminor)
	}
	return fmt.Sprintf("%d.%d.%04d", v.Major, v.Minor, v.Subminor)
}

// MarshalText returns String.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText is ParseVersion.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}

// Compare is negative if v is older than other, and positive if it is newer.
func (v Version) Compare(other Version) int {
	return cmp.Or(v.Major-other.Major, v.Minor-other.Minor, v.Subminor-other.Subminor)
}
