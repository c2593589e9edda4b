package fs2

import (
	"bytes"
	"fmt"
	"slices"
)

// Tags of the Image Info section.
const (
	TagVersion        = 1
	TagBuildTime      = 2
	TagDeviceType     = 3
	TagPSID           = 4
	TagVSD            = 5
	TagProductVersion = 7
	TagVSDVendor      = 8
	TagHardware       = 10
	TagMICVersion     = 11
	TagMinFITVersion  = 12
	TagAccessKey      = 13
	TagConfigArea     = 19
	TagPRSName        = 20
	tagEnd            = 0xff
)

// tag is one entry of the Image Info section.
type tag struct {
	id   uint8
	data TagData
}

// Tags are the entries in their order.
type Tags []tag

// TagData is the content of a tag. It is nil if the image does not have the tag.
type TagData []byte

// ParseTags returns the tags that can be read, and whether they make up the whole payload.
func ParseTags(payload []byte) (tags Tags, whole bool) {
	const maxTags = 256
	for len(payload) > 0 {
		id := payload[0]
		length := int(be.Uint32(payload) & 0xffffff)
		payload = payload[wordSize:]
		if id == tagEnd {
			return tags, length == 0 && len(payload) == 0
		}
		if length%wordSize != 0 || length > len(payload) || len(tags) == maxTags {
			return tags, false
		}
		tags = append(tags, tag{id: id, data: slices.Clip(payload[:length])})
		payload = payload[length:]
	}
	return tags, true
}

// Find takes the last of a repeated tag, as mstflint does.
func (tags Tags) Find(id uint8) TagData {
	for _, tag := range slices.Backward(tags) {
		if tag.id == id {
			return tag.data
		}
	}
	return nil
}

// Word returns the word at an index, or 0 if the tag is too short.
func (d TagData) Word(index int) uint32 {
	if len(d) < (index+1)*wordSize {
		return 0
	}
	return be.Uint32(d[index*wordSize:])
}

// High returns the upper half of a word.
func (d TagData) High(index int) int { return int(d.Word(index) >> 16) }

// Low returns the lower half of a word.
func (d TagData) Low(index int) int { return int(d.Word(index) & 0xffff) }

// Residue returns an Image Info section without its version and its texts, in a form that is only good
// for comparing two images.
func Residue(payload []byte) (residue []byte) {
	tags, _ := ParseTags(payload)
	for _, entry := range tags {
		data := []byte(entry.data)
		text := Text(tags.Find(entry.id))
		switch {
		case slices.Contains([]uint8{TagPSID, TagVSD, TagProductVersion, TagPRSName}, entry.id):
			data = bytes.TrimRight(bytes.TrimPrefix(data, []byte(text)), "\x00")
		case entry.id == TagVersion && len(data) == 2*wordSize:
			data = data[2:4] // The version does not use these two bytes.
		}
		residue = fmt.Appendf(residue, "%d:%x,", entry.id, data)
		lengthFollowsText := entry.id == TagPRSName && len(entry.data)-len(text) <= wordSize
		if !lengthFollowsText {
			residue = fmt.Appendf(residue, "%d;", len(entry.data))
		}
	}
	lastWord := payload[max(0, len(payload)-wordSize):]
	return append(residue, lastWord...)
}

// Text returns the text before the first NUL.
func Text(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}
