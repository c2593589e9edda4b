package fwimage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// A PCI expansion ROM is a row of PCI images. Each has a header that points to a data structure.
const (
	romMagic           = "\x55\xaa"
	romBlockSize       = 512
	romBlockCountAt    = 2
	structurePointerAt = 0x18

	structureSize       = 0x18
	structureDeviceAt   = 6
	structureLengthAt   = 0x10
	structureLastFlagAt = 0x15
	lastImageFlag       = 0x80
)

// littleEndian is the byte order inside a ROM. The rest of an image is big-endian.
var littleEndian = binary.LittleEndian

// IsROM reports whether data starts like a PCI expansion ROM.
func IsROM(data []byte) bool { return bytes.HasPrefix(data, []byte(romMagic)) }

// CheckROM returns an error if a ROM file is cut short or has a wrong checksum. Use it before
// Image.WithROM, because no CRC protects a ROM while it is outside an image.
func CheckROM(rom []byte) error {
	if !isWholeROM(rom) {
		return errors.New("it is truncated; save it again")
	}
	// Like mstflint, expect no checksum in a ROM that has a UEFI or FCODE program.
	exempt := slices.ContainsFunc(ROMVersions(rom), func(version ROMVersion) bool {
		return version.Type == "UEFI" || version.Type == "FCODE"
	})
	if !exempt && byteSum(rom[:checksummedLength(rom)]) != 0 {
		return errors.New("its checksum is wrong; save it again, or take it from an image")
	}
	return nil
}

func checksummedLength(rom []byte) int { return int(rom[romBlockCountAt]) * romBlockSize }

// isWholeROM follows the PCI images to the last one.
func isWholeROM(rom []byte) bool {
	if len(rom) < romBlockSize || len(rom) < checksummedLength(rom) {
		return false
	}
	for len(rom) >= romBlockSize && IsROM(rom) {
		structure := pciStructure(rom)
		if len(structure) < structureSize {
			return false
		}
		length := int(littleEndian.Uint16(structure[structureLengthAt:])) * romBlockSize
		if length > len(rom) {
			return false
		}
		if length == 0 || structure[structureLastFlagAt]&lastImageFlag != 0 {
			return true
		}
		rom = rom[length:]
	}
	return false
}

// pciStructure returns the ROM from the data structure of its first PCI image on.
func pciStructure(rom []byte) []byte {
	if len(rom) < structurePointerAt+2 {
		return nil
	}
	start := int(littleEndian.Uint16(rom[structurePointerAt:]))
	return rom[min(start, len(rom)):]
}

func byteSum(data []byte) byte {
	var sum byte
	for _, b := range data {
		sum += b
	}
	return sum
}
