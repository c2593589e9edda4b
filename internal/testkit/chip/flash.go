package chip

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"fwkit/fwimage"
)

// FlashSize is the size of the flash in bytes.
const FlashSize = 2 << 20

const (
	smallestChunk = 64 << 10
	imageMagic    = "MTFW\x8c\xdf\xd0\x00\xde\xad\x92\x70\x41\x54\xbe\xef"
)

func erased(size int) []byte { return bytes.Repeat([]byte{0xff}, size) }

func wordAt(data []byte, at int) uint32 { return binary.BigEndian.Uint32(data[at:]) }

// Flash returns the raw flash, as a chip programmer reads it.
func (c Chip) Flash() []byte { return c.read("flash") }

// WriteFlash puts bytes at a physical address, as a chip programmer does.
func (c Chip) WriteFlash(at int, data []byte) {
	// The file must keep its size, because a running tool has it mapped.
	file, err := os.OpenFile(c.path("flash"), os.O_WRONLY, 0)
	must(err)
	_, err = file.WriteAt(data, int64(at))
	must(errors.Join(err, file.Close()))
}

// SetImage erases all but the stored settings, and lays image in the first slot. With nil it only
// erases. The old firmware runs on until PowerCycle.
func (c Chip) SetImage(image []byte) {
	old := c.Flash()
	flash := erased(len(old))
	if end := settingsEnd(old); end != 0 {
		copy(flash[end-settingsSize:], old[end-settingsSize:end])
	}
	chunk := chunkOf(image)
	for at, b := range image {
		flash[physical(at, chunk)] = b
	}
	c.WriteFlash(0, flash)
}

// chunkOf returns the size of the chunks in which a failsafe image lies on the flash, or 0 for another image.
func chunkOf(image []byte) int {
	const wordOffset, isFailsafe, sizeBits = 0x28, 8, 7
	if len(image) < wordOffset+4 || wordAt(image, wordOffset)&isFailsafe == 0 {
		return 0
	}
	return smallestChunk << (wordAt(image, wordOffset) & sizeBits)
}

// physical returns how far from an image's start one of its bytes lies. Two slots take the chunks in turn.
func physical(at, chunk int) int {
	if chunk == 0 {
		return at
	}
	return at/chunk*2*chunk + at%chunk
}

// liveStart returns the address of the first image that has its magic.
func liveStart(flash []byte) (at int, found bool) {
	for at := 0; at < len(flash); at = max(2*at, smallestChunk) {
		if bytes.HasPrefix(flash[at:], []byte(imageMagic)) {
			return at, true
		}
	}
	return 0, false
}

// Physical returns the flash address of a byte of the live image.
func (c Chip) Physical(offset int) int {
	flash := c.Flash()
	start, _ := liveStart(flash)
	return start + physical(offset, chunkOf(flash[start:]))
}

// Image returns the live image, which is the one that the chip would try to boot, or nil. No CRC is checked.
func (c Chip) Image() *fwimage.Image {
	flash := c.Flash()
	start, found := liveStart(flash)
	if !found {
		return nil
	}
	slot := flash[start:]
	if chunk := chunkOf(slot); chunk != 0 {
		slot = nil
		for at := start; at+chunk <= len(flash); at += 2 * chunk {
			slot = append(slot, flash[at:at+chunk]...)
		}
	}
	withRest, err := fwimage.Parse(slot)
	if err != nil {
		return nil
	}
	image, err := fwimage.Parse(slot[:withRest.Size()])
	if err != nil {
		return nil
	}
	return image
}
