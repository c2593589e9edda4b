package fwimage

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/fs2"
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
	configArea := tags.Find(fs2.TagConfigArea)
	info := Info{
		Version:        versionIn(tags.Find(fs2.TagVersion)),
		DeviceID:       uint16(tags.Find(fs2.TagDeviceType).Low(0)),
		PSID:           fs2.Text(tags.Find(fs2.TagPSID)),
		VSD:            fs2.Text(tags.Find(fs2.TagVSD)),
		VSDVendor:      uint16(tags.Find(fs2.TagVSDVendor).Low(0)),
		ProductVersion: fs2.Text(tags.Find(fs2.TagProductVersion)),
		PRSName:        fs2.Text(tags.Find(fs2.TagPRSName)),
		Hardware:       hardwareList(tags.Find(fs2.TagHardware)),
		ConfigSectors:  configArea.Low(0),
		ConfigPad:      configArea.Low(1),
	}
	if len(configArea) >= 3*wordSize {
		info.ConfigSectorSize = 1024 << min(configArea.Word(2), 16)
	}
	if date := tags.Find(fs2.TagBuildTime).Word(1); date != 0 {
		// Each decimal digit of the date is stored as a hex digit.
		info.ReleaseDate = fmt.Sprintf("%04x-%02x-%02x", date>>16, byte(date>>8), byte(date))
	}
	if mic := tags.Find(fs2.TagMICVersion); mic != nil {
		version := versionIn(mic)
		info.MICVersion = fmt.Sprintf("%d.%d.%d", version.Major, version.Minor, version.Subminor)
	}
	if fit := tags.Find(fs2.TagMinFITVersion); fit.Word(0) != 0 || fit.Word(1) != 0 {
		info.MinFITVersion = fmt.Sprintf("%d.%d.%d.%d", fit.High(0), fit.Low(0), fit.High(1), fit.Low(1))
	}
	if key := tags.Find(fs2.TagAccessKey); key != nil {
		info.AccessKey = new(key.Word(0) != 0 || key.Word(1) != 0)
	}
	return info
}

func hardwareList(data fs2.TagData) []Hardware {
	list := []Hardware{}
	for i := 0; data.Word(i) != 0; i++ {
		list = append(list, Hardware{ID: uint16(data.Low(i)), Revision: uint8(data.High(i))})
	}
	return list
}

// WithVSD returns the image with another vendor-specific text.
func (im *Image) WithVSD(vsd string) (*Image, error) { return im.withText(fs2.TagVSD, "VSD", vsd) }

// WithPSID returns the image with another PSID in Image Info. The INI text has
// its own copy.
func (im *Image) WithPSID(psid string) (*Image, error) {
	if psid == "" || strings.ContainsFunc(psid, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("%.40q is not a valid PSID: a PSID has up to 16 ASCII characters and no spaces", psid)
	}
	return im.withText(fs2.TagPSID, "PSID", psid)
}

func (im *Image) withText(id uint8, name, text string) (*Image, error) {
	payload := slices.Clone(im.payload(SectionImageInfo))
	tags, _ := fs2.ParseTags(payload)
	data := tags.Find(id)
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

const vsdSize = 208

func (im *Image) tags() fs2.Tags {
	tags, _ := fs2.ParseTags(im.payload(SectionImageInfo)) // Check reports a broken list.
	return tags
}

func (im *Image) tag(id uint8) fs2.TagData { return im.tags().Find(id) }

func versionIn(data fs2.TagData) Version {
	return Version{Major: data.High(0), Minor: data.High(1), Subminor: data.Low(1)}
}
