package card

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Serial returns the serial number of the circuit board at a PCI address, from its vital product data
// (VPD), which no burn changes. It returns "" if there is none, or if the VPD cannot be read, as without root.
func (h Host) Serial(address string) string {
	file, err := os.Open(filepath.Join(h.PCIDir(address), "vpd"))
	if err != nil {
		return ""
	}
	defer file.Close()
	serial := strings.Trim(strings.ToValidUTF8(vpdField(file, "SN"), "?"), " \x00?")
	// Words such as "N/A" or "00000000" stand on many boards.
	const shortest = 6
	if len(serial) < shortest || !strings.ContainsAny(serial, "123456789") {
		return ""
	}
	return serial
}

// vpdField returns one of a VPD's read-only fields. It reads no further than those, because a VPD is slow to read.
func vpdField(vpd io.Reader, keyword string) string {
	const nameTag, readOnlyTag = 0x82, 0x90
	readVPDPart(vpd, nameTag)
	fields := readVPDPart(vpd, readOnlyTag)
	const headSize = 3 // two letters and a length
	for len(fields) >= headSize {
		end := headSize + int(fields[2])
		if end > len(fields) {
			break
		}
		if string(fields[:2]) == keyword {
			return string(fields[headSize:end])
		}
		fields = fields[end:]
	}
	return ""
}

// readVPDPart returns the data of the next part, or nil if that is cut short or has another tag.
func readVPDPart(vpd io.Reader, tag byte) []byte {
	var head [3]byte
	if _, err := io.ReadFull(vpd, head[:]); err != nil || head[0] != tag {
		return nil
	}
	data := make([]byte, binary.LittleEndian.Uint16(head[1:]))
	if _, err := io.ReadFull(vpd, data); err != nil {
		return nil
	}
	return data
}
