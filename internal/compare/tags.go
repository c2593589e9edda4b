package compare

import (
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
	_, digest, _ := strings.Cut(Digest(image.InfoResidue()), ", ")
	return append(items, Item{Header, "rest of Image Info", digest})
}
