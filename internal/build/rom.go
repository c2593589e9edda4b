package build

import (
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/source"
)

// ROM is a boot ROM to put into an image.
type ROM struct {
	// Name is the file that it came from.
	Name string
	Data []byte
	// ImageChip is the chip of the image that it came from. It is empty for a ROM file.
	ImageChip fwimage.Chip
}

// loadROM takes a ROM file, or the ROM of an image.
func loadROM(loader source.Loader, name string) (*ROM, error) {
	file, err := loader.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if fwimage.IsROM(file.Data) {
		if err := fwimage.CheckROM(file.Data); err != nil {
			return nil, fmt.Errorf("the ROM in %s: %w", name, err)
		}
		return &ROM{Name: name, Data: file.Data}, nil
	}
	donor, err := loader.DecodeFile(name, file, source.Pick{})
	if err != nil {
		return nil, err
	}
	if err := donor.NeedImage(); err != nil {
		return nil, err
	}
	if donor.Image.ROM() == nil {
		return nil, fmt.Errorf("%s: %w", name, ErrNoROM)
	}
	if damage := donor.Image.Damage(); damage != nil {
		return nil, fmt.Errorf("%s: %w; download or read it again", name, damage)
	}
	return &ROM{Name: name, Data: donor.Image.ROM(), ImageChip: donor.Image.Info().Chip()}, nil
}

func (rom *ROM) checkChip(chip fwimage.Chip) error {
	const nextStep = "take the ROM from a backup of the card"
	if rom.ImageChip != "" && rom.ImageChip != chip {
		return fmt.Errorf("%s and its ROM are for %s, and the image is for %s; %s", rom.Name, rom.ImageChip, chip, nextStep)
	}
	deviceIDs := fwimage.ROMDeviceIDs(rom.Data)
	if len(deviceIDs) == 0 {
		return fmt.Errorf("the ROM in %s does not name a PCI device, so its chip is unknown; %s", rom.Name, nextStep)
	}
	for _, id := range deviceIDs {
		if romChip := fwimage.ChipOf(id); romChip != chip {
			return fmt.Errorf("the ROM in %s is for device id %d (%s), and the image is for %s; %s",
				rom.Name, id, romChip, chip, nextStep)
		}
	}
	return nil
}

func (r *Result) setROM() (err error) {
	if r.Spec.RemoveROM {
		r.Image, err = r.Image.WithROM(nil)
		return err
	}
	if r.Spec.ROM == nil {
		return nil
	}
	if err := r.Spec.ROM.checkChip(r.Image.Info().Chip()); err != nil {
		return err
	}
	r.Image, err = r.Image.WithROM(r.Spec.ROM.Data)
	if err != nil {
		return err
	}
	return r.checkRoom()
}

func (r *Result) checkRoom() error {
	flashSize, origin := r.flashSize()
	info := r.Image.Info()
	room := max(r.Image.Room(flashSize, info), 0)
	if r.Image.Size() > room {
		return fmt.Errorf("with that ROM the image is too large for the flash: it has %d bytes, "+
			"and a flash of %d KiB (%s) has room for %d; use a smaller ROM", r.Image.Size(), flashSize/1024, origin, room)
	}
	if r.Image.ErasesSettings(flashSize, info) {
		r.Warnings = append(r.Warnings,
			"with that ROM the image reaches the block that holds mstconfig's settings, so a burn would erase them")
	}
	return nil
}

// flashSize goes by the text, because no header gives the size of the flash.
func (r *Result) flashSize() (size int, origin string) {
	const (
		usualSize   = 2 << 20
		largestLog2 = 30
	)
	log2, isStated := r.Firmware("").Setting("log_flashdev_size").Number()
	if !isStated || log2 > largestLog2 {
		return usualSize, "the usual size, because the text gives none"
	}
	return 1 << log2, "as log_flashdev_size says"
}
