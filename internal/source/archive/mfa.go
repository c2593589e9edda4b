package archive

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"fwkit/fwimage"
)

// An MFA has a map of boards, a table of contents, and the data that it points into.

const (
	maxIndexSize = 8 << 20
	maxDataSize  = 2 << 30
	// maxHeld bounds the data that one Extract keeps.
	maxHeld = 64 << 20
)

var be = binary.BigEndian

// extent is a range of the expanded data.
type extent struct{ offset, size int64 }

type mfa struct {
	data    body
	extents [][]extent // by member
}

func openMFA(file []byte) (*Archive, error) {
	bodies, err := mfaBodies(file)
	if err != nil {
		return nil, err
	}
	boards, err := bodies[0].readAll(maxIndexSize)
	if err != nil {
		return nil, err
	}
	contents, err := bodies[1].readAll(maxIndexSize)
	if err != nil {
		return nil, err
	}
	m := &mfa{data: bodies[2]}
	a := &Archive{Members: []Member{}, Extract: m.extract}
	for len(boards) > 0 {
		if len(a.Members) == maxMembers {
			return nil, errTooMany
		}
		var member Member
		if member, boards, err = m.readBoard(boards, contents); err != nil {
			return nil, err
		}
		a.Members = append(a.Members, member)
	}
	return a, nil
}

func mfaBodies(file []byte) (bodies [3]body, err error) {
	const header, sectionHeader, compressed = 16, 8, 1
	end := len(file) - crc32.Size
	if end < header || crc32.ChecksumIEEE(file[:end]) != be.Uint32(file[end:]) {
		return bodies, damaged(errors.New("wrong CRC"))
	}
	if version := be.Uint32(file[4:]); version>>16 != 0 {
		return bodies, fmt.Errorf("it is an MFA archive of version %#x, which fwkit cannot read", version)
	}
	rest := file[header:end]
	for i := range bodies {
		if len(rest) < sectionHeader || int(rest[0]) != i+1 || int64(be.Uint32(rest[4:])) > int64(len(rest)-sectionHeader) {
			return bodies, damaged(fmt.Errorf("section %d is missing", i+1))
		}
		stop := sectionHeader + int(be.Uint32(rest[4:]))
		bodies[i], rest = body{rest[sectionHeader:stop], rest[3]&compressed != 0}, rest[stop:]
	}
	return bodies, nil
}

var errIndex = damaged(errors.New("its index is cut short"))

// readBoard reads one entry of the map, and returns the entries after it.
func (m *mfa) readBoard(boards, contents []byte) (member Member, rest []byte, err error) {
	const head, referenceSize, firmware = 36, 40, 1
	if len(boards) < head {
		return member, nil, errIndex
	}
	referencesAt := head + int(be.Uint16(boards[34:]))
	end := referencesAt + referenceSize*int(boards[32])
	if len(boards) < end {
		return member, nil, errIndex
	}
	psid, _, _ := strings.Cut(string(boards[:32]), "\x00")
	pairs := metadata(boards[head:referencesAt])
	member = Member{PSID: psid, Part: pairs["PN"], Description: pairs["DESCRIPTION"], index: len(m.extents)}
	var extents []extent
	group := -1
	for reference := range slices.Chunk(boards[referencesAt:end], referenceSize) {
		if be.Uint16(reference[4:]) != firmware || reference[8] != 0 || int(reference[7]) == group {
			continue
		}
		piece, err := readContent(&member, contents[min(int64(be.Uint32(reference)), int64(len(contents))):])
		if err != nil {
			return member, nil, err
		}
		if piece.size > 0 {
			extents, group = append(extents, piece), int(reference[7])
		}
	}
	m.extents = append(m.extents, extents)
	return member, boards[end:], nil
}

// readContent adds one entry of the table of contents to a member.
func readContent(member *Member, entry []byte) (extent, error) {
	const entrySize, firmware, connectX3Major = 24, 1, 2
	if len(entry) < entrySize {
		return extent{}, errIndex
	}
	piece := extent{int64(be.Uint16(entry[20:]))<<32 | int64(be.Uint32(entry)), int64(be.Uint32(entry[4:]))}
	if piece.offset+piece.size > maxDataSize || int64(member.Size)+piece.size > maxImageSize {
		return piece, fmt.Errorf("the archive expands past the limits of %d MiB in all and %d MiB an image", maxDataSize>>20, maxImageSize>>20)
	}
	member.Size += int(piece.size)
	if be.Uint16(entry[8:]) == firmware && entry[11] >= 3 && member.Firmware == "" {
		version := fwimage.Version{Major: int(be.Uint16(entry[12:])), Minor: int(be.Uint16(entry[14:])), Subminor: int(be.Uint16(entry[16:]))}
		member.Firmware, member.Foreign = version.String(), version.Major != connectX3Major
	}
	return piece, nil
}

func metadata(data []byte) map[string]string {
	const head, kindPairs = 4, 1
	pairs := map[string]string{}
	if len(data) < head || data[0] != kindPairs {
		return pairs
	}
	for texts := bytes.SplitN(data[head:], []byte{0}, 2*int(be.Uint16(data[2:]))+1); len(texts) >= 2; texts = texts[2:] {
		pairs[string(texts[0])] = string(texts[1])
	}
	return pairs
}

// extract reads each extent once, though boards share most of them.
func (m *mfa) extract(wanted []Member, visit Visitor) error {
	var needed []extent
	for _, member := range wanted {
		needed = append(needed, m.extents[member.index]...)
	}
	held, err := m.read(needed)
	for i := 0; err == nil && i < len(wanted); i++ {
		var pieces [][]byte
		for _, piece := range m.extents[wanted[i].index] {
			pieces = append(pieces, held[piece])
		}
		if len(pieces) != 1 {
			pieces = [][]byte{slices.Concat(pieces...)}
		}
		err = visit(wanted[i], pieces[0])
	}
	return err
}

// read streams the data, and keeps the runs that the extents cover.
func (m *mfa) read(needed []extent) (map[extent][]byte, error) {
	slices.SortFunc(needed, func(a, b extent) int { return cmp.Compare(a.offset, b.offset) })
	runs, total := merge(needed)
	if total > maxHeld {
		return nil, fmt.Errorf("those images have more than the limit of %d MiB together; pick one with --psid", maxHeld>>20)
	}
	stream, err := m.data.open()
	if err != nil {
		return nil, err
	}
	held, position := map[extent][]byte{}, int64(0)
	for _, run := range runs {
		data := make([]byte, run.size)
		_, skipErr := io.CopyN(io.Discard, stream, run.offset-position)
		if _, err := io.ReadFull(stream, data); skipErr != nil || err != nil {
			return nil, damaged(cmp.Or(skipErr, err))
		}
		for position = run.offset + run.size; len(needed) > 0 && needed[0].offset < position; needed = needed[1:] {
			held[needed[0]] = slices.Clip(data[needed[0].offset-run.offset:][:needed[0].size])
		}
	}
	return held, nil
}

// merge joins sorted extents that overlap.
func merge(sorted []extent) (runs []extent, total int64) {
	for _, piece := range sorted {
		if last := len(runs) - 1; last >= 0 && piece.offset < runs[last].offset+runs[last].size {
			runs[last].size = max(runs[last].size, piece.offset+piece.size-runs[last].offset)
		} else {
			runs = append(runs, piece)
		}
	}
	for _, run := range runs {
		total += run.size
	}
	return runs, total
}
