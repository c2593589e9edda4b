package stored

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/crc"
)

const (
	wordSize = 4
	erased   = 0xff
	// The header is at the end of a copy, and its magic at the end of the header.
	headerSize    = 16
	magic         = "MTCF"
	formatVersion = 1
	// usualHeadSize is the length of a record without its data, as the firmware writes it.
	usualHeadSize = 8
)

// The offsets in a header, after its CRC.
const (
	compactionsAt = 4
	headerWordsAt = 8
	sectorsAt     = 9
	versionAt     = 10
)

// The states of a record.
const (
	valid = 1
	free  = 3
)

var be = binary.BigEndian

// ErrCorrupt reports an area that does not parse.
var ErrCorrupt = errors.New("the area of the stored settings is corrupt")

// Copies are the used parts of the two copies, byte for byte.
type Copies [2][]byte

// live returns the copy that the firmware uses.
func (c Copies) live() (number int, found bool) {
	number = slices.IndexFunc(c[:], func(content []byte) bool {
		return len(content) >= headerSize && bytes.HasSuffix(content, []byte(magic))
	})
	return number, number >= 0
}

// Records are a card's stored settings. The zero value says that nothing is stored.
type Records struct{ list []record }

// A record is kept as it stands on the flash, so that no bit of it gets lost.
type record []byte

// slot is what the firmware looks a record up by. The port is 0 for a setting of the whole card.
type slot struct {
	kind uint16
	port uint8
}

// The offsets in a record.
const (
	kindAt = 2
	portAt = 5
	crcAt  = 6
)

func (r record) slot() slot    { return slot{kind: be.Uint16(r[kindAt:]), port: r[portAt]} }
func (r record) state() byte   { return r[0] >> 6 }
func (r record) headSize() int { return wordSize << (r[1] & 3) }
func (r record) size() int     { return r.headSize() + wordSize*int(be.Uint16(r)>>2&0xfff) }
func (r record) data() []byte  { return r[r.headSize():] }

// crc leaves out the byte before the port, as the firmware does, and takes its own two bytes for 0xff.
func (r record) crc() uint16 {
	secondWord := []byte{0, r[portAt], erased, erased}
	return crc.Begin().Feed(r[:wordSize]).Feed(secondWord).Feed(r[usualHeadSize:]).Sum()
}

func (r record) isSound() bool { return be.Uint16(r[crcAt:]) == r.crc() }

// newRecord returns one whose data is all zero. It has no CRC yet.
func newRecord(at slot, words int) record {
	const headOfTwoWords = 1 << 16
	made := make(record, usualHeadSize+wordSize*words)
	be.PutUint32(made, valid<<30|uint32(words)<<18|headOfTwoWords|uint32(at.kind))
	made[portAt] = at.port
	return made
}

// Parse reads the two copies as the firmware does.
func Parse(copies Copies) (Records, error) {
	number, found := copies.live()
	if !found {
		return Records{}, nil
	}
	content := copies[number]
	rest := content[:len(content)-headerSize]
	if err := checkHeader(content[len(rest):]); err != nil {
		return Records{}, err
	}
	var records Records
	for len(rest) >= usualHeadSize && record(rest).state() != free {
		next := record(rest)
		if next.size() > len(rest) || next.headSize() < usualHeadSize {
			return Records{}, fmt.Errorf("%w: a record has a wrong length", ErrCorrupt)
		}
		if next.state() == valid {
			records.list = append(records.list, slices.Clone(next[:next.size()]))
		}
		rest = rest[next.size():]
	}
	return records, nil
}

// parse also refuses a copy that an image with another number of sectors has made. The firmware goes by the
// number in the header, and so looks for the records in another place.
func (a Area) parse(copies Copies) (Records, error) {
	records, err := Parse(copies)
	number, found := copies.live()
	if err != nil || !found {
		return records, err
	}
	sectors := int(copies[number][a.Size-headerSize+sectorsAt])
	if min(sectors*a.sectorSize, largestUsed) != a.Size {
		return Records{}, fmt.Errorf("%w, or was made by firmware with an area of another size", ErrCorrupt)
	}
	return records, nil
}

func checkHeader(header []byte) error {
	switch {
	case be.Uint16(header[2:]) != crc.Of(header[wordSize:]):
		return fmt.Errorf("%w: its header has a wrong CRC", ErrCorrupt)
	case header[headerWordsAt] != headerSize/wordSize || header[versionAt] != formatVersion:
		return fmt.Errorf("%w, or has a format that fwkit does not know", ErrCorrupt)
	}
	return nil
}

// find returns the record that counts for a slot, or nil. One with a wrong CRC hides those behind it.
func (r Records) find(at slot) record {
	index := slices.IndexFunc(r.list, func(found record) bool { return found.slot() == at })
	if index < 0 || !r.list[index].isSound() {
		return nil
	}
	return r.list[index]
}

// with returns the records with this one as the only one of its slot.
func (r Records) with(changed record) Records {
	be.PutUint16(changed[crcAt:], changed.crc())
	return Records{list: append(r.without(changed.slot()).list, changed)}
}

func (r Records) without(at slot) Records {
	return Records{list: slices.DeleteFunc(slices.Clone(r.list), func(old record) bool { return old.slot() == at })}
}

// Empty reports that nothing is stored.
func (r Records) Empty() bool { return len(r.list) == 0 }

// Equal reports the same records, bit for bit, in any order of their slots.
func (r Records) Equal(other Records) bool {
	return slices.EqualFunc(r.sorted(), other.sorted(), slices.Equal)
}

func (r Records) sorted() []record {
	order := func(of record) int { return int(of.slot().kind)<<8 | int(of.slot().port) }
	return slices.SortedStableFunc(slices.Values(r.list), func(a, b record) int { return order(a) - order(b) })
}

// Covers reports that there is a record for each slot in which other has one.
func (r Records) Covers(other Records) bool {
	return !slices.ContainsFunc(other.list, func(theirs record) bool {
		return !slices.ContainsFunc(r.list, func(own record) bool { return own.slot() == theirs.slot() })
	})
}

// Data returns the data that the firmware must find for a kind of record and a port, or false if it must find none.
func (r Records) Data(kind uint16, port uint8) (data []byte, isStored bool) {
	found := r.find(slot{kind: kind, port: port})
	if found == nil {
		return nil, false
	}
	return found.data(), true
}
