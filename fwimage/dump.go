package fwimage

import (
	"fmt"
	"math/bits"
	"slices"
)

// Dump says where in a raw flash dump an image stood.
type Dump struct {
	// Flat says that the image is not striped, so it has the flash to itself.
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
	starts := findMagic(data, 0)
	if len(starts) == 0 || len(data) < starts[0]+HeaderSize {
		// A burn retires the old image by clearing the first word of its magic.
		hasRetired := len(findMagic(data, wordSize)) > len(starts)
		if hasRetired && isFlashSized(data) {
			return nil, nil, formatError(0,
				"this flash dump has only an image that a later burn replaced, and no current one; use a backup")
		}
		return nil, nil, flatErr
	}

	start := starts[0]
	chunk := chunkSize(data[start:])
	if start != 0 && start != chunk {
		return nil, nil, fmt.Errorf("%w: it has the magic at %#x, where no ConnectX-3 image starts", ErrForeign, start)
	}
	if chunk != 0 && len(data) > chunk {
		striped, err := Parse(unstripe(data, start, chunk))
		if err != nil && start != 0 {
			return nil, nil, err
		}
		if err == nil && (flatErr != nil || readsBetterStriped(data, striped, flat)) {
			bothLive := len(starts) > 1 && starts[1] == chunk
			return striped.trimmed(), &Dump{Slot: start / chunk, Offset: start, Second: bothLive}, nil
		}
	}
	// On a real flash a failsafe image is striped. If one is flat, only padding may follow it.
	if flatErr == nil && isFlashSized(data) && (chunk == 0 || isErased(data[flat.Size():])) {
		return flat.trimmed(), &Dump{Flat: true}, nil
	}
	if len(data) > MaxSize {
		flat, flatErr = Parse(data)
	}
	return flat, nil, flatErr
}

func readsBetterStriped(data []byte, striped, flat *Image) bool {
	if len(striped.fatalProblems()) < len(flat.fatalProblems()) {
		return true
	}
	// An image within one chunk reads the same both ways, so the size of the file decides.
	return flat.Size() <= striped.ChunkSize() && isFlashSized(data)
}

// LiveStarts returns the addresses at which the start of a flash holds an image that no burn has
// retired. A card has one.
func LiveStarts(flash []byte) []int { return findMagic(flash, 0) }

// findMagic returns the offsets that hold the magic, among those at which mstflint looks for an image.
// It does not compare the first few bytes, as many as ignored says.
func findMagic(data []byte, ignored int) []int {
	var starts []int
	for at := 0; at+len(magic) <= len(data); at = max(2*at, smallestChunk) {
		if string(data[at+ignored:at+len(magic)]) == magic[ignored:] {
			starts = append(starts, at)
		}
	}
	return starts
}

// isFlashSized reports a length that is a power of two, from 1 MiB up.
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

// trimmed drops the rest of the flash. It keeps the sections that a broken chain does not reach.
func (im *Image) trimmed() *Image {
	end := im.Size()
	if im.endsEarly() {
		end = len(im.data)
		if stated := im.statedSize(); stated > im.Size() {
			end = min(stated, end)
		}
	}
	return newImage(slices.Clip(im.data[:end]), im.sections)
}
