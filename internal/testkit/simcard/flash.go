package simcard

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"os"

	"fwkit/fwimage"
)

const (
	flashSize  = 2 << 20
	eraseBlock = 64 << 10
	magic      = "MTFW\x8c\xdf\xd0\x00\xde\xad\x92\x70\x41\x54\xbe\xef"
)

// Flash returns the raw flash, as a chip programmer reads it.
func (c Card) Flash() []byte {
	flash, err := os.ReadFile(c.path("flash"))
	must(err)
	return flash
}

func (c Card) write(at int, data []byte) {
	file, err := os.OpenFile(c.path("flash"), os.O_WRONLY, 0)
	must(err)
	_, err = file.WriteAt(data, int64(at))
	must(errors.Join(err, file.Close()))
}

// physical returns where a byte of an image lies on the flash. A failsafe flash holds two
// slots in alternating chunks. A chunk size of 0 means an image that is not failsafe.
func physical(logical, chunk, slot int) int {
	if chunk == 0 {
		return logical
	}
	return (2*(logical/chunk)+slot)*chunk + logical%chunk
}

// imageStarts lists the places on the flash that hold an image's magic.
func imageStarts(flash []byte) []int {
	var starts []int
	for at := 0; at < len(flash); at = max(2*at, eraseBlock) {
		if bytes.HasPrefix(flash[at:], []byte(magic)) {
			starts = append(starts, at)
		}
	}
	return starts
}

// Boots returns the image that the card would boot, or nil. No CRC is checked.
func (c Card) Boots() *fwimage.Image {
	flash := c.Flash()
	starts := imageStarts(flash)
	if starts == nil {
		return nil
	}
	slot := slotAt(flash, starts[0])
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

// slotAt joins the chunks of the slot that begins at start.
func slotAt(flash []byte, start int) []byte {
	const failsafeBit, chunkBits = 8, 7
	word := binary.BigEndian.Uint32(flash[start+failsafeWordAt:])
	if word&failsafeBit == 0 {
		return flash
	}
	chunk := eraseBlock << (word & chunkBits)
	var slot []byte
	for at := start; at+chunk <= len(flash); at += 2 * chunk {
		slot = append(slot, flash[at:at+chunk]...)
	}
	return slot
}

// settingsArea is where a firmware keeps what mstconfig stores. Firmware that looks in
// another place does not find it.
type settingsArea struct {
	failsafe                 bool
	sectors, sectorSize, pad int
}

func settingsAreaOf(image *fwimage.Image) settingsArea {
	info := image.Info()
	return settingsArea{
		failsafe:   image.Failsafe(),
		sectors:    info.ConfigSectors,
		sectorSize: cmp.Or(info.ConfigSectorSize, eraseBlock),
		pad:        info.ConfigPad,
	}
}

// start returns the area's offset in a slot, which is also the largest size of an image.
func (a settingsArea) start() int {
	size := min(a.sectors*a.sectorSize, eraseBlock)
	pad := a.pad * a.sectorSize
	if a.failsafe {
		return flashSize/2 - size - pad
	}
	return flashSize - 2*size - pad
}

// erasedBy reports whether an image of this size reaches into the area's erase block.
func (a settingsArea) erasedBy(imageSize int) bool {
	return imageSize > a.start()/eraseBlock*eraseBlock
}
