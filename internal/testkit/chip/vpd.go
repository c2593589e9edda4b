package chip

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
)

// VPD is the vital product data of the circuit board, which no burn changes.
type VPD struct{ PartNumber, Revision, SerialNumber string }

// SetVPD shows the data in sysfs, now and after each boot. A new chip has none.
func (c Chip) SetVPD(vpd VPD) {
	c.write("vpd", vpd.Bytes())
	must(os.WriteFile(filepath.Join(c.PCIDir(), "vpd"), vpd.Bytes(), 0o666))
}

// Bytes returns the data in the format of the PCI specification.
func (v VPD) Bytes() []byte {
	const nameTag, readOnlyTag, endTag = 0x82, 0x90, 0x78
	resource := func(tag byte, data []byte) []byte {
		return append(binary.LittleEndian.AppendUint16([]byte{tag}, uint16(len(data))), data...)
	}
	// Boards fill their fields up with spaces.
	keyword := func(name, value string, width int) []byte {
		data := []byte(value)
		for len(data) < width {
			data = append(data, ' ')
		}
		return slices.Concat([]byte(name), []byte{byte(len(data))}, data)
	}
	keywords := slices.Concat(keyword("PN", v.PartNumber, 21), keyword("EC", v.Revision, 2),
		keyword("SN", v.SerialNumber, 24), keyword("RV", "\x00", 1))
	data := slices.Concat(resource(nameTag, []byte("ConnectX-3")), resource(readOnlyTag, keywords))
	// The byte of RV makes all up to it add up to zero.
	var sum byte
	for _, b := range data {
		sum += b
	}
	data[len(data)-1] = -sum
	return append(data, endTag)
}
