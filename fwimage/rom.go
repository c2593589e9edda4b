package fwimage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// ROM returns the PCI expansion ROM, or nil. It must not be changed.
func (im *Image) ROM() []byte { return im.payload(SectionROM) }

// WithROM returns the image with another ROM, or with none if rom is empty.
func (im *Image) WithROM(rom []byte) (*Image, error) {
	sections, at := slices.Clone(im.sections), im.find(SectionROM)
	switch {
	case at >= 0 && len(rom) > 0:
		return im.withPayload(SectionROM, rom)
	case at >= 0:
		sections = slices.Delete(sections, at, at+1)
	case len(rom) > 0:
		// mstflint puts it second in the chain.
		first := slices.IndexFunc(sections, func(s section) bool { return s.Type != SectionBoot })
		sections = slices.Insert(sections, first+1, sectionOf(SectionROM, 0, rom))
	}
	return im.withSections(sections, im.Identity().Blank)
}

// ROMVersion describes one boot program in a ROM.
type ROMVersion struct {
	Type     string `json:"type"`
	Version  string `json:"version"`
	DeviceID uint16 `json:"device_id"` // 0 for any
	Port     int    `json:"port,omitempty"`
	CPU      string `json:"cpu,omitempty"`
	Protocol string `json:"protocol,omitempty"`
}

// String gives, for example, "UEFI 14.11.48 (AMD64)".
func (r ROMVersion) String() string {
	details := slices.DeleteFunc([]string{r.CPU, r.Protocol}, func(s string) bool { return s == "" })
	if r.Port != 0 {
		details = append(details, fmt.Sprint("port ", r.Port))
	}
	if len(details) == 0 {
		return r.Type + " " + r.Version
	}
	return fmt.Sprintf("%s %s (%s)", r.Type, r.Version, strings.Join(details, ", "))
}

// ROMVersions finds the version records in a ROM, as mstflint does.
func ROMVersions(rom []byte) []ROMVersion {
	const maxRecords = 5
	versions := []ROMVersion{}
	for rest := rom; len(versions) < maxRecords; {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte("mlxsign:")); !found || len(rest) < 12 {
			break
		}
		versions = append(versions, romVersion(rom, rest))
	}
	return versions
}

func romVersion(rom, record []byte) ROMVersion {
	const legacyCLP, firstWithDevice, clp = 0x0f, 0x10, 0x12
	le := binary.LittleEndian
	a, b, c := le.Uint32(record), le.Uint32(record[4:]), le.Uint32(record[8:])
	product := a >> 16
	v := ROMVersion{Type: romType(product), Version: fmt.Sprintf("%d.%d.%d", byte(a), byte(b>>16), uint16(b))}
	switch {
	case product == legacyCLP && len(record) >= 16:
		text := cString(record[16:min(len(record), 16+int(record[13]))])
		v.Version, v.DeviceID = text[:len(text)-len(strings.TrimLeft(text, "0123456789"))], pciDeviceID(rom)
	case product >= firstWithDevice:
		v.DeviceID = uint16(c >> 16)
		v.CPU = map[uint32]string{1: "AMD64", 2: "AARCH64", 3: "AMD64,AARCH64", 4: "IA32"}[c>>8&0xf]
		if product != clp {
			v.Port, v.Protocol = int(c>>12&0xf), map[byte]string{0: "IB", 1: "ETH", 2: "VPI"}[byte(c)]
		}
	}
	return v
}

func romType(product uint32) string {
	switch product {
	case 1, 2, 3, 4:
		return fmt.Sprint("CLP", product)
	case 0x0f, 0x12:
		return "CLP"
	case 0x10:
		return "PXE"
	case 0x11:
		return "UEFI"
	case 0x13:
		return "NVMe"
	case 0x21:
		return "FCODE"
	}
	return fmt.Sprintf("%#x", product)
}

// ROMDeviceIDs returns the PCI device ids that a ROM says it is for, in its
// first PCI header and in its version records.
func ROMDeviceIDs(rom []byte) []uint16 {
	ids := []uint16{pciDeviceID(rom)}
	for _, version := range ROMVersions(rom) {
		ids = append(ids, version.DeviceID)
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id uint16) bool { return id == 0 })
}

func pciDeviceID(rom []byte) uint16 {
	const pointerAt = 0x18
	if len(rom) < pointerAt+2 {
		return 0
	}
	structure := rom[min(len(rom), int(binary.LittleEndian.Uint16(rom[pointerAt:]))):]
	if len(structure) < 8 || string(structure[:4]) != "PCIR" {
		return 0
	}
	return binary.LittleEndian.Uint16(structure[6:])
}
