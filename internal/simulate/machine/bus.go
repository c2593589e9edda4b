package machine

import (
	"errors"

	"fwkit/internal/simulate/irisc"
)

var errForeignCode = errors.New("a processor was about to run something that is not the build's code")

// bus connects the processors to the memory and the devices.
type bus struct {
	memory    memory
	code      *memory // as it was loaded
	readyBits map[uint32]uint32
	clock     clock
	mailbox   Mailbox
	module    module
	flash     flashChip
}

// Fetch gives only the build's own code. Settings could otherwise bring in
// other code, for example by putting a processor's stack on top of it.
func (b *bus) Fetch(address uint32) (uint32, error) {
	if address >= memorySize {
		return 0, outsideModel(address)
	}
	word := b.memory.read(address)
	if !b.code.holds(address) || word != b.code.read(address) {
		return 0, errForeignCode
	}
	return word, nil
}

// Load reads memory or a device.
func (b *bus) Load(address uint32, size irisc.Size) (uint32, error) {
	if !reachable(address, size) {
		return 0, outsideModel(address)
	}
	word := b.memory.read(address)
	if address < ramStart {
		word = b.readRegister(address, word)
	}
	shift, mask := partOfWord(address, size)
	return word & mask >> shift, nil
}

// Store writes memory, and lets a device act on it.
func (b *bus) Store(address uint32, size irisc.Size, value uint32) error {
	if !reachable(address, size) {
		return outsideModel(address)
	}
	shift, mask := partOfWord(address, size)
	word := b.memory.read(address)&^mask | value<<shift&mask
	b.memory.write(address, word)

	switch address {
	case hostGateway0, hostGateway1:
		b.transferMailbox(address, word)
	case i2cMaster0, i2cMaster1:
		b.transferI2C(address, word)
	case flashGateway:
		b.transferFlash(word)
	}
	return nil
}

// readRegister returns what a register shows. Most show what was stored in
// them, so an input that real hardware would drive stays at zero.
func (b *bus) readRegister(address, stored uint32) uint32 {
	switch address {
	case clockLow:
		return b.clock.readLow()
	case clockHigh:
		return b.clock.readHigh()
	}
	return stored | b.readyBits[address]
}

func reachable(address uint32, size irisc.Size) bool {
	crossesWords := size == irisc.Half && address%wordBytes == wordBytes-1
	return address < memorySize && !crossesWords
}

// partOfWord says which bits of a big-endian word an access means.
func partOfWord(address uint32, size irisc.Size) (shift, mask uint32) {
	if size == irisc.Word {
		return 0, 0xffffffff
	}
	bytesAfter := wordBytes - address%wordBytes - uint32(size)
	shift = 8 * bytesAfter
	ones := uint32(1)<<(8*size) - 1
	return shift, ones << shift
}
