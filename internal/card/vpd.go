package card

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"

	"fwkit/psid"
)

// VPD is a circuit board's vital product data, which no burn changes. What cannot be read is empty.
type VPD struct{ PartNumber, Revision, Serial string }

// VPD reads that of the card at a PCI address, which needs root.
func (h Host) VPD(address string) VPD {
	file, err := os.Open(filepath.Join(h.PCIDir(address), "vpd"))
	if err != nil {
		return VPD{}
	}
	defer file.Close()
	const nameTag, readOnlyTag = 0x82, 0x90
	readVPDPart(file, nameTag)
	fields := readVPDPart(file, readOnlyTag) // No more than that, because a VPD is slow to read.
	vpd := VPD{PartNumber: vpdField(fields, "PN"), Revision: vpdField(fields, "EC"), Serial: vpdField(fields, "SN")}
	// Words such as "N/A" or "00000000" stand on many boards.
	const shortestSerial = 6
	if len(vpd.Serial) < shortestSerial || !strings.ContainsAny(vpd.Serial, "123456789") {
		vpd.Serial = ""
	}
	return vpd
}

// Board returns the one board of the catalog that the part number and the revision stand for.
func (v VPD) Board() (psid.Entry, bool) {
	for _, name := range []string{v.PartNumber + " " + v.Revision, v.PartNumber} {
		if board, err := psid.Resolve(name); err == nil && v.PartNumber != "" {
			return board, true
		}
	}
	return psid.Entry{}, false
}

func vpdField(fields []byte, keyword string) string {
	const headSize = 3 // two letters and a length
	for len(fields) >= headSize {
		end := headSize + int(fields[2])
		if end > len(fields) {
			break
		}
		if string(fields[:2]) == keyword {
			return strings.Trim(strings.ToValidUTF8(string(fields[headSize:end]), "?"), " \x00?")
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
