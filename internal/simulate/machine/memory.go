package machine

import (
	"encoding/binary"
	"fmt"
)

// The address space. Hardware registers lie below ramStart.
const (
	ramStart   = 0x100000
	memorySize = 0x600000
	wordBytes  = 4
	pageBytes  = 4096
	pageWords  = pageBytes / wordBytes
)

type page [pageWords]uint32

// memory holds the registers and the RAM, which all start as zero. Its methods
// take addresses below memorySize, and ignore the lowest two bits.
type memory struct {
	pages [memorySize / pageBytes]page
	// saved holds the old content of each page that was written since save. It is nil at other times.
	saved map[uint32]*page
}

func (m *memory) read(address uint32) uint32 {
	return m.pages[address/pageBytes][address%pageBytes/wordBytes]
}

func (m *memory) write(address, word uint32) {
	number := address / pageBytes
	if m.saved != nil && m.saved[number] == nil {
		old := m.pages[number]
		m.saved[number] = &old
	}
	m.pages[number][address%pageBytes/wordBytes] = word
}

func (m *memory) readBytes(address uint32, data []byte) {
	for offset := 0; offset+wordBytes <= len(data); offset += wordBytes {
		binary.BigEndian.PutUint32(data[offset:], m.read(address+uint32(offset)))
	}
}

func (m *memory) writeBytes(address uint32, data []byte) {
	for offset := 0; offset+wordBytes <= len(data); offset += wordBytes {
		m.write(address+uint32(offset), binary.BigEndian.Uint32(data[offset:]))
	}
}

// save marks the state to which restore goes back.
func (m *memory) save() { m.saved = map[uint32]*page{} }

func (m *memory) restore() {
	for number, old := range m.saved {
		m.pages[number] = *old
	}
	m.saved = nil
}

func outsideModel(address uint32) error {
	return fmt.Errorf("the firmware used the address %#x, which the model does not have", address)
}
