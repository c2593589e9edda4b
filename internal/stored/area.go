// Package stored reads the settings that a card keeps in its flash, outside the image. mstconfig
// writes them, and they override the image's own.
//
// AreaOf says where they are, and Parse reads them. The format comes from running the firmware of
// the ConnectX-3 Pro in a model. No dump of a real card with such settings has been seen.
package stored

import (
	"cmp"

	"fwkit/fwimage"
)

// largestUsed is the most that the firmware uses of a copy, from its end.
const largestUsed = 8 << 10

// Area is the place of the settings on a flash. There are two copies, of which one is live.
type Area struct {
	// Starts has the physical address of the used part of each copy, and Size its length.
	Starts [2]int
	Size   int
}

// AreaOf returns where an image looks for settings. One that is not failsafe has none.
func AreaOf(image *fwimage.Image, flashSize int) (area Area, exists bool) {
	info := image.Info()
	sectorSize := SectorSize(info)
	size := min(info.ConfigSectors*sectorSize, largestUsed)
	second := flashSize - info.ConfigPad*sectorSize - size
	first := second - image.ChunkSize()
	return Area{Starts: [2]int{first, second}, Size: size}, image.Failsafe() && size > 0 && first >= 0
}

// SectorSize returns the unit in which an image measures the area.
func SectorSize(info fwimage.Info) int {
	const whenNotStated = 64 << 10
	return cmp.Or(info.ConfigSectorSize, whenNotStated)
}
