// Package testimage builds small firmware images for tests and samples. It
// shares no writing code with fwimage, so that the two cannot share a mistake.
//
// Start from Default or OfINI, change the Spec, and call Build or Image.
package testimage

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"

	"fwkit/fwimage"
)

// Spec describes an image.
type Spec struct {
	Version            fwimage.Version
	DeviceID           uint16
	Hardware           []fwimage.Hardware
	PSID, VSD, PRSName string
	NonFailsafe        bool
	OneBootBlock       bool
	HeaderWords        [4]uint32
	Identity           fwimage.Identity
	ROM                []byte
	INI                []byte // nil for no section
	Tables             []fwimage.Table
	Code               [][]byte // DDR payloads, in whole words
	Extra              []fwimage.Section
	ConfigSectors      int
	ConfigPad          int
}

// Placeholders returns the identity that vendor files carry.
func Placeholders() fwimage.Identity {
	const node = 0x0002c9000100d050
	return fwimage.Identity{
		GUIDs:   [4]fwimage.GUID{node, node + 1, node + 2, node},
		MACs:    [2]fwimage.MAC{0x0002c9000001, 0x0002c9000002},
		HasMACs: true,
	}
}

// Default returns a small failsafe ConnectX-3 Pro image.
func Default() Spec {
	return Spec{
		Version:  fwimage.Version{Major: 2, Minor: 42, Subminor: 5000},
		DeviceID: 4103, Hardware: []fwimage.Hardware{{ID: 0x1f7}},
		PSID: "TEST000000001", VSD: "n/a", PRSName: "test.prs",
		Identity: Placeholders(), ROM: ROM(4103, "PXE"), ConfigSectors: 2,
		INI:    []byte("[ADAPTER]\nPSID = TEST000000001\n\n[IB]\ndo_sense = false\n"),
		Tables: []fwimage.Table{{{Address: 0x100, Value: 1, Mask: 0xff}}, {{Address: 0x200, Value: 0x30, Mask: 0xf0}}},
		Code:   [][]byte{[]byte("This is no firmware code. It fills the place of some.   ")},
	}
}

// ROM returns a 512-byte expansion ROM with a version record for each type,
// "PXE" or "UEFI", and no code.
func ROM(deviceID uint16, types ...string) []byte {
	le := binary.LittleEndian
	rom := append([]byte{0x55, 0xaa, 1}, make([]byte, 0x15)...)
	rom = le.AppendUint32(rom, 0x1c)
	rom = le.AppendUint16(le.AppendUint16(append(rom, "PCIR"...), 0x15b3), deviceID)
	rom = append(append(rom, make([]byte, 8)...), 1, 0, 0, 0, 0, 0x80, 0, 0) // one block long, and the last image
	versionRecords := map[string][3]uint32{
		"PXE":  {0x10<<16 | 3, 4<<16 | 752, 0xff},
		"UEFI": {0x11<<16 | 14, 11<<16 | 48, 0x1ff},
	}
	for _, kind := range types {
		record := versionRecords[kind]
		rom = le.AppendUint32(le.AppendUint32(append(rom, "mlxsign:"...), record[0]), record[1])
		rom = le.AppendUint32(rom, record[2]|uint32(deviceID)<<16)
	}
	rom = append(rom, make([]byte, 511-len(rom))...)
	return append(rom, -sum(rom))
}

// Image returns the built image, parsed.
func (s Spec) Image() *fwimage.Image {
	image, err := fwimage.Parse(s.Build())
	if err != nil {
		panic(err)
	}
	return image
}

// Build returns the image's bytes.
func (s Spec) Build() []byte {
	out := words(0x4d544657, 0x8cdfd000, 0xdead9270, 0x4154beef)
	out = slices.Concat(out, words(s.HeaderWords[:]...), words(0xffff, 4, 0, 0, 0, 0))
	boot := words(0x00100040, 4, 0, 0, 0, 0, 0)
	out = slices.Concat(out, boot, words(CRC(boot)))
	if !s.OneBootBlock {
		out = slices.Concat(out, boot, words(CRC(boot)))
	}
	put := func(at int, word uint32) { binary.BigEndian.PutUint32(out[at:], word) }
	sections := s.sections()
	for i, section := range sections {
		start, size := len(out), uint32(len(section.Payload))
		payload := append(slices.Clip(section.Payload), make([]byte, -size%4)...)
		if section.Type != fwimage.SectionEMTService {
			size = uint32(len(payload) / 4)
		}
		next := uint32(start + 20 + len(payload))
		if i == len(sections)-1 {
			next = 0xff000000
		}
		out = append(append(out, words(uint32(section.Type), size, section.Param, next)...), payload...)
		crc := CRC(out[start:])
		switch section.Type {
		case fwimage.SectionGUID:
			put(0x34, uint32(start+16))
			if s.Identity.Blank {
				crc = 0xffff
			}
		case fwimage.SectionImageInfo:
			put(0x2c, balanced(uint32(start+16)))
		}
		out = append(out, words(crc)...)
	}
	if !s.NonFailsafe {
		put(0x28, balanced(0xb))
	}
	put(0x30, uint32(len(out)))
	if !s.Identity.Blank {
		put(0x20, CRC(out))
	}
	return out
}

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
		writer, _ := zlib.NewWriterLevel(&stream, zlib.NoCompression) // the same bytes from every Go release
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
	return slices.Concat(
		tag(0, words(1)),
		tag(1, words(uint32(s.Version.Major)<<16, uint32(s.Version.Minor<<16|s.Version.Subminor))),
		tag(3, words(uint32(s.DeviceID))),
		tag(10, words(append(hardware, 0)...)),
		tag(8, words(0x15b3)),
		tag(4, text(s.PSID, 16)),
		tag(5, text(s.VSD, 208)),
		tag(11, words(2<<16, 0)),
		tag(19, words(uint32(s.ConfigSectors), uint32(s.ConfigPad), 2)),
		tag(20, text(s.PRSName, len(s.PRSName)/4*4+4)),
		tag(0xff, nil),
	)
}

// CRC is the format's CRC by its definition, a bit at a time.
func CRC(data []byte) uint32 {
	register := uint32(0xffff)
	for _, b := range append(slices.Clip(data), 0, 0) {
		for bit := 7; bit >= 0; bit-- {
			register = register<<1 | uint32(b>>bit&1)
			register ^= register >> 16 * 0x1100b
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

func balanced(word uint32) uint32 { return word | uint32(-sum(words(word)))<<24 }

func sum(data []byte) (total byte) {
	for _, b := range data {
		total += b
	}
	return total
}

// SampleHardwareID is the id by which fwimage knows a sample. No chip has it.
const SampleHardwareID = 0xfffe
