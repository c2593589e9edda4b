package fwimage

import (
	"bytes"
	"fmt"
	"math/bits"
)

// Dump says where in a raw flash dump an image stood.
type Dump struct {
	// Flat says that the image is not striped, and so shares the flash with none.
	Flat   bool
	Slot   int // 0 or 1
	Offset int
	// Second says that the other slot starts with the magic too.
	Second bool
}

// ParseFile is Parse for a file that may also be a raw flash dump, from a chip
// programmer or `mstflint rb`. From a dump it returns the live image alone, as
// `mstflint ri` would; for a plain image the Dump is nil.
func ParseFile(data []byte) (*Image, *Dump, error) {
	flat, flatErr := Parse(data[:min(len(data), MaxSize)])
	if flatErr == nil && flat.Size() == len(data) {
		return flat, nil, nil
	}
	starts := findAtStarts(data, 0)
	if len(starts) == 0 || len(data) < starts[0]+HeaderSize {
		if len(findAtStarts(data, 4)) > len(starts) && isFlashSized(data) {
			flatErr = &FormatError{0, "this flash dump has only an image that a later burn retired, and no live one; use a backup"}
		}
		return nil, nil, flatErr
	}
	start, chunk := starts[0], chunkSize(data[starts[0]:])
	if start != 0 && start != chunk {
		return nil, nil, fmt.Errorf("%w: it has the magic at %#x, where no ConnectX-3 image starts", ErrForeign, start)
	}
	if start != 0 || (chunk != 0 && len(data) > chunk) {
		striped, err := Parse(unstripe(data, start, chunk))
		if err != nil && start != 0 {
			return nil, nil, err
		}
		// An image within one chunk reads the same both ways.
		if err == nil && (flatErr != nil || faults(striped) < faults(flat) || (flat.Size() <= chunk && isFlashSized(data))) {
			return striped.trimmed(), &Dump{Slot: min(start, 1), Offset: start, Second: len(starts) > 1 && starts[1] == chunk}, nil
		}
	}
	// The flash has a failsafe image striped, so a flat one is at most padded.
	if flatErr == nil && isFlashSized(data) && (chunk == 0 || bytes.Count(data[flat.Size():], []byte{0xff}) == len(data)-flat.Size()) {
		return flat.trimmed(), &Dump{Flat: true}, nil
	}
	if len(data) > MaxSize {
		flat, flatErr = Parse(data)
	}
	return flat, nil, flatErr
}

// findAtStarts lists the places at which mstflint looks for an image and that
// hold the magic, but for its first bytes.
func findAtStarts(data []byte, ignored int) (starts []int) {
	for at := 0; at+len(magic) <= len(data); at = max(2*at, 0x10000) {
		if string(data[at+ignored:at+len(magic)]) == magic[ignored:] {
			starts = append(starts, at)
		}
	}
	return starts
}

func isFlashSized(data []byte) bool {
	return len(data) >= 1<<20 && bits.OnesCount(uint(len(data))) == 1
}

// unstripe joins every second chunk, up to the largest flash slot.
func unstripe(data []byte, start, chunk int) []byte {
	const largestSlot = 16 << 20
	logical := make([]byte, 0, min(len(data)/2+chunk, largestSlot))
	for at := start; at < len(data) && len(logical) < largestSlot; at += 2 * chunk {
		logical = append(logical, data[at:min(at+chunk, len(data))]...)
	}
	return logical
}

func faults(im *Image) (n int) {
	for _, problem := range im.problems() {
		if problem.Fatal() {
			n++
		}
	}
	return n
}

func (im *Image) trimmed() *Image { return newImage(im.data[:im.Size():im.Size()], im.sections) }
