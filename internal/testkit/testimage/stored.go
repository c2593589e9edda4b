package testimage

import (
	"bytes"
	"slices"
)

// Record is a stored setting with one word of data.
type Record struct {
	Kind, Port, Word uint32
}

// StoredArea returns one copy of the stored settings, of two 4 KiB sectors.
func StoredArea(records ...Record) []byte {
	const size, validWithOneWord = 0x2000, 0x40050000
	var list []byte
	for _, r := range records {
		crc := CRC(words(validWithOneWord|r.Kind, r.Port<<16|blankCRC, r.Word))
		list = append(list, words(validWithOneWord|r.Kind, r.Port<<16|crc, r.Word)...)
	}
	header := slices.Concat(words(0, 0x04020100), []byte("MTCF"))
	header = append(words(CRC(header)), header...)
	return slices.Concat(list, bytes.Repeat([]byte{0xff}, size-len(list)-len(header)), header)
}
