package compare

import (
	"crypto/sha256"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/fs2"
	"fwkit/internal/prose"
)

// tagItems lists the values of the Image Info section, such as the release date, so that
// two images can be compared item by item. Whatever has no item of its own goes into one
// digest, so that no difference in the section is hidden.
func tagItems(image *fwimage.Image) []Item {
	info := image.Info()
	settingsArea := fmt.Sprintf("%d sectors of %d bytes, pad %d",
		info.ConfigSectors, info.ConfigSectorSize, info.ConfigPad)
	rest := sha256.Sum256(fs2.Residue(payloadOf(image, fwimage.SectionImageInfo)))
	return []Item{
		{Part: Identity, Name: "VSD", Value: info.VSD},
		{Part: Labels, Name: "release date", Value: info.ReleaseDate},
		{Part: Labels, Name: "product version", Value: info.ProductVersion},
		{Part: Labels, Name: "PRS name", Value: info.PRSName},
		{Part: Labels, Name: "MIC version", Value: info.MICVersion},
		{Part: Header, Name: "silicon", Value: prose.Join(info.Hardware, ", ")},
		{Part: Header, Name: "settings area", Value: settingsArea},
		{Part: Header, Name: "rest of Image Info", Value: describeSum(rest[:])},
	}
}
