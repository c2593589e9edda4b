package testimage

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"

	"fwkit/fwimage"
)

// Places in the header, and values of the format.
const (
	imageCRCAt    = 0x20
	failsafeAt    = 0x28
	infoPointerAt = 0x2c
	imageSizeAt   = 0x30
	guidPointerAt = 0x34

	failsafe512KiB    = 0xb
	sectionHeaderSize = 16
	endOfChain        = 0xff000000
	blankCRC          = 0xffff
)

// Build returns the image's bytes.
func (s Spec) Build() []byte {
	out := s.headerAndBootBlocks()
	put := func(at int, word uint32) { binary.BigEndian.PutUint32(out[at:], word) }
	sections := s.sections()
	for i, section := range sections {
		start := len(out)
		out = appendSection(out, section, i == len(sections)-1)
		crc := CRC(out[start:])
		payloadAt := uint32(start + sectionHeaderSize)
		switch section.Type {
		case fwimage.SectionGUID:
			put(guidPointerAt, payloadAt)
			if s.Identity.Blank {
				crc = blankCRC
			}
		case fwimage.SectionImageInfo:
			put(infoPointerAt, balanced(payloadAt))
		}
		out = append(out, words(crc)...)
	}
	if !s.NonFailsafe {
		put(failsafeAt, balanced(failsafe512KiB))
	}
	put(imageSizeAt, uint32(len(out)))
	if !s.Identity.Blank {
		put(imageCRCAt, CRC(out))
	}
	return out
}

func (s Spec) headerAndBootBlocks() []byte {
	magic := words(0x4d544657, 0x8cdfd000, 0xdead9270, 0x4154beef)
	header := slices.Concat(magic, words(s.HeaderWords[:]...), words(blankCRC, 4, 0, 0, 0, 0))
	boot := words(0x00100040, 4, 0, 0, 0, 0, 0)
	boot = append(boot, words(CRC(boot))...)
	if s.OneBootBlock {
		return slices.Concat(header, boot)
	}
	return slices.Concat(header, boot, boot)
}

// appendSection writes a section's header and padded payload, but not its CRC.
func appendSection(out []byte, section fwimage.Section, last bool) []byte {
	const crcSize = 4
	wordCount := (len(section.Payload) + 3) / 4
	payload := make([]byte, 4*wordCount)
	copy(payload, section.Payload)
	size := wordCount
	if section.Type == fwimage.SectionEMTService {
		size = len(section.Payload) // Only this type counts bytes.
	}
	next := uint32(len(out) + sectionHeaderSize + len(payload) + crcSize)
	if last {
		next = endOfChain
	}
	out = append(out, words(uint32(section.Type), uint32(size), section.Param, next)...)
	return append(out, payload...)
}

// sections puts the parts in the vendor's order.
func (s Spec) sections() []fwimage.Section {
	var sections []fwimage.Section
	add := func(kind fwimage.SectionType, payload []byte) {
		sections = append(sections, fwimage.Section{Type: kind, Payload: payload})
	}
	addTables := func(tables []fwimage.Table) {
		for _, table := range tables {
			var payload []byte
			for _, word := range table {
				payload = append(payload, words(word.Address, word.Value, word.Mask)...)
			}
			add(fwimage.SectionConfiguration, payload)
		}
	}
	first := min(1, len(s.Tables))
	addTables(s.Tables[:first])
	if s.ROM != nil {
		add(fwimage.SectionROM, s.ROM)
	}
	add(fwimage.SectionGUID, s.guids())
	add(fwimage.SectionImageInfo, s.tags())
	for _, code := range s.Code {
		add(fwimage.SectionDDR, code)
	}
	sections = append(sections, s.Extra...)
	addTables(s.Tables[first:])
	if s.INI != nil {
		var stream bytes.Buffer
		writer, _ := zlib.NewWriterLevel(&stream, zlib.NoCompression) // Every Go release gives the same bytes.
		_, _ = writer.Write(s.INI)
		_ = writer.Close()
		add(fwimage.SectionFWConfiguration, stream.Bytes())
	}
	return sections
}

func (s Spec) guids() []byte {
	var payload []byte
	for _, guid := range s.Identity.GUIDs {
		payload = binary.BigEndian.AppendUint64(payload, uint64(guid))
	}
	for _, mac := range s.Identity.MACs {
		if s.Identity.HasMACs {
			payload = binary.BigEndian.AppendUint64(payload, uint64(mac))
		}
	}
	if s.Identity.Blank {
		return bytes.Repeat([]byte{0xff}, len(payload))
	}
	return payload
}

func (s Spec) tags() []byte {
	tag := func(id uint32, data []byte) []byte { return append(words(id<<24|uint32(len(data))), data...) }
	text := func(value string, size int) []byte { return append([]byte(value), make([]byte, size-len(value))...) }
	var hardware []uint32
	for _, h := range s.Hardware {
		hardware = append(hardware, uint32(h.Revision)<<16|uint32(h.ID))
	}
	major := uint32(s.Version.Major) << 16
	minor := uint32(s.Version.Minor)<<16 | uint32(s.Version.Subminor)
	return slices.Concat(
		tag(0, words(1)),                       // format revision
		tag(1, words(major, minor)),            // firmware version
		tag(3, words(uint32(s.DeviceID))),      // device id
		tag(10, words(append(hardware, 0)...)), // supported hardware
		tag(8, words(0x15b3)),                  // vendor of the VSD
		tag(4, text(s.PSID, 16)),
		tag(5, text(s.VSD, 208)),
		tag(11, words(2<<16, 0)), // version of the vendor's generator
		tag(19, words(uint32(s.ConfigSectors), uint32(s.ConfigPad), 2)), // area of mstconfig's settings
		tag(20, text(s.PRSName, len(s.PRSName)/4*4+4)),
		tag(0xff, nil), // end of the list
	)
}

// CRC is the format's CRC by its definition, a bit at a time.
func CRC(data []byte) uint32 {
	const polynomial = 0x1100b
	register := uint32(0xffff)
	for _, b := range append(slices.Clip(data), 0, 0) {
		for bit := 7; bit >= 0; bit-- {
			register = register<<1 | uint32(b>>bit&1)
			if register > 0xffff {
				register ^= polynomial
			}
		}
	}
	return register ^ 0xffff
}

func words(values ...uint32) []byte {
	var data []byte
	for _, value := range values {
		data = binary.BigEndian.AppendUint32(data, value)
	}
	return data
}

// balanced sets the top byte so that the four bytes sum to zero.
func balanced(word uint32) uint32 { return word | uint32(-sum(words(word)))<<24 }

func sum(data []byte) (total byte) {
	for _, b := range data {
		total += b
	}
	return total
}
