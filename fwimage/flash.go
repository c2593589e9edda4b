package fwimage

import "cmp"

// Room returns the most bytes that an image like this may have on a flash of a
// size, below the area in which mstconfig keeps its settings. current describes
// the image that the flash holds now.
func (im *Image) Room(flashSize int, current Info) int {
	const largestArea = 64 << 10
	info := im.Info()
	sector := cmp.Or(max(info.ConfigSectorSize, current.ConfigSectorSize), largestArea)
	area, pad := min(max(info.ConfigSectors, current.ConfigSectors)*sector, largestArea), current.ConfigPad*sector
	if im.Failsafe() {
		return flashSize/2 - area - pad
	}
	return flashSize - 2*area - pad
}

// ErasesSettings reports whether the image reaches into the erase block that holds
// mstconfig's settings. The arguments are those of Room.
func (im *Image) ErasesSettings(flashSize int, current Info) bool {
	const eraseBlock = 64 << 10
	return current.ConfigSectors > 0 && im.Size() > im.Room(flashSize, current)/eraseBlock*eraseBlock
}
