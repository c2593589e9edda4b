// Package stored knows the settings that a card keeps in its flash, outside the image. They override
// the image's own. It touches no card.
//
// Read gives a flash's Settings, Records.With changes them, and Settings.StepsTo says how to write that.
// The format comes from running the firmware of the ConnectX-3 Pro in a model. No dump of a real card
// with such settings has been seen.
package stored

import (
	"cmp"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
)

// largestUsed is the most that the firmware uses of a copy, from its end.
const largestUsed = 8 << 10

// Area is the place of the settings on a flash. There are two copies, of which one is live.
// It is zero for an image that has none.
type Area struct {
	// Starts has the physical address of the used part of each copy, and Size its length.
	Starts [2]int `json:"starts"`
	Size   int    `json:"size"`
	// A whole copy has this many sectors. It ends where its used part ends.
	sectors, sectorSize int
}

// AreaOf returns where a firmware looks for settings on a flash chip. It goes by the flash size that it
// was built for, also if the chip is larger. A chipSize of 0 is unknown.
func AreaOf(f *firmware.Firmware, chipSize int) Area {
	const largestLog = 30
	log, known := f.Setting("log_flashdev_size").Number()
	builtFor := 1 << min(log, largestLog)
	if known && builtFor >= 2*f.Image.ChunkSize() && (chipSize == 0 || builtFor < chipSize) {
		return AreaIn(f.Image, builtFor)
	}
	return AreaIn(f.Image, chipSize)
}

// AreaIn is AreaOf for an image that was built for this flash size.
func AreaIn(image *fwimage.Image, flashSize int) Area {
	const sectorSizeWhenNotStated = 64 << 10
	info := image.Info()
	sectorSize := cmp.Or(info.ConfigSectorSize, sectorSizeWhenNotStated)
	size := min(info.ConfigSectors*sectorSize, largestUsed)
	second := flashSize - info.ConfigPad*sectorSize - size
	first := second - image.ChunkSize()
	if !image.Failsafe() || size == 0 || first < 0 {
		return Area{}
	}
	return Area{Starts: [2]int{first, second}, Size: size, sectors: info.ConfigSectors, sectorSize: sectorSize}
}

// Exists reports an area that is not zero.
func (a Area) Exists() bool { return a.Size > 0 }

// end returns the address behind a copy.
func (a Area) end(copyNumber int) int { return a.Starts[copyNumber] + a.Size }
