package fwimage

import (
	"fwkit/internal/crc"
	"fwkit/internal/fs2"
)

// blankCRC stands in a CRC word that is to be programmed later.
const blankCRC = 0xffff

// crc computes the CRC of a section of the image in data.
func (s section) crc(data []byte) uint16 { return s.crcAfter(data[s.Offset:s.payloadOffset()]) }

// crcAfter computes the CRC of a header followed by the section's payload.
func (s section) crcAfter(header []byte) uint16 {
	return crc.Begin().Feed(header).FeedDigest(s.digest()).Sum()
}

// imageCRC covers everything through the last section. Its own two bytes count as 0xff.
func imageCRC(data []byte, sections []section) uint16 {
	register := crc.Begin().Feed(data[:fs2.ImageCRCAt])
	register = register.Feed([]byte{0xff, 0xff})
	done := fs2.ImageCRCAt + 2
	for _, s := range sections {
		register = register.Feed(data[done:s.payloadOffset()])
		register = register.FeedDigest(s.digest())
		done = s.crcOffset()
	}
	return register.Feed(data[done : done+crcSize]).Sum()
}
