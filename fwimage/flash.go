package fwimage

import "cmp"

// EraseBlock is how much a burn erases at a time, where the flash chip can.
const EraseBlock = 64 << 10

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
