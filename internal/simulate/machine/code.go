package machine

import (
	"bytes"
	"encoding/binary"
	"errors"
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

// A boot block starts with its address and its length. Packed code starts with a byte of properties,
// three bytes that we do not need, and the unpacked size.
const (
	headerSize     = 8
	unpackedSizeAt = 4
)

// mostSegments is about twice what a real image has.
const mostSegments = 32

// segmentsOf returns one segment for each section with code. It unpacks them side by side, to save time.
func (b *Build) segmentsOf(image *fwimage.Image) ([]segment, error) {
	sections := slices.DeleteFunc(image.Sections(), func(section fwimage.Section) bool {
		return section.Type != fwimage.SectionBoot && section.Type != fwimage.SectionDDR
	})
	if err := checkFit(sections); err != nil {
		return nil, err
	}
	segments := make([]segment, len(sections))
	var group errgroup.Group
	for i, section := range sections {
		if !slices.Contains(b.unusedCode, section.Param&sectionAddressMask) {
			group.Go(func() (err error) {
				segments[i], err = segmentOf(section)
				return err
			})
		}
	}
	return segments, group.Wait()
}

var errCodeDoesNotFit = errors.New("its code does not fit the memory of this chip")

// checkFit goes by the headers, so that nothing large is unpacked.
func checkFit(sections []fwimage.Section) error {
	var total uint64
	for _, section := range sections {
		address, size := extentOf(section)
		total += size
		if len(sections) > mostSegments || total > memorySize || uint64(address)+size > memorySize {
			return errCodeDoesNotFit
		}
	}
	return nil
}

func isPacked(section fwimage.Section) bool {
	return section.Type == fwimage.SectionDDR && section.Param&sectionIsPacked != 0 && len(section.Payload) >= headerSize
}

// extentOf returns where the code of a section runs, and its size once it is unpacked.
func extentOf(section fwimage.Section) (address uint32, size uint64) {
	switch {
	case isPacked(section):
		return section.Param & sectionAddressMask, uint64(binary.LittleEndian.Uint32(section.Payload[unpackedSizeAt:]))
	case section.Type == fwimage.SectionBoot && len(section.Payload) >= headerSize:
		return binary.BigEndian.Uint32(section.Payload), uint64(len(section.Payload) - headerSize)
	}
	return section.Param & sectionAddressMask, uint64(len(section.Payload))
}

func segmentOf(section fwimage.Section) (segment, error) {
	address, size := extentOf(section)
	if !isPacked(section) {
		return segment{address, section.Payload[len(section.Payload)-int(size):]}, nil
	}
	data, err := unpack(section.Payload, uint32(size))
	if err != nil {
		return segment{}, fmt.Errorf("its code for %#x cannot be unpacked: %w", address, err)
	}
	return segment{address, data}, nil
}

// unpack decodes an LZMA stream. The firmware's header is shorter than the standard one that the library reads.
func unpack(packed []byte, size uint32) ([]byte, error) {
	header := []byte{packed[0]}
	header = binary.LittleEndian.AppendUint32(header, size) // as the size of the dictionary
	header = binary.LittleEndian.AppendUint64(header, uint64(size))
	reader, err := lzma.NewReader(bytes.NewReader(append(header, packed[headerSize:]...)))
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
