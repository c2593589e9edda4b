package machine

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"fwkit/internal/simulate/irisc"
	"fwkit/internal/simulate/locate"
)

// standIns returns what the model does in place of some routines, by their addresses.
func (m *Machine) standIns() map[uint32]irisc.StandIn {
	doNothing := returning(0)
	byLandmark := map[locate.Landmark]irisc.StandIn{
		fatalError: giveUp,
		addToCRC:   func(a irisc.Arguments) (uint32, error) { return nextCRC(a[0], a[1]), nil },
		readFlash:  func(a irisc.Arguments) (uint32, error) { return m.nextImageWord(a[0]), nil },
		// The model loads the code and starts the processors by itself.
		loadCode: doNothing, unpackCode: m.skipPacked, launchProcessor: doNothing, haltProcessor: doNothing,
		// Its I2C bus is always ready, and has a module on it.
		resetI2C: doNothing, selectModule: doNothing, modulePresent: returning(1),
		// These long loops write zeros, and its memory starts out that way.
		portsClear: doNothing, queuesClear: doNothing,
	}
	byAddress := map[uint32]irisc.StandIn{}
	for _, landmark := range slices.Sorted(maps.Keys(byLandmark)) {
		if address, found := m.addresses[landmark]; found {
			byAddress[address] = byLandmark[landmark]
		}
	}
	return byAddress
}

func returning(result uint32) irisc.StandIn {
	return func(irisc.Arguments) (uint32, error) { return result, nil }
}

// FatalError says that the boot code called its routine for giving up.
type FatalError struct{ Code int32 }

func (e *FatalError) Error() string {
	return fmt.Sprintf("its boot code gave up, and reported the cause %#x", e.Code)
}

func giveUp(a irisc.Arguments) (uint32, error) { return 0, &FatalError{Code: int32(a[0])} }

// nextCRC shifts a word into the image format's CRC-16. The firmware's own
// routine gives the same result, but needs hundreds of steps for each word.
func nextCRC(crc, word uint32) uint32 {
	const polynomial = 0x100b
	register := uint16(crc)
	for range 32 {
		overflow := register >> 15
		nextBit := uint16(word >> 31)
		register = (register<<1 | nextBit) ^ overflow*polynomial
		word <<= 1
	}
	return uint32(register)
}

// nextImageWord works one word ahead, as the flash controller does: it starts to
// read at offset, and returns the word that the call before it asked for.
func (m *Machine) nextImageWord(offset uint32) uint32 {
	previous := m.imageWord
	m.imageWord = 0
	if uint64(offset)+wordBytes <= uint64(len(m.image)) {
		m.imageWord = binary.BigEndian.Uint32(m.image[offset:])
	}
	return previous
}

// skipPacked passes over a packed section, which is in memory already, and returns its CRC.
func (m *Machine) skipPacked(a irisc.Arguments) (uint32, error) {
	offset, words, crc := a[0], a[1], a[3]
	if uint64(words) > uint64(m.budget.Steps) {
		return 0, irisc.ErrTooManySteps
	}
	m.budget.Steps -= int(words)
	for n := range words {
		crc = nextCRC(crc, m.nextImageWord(offset+(n+1)*wordBytes))
	}
	return crc, nil
}
