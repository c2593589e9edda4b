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
	pageCount  = memorySize / pageBytes
	pageWords  = pageBytes / wordBytes
)

type page [pageWords]uint32

// memory holds the registers and the RAM, which all start as zero. Its methods
// take addresses below memorySize, and ignore the lowest two bits.
type memory struct {
	// A page is nil until it is written.
	pages [pageCount]*page
	// A page that is not owned may be shared with a clone, so write copies it first.
	owned [pageCount]bool
}

// clone is cheap, because it copies no page. While the clone is in use, m must not be written.
func (m *memory) clone() memory { return memory{pages: m.pages} }

// holds reports whether anything was ever written near an address.
func (m *memory) holds(address uint32) bool { return m.pages[address/pageBytes] != nil }

func (m *memory) read(address uint32) uint32 {
	words := m.pages[address/pageBytes]
	if words == nil {
		return 0
	}
	return words[address%pageBytes/wordBytes]
}

func (m *memory) write(address, word uint32) {
	number := address / pageBytes
	if !m.owned[number] {
		own := new(page)
		if shared := m.pages[number]; shared != nil {
			*own = *shared
		}
		m.pages[number] = own
		m.owned[number] = true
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

func outsideModel(address uint32) error {
	return fmt.Errorf("the firmware used the address %#x, which the model does not have", address)
}
