package simcard

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"fwkit/fwimage"
)

// burn makes mstflint's checks in mstflint's order, and then writes.
func (c *call) burn() {
	data, err := os.ReadFile(c.flags["i"])
	if err != nil {
		c.fail("Cannot open Image: %s. %v", c.flags["i"], err)
	}
	// A wrong full-image CRC does not stop the burn, which writes a new one.
	file, err := fwimage.Parse(data)
	if err != nil || file.Has(fwimage.BadSectionCRC) {
		c.fail("Failed to query image: %s. Bad CRC.", c.flags["i"])
	}
	current := c.queryable()
	c.askQuestions(file, current)
	c.checkFit(file, current)
	image := c.compose(file, current)
	c.program(image, file)
}

func (c *call) ask(question string) {
	fmt.Printf("%s\n\n Do you want to continue ? (y/n) [n] : ", question)
	if !c.has("y") {
		c.fail("Aborted by user")
	}
	fmt.Println("y")
}

// askQuestions makes the checks that a flag or a yes can pass. current is nil for a card
// that cannot be queried.
func (c *call) askQuestions(file, current *fwimage.Image) {
	info := file.Info()
	forOtherDevice := func(id uint16) bool { return id != 0 && id != info.DeviceID }
	if slices.ContainsFunc(fwimage.ROMDeviceIDs(file.ROM()), forOtherDevice) {
		c.ask(fmt.Sprintf("Image file ROM: FW is for device %d, but Exp-ROM is for another device", info.DeviceID))
	}
	if c.hasAny("guid", "guids", "mac", "macs", "use_image_guids") {
		c.ask("    You are about to change the Guids/Macs/Uids on the device:")
	} else if current == nil {
		c.fail("Can not extract GUIDs/MACs info from flash, No valid image found")
	}
	if current == nil && !c.has("nofs") {
		c.fail("Failsafe burn failed: No valid image found")
	}
	if current != nil && current.Failsafe() != file.Failsafe() && !c.has("nofs") {
		c.fail("Failsafe burn failed: FW image in the flash or given file is non failsafe.")
	}
	failsafeBurn := file.Failsafe() && !c.has("nofs")
	if !hasPSIDAndVSD(current) && !c.hasAny("vsd", "use_image_ps") {
		if failsafeBurn {
			c.fail("Can not extract VSD/PSID info from flash.")
		}
		c.ask("-W- Can not extract VSD/PSID info from flash.")
	}
	if current != nil {
		c.askAboutChanges(info, current.Info())
	}
	if !failsafeBurn {
		c.ask("Burn process will not be failsafe. No checks will be performed.")
	}
}

func hasPSIDAndVSD(image *fwimage.Image) bool {
	return image != nil && image.Info().PSID != "" && vsdTag(image) != nil
}

func (c *call) askAboutChanges(file, current fwimage.Info) {
	if file.Version.Compare(current.Version) <= 0 {
		c.ask("    Note: The new FW version is not newer than the current FW version on flash.")
	}
	if file.PSID != current.PSID && file.PSID != "" && current.PSID != "" {
		if !c.has("allow_psid_change") {
			c.fail("PSID mismatch. The PSID on flash (%s) differs from the PSID in the given image (%s).",
				current.PSID, file.PSID)
		}
		c.ask("    Note: It is highly recommended not to change the PSID.")
	}
	if file.ConfigPad != current.ConfigPad {
		if !c.has("allow_psid_change") {
			c.fail("Use the '-allow_psid_change' flag to force this change.")
		}
		c.ask("-W- Current device configuration (if exists) will be deleted.")
	}
}

func (c *call) failBurn(format string, values ...any) {
	c.fail("Burning FS2 image failed: "+format, values...)
}

