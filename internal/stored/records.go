package stored

import (
	"encoding/binary"
	"errors"
	"slices"

	"fwkit/internal/crc"
)

const (
	wordSize = 4
	// The header is at the end of a copy, and its magic at the end of the header.
	headerSize = 16
	magic      = "MTCF"
	// headSize is the length of a record without its data.
	headSize = 8
)

// The states of a record.
const (
	valid = 1
	free  = 3
)

var be = binary.BigEndian

// ErrCorrupt reports an area that the firmware cannot use.
var ErrCorrupt = errors.New("the area of the stored settings is corrupt")

// Records are a card's stored settings. The zero value says that nothing is stored.
type Records struct{ list []record }

type record struct {
	kind uint16
	port uint8
	data []byte
}

// Parse reads the used parts of the two copies, as the firmware does.
func Parse(copies [2][]byte) (Records, error) {
	for _, content := range copies {
		if len(content) >= headerSize && string(content[len(content)-len(magic):]) == magic {
			return parseCopy(content)
		}
	}
	return Records{}, nil
}

func parseCopy(content []byte) (Records, error) {
	rest := content[:len(content)-headerSize]
	header := content[len(rest):]
	if be.Uint16(header[2:]) != crc.Of(header[wordSize:]) {
		return Records{}, ErrCorrupt
	}
	var records Records
	for len(rest) >= headSize {
		first := be.Uint32(rest)
		state := first >> 30
		if state == free {
			break
		}
		length := headSize + wordSize*int(first>>18&0xfff)
		if length > len(rest) {
			return Records{}, ErrCorrupt
		}
		if state == valid && hasRightCRC(rest[:length]) {
			records.list = append(records.list, record{kind: uint16(first), port: rest[5], data: rest[headSize:length]})
		}
		rest = rest[length:]
	}
	return records, nil
}

// hasRightCRC checks a record. The CRC's own two bytes count as 0xff.
func hasRightCRC(whole []byte) bool {
	const crcAt = 6
	register := crc.Begin().Feed(whole[:crcAt]).Feed([]byte{0xff, 0xff}).Feed(whole[headSize:])
	return be.Uint16(whole[crcAt:]) == register.Sum()
}

// Empty reports that nothing is stored.
func (r Records) Empty() bool { return len(r.list) == 0 }

// firstWord returns the first data word of the record that counts for a kind and a port.
func (r Records) firstWord(kind uint16, port uint8) (word uint32, isStored bool) {
	at := slices.IndexFunc(r.list, func(found record) bool { return found.kind == kind && found.port == port })
	if at < 0 || len(r.list[at].data) == 0 {
		return 0, false
	}
	return be.Uint32(r.list[at].data), true
}

// The kinds of record.
const (
	sriovKind = 0x11
	portKind  = 0x12
	barKind   = 0x13
)

// SRIOV returns SRIOV_EN and NUM_OF_VFS, which are stored together.
func (r Records) SRIOV() (on bool, vfs int, isStored bool) {
	word, isStored := r.firstWord(sriovKind, 0)
	return word>>31 == 1, int(word & 0xffff), isStored
}

// LogBAR returns LOG_BAR_SIZE, also if the firmware ignores that value.
func (r Records) LogBAR() (log int, isStored bool) {
	word, isStored := r.firstWord(barKind, 0)
	return int(word), isStored
}
