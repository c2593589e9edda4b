package machine

import (
	"encoding/binary"
	"fmt"

	"fwkit/internal/simulate/irisc"
)

// standInKind is the name of a stand-in in a build's file.
type standInKind string

// standIn returns nil for a name that it does not know.
func (m *Machine) standIn(kind standInKind) irisc.StandIn {
	switch kind {
	case "return-0":
		return returning(0)
	case "return-1":
		return returning(1)
	case "fatal-error":
		return fatalError
	case "crc":
		return addToCRC
	case "read-flash":
		return m.readFlash
	}
	return nil
}

func returning(result uint32) irisc.StandIn {
	return func(_, _ uint32) (uint32, error) { return result, nil }
}

// FatalError says that the boot code called its routine for giving up.
type FatalError struct{ Code int32 }

func (e *FatalError) Error() string {
	return fmt.Sprintf("its boot code gave up, and reported the cause %#x", e.Code)
}

func fatalError(code, _ uint32) (uint32, error) { return 0, &FatalError{Code: int32(code)} }

// addToCRC shifts a word into the image format's CRC-16. The firmware's own
// routine gives the same result, but needs hundreds of steps for each word.
func addToCRC(crc, word uint32) (uint32, error) {
	const polynomial = 0x100b
	register := uint16(crc)
	for range 32 {
		overflow := register >> 15
		nextBit := uint16(word >> 31)
		register = (register<<1 | nextBit) ^ overflow*polynomial
		word <<= 1
	}
	return uint32(register), nil
}

// readFlash works one word ahead, as the flash controller does: it starts to
// read at offset, and returns the word that the call before it asked for.
func (m *Machine) readFlash(offset, _ uint32) (uint32, error) {
	previous := m.imageWord
	m.imageWord = 0
	if uint64(offset)+wordBytes <= uint64(len(m.image)) {
		m.imageWord = binary.BigEndian.Uint32(m.image[offset:])
	}
	return previous, nil
}
