package build

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/source"
)

const (
	romMagic = "\x55\xaa"
	romBlock = 512
)

// checkBareROM follows the PCI images of a ROM file, which no CRC protects.
func checkBareROM(rom []byte) error {
	const pointerAt, lengthAt, lastAt, structureSize = 0x18, 0x10, 0x15, 0x18
	le, truncated := binary.LittleEndian, errors.New("it is truncated; save it again")
	if len(rom) < romBlock || len(rom) < int(rom[2])*romBlock {
		return truncated
	}
	for rest := rom; ; {
		if len(rest) < romBlock || !bytes.HasPrefix(rest, []byte(romMagic)) || len(rest) < int(le.Uint16(rest[pointerAt:]))+structureSize {
			return truncated
		}
		structure := rest[le.Uint16(rest[pointerAt:]):]
		length := int(le.Uint16(structure[lengthAt:])) * romBlock
		if length > len(rest) {
			return truncated
		}
		if rest = rest[length:]; length == 0 || structure[lastAt]&0x80 != 0 {
			break
		}
	}
	// As mstflint does, expect no checksum beside UEFI or FCODE.
	var sum byte
	for _, b := range rom[:int(rom[2])*romBlock] {
		sum += b
	}
	if sum != 0 && !slices.ContainsFunc(fwimage.ROMVersions(rom), func(v fwimage.ROMVersion) bool { return v.Type == "UEFI" || v.Type == "FCODE" }) {
		return errors.New("its checksum is wrong; save it again, or take it from an image")
	}
	return nil
}

func (j *Job) withROM(loader source.Loader, o Offline) (*fwimage.Image, error) {
	if o.RemoveROM {
		return j.Image.WithROM(nil)
	}
	if o.ROMFrom == "" {
		return j.Image, nil
	}
	rom, err := loadROM(loader, o.ROMFrom, j.Image.Info().Chip())
	if err != nil {
		return nil, err
	}
	image, err := j.Image.WithROM(rom)
	if err != nil {
		return nil, err
	}
	return image, j.checkRoom(image)
}

func loadROM(loader source.Loader, name string, chip fwimage.Chip) ([]byte, error) {
	rom, err := loader.Read(name, source.MaxSize)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(rom, []byte(romMagic)) {
		if rom, err = romOfImage(loader, name, rom, chip); err != nil {
			return nil, err
		}
	} else if err := checkBareROM(rom); err != nil {
		return nil, fmt.Errorf("the ROM in %s: %w", name, err)
	}
	ids := fwimage.ROMDeviceIDs(rom)
	if len(ids) == 0 {
		return nil, fmt.Errorf("the ROM in %s names no PCI device, so its chip is unknown; take it from a backup of the card", name)
	}
	for _, id := range ids {
		if fwimage.ChipOf(id) != chip {
			return nil, fmt.Errorf("the ROM in %s is for device id %d (%s), and the image for %s", name, id, fwimage.ChipOf(id), chip)
		}
	}
	return rom, nil
}

func romOfImage(loader source.Loader, name string, data []byte, chip fwimage.Chip) ([]byte, error) {
	s, err := loader.Decode(name, data, source.Pick{})
	switch {
	case err != nil:
		return nil, err
	case s.Image == nil:
		return nil, s.NeedImage()
	case s.Image.ROM() == nil:
		return nil, fmt.Errorf("%s has no ROM; --remove-rom makes an image without one", name)
	case s.Image.Info().Chip() != chip:
		return nil, fmt.Errorf("%s and its ROM are for %s, and the image is for %s", name, s.Image.Info().Chip(), chip)
	case s.Image.Damage() != nil:
		return nil, fmt.Errorf("%s: %w", name, s.Image.Damage())
	}
	return s.Image.ROM(), nil
}

// checkRoom goes by the text, as no header gives the flash's size.
func (j *Job) checkRoom(image *fwimage.Image) error {
	const usualLog2 = 21
	log2, stated := j.Config.Compiled().Value("log_flashdev_size").Number()
	origin := "as log_flashdev_size says"
	if !stated || log2 > 30 {
		log2, origin = usualLog2, "the usual size, as the text states none"
	}
	room := image.Room(1<<log2, image.Info())
	if image.Size() > room {
		return fmt.Errorf("with that ROM it outgrows the flash: it has %d bytes, and there is room for %d in %d KiB, %s", image.Size(), max(room, 0), 1<<log2>>10, origin)
	}
	if image.ErasesSettings(1<<log2, image.Info()) {
		j.Warnings = append(j.Warnings, "with that ROM the image reaches the erase block of mstconfig's settings, so a burn would erase them")
	}
	return nil
}
