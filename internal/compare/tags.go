package compare

import (
	"bytes"
	"fmt"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/prose"
)

// tagItems lists Image Info for the inventory. A tag whose usual form is already
// listed by name appears only in the digest of what is unusual.
func tagItems(image *fwimage.Image) []Item {
	info := image.Info()
	items := []Item{
		{Identity, "VSD", info.VSD},
		{Labels, "release date", info.ReleaseDate},
		{Labels, "product version", info.ProductVersion},
		{Labels, "PRS name", info.PRSName},
		{Labels, "MIC version", info.MICVersion},
		{Header, "silicon", prose.Join(info.Hardware, ", ")},
		{Header, "settings area", fmt.Sprintf("%d sectors of %d bytes, pad %d", info.ConfigSectors, info.ConfigSectorSize, info.ConfigPad)},
	}
	// Blank what the items above and in Inventory show; the rest is the residue.
	shown := map[uint8]string{4: info.PSID, 5: info.VSD, 7: info.ProductVersion, 20: info.PRSName}
	var residue []byte
	for _, tag := range image.Tags() {
		data := tag.Data
		if text, isText := shown[tag.ID]; isText {
			data = bytes.TrimRight(bytes.TrimPrefix(data, []byte(text)), "\x00")
		} else if tag.ID == 1 && len(data) == 8 {
			data = data[2:4]
		}
		residue = fmt.Appendf(residue, "%d:%x,", tag.ID, data)
		if tag.ID != 20 || len(tag.Data)-len(info.PRSName) > 4 {
			residue = fmt.Appendf(residue, "%d;", len(tag.Data))
		}
	}
	for _, s := range image.Sections() {
		if s.Type == fwimage.SectionImageInfo {
			residue = append(residue, s.Payload[max(0, len(s.Payload)-4):]...)
		}
	}
	_, digest, _ := strings.Cut(Digest(residue), ", ")
	return append(items, Item{Header, "rest of Image Info", digest})
}
