package fwimage

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Info is what the Image Info section says. A field is zero if the section leaves it out.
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

// Suits reports an image that is for this chip, and for its revision if the image lists any.
func (i Info) Suits(chip Hardware) bool {
	return i.Chip() == chip.Chip() && (len(i.Hardware) == 0 || slices.Contains(i.Hardware, chip))
}

// Sample reports an image that is made for demonstration and cannot be burnt.
func (i Info) Sample() bool {
	return slices.ContainsFunc(i.Hardware, func(h Hardware) bool { return h.ID == sampleHardwareID })
}

// Info reads the Image Info section.
func (im *Image) Info() Info {
	tags := im.tags()
	configArea := tags.find(tagConfigArea)
	info := Info{
		Version:        tags.find(tagVersion).version(),
		DeviceID:       uint16(tags.find(tagDeviceType).low(0)),
		PSID:           cString(tags.find(tagPSID)),
		VSD:            cString(tags.find(tagVSD)),
		VSDVendor:      uint16(tags.find(tagVSDVendor).low(0)),
		ProductVersion: cString(tags.find(tagProductVersion)),
		PRSName:        cString(tags.find(tagPRSName)),
		Hardware:       hardwareList(tags.find(tagHardware)),
		ConfigSectors:  configArea.low(0),
		ConfigPad:      configArea.low(1),
	}
	if len(configArea) >= 3*wordSize {
		info.ConfigSectorSize = 1024 << min(configArea.word(2), 16)
	}
	if date := tags.find(tagBuildTime).word(1); date != 0 {
		// Each decimal digit of the date is stored as a hex digit.
		info.ReleaseDate = fmt.Sprintf("%04x-%02x-%02x", date>>16, byte(date>>8), byte(date))
	}
	if mic := tags.find(tagMICVersion); mic != nil {
		version := mic.version()
		info.MICVersion = fmt.Sprintf("%d.%d.%d", version.Major, version.Minor, version.Subminor)
	}
	if fit := tags.find(tagMinFITVersion); fit.word(0) != 0 || fit.word(1) != 0 {
		info.MinFITVersion = fmt.Sprintf("%d.%d.%d.%d", fit.high(0), fit.low(0), fit.high(1), fit.low(1))
	}
	if key := tags.find(tagAccessKey); key != nil {
		info.AccessKey = new(key.word(0) != 0 || key.word(1) != 0)
	}
	return info
}

func hardwareList(data tagData) []Hardware {
	list := []Hardware{}
	for i := 0; data.word(i) != 0; i++ {
		list = append(list, Hardware{ID: uint16(data.low(i)), Revision: uint8(data.high(i))})
	}
	return list
}

// InfoResidue returns the Image Info section without its version, PSID, VSD, product version and PRS
// name, in a form that is only good for comparing two images.
//
// Deprecated: This is plumbing for the fwkit command. Compare the results of Info instead.
func (im *Image) InfoResidue() (residue []byte) {
	info := im.Info()
	texts := map[uint8]string{
		tagPSID: info.PSID, tagVSD: info.VSD, tagProductVersion: info.ProductVersion, tagPRSName: info.PRSName,
	}
	for _, entry := range im.tags() {
		data := []byte(entry.data)
		if text, isText := texts[entry.id]; isText {
			data = bytes.TrimRight(bytes.TrimPrefix(data, []byte(text)), "\x00")
		} else if entry.id == tagVersion && len(data) == 2*wordSize {
			data = data[2:4] // The version does not use these two bytes.
		}
		residue = fmt.Appendf(residue, "%d:%x,", entry.id, data)
		lengthFollowsText := entry.id == tagPRSName && len(entry.data)-len(info.PRSName) <= wordSize
		if !lengthFollowsText {
			residue = fmt.Appendf(residue, "%d;", len(entry.data))
		}
	}
	payload := im.payload(SectionImageInfo)
	lastWord := payload[max(0, len(payload)-wordSize):]
	return append(residue, lastWord...)
}

// WithVSD returns the image with another vendor-specific text.
func (im *Image) WithVSD(vsd string) (*Image, error) { return im.withText(tagVSD, "VSD", vsd) }

// WithPSID returns the image with another PSID in Image Info. The INI text has
// its own copy.
func (im *Image) WithPSID(psid string) (*Image, error) {
	if psid == "" || strings.ContainsFunc(psid, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("%.40q is not a valid PSID: a PSID has up to 16 ASCII characters and no spaces", psid)
	}
	return im.withText(tagPSID, "PSID", psid)
}

func (im *Image) withText(id uint8, name, text string) (*Image, error) {
	payload := slices.Clone(im.payload(SectionImageInfo))
	tags, _ := parseTags(payload)
	data := tags.find(id)
	switch {
	case data == nil:
		return nil, fmt.Errorf("the image has no place for a %s", name)
	case len(text) > len(data):
		return nil, fmt.Errorf("a %s can have up to %d bytes, and this one has %d", name, len(data), len(text))
	case strings.Contains(text, "\x00"):
		return nil, fmt.Errorf("a %s cannot contain a NUL byte", name)
	}
	clear(data)
	copy(data, text)
	return im.withPayload(SectionImageInfo, payload)
}
