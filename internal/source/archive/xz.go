package archive

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz"
)

const (
	// maxXZDictionary is what xz -9 uses, and maxXZDictionaryCode is how a block header writes that size.
	maxXZDictionary     = 64 << 20
	maxXZDictionaryCode = 28
	// A block header starts at a multiple of 4, and its first byte gives its size in such words.
	xzAlignment      = 4
	maxXZBlockHeader = 256 * xzAlignment
)

func newXZReader(compressed io.Reader) (io.Reader, error) {
	guard := &dictionaryGuard{input: bufio.NewReaderSize(compressed, streamBuffer+maxXZBlockHeader)}
	reader, err := xz.NewReader(guard)
	if err != nil {
		return nil, damaged(err)
	}
	return reader, nil
}

// dictionaryGuard looks for block headers ahead of the decoder. The decoder allocates whatever dictionary
// a header asks for, up to 4 GiB, and has no setting against that.
type dictionaryGuard struct {
	input *bufio.Reader
	// checked counts the bytes at the front of input that the decoder may have.
	checked int
}

func (g *dictionaryGuard) Read(p []byte) (int, error) {
	if g.checked == 0 {
		if err := g.checkAhead(); err != nil {
			return 0, err
		}
	}
	n, err := g.input.Read(p[:min(len(p), g.checked)])
	g.checked -= n
	return n, err
}

func (g *dictionaryGuard) checkAhead() error {
	ahead, err := g.input.Peek(streamBuffer + maxXZBlockHeader)
	if len(ahead) == 0 {
		return err
	}
	size := min(len(ahead), streamBuffer)
	for at := 0; at < size; at += xzAlignment {
		if asksForHugeDictionary(ahead[at:]) {
			return pastLimit("needs an xz dictionary past", maxXZDictionary>>20, "MiB")
		}
	}
	g.checked = size
	return nil
}

// asksForHugeDictionary reports data that starts with a valid block header whose dictionary is past the limit.
func asksForHugeDictionary(data []byte) bool {
	const lzma2Filter = "\x21\x01"
	const sizeFlags = 0xc0 // Each of these flags announces one number in front of the filter.
	size := xzAlignment * int(data[0])
	if size == 0 || len(data) < size+crc32.Size || data[1]&^sizeFlags != 0 {
		return false
	}
	filter := data[2:size]
	for range bits.OnesCount8(data[1]) {
		_, numberSize := binary.Uvarint(filter)
		filter = filter[max(numberSize, 0):]
	}
	if len(filter) <= len(lzma2Filter) || !startsWith(filter, lzma2Filter) {
		return false
	}
	isHuge := filter[len(lzma2Filter)] > maxXZDictionaryCode
	return isHuge && crc32.ChecksumIEEE(data[:size]) == binary.LittleEndian.Uint32(data[size:])
}