// checkFit makes the checks that come after all questions.
func (c *call) checkFit(file, current *fwimage.Image) {
	info := file.Info()
	chip := c.State().Hardware
	suitsChip := slices.Contains(info.Hardware, chip)
	if len(info.Hardware) == 0 {
		suitsChip = info.Chip() == chip.Chip() || info.Chip() == fwimage.UnknownChip
	}
	if !suitsChip && !c.has("no_devid_check") {
		c.failBurn("Device/Image mismatch: FW image file cannot be programmed to device %s", chip)
	}
	if current != nil && current.Info().PSID != info.PSID && !c.has("allow_psid_change") {
		c.failBurn("Image PSID is %s, it cannot be burnt into current device (PSID: %s)", info.PSID, current.Info().PSID)
	}
	if current != nil && current.ChunkSize() != file.ChunkSize() && !c.has("nofs") {
		c.failBurn("Failsafe chunk sizes in flash (%#x) and in image (%#x) are not the same.",
			current.ChunkSize(), file.ChunkSize())
	}
	// The real tool trusts the size word.
	size := int(wordAt(file.Bytes(), sizeWordAt))
	if limit := settingsAreaOf(file).start(); size > limit {
		c.failBurn("Size of image (%#x) is greater than max image size (%#x)", size, limit)
	}
}

// burning is the writing of one image.
type burning struct {
	*call
	image       []byte
	chunk, slot int
}

// program writes a failsafe image to the idle slot, and any other from the start of the flash.
func (c *call) program(image []byte, file *fwimage.Image) {
	oldStarts := imageStarts(c.Flash())
	b := burning{call: c, image: image, chunk: file.ChunkSize()}
	// Slot 1 is idle on an erased flash too.
	if file.Failsafe() && (oldStarts == nil || oldStarts[0] == 0) {
		b.slot = 1
	}
	if !file.Failsafe() {
		oldStarts = nil // such a burn leaves every old magic as it is
	}
	b.writeAll(file, oldStarts)
	c.unlock()
	fmt.Print("\rBurning FS2 FW image without signatures - OK  \n\rRestoring signature                     - OK\n")
}

// writeAll writes the magic last, and only then voids the old images. It returns early
// when a Lie strikes.
func (b burning) writeAll(file *fwimage.Image, oldStarts []int) {
	if !b.goesOn(AtBurnStart) {
		return
	}
	b.begin()
	old := b.Boots()
	if old != nil && settingsAreaOf(old).erasedBy(len(b.image)) {
		b.loseSettings()
	}
	if !b.writeUnsigned() || !b.goesOn(AtMagic) {
		return
	}
	start := physical(0, b.chunk, b.slot)
	b.write(start, []byte(magic))
	if old != nil && settingsAreaOf(old) != settingsAreaOf(file) {
		b.loseSettings()
	}
	if !b.goesOn(AtOldMagic) {
		return
	}
	for _, oldStart := range oldStarts {
		if oldStart != start {
			b.write(oldStart, make([]byte, 4))
		}
	}
	b.goesOn(AtBurnEnd)
}

// begin takes the semaphore, and notes what a test wants to know about this moment.
func (b burning) begin() {
	b.Update(func(s *State) {
		s.Burns++
		s.AtWriting = nil
		files, _ := os.ReadDir(s.WatchDir)
		for _, file := range files {
			s.AtWriting = append(s.AtWriting, file.Name())
		}
	})
	if b.State().WriteProtected {
		b.failBurn("Flash write failed: MFE_VERIFY_ERROR")
	}
	b.Update(func(s *State) { s.Locked = true })
}

func (b burning) loseSettings() { b.Update(func(s *State) { s.Stored = nil }) }

func (b burning) writeUnsigned() (finished bool) {
	const block = 512
	unsigned := append(bytes.Repeat([]byte{0xff}, len(magic)), b.image[len(magic):]...)
	middle := len(unsigned) / block / 2 * block
	for at := 0; at < len(unsigned); at += block {
		b.write(physical(at, b.chunk, b.slot), unsigned[at:min(at+block, len(unsigned))])
		fmt.Printf("\rBurning FS2 FW image without signatures - %3d%%", 100*at/len(unsigned))
		if at == middle && !b.goesOn(AtBurnMiddle) {
			return false
		}
	}
	return true
}

// goesOn acts out the fault of a step, and reports whether the burn continues.
func (b burning) goesOn(step Step) bool {
	fault := b.reachFlash(step)
	if fault == Flip {
		at := physical(len(b.image)/4, b.chunk, b.slot)
		b.write(at, []byte{b.Flash()[at] ^ 4})
	}
	return fault != Lie
}
