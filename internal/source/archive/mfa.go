package archive

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
)

// An MFA has a header, three sections and a CRC. The sections are a map of boards, a table of contents,
// and the data that the table points into. Numbers are big-endian.
const (
	mfaHeaderSize        = 16
	mfaSectionHeaderSize = 8

	boardsSection   = 1
	contentsSection = 2
	dataSection     = 3
)

// maxCheckedListing is the size up to which listing an MFA checks its CRC. Extracting always checks it.
const maxCheckedListing = 64 << 20

// extent is a range of the expanded data.
type extent struct{ offset, size int64 }

func (e extent) end() int64 { return e.offset + e.size }

// mfaReader reads an MFA once, from its start to its end.
type mfaReader struct {
	// stream adds all that is read to crc.
	stream io.Reader
	crc    hash.Hash32
	// body is what is left of the current section.
	body       io.LimitedReader
	compressed bool
	// bodyEnd is the offset in the file behind the current section.
	bodyEnd int64
	size    int64
}

func newMFAReader(archive file) (*mfaReader, error) {
	r := &mfaReader{crc: crc32.NewIEEE(), bodyEnd: mfaHeaderSize, size: archive.size}
	r.stream = io.TeeReader(archive.stream, r.crc)
	var header [mfaHeaderSize]byte
	if _, err := io.ReadFull(r.stream, header[:]); err != nil {
		return nil, damaged(err)
	}
	if major := binary.BigEndian.Uint16(header[4:]); major != 0 {
		return nil, unsupportedError(fmt.Sprintf("it is an MFA archive of version %d, which fwkit cannot read", major))
	}
	return r, nil
}

// nextSection skips the rest of the current section, and reads the header of the next.
func (r *mfaReader) nextSection(number byte) error {
	const compressedFlag = 1
	if _, err := io.Copy(io.Discard, &r.body); err != nil {
		return damaged(err)
	}
	var header [mfaSectionHeaderSize]byte
	if _, err := io.ReadFull(r.stream, header[:]); err != nil {
		return damaged(err)
	}
	r.compressed = header[3]&compressedFlag != 0
	r.body = io.LimitedReader{R: r.stream, N: int64(binary.BigEndian.Uint32(header[4:]))}
	r.bodyEnd += mfaSectionHeaderSize + r.body.N
	isCut := r.size != unknownSize && r.bodyEnd+crc32.Size > r.size
	if header[0] != number || isCut {
		return damaged(fmt.Errorf("section %d is missing or incomplete", number))
	}
	return nil
}

// expanded returns the content of the current section.
func (r *mfaReader) expanded() (io.Reader, error) {
	if r.compressed {
		return newXZReader(&r.body)
	}
	return &r.body, nil
}

// readIndex returns the whole of the next section.
func (r *mfaReader) readIndex(number byte) ([]byte, error) {
	if err := r.nextSection(number); err != nil {
		return nil, err
	}
	content, err := r.expanded()
	if err != nil {
		return nil, err
	}
	index, err := io.ReadAll(io.LimitReader(content, maxMFAIndex+1))
	if len(index) > maxMFAIndex {
		return nil, pastLimit("has an index past", maxMFAIndex>>20, "MiB")
	}
	return index, damaged(err)
}

// checkCRC reads the rest of the file, without decompressing it.
func (r *mfaReader) checkCRC() error {
	if _, err := io.Copy(io.Discard, &r.body); err != nil {
		return damaged(err)
	}
	if r.size != unknownSize {
		// The CRC is the file's last word, even if something stands between the data and it.
		if _, err := io.CopyN(io.Discard, r.stream, r.size-r.bodyEnd-crc32.Size); err != nil {
			return damaged(err)
		}
	}
	computed := r.crc.Sum32()
	var stored uint32
	if err := binary.Read(r.stream, binary.BigEndian, &stored); err != nil {
		return damaged(err)
	}
	if stored != computed {
		return damaged(errors.New("its CRC is wrong"))
	}
	return nil
}

// listMFA reads the two small sections at the start, so a large MFA is listed as quickly as a small one.
func listMFA(archive file) ([]Member, error) {
	reader, err := newMFAReader(archive)
	if err != nil {
		return nil, err
	}
	boards, err := reader.readIndex(boardsSection)
	if err != nil {
		return nil, err
	}
	contents, err := reader.readIndex(contentsSection)
	if err != nil {
		return nil, err
	}
	if err := reader.nextSection(dataSection); err != nil {
		return nil, err
	}
	if archive.size <= maxCheckedListing {
		if err := reader.checkCRC(); err != nil {
			return nil, err
		}
	}
	return parseBoards(boards, contents)
}
