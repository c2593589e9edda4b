package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz"
)

// body is one section of an MFA.
type body struct {
	stored     []byte
	compressed bool
}

func (b body) open() (io.Reader, error) {
	if !b.compressed {
		return bytes.NewReader(b.stored), nil
	}
	if wantsHugeDictionary(b.stored) {
		return nil, errors.New("the archive needs an xz dictionary past the limit of 64 MiB")
	}
	reader, err := xz.NewReader(bytes.NewReader(b.stored))
	if err != nil {
		return nil, damaged(err)
	}
	return reader, nil
}

func (b body) readAll(limit int64) ([]byte, error) {
	reader, err := b.open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if err != nil {
		return nil, damaged(err)
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("the archive's index expands past the limit of %d MiB", limit>>20)
	}
	return data, nil
}

// wantsHugeDictionary looks at every block header, because the decoder allocates
// whatever one asks for, up to 4 GiB, and has no setting against that.
func wantsHugeDictionary(stream []byte) bool {
	const lzma2, largestCode, sizeFlags = "\x21\x01", 28, 0xc0 // 28 is the 64 MiB of xz -9
	for at := 0; at+4 <= len(stream); at += 4 {
		size, flags := 4*int(stream[at]), stream[at+1]
		if flags&^sizeFlags != 0 || size == 0 || at+size+crc32.Size > len(stream) {
			continue
		}
		filter := stream[at+2 : at+size]
		for range bits.OnesCount8(flags) {
			_, n := binary.Uvarint(filter)
			filter = filter[max(n, 0):]
		}
		if len(filter) > len(lzma2) && string(filter[:2]) == lzma2 && filter[2] > largestCode &&
			crc32.ChecksumIEEE(stream[at:at+size]) == binary.LittleEndian.Uint32(stream[at+size:]) {
			return true
		}
	}
	return false
}
