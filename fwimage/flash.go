package fwimage

import "cmp"

// Room returns the largest size that an image like this one may have on a flash of flashSize bytes.
// The rest is the area in which mstconfig keeps its settings. current describes the image that the
// flash holds now.
func (im *Image) Room(flashSize int, current Info) int {
	const largestArea = 64 << 10
	info := im.Info()
	sectorSize := cmp.Or(max(info.ConfigSectorSize, current.ConfigSectorSize), largestArea)
	sectors := max(info.ConfigSectors, current.ConfigSectors)
	area := min(sectors*sectorSize, largestArea)
	pad := current.ConfigPad * sectorSize
	if im.Failsafe() {
		return flashSize/2 - area - pad
	}
	return flashSize - 2*area - pad
}

// ErasesSettings reports whether the image reaches into the erase block that holds
// mstconfig's settings. The arguments are those of Room.
func (im *Image) ErasesSettings(flashSize int, current Info) bool {
	const eraseBlock = 64 << 10
	freeBlocks := im.Room(flashSize, current) / eraseBlock
	return current.ConfigSectors > 0 && im.Size() > freeBlocks*eraseBlock
}
