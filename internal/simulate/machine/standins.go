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
	case "read-stored-setting":
		return m.readStoredSetting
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
	previous := m.flashWord
	m.flashWord = 0
	if uint64(offset)+wordBytes <= uint64(len(m.flash)) {
		m.flashWord = binary.BigEndian.Uint32(m.flash[offset:])
	}
	return previous, nil
}

// LinkType is a value of mstconfig's LINK_TYPE, as the flash stores it.
type LinkType uint32

// The link types.
const (
	LinkNotStored  LinkType = 0
	LinkInfiniBand LinkType = 1
	LinkEthernet   LinkType = 2
	LinkVPI        LinkType = 3
)

// readStoredSetting answers for a flash on which mstconfig has stored nothing except link types.
func (m *Machine) readStoredSetting(request, _ uint32) (uint32, error) {
	const (
		settingAt, portAt, valueAt = 6, 9, 12 // within the request
		linkTypeSetting            = 0x12
		found, notFound            = 0, 0x50
	)
	setting, err := m.bus.Load(request+settingAt, irisc.Half)
	if err != nil {
		return 0, err
	}
	port, err := m.bus.Load(request+portAt, irisc.Byte)
	if err != nil {
		return 0, err
	}
	if setting != linkTypeSetting || port < 1 || port > MaxPorts || m.linkTypes[port-1] == LinkNotStored {
		return notFound, nil
	}
	return found, m.bus.Store(request+valueAt, irisc.Word, uint32(m.linkTypes[port-1]))
}
