package machine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"
	"golang.org/x/sync/errgroup"

	"fwkit/fwimage"
)

// A segment is code, with the address at which it runs.
type segment struct {
	address uint32
	data    []byte
}

// The parameter of a code section.
const (
	sectionIsPacked    = 1 << 31
	sectionAddressMask = 0xffffff
)

// A boot block starts with its address and its length.
const bootBlockHeaderSize = 8

// codeOf returns a memory with the code of an image that has this build's digest. It must not be written.
func (b *Build) codeOf(image *fwimage.Image) (*memory, error) {
	b.unpackOnce.Do(func() {
		b.code, b.codeErr = b.loadCode(image)
	})
	return b.code, b.codeErr
}

// loadCode unpacks the sections side by side, because that is the slowest part of a run.
func (b *Build) loadCode(image *fwimage.Image) (*memory, error) {
	sections := slices.DeleteFunc(image.Sections(), func(section fwimage.Section) bool {
		return slices.Contains(b.unusedCode, section.Param&sectionAddressMask)
	})
	segments := make([]segment, len(sections))
	var group errgroup.Group
	for i, section := range sections {
		group.Go(func() (err error) {
			segments[i], err = segmentOf(section)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	code := new(memory)
	for _, segment := range segments {
		code.writeBytes(segment.address, segment.data)
	}
	return code, nil
}

// segmentOf returns an empty segment for a section that holds no code.
func segmentOf(section fwimage.Section) (segment, error) {
	address := section.Param & sectionAddressMask
	switch {
	case section.Type == fwimage.SectionBoot:
		address = binary.BigEndian.Uint32(section.Payload)
		return segment{address, section.Payload[bootBlockHeaderSize:]}, nil
	case section.Type != fwimage.SectionDDR:
		return segment{}, nil
	case section.Param&sectionIsPacked == 0:
		return segment{address, section.Payload}, nil
	}
	data, err := unpack(section.Payload)
	if err != nil {
		return segment{}, fmt.Errorf("the code for %#x cannot be unpacked: %w", address, err)
	}
	return segment{address, data}, nil
}

// unpack decodes an LZMA stream. The firmware's header is shorter than the
// standard one that the library reads: a byte of properties, three bytes that
// we do not need, and the unpacked size.
func unpack(packed []byte) ([]byte, error) {
	const sizeAt, streamAt = 4, 8
	properties := packed[0]
	size := binary.LittleEndian.Uint32(packed[sizeAt:])

	header := []byte{properties}
	header = binary.LittleEndian.AppendUint32(header, size) // as the size of the dictionary
	header = binary.LittleEndian.AppendUint64(header, uint64(size))
	reader, err := lzma.NewReader(bytes.NewReader(append(header, packed[streamAt:]...)))
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(reader, data)
	return data, err
}

// firstSectionOffset returns the offset of what follows the boot blocks.
func firstSectionOffset(image *fwimage.Image) uint32 {
	for _, section := range image.Sections() {
		if section.Type != fwimage.SectionBoot {
			return uint32(section.Offset)
		}
	}
	return 0
}
