package gate

import (
	"bytes"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/source"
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
	if len(c.image.Image.Tables()) == 0 {
		c.refuse(Damaged, "the image has no compiled settings", "The card would not boot it.", "Download the image again.")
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
	cardHasIt := c.card.Image != nil && bytes.Equal(c.card.Image.Image.ROM(), rom)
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
	id, known := pciDevice(c.image, c.card.Image)
	if !known {
		return
	}
	if current, currentKnown := pciDevice(c.card.Image, nil); currentKnown && current == id {
		return // the card was reached with this id
	}
	chip := c.image.Image.Info().Chip()
	if !mstflint.CanOpen(id) || fwimage.ChipOf(id) != chip {
		c.refuse(WrongChip, fmt.Sprintf("the image has the PCI device id %#x, which is not that of a %s", id, chip),
			"mstflint might never open the card again, except through flash recovery.")
	}
}

const pciDeviceKey = "hca_header_device_id"

// pciDevice prefers the bits to the text. other may be nil; it shows the place where image does not.
func pciDevice(image, other *source.Source) (uint16, bool) {
	if image == nil {
		return 0, false
	}
	if reading, located := image.View.Read(pciDeviceKey); located {
		return uint16(reading.Value), true
	}
	if id, found := pciDeviceAtPlaceOf(other, image); found {
		return id, true
	}
	stated, known := image.Config.Compiled().Value(pciDeviceKey).Number()
	return uint16(stated), known
}

// pciDeviceAtPlaceOf reads an image at the place that another one has for the id. The rest of that
// word is the PCI vendor id, so it shows whether the word has the same meaning in both.
func pciDeviceAtPlaceOf(other, image *source.Source) (uint16, bool) {
	if other == nil {
		return 0, false
	}
	for field := range other.View.Fields() {
		if field.Key != pciDeviceKey {
			continue
		}
		known := wordsByAddress(other.Image)[field.Address][0]
		for _, word := range wordsByAddress(image.Image)[field.Address] {
			if word.Mask == known.Mask && word.Value&^field.Bits() == known.Value&^field.Bits() {
				return uint16((word.Value & field.Bits()) >> field.Bit), true
			}
		}
	}
	return 0, false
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
	if c.card.Image != nil {
		return c.card.Image.Image.Info()
	}
	return c.image.Image.Info()
}
