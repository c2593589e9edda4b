// Package testimage builds small firmware images for tests and samples. It
// shares no writing code with fwimage, so that the two cannot share a mistake.
//
// Start from Default or OfINI, change the Spec, and call Build or Image.
package testimage

import (
	"encoding/binary"

	"fwkit/fwimage"
)

// Spec describes an image.
type Spec struct {
	Version            fwimage.Version
	DeviceID           uint16
	Hardware           []fwimage.Hardware
	PSID, VSD, PRSName string
	NonFailsafe        bool
	OneBootBlock       bool
	HeaderWords        [4]uint32
	Identity           fwimage.Identity
	ROM                []byte
	INI                []byte // nil for no section
	Tables             []fwimage.Table
	Code               [][]byte // DDR payloads, in whole words
	Extra              []fwimage.Section
	ConfigSectors      int
	ConfigPad          int
}

// Placeholders returns the identity that vendor files carry.
func Placeholders() fwimage.Identity {
	const node = 0x0002c9000100d050
	return fwimage.Identity{
		GUIDs:   [4]fwimage.GUID{node, node + 1, node + 2, node},
		MACs:    [2]fwimage.MAC{0x0002c9000001, 0x0002c9000002},
		HasMACs: true,
	}
}

// Default returns a small failsafe ConnectX-3 Pro image.
func Default() Spec {
	return Spec{
		Version:       fwimage.Version{Major: 2, Minor: 42, Subminor: 5000},
		DeviceID:      4103,
		Hardware:      []fwimage.Hardware{{ID: 0x1f7}},
		PSID:          "TEST000000001",
		VSD:           "n/a",
		PRSName:       "test.prs",
		Identity:      Placeholders(),
		ROM:           ROM(4103, "PXE"),
		ConfigSectors: 2,
		INI:           []byte("[ADAPTER]\nPSID = TEST000000001\n\n[IB]\ndo_sense = false\n"),
		Tables:        []fwimage.Table{{{Address: 0x100, Value: 1, Mask: 0xff}}, {{Address: 0x200, Value: 0x30, Mask: 0xf0}}},
		Code:          [][]byte{[]byte("This is no firmware code. It fills the place of some.   ")},
	}
}

// ROM returns a 512-byte expansion ROM with a version record for each type,
// "PXE" or "UEFI", and no code.
func ROM(deviceID uint16, types ...string) []byte {
	const size, structureAt, mellanox = 512, 0x1c, 0x15b3
	le := binary.LittleEndian
	rom := make([]byte, size)
	copy(rom, "\x55\xaa\x01") // The magic, and a length of one block.
	le.PutUint16(rom[0x18:], structureAt)

	structure := rom[structureAt:]
	copy(structure, "PCIR")
	le.PutUint16(structure[4:], mellanox)
	le.PutUint16(structure[6:], deviceID)
	structure[0x10] = 1    // The PCI image is one block long.
	structure[0x15] = 0x80 // It is the last one.

	// Each record has the major version, the product, the subminor and minor version, and the CPU and protocol.
	records := map[string][]uint16{"PXE": {3, 0x10, 752, 4, 0x00ff}, "UEFI": {14, 0x11, 48, 11, 0x01ff}}
	var text []byte
	for _, kind := range types {
		text = append(text, "mlxsign:"...)
		for _, number := range records[kind] {
			text = le.AppendUint16(text, number)
		}
		text = le.AppendUint16(text, deviceID)
	}
	copy(structure[0x18:], text)
	rom[size-1] = -sum(rom)
	return rom
}

// Image returns the built image, parsed.
func (s Spec) Image() *fwimage.Image {
	image, err := fwimage.Parse(s.Build())
	if err != nil {
		panic(err)
	}
	return image
}

// SampleHardwareID is the id by which fwimage knows a sample. No chip has it.
const SampleHardwareID = 0xfffe

// IsMadeUp reports an image that a Spec has built. A real boot block is far longer than its one.
func IsMadeUp(image *fwimage.Image) bool { return len(image.Sections()[0].Payload) < 64 }
