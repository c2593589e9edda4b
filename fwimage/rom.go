package fwimage

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/fs2"
)

// ROM returns the PCI expansion ROM, or nil. It must not be changed.
func (im *Image) ROM() []byte { return im.payload(SectionROM) }

// WithROM returns the image with another ROM, or with none if rom is empty.
func (im *Image) WithROM(rom []byte) (*Image, error) {
	sections := slices.Clone(im.sections)
	at := im.find(SectionROM)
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

// A version record is recordMark and three words. These are the products whose records differ.
const (
	recordMark = "mlxsign:"
	recordSize = 3 * wordSize

	productOldCLP = 0x0f // Its version is a text after a fourth word.
	productPXE    = 0x10 // From this product on, the third word names a device.
	productCLP    = 0x12 // It has no port and no protocol.
)

// ROMVersions finds the version records in a ROM, as mstflint does.
func ROMVersions(rom []byte) []ROMVersion {
	const maxRecords = 5
	versions := []ROMVersion{}
	rest := rom
	for len(versions) < maxRecords {
		_, record, _ := bytes.Cut(rest, []byte(recordMark))
		if len(record) < recordSize {
			break
		}
		versions = append(versions, romVersion(rom, record))
		rest = record
	}
	return versions
}

func romVersion(rom, record []byte) ROMVersion {
	major := record[0]
	product := littleEndian.Uint16(record[2:])
	subminor := littleEndian.Uint16(record[4:])
	minor := record[6]
	version := ROMVersion{Type: romType(product), Version: fmt.Sprintf("%d.%d.%d", major, minor, subminor)}
	switch {
	case product == productOldCLP && len(record) >= recordSize+wordSize:
		version.Version = oldCLPVersion(record)
		version.DeviceID = pciDeviceID(rom)
	case product >= productPXE:
		protocol := record[8]
		cpu := record[9] & 0xf
		port := record[9] >> 4
		version.DeviceID = littleEndian.Uint16(record[10:])
		version.CPU = map[byte]string{1: "AMD64", 2: "AARCH64", 3: "AMD64,AARCH64", 4: "IA32"}[cpu]
		if product != productCLP {
			version.Port = int(port)
			version.Protocol = map[byte]string{0: "IB", 1: "ETH", 2: "VPI"}[protocol]
		}
	}
	return version
}

// oldCLPVersion returns the digits at the start of the record's text.
func oldCLPVersion(record []byte) string {
	length := int(record[recordSize+1])
	rest := record[recordSize+wordSize:]
	text := fs2.Text(rest[:min(length, len(rest))])
	afterDigits := strings.TrimLeft(text, "0123456789")
	return strings.TrimSuffix(text, afterDigits)
}

func romType(product uint16) string {
	switch product {
	case 1, 2, 3, 4:
		return fmt.Sprint("CLP", product)
	case productOldCLP, productCLP:
		return "CLP"
	case productPXE:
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
	structure := pciStructure(rom)
	if len(structure) < structureDeviceAt+2 || !bytes.HasPrefix(structure, []byte("PCIR")) {
		return 0
	}
	return littleEndian.Uint16(structure[structureDeviceAt:])
}
