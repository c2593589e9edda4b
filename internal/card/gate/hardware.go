package gate

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/firmware"
)

// This file checks that the image can run on the card's chip at all.

// Damage returns what makes the image unfit to burn. A wrong full-image CRC does not count in
// the card's own backup: the card has booted it, and a burn writes that CRC anew.
func (b Burn) Damage() error {
	if b.RestoresOwnBackup() && b.Image.CanBoot() {
		return nil
	}
	return b.Image.Image.Damage()
}

func (c checker) checkSoundness() {
	if err := c.burn.Damage(); err != nil {
		c.refuse(Damaged, err.Error(), "The card would not boot it.", "Download the image again, or use another backup.")
	} else if c.image.Image.Has(fwimage.BadImageCRC) {
		c.note("The backup's full-image CRC is wrong, as it was on the card. The burn corrects it.")
	}
	if c.image.Image.Info().Sample() {
		c.refuse(Sample, "the image is a sample, with no firmware code", "The card would not boot it.")
	}
}

func (c checker) checkChip() {
	const vanishes = "The card would vanish from the bus until it is put into flash recovery."
	info := c.image.Image.Info()
	own := c.card.Hardware.Hardware
	switch {
	case !info.Chip().Supported():
		c.refuse(WrongChip, fmt.Sprintf("the image is for %s, which fwkit does not flash", info.Chip()), vanishes)
	case c.card.HardwareErr != nil:
		c.refuse(Unreadable, "the card's chip and flash size cannot be read: "+c.card.HardwareErr.Error(),
			"Nobody can tell whether the image fits.", "Run `fwkit doctor` to look for the cause.")
	case own.Chip() != info.Chip():
		c.refuse(WrongChip, fmt.Sprintf("the image is for %s, and the card has %s", info.Chip(), own), vanishes)
	case !info.Suits(own) && !info.Sample():
		c.refuse(WrongChip, fmt.Sprintf("the image is for the chip %s, and the card has %s", info.Hardware[0], own),
			"This is the revision of the chip. The one on the sticker is that of the board.",
			"Look for an older release that lists your chip.")
	}
}

// checkROMChip accepts a ROM that the card has run with, whatever devices it names.
func (c checker) checkROMChip() {
	rom := c.image.Image.ROM()
	cardHasIt := c.card.Firmware != nil && bytes.Equal(c.card.Firmware.Image.ROM(), rom)
	if cardHasIt || c.burn.RestoresOwnBackup() {
		return
	}
	info := c.image.Image.Info()
	for _, program := range fwimage.ROMVersions(rom) {
		if program.DeviceID != 0 && fwimage.ChipOf(program.DeviceID) != info.Chip() {
			message := fmt.Sprintf("the image's %s ROM is for device %d, but its firmware is for device %d",
				program.Type, program.DeviceID, info.DeviceID)
			c.refuse(WrongChip, message, "The machine may hang in the ROM when it starts.",
				"Add --remove-rom to `fwkit flash` to burn the image without its ROM.")
		}
	}
}

// checkPCIDevice guards the way back, because mstflint opens only the ids that it knows.
func (c checker) checkPCIDevice() {
	const key = "hca_header_device_id"
	setting := c.image.Setting(key)
	if c.card.Firmware != nil {
		differences := firmware.Diff(c.card.Firmware, c.image)
		at := slices.IndexFunc(differences, func(d firmware.Difference) bool { return d.Key == key })
		if at >= 0 {
			setting = differences[at].New
		}
		if setting.Equals(c.card.Firmware.Setting(key)) {
			return // The card was reached with this id.
		}
	}
	number, known := cmp.Or(setting.Value, setting.Recorded).Number()
	if !known {
		return
	}
	id := uint16(number)
	chip := c.image.Image.Info().Chip()
	if !mstflint.CanOpen(id) || fwimage.ChipOf(id) != chip {
		c.refuse(WrongChip, fmt.Sprintf("the image has the PCI device id %#x, which is not that of a %s", id, chip),
			"mstflint might never open the card again, except through flash recovery.")
	}
}

func (c checker) checkFlashChip() {
	if c.card.HardwareErr != nil {
		return // checkChip has refused
	}
	if part := c.card.Hardware.WriteProtection; part != "" {
		c.refuse(WriteProtected, fmt.Sprintf("the card's flash is write-protected (%s)", part),
			"The burn could stop halfway.", "Turn the protection off with `hw set` of the vendor's flint.")
	}
	size := c.image.Image.Size()
	room := c.image.Image.Room(c.card.Hardware.FlashSize, c.currentInfo())
	if size > room {
		c.refuse(TooLarge, fmt.Sprintf("the image has %d bytes, and the card's flash has room for %d", size, max(room, 0)),
			"It does not fit.", "Add --remove-rom to `fwkit flash` to make it smaller.")
	}
}

// currentInfo describes the image on the flash. If that cannot be read, the new one stands in.
func (c checker) currentInfo() fwimage.Info {
	if c.card.Firmware != nil {
		return c.card.Firmware.Image.Info()
	}
	return c.image.Image.Info()
}
