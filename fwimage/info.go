package fwimage

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Tags of the Image Info section.
const (
	tagVersion        = 1
	tagBuildTime      = 2
	tagDeviceType     = 3
	tagPSID           = 4
	tagVSD            = 5
	tagProductVersion = 7
	tagVSDVendor      = 8
	tagHardware       = 10
	tagMICVersion     = 11
	tagMinFITVersion  = 12
	tagAccessKey      = 13
	tagConfigArea     = 19
	tagPRSName        = 20
	tagEnd            = 0xff
)

const vsdSize = 208

// tag is one entry of the Image Info section.
type tag struct {
	ID   uint8
	Data []byte
}

func (im *Image) tags() []tag {
	tags, _ := parseTags(im.payload(SectionImageInfo))
	return tags
}

// InfoResidue returns the Image Info section less its version, PSID, VSD, product
// version and PRS name, in a form that is good only for comparing two images.
func (im *Image) InfoResidue() (residue []byte) {
	info := im.Info()
	texts := map[uint8]string{tagPSID: info.PSID, tagVSD: info.VSD, tagProductVersion: info.ProductVersion, tagPRSName: info.PRSName}
	for _, entry := range im.tags() {
		data := entry.Data
		if text, isText := texts[entry.ID]; isText {
			data = bytes.TrimRight(bytes.TrimPrefix(data, []byte(text)), "\x00")
		} else if entry.ID == tagVersion && len(data) == 8 {
			data = data[2:4]
		}
		residue = fmt.Appendf(residue, "%d:%x,", entry.ID, data)
		if entry.ID != tagPRSName || len(entry.Data)-len(info.PRSName) > 4 {
			residue = fmt.Appendf(residue, "%d;", len(entry.Data))
		}
	}
	payload := im.payload(SectionImageInfo)
	return append(residue, payload[max(0, len(payload)-4):]...)
}

func parseTags(payload []byte) (tags []tag, whole bool) {
	const maxTags = 256
	for len(payload) > 0 {
		id, length := payload[0], int(be.Uint32(payload)&0xffffff)
		payload = payload[4:]
		if id == tagEnd {
			return tags, length == 0 && len(payload) == 0
		}
		if length%4 != 0 || length > len(payload) || len(tags) == maxTags {
			return tags, false
		}
		tags, payload = append(tags, tag{id, payload[:length:length]}), payload[length:]
	}
	return tags, true
}

func (im *Image) tag(id uint8) []byte { return findTag(im.tags(), id) }

// findTag takes the last of a repeated tag, as mstflint does.
func findTag(tags []tag, id uint8) []byte {
	for _, tag := range slices.Backward(tags) {
		if tag.ID == id {
			return tag.Data
		}
	}
	return nil
}

// Info is what the Image Info section says. What it leaves out is zero.
type Info struct {
	Version        Version `json:"firmware_version"`
	ReleaseDate    string  `json:"release_date"` // YYYY-MM-DD
	DeviceID       uint16  `json:"device_id"`
	PSID           string  `json:"psid"`
	VSD            string  `json:"vsd"`
	VSDVendor      uint16  `json:"vsd_vendor_id"`
	ProductVersion string  `json:"product_version"`
	PRSName        string  `json:"prs_name"`
	MICVersion     string  `json:"mic_version"`
	MinFITVersion  string  `json:"min_fit_version,omitempty"`
	// AccessKey says whether a hardware access key is set.
	AccessKey *bool `json:"access_key,omitempty"`
	// Hardware lists the silicon that the image may be burnt onto.
	Hardware []Hardware `json:"hardware"`
	// The place of mstconfig's settings on the flash.
	ConfigSectors    int `json:"config_sectors"`
	ConfigPad        int `json:"config_pad"`
	ConfigSectorSize int `json:"config_sector_size"`
}

// Chip returns the chip that the image is for.
func (i Info) Chip() Chip { return ChipOf(i.DeviceID) }

// Sample reports an image that is made for demonstration and cannot be burnt.
func (i Info) Sample() bool {
	return slices.ContainsFunc(i.Hardware, func(h Hardware) bool { return h.ID == sampleHardwareID })
}

// Info reads the Image Info section.
func (im *Image) Info() Info {
	tags := im.tags()
	word := func(id uint8, n int) uint32 {
		if data := findTag(tags, id); len(data) >= 4*n+4 {
			return be.Uint32(data[4*n:])
		}
		return 0
	}
	has := func(id uint8) bool { return findTag(tags, id) != nil }
	text := func(id uint8) string { return cString(findTag(tags, id)) }
	version := func(id uint8) Version {
		return Version{int(word(id, 0) >> 16), int(word(id, 1) >> 16), int(word(id, 1) & 0xffff)}
	}
	info := Info{
		Version: version(tagVersion), DeviceID: uint16(word(tagDeviceType, 0)), VSDVendor: uint16(word(tagVSDVendor, 0)),
		PSID: text(tagPSID), VSD: text(tagVSD), ProductVersion: text(tagProductVersion), PRSName: text(tagPRSName),
		ConfigSectors: int(word(tagConfigArea, 0) & 0xffff), ConfigPad: int(word(tagConfigArea, 1) & 0xffff), Hardware: []Hardware{},
	}
	if date := word(tagBuildTime, 1); date != 0 {
		info.ReleaseDate = fmt.Sprintf("%04x-%02x-%02x", date>>16, byte(date>>8), byte(date))
	}
	if v := version(tagMICVersion); has(tagMICVersion) {
		info.MICVersion = fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Subminor)
	}
	if high, low := word(tagMinFITVersion, 0), word(tagMinFITVersion, 1); high|low != 0 {
		info.MinFITVersion = fmt.Sprintf("%d.%d.%d.%d", high>>16, high&0xffff, low>>16, low&0xffff)
	}
	if has(tagAccessKey) {
		info.AccessKey = new(word(tagAccessKey, 0)|word(tagAccessKey, 1) != 0)
	}
	if len(findTag(tags, tagConfigArea)) >= 12 {
		info.ConfigSectorSize = 1024 << min(word(tagConfigArea, 2), 16)
	}
	for n := 0; word(tagHardware, n) != 0; n++ {
		info.Hardware = append(info.Hardware, Hardware{uint16(word(tagHardware, n)), uint8(word(tagHardware, n) >> 16)})
	}
	return info
}

func cString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}

// WithVSD returns the image with another vendor-specific text.
func (im *Image) WithVSD(vsd string) (*Image, error) { return im.withText(tagVSD, "VSD", vsd) }

// WithPSID returns the image with another PSID in Image Info. The INI text has
// its own copy.
func (im *Image) WithPSID(psid string) (*Image, error) {
	if psid == "" || strings.ContainsFunc(psid, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("%.40q is no PSID: one has up to 16 ASCII characters and no spaces", psid)
	}
	return im.withText(tagPSID, "PSID", psid)
}

func (im *Image) withText(id uint8, name, text string) (*Image, error) {
	payload := slices.Clone(im.payload(SectionImageInfo))
	tags, _ := parseTags(payload)
	data := findTag(tags, id)
	switch {
	case data == nil:
		return nil, fmt.Errorf("the image has no place for a %s", name)
	case len(text) > len(data) || strings.Contains(text, "\x00"):
		return nil, fmt.Errorf("a %s takes up to %d bytes and no NUL, and this one has %d", name, len(data), len(text))
	}
	clear(data[copy(data, text):])
	return im.withPayload(SectionImageInfo, payload)
}
