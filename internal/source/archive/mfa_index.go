package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"fwkit/fwimage"
)

// boardRecord starts an entry of the map of boards. The metadata and the references follow it.
type boardRecord struct {
	PSID         [32]byte
	References   uint8
	_            uint8
	MetadataSize uint16
}

// referenceRecord points from a board to an entry of the table of contents.
type referenceRecord struct {
	ContentOffset uint32
	ImageType     uint16
	_             uint8
	Group         uint8
	Selector      [32]byte
}

// contentRecord is an entry of the table of contents.
type contentRecord struct {
	OffsetLow     uint32
	Size          uint32
	Kind          uint16
	_             uint8
	VersionFields uint8
	Version       [4]uint16
	OffsetHigh    uint16
	_             uint16
}

const (
	// firmwareType is the value of ImageType and of Kind for firmware, as against an expansion ROM.
	firmwareType = 1
	// connectX3Major is the first number of every ConnectX-2 and ConnectX-3 version.
	connectX3Major = 2
)

func indexCutShort() error { return damaged(errors.New("its index is cut short")) }

// parseBoards returns a member for each entry of the map of boards.
func parseBoards(boards, contents []byte) ([]Member, error) {
	var members []Member
	for reader := bytes.NewBuffer(boards); reader.Len() > 0; {
		if len(members) == maxImages {
			return nil, tooManyImages()
		}
		member, err := parseBoard(reader, contents)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	return members, nil
}

func parseBoard(boards *bytes.Buffer, contents []byte) (Member, error) {
	var board boardRecord
	err := binary.Read(boards, binary.BigEndian, &board)
	if err != nil || boards.Len() < int(board.MetadataSize) {
		return Member{}, indexCutShort()
	}
	metadata := parseMetadata(boards.Next(int(board.MetadataSize)))
	references := make([]referenceRecord, board.References)
	if err := binary.Read(boards, binary.BigEndian, references); err != nil {
		return Member{}, indexCutShort()
	}
	psid, _, _ := bytes.Cut(board.PSID[:], []byte{0})
	member := Member{PSID: string(psid), Part: metadata["PN"], Description: metadata["DESCRIPTION"], inMFA: true}
	for _, reference := range firmwareReferences(references) {
		start := min(int64(reference.ContentOffset), int64(len(contents)))
		var content contentRecord
		if _, err := binary.Decode(contents[start:], binary.BigEndian, &content); err != nil {
			return Member{}, indexCutShort()
		}
		member.addContent(content)
	}
	return member, nil
}

// firmwareReferences returns the references that make up a board's image. Of neighbours in one group only
// the first counts. As in the vendor's reader, that holds even if the first has no data.
func firmwareReferences(all []referenceRecord) []referenceRecord {
	firmware := slices.DeleteFunc(all, func(r referenceRecord) bool {
		return r.ImageType != firmwareType || r.Selector[0] != 0
	})
	return slices.CompactFunc(firmware, func(a, b referenceRecord) bool { return a.Group == b.Group })
}

func (m *Member) addContent(content contentRecord) {
	if content.Size > 0 {
		offset := int64(content.OffsetHigh)<<32 | int64(content.OffsetLow)
		m.extents = append(m.extents, extent{offset, int64(content.Size)})
		m.Size += int64(content.Size)
	}
	if content.Kind == firmwareType && content.VersionFields >= 3 && m.Firmware == "" {
		fields := content.Version
		version := fwimage.Version{Major: int(fields[0]), Minor: int(fields[1]), Subminor: int(fields[2])}
		m.Firmware = version.String()
		m.Foreign = version.Major != connectX3Major
	}
}

// parseMetadata reads keys and values that each end with a NUL.
func parseMetadata(data []byte) map[string]string {
	const headerSize, kindPairs = 4, 1
	pairs := map[string]string{}
	if len(data) < headerSize || data[0] != kindPairs {
		return pairs
	}
	count := int(binary.BigEndian.Uint16(data[2:]))
	texts := bytes.SplitN(data[headerSize:], []byte{0}, 2*count+1)
	for ; len(texts) >= 2; texts = texts[2:] {
		pairs[string(texts[0])] = string(texts[1])
	}
	return pairs
}
