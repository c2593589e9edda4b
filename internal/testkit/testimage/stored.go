package testimage

import (
	"bytes"
	"math/rand/v2"
	"slices"
)

// Record is a stored setting. It has one word of data, and then More.
type Record struct {
	Kind, Port, Word uint32
	More             []uint32
	Deleted          bool
}

const storedHeaderSize = 16

func (r Record) bytes() []byte {
	const valid, headOfTwoWords = 1 << 30, 1 << 16
	data := words(append([]uint32{r.Word}, r.More...)...)
	first := valid | uint32(1+len(r.More))<<18 | headOfTwoWords | r.Kind
	crc := CRC(append(words(first, r.Port<<16|blankCRC), data...))
	if r.Deleted {
		first &^= valid
	}
	return append(words(first, r.Port<<16|crc), data...)
}

// StoredArea returns one copy of the stored settings, of two 4 KiB sectors.
func StoredArea(records ...Record) []byte { return StoredCopy(8<<10, records) }

// StoredCopy is StoredArea for any number of 4 KiB sectors.
func StoredCopy(size int, records []Record) []byte {
	var list []byte
	for _, r := range records {
		list = append(list, r.bytes()...)
	}
	header := slices.Concat(words(0, 0x04000100|uint32(size>>12)<<16), []byte("MTCF"))
	header = append(words(CRC(header)), header...)
	return slices.Concat(list, bytes.Repeat([]byte{0xff}, size-len(list)-storedHeaderSize), header)
}

// RandomRecords returns records for a copy of some size: known ones with unknown bits, unknown ones and
// deleted ones. One time in four they fill the copy to its last byte.
func RandomRecords(random *rand.Rand, size int) []Record {
	const unknownBits = 0x00ff0000
	records := []Record{
		{Kind: 0x11, Word: random.Uint32N(2)<<31 | random.Uint32N(16)},
		{Kind: 0x13, Word: 3 + random.Uint32N(3)},
		{Kind: 0x12, Port: 1, Word: random.Uint32()&unknownBits | 2 + random.Uint32N(2)},
		{Kind: 0x12, Port: 2, Word: random.Uint32()&unknownBits | 2 + random.Uint32N(2)},
		{Kind: 0x2021, Port: 1, Word: random.Uint32N(2)<<31 | 1<<16 | 1 + random.Uint32N(4000)},
	}
	records = slices.DeleteFunc(records, func(Record) bool { return random.IntN(4) == 0 })
	const usualSize = 12
	room := size - storedHeaderSize - usualSize*len(records)
	if random.IntN(4) != 0 {
		room = usualSize * random.IntN(8)
	}
	for kind := uint32(0x3000); room > 0; kind++ {
		more := random.IntN(12)
		if room-4*more < 2*usualSize {
			more = (room - usualSize) / 4
		}
		filler := Record{Kind: kind, Word: random.Uint32(), More: make([]uint32, more), Deleted: kind%3 == 0}
		records = append(records, filler)
		room -= usualSize + 4*more
	}
	random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	return records
}
