package testimage

import (
	"encoding/binary"
	"slices"
)

// WithStaleSize returns an image with a wrong size word and a right CRC, as the community's
// script for editing the text leaves it.
func WithStaleSize(image []byte) []byte {
	const crcAt, sizeAt = 0x22, 0x30
	stale := slices.Clone(image)
	binary.BigEndian.PutUint32(stale[sizeAt:], uint32(len(stale)-4))
	binary.BigEndian.PutUint16(stale[crcAt:], 0xffff)
	binary.BigEndian.PutUint16(stale[crcAt:], uint16(CRC(stale)))
	return stale
}
