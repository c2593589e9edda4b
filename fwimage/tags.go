package fwimage

import (
	"bytes"
	"slices"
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
	id   uint8
	data tagData
}

type tagList []tag

// tagData is the content of a tag. It is nil if the image does not have the tag.
type tagData []byte

func (im *Image) tags() tagList {
	tags, _ := parseTags(im.payload(SectionImageInfo)) // Check reports a broken list.
	return tags
}

func (im *Image) tag(id uint8) tagData { return im.tags().find(id) }

// parseTags returns the tags that can be read, and whether they make up the whole payload.
func parseTags(payload []byte) (tags tagList, whole bool) {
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

// find takes the last of a repeated tag, as mstflint does.
func (tags tagList) find(id uint8) tagData {
	for _, tag := range slices.Backward(tags) {
		if tag.id == id {
			return tag.data
		}
	}
	return nil
}

// word returns the word at an index, or 0 if the tag is too short.
func (d tagData) word(index int) uint32 {
	if len(d) < (index+1)*wordSize {
		return 0
	}
	return be.Uint32(d[index*wordSize:])
}

// high and low return the two halves of a word.
func (d tagData) high(index int) int { return int(d.word(index) >> 16) }
func (d tagData) low(index int) int  { return int(d.word(index) & 0xffff) }

func (d tagData) version() Version {
	return Version{Major: d.high(0), Minor: d.high(1), Subminor: d.low(1)}
}

// cString returns the text before the first NUL.
func cString(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	return string(text)
}
