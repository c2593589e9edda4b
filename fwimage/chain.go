package fwimage

import "fwkit/internal/fs2"

// This file finds sections that the chain of next pointers does not reach. They must never be
// taken for padding, because writing an image drops the padding.

// endsEarly reports whether the section that ends the chain is not the image's real last one.
func (im *Image) endsEarly() bool {
	last := im.lastSection()
	// Bytes past the size in the header may be left from an older image, so they are not searched.
	searchEnd := min(im.statedSize(), len(im.data))
	if startsSection(im.data, last.end()) || holdsSection(im.data, last.end(), searchEnd) {
		return true
	}

	// A copy that was read along the broken chain has lost the later sections. Two traces remain.
	crcExpectsMore := im.storedCRC(last) != uint32(last.crc(im.data)) && im.crcFitsAs(last, last.Type, last.end())
	if crcExpectsMore {
		return true
	}
	// The vendor ends the chain with endOfChain, and never with code. An edit of a final INI
	// section explains a wrong size.
	oddEnd := im.nextPointer(last) == 0 || last.isProgram()
	return im.statedSize() > im.Size() && oddEnd && last.Type != SectionFWConfiguration
}

// holdsSection reports whether a section starts at any word from start up to stop.
func holdsSection(data []byte, start, stop int) bool {
	for offset := start; offset < stop; offset += wordSize {
		if startsSection(data, offset) {
			return true
		}
	}
	return false
}

// startsSection reports whether the bytes at offset look like a section's header: one that points
// just past its own section, or one of a known type that ends the chain.
func startsSection(data []byte, offset int) bool {
	if offset+sectionHeaderSize > len(data) {
		return false
	}
	header := readHeader(data, offset)
	if header.payloadSize() > maxPayload {
		return false
	}
	return int(header.next) == header.end(offset) || (header.endsChain() && header.kind.known())
}

func (im *Image) nextPointer(s section) uint32 { return be.Uint32(im.data[s.Offset+fs2.NextAt:]) }

// crcFitsAs reports whether a section's stored CRC would be right with this type and next pointer.
func (im *Image) crcFitsAs(s section, kind SectionType, next int) bool {
	header := appendWords(nil, uint32(kind), s.sizeWord, s.Param, uint32(next))
	return im.storedCRC(s) == uint32(s.crcAfter(header))
}
