package fieldmap

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"fwkit/fwimage"
)

// BuildOf names an image's build: images with the same code, and the same
// addresses and masks in their tables, have the same name.
func BuildOf(image *fwimage.Image) string {
	return digestWithShape([]byte(image.CodeDigest()), image.Tables())
}

// fingerprintOf names a build as BuildOf does, but from a CRC-32 of each code section.
// Every command needs it for every image, and SHA-256 over all the code would take
// longer than the rest of `verify`.
func fingerprintOf(image *fwimage.Image, tables []fwimage.Table) string {
	var code []byte
	for _, section := range image.Sections() {
		if !section.Type.IsCode() {
			continue
		}
		size := uint32(len(section.Payload))
		sum := crc32.ChecksumIEEE(section.Payload)
		for _, word := range []uint32{uint32(section.Type), section.Param, size, sum} {
			code = binary.BigEndian.AppendUint32(code, word)
		}
	}
	return digestWithShape(code, tables)
}

// digestWithShape hashes a description of the code with the tables' addresses and masks.
func digestWithShape(code []byte, tables []fwimage.Table) string {
	shape := code
	for _, table := range tables {
		shape = slices.Grow(shape, 4+8*len(table))
		shape = binary.BigEndian.AppendUint32(shape, uint32(len(table)))
		for _, word := range table {
			shape = binary.BigEndian.AppendUint32(shape, word.Address)
			shape = binary.BigEndian.AppendUint32(shape, word.Mask)
		}
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(shape))
}

// origin says which build a view's image is of.
type origin struct {
	chip        fwimage.Chip
	fingerprint string
	build       func() string // slow, and needed only for a learnt map
}

func originOf(image *fwimage.Image, tables []fwimage.Table) origin {
	return origin{
		chip:        image.Info().Chip(),
		fingerprint: fingerprintOf(image, tables),
		build:       sync.OnceValue(func() string { return BuildOf(image) }),
	}
}

// knows reports whether the map was made from this very build.
func (m *Map) knows(o origin) bool {
	if m.chip != o.chip {
		return false
	}
	return slices.Contains(m.fingerprints, o.fingerprint) || (m.build != "" && m.build == o.build())
}

// maySuit reports whether an image of a chip could confirm the map.
func (m *Map) maySuit(chip fwimage.Chip) bool {
	return m.chip == chip || (m.chip.Supported() && chip.Supported())
}
