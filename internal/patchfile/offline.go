package patchfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/identity"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// Offline holds the edits that are not of settings. nil leaves a part as it is.
type Offline struct {
	PSID, VSD *string
	Identity  identity.Choice
	RemoveROM bool
	// ROMFrom names an image or a bare expansion ROM.
	ROMFrom string
}

func (j *Job) editOffline(loader source.Loader, o Offline) (err error) {
	if o.PSID != nil && j.Config != nil {
		stated, _ := j.Config.Lookup("PSID")
		edit := inicfg.Edit{Section: cmp.Or(stated.Section, "ADAPTER"), Key: "PSID", Value: inicfg.Value(*o.PSID)}
		if j.Config, err = j.Config.Apply([]inicfg.Edit{edit}); err != nil {
			return err
		}
	}
	if j.Image == nil {
		if o != (Offline{PSID: o.PSID}) {
			return errors.New("it is an INI, which has no GUIDs, VSD or ROM; give the image")
		}
		j.Edits = append(j.Edits, compare.Fact{Part: compare.Labels, Name: "PSID", Old: j.Input.PSID(), New: *o.PSID})
		return profiles.CheckValue("PSID", inicfg.Value(*o.PSID))
	}
	before := j.Image
	for _, edit := range []func() (*fwimage.Image, error){
		func() (*fwimage.Image, error) { return j.withPSID(o.PSID) },
		func() (*fwimage.Image, error) { return j.withIdentity(o) },
		func() (*fwimage.Image, error) { return j.withROM(loader, o) },
	} {
		if j.Image, err = edit(); err != nil {
			return err
		}
	}
	j.Edits = slices.DeleteFunc(compare.Facts(before, j.Image), func(f compare.Fact) bool { return f.Part == compare.Layout })
	return nil
}

func (j *Job) withPSID(psid *string) (*fwimage.Image, error) {
	if psid == nil {
		return j.Image, nil
	}
	image, err := j.Image.WithPSID(*psid)
	if err != nil || j.Config == nil {
		return image, err
	}
	if *psid != j.Input.PSID() {
		j.Warnings = append(j.Warnings, "a PSID is only a label: the image stays wired for its own board, and mstflint will no longer notice that")
	}
	return image.WithINI(j.Config.Bytes())
}

func (j *Job) withIdentity(o Offline) (*fwimage.Image, error) {
	id, err := o.Identity.Apply(j.Image.Identity())
	if err != nil {
		return nil, err
	}
	if o.Identity != (identity.Choice{}) && id.HasMACs && !id.MACs[0].Valid() {
		return nil, errors.New("its MACs are blank or invalid, so give --mac too")
	}
	image, err := j.Image.WithIdentity(id)
	if err == nil && o.VSD != nil {
		image, err = image.WithVSD(*o.VSD)
	}
	if o.Identity != (identity.Choice{}) {
		j.Warnings = append(j.Warnings, "GUIDs and MACs change in the file only: a burn keeps the card's, unless you give `fwkit flash` --identity-from too")
	}
	return image, err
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
	if !bytes.HasPrefix(rom, []byte{0x55, 0xaa}) {
		if rom, err = romOfImage(loader, name, rom, chip); err != nil {
			return nil, err
		}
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
	s, err := loader.Decode(name, data)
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
	if room := image.Room(1<<log2, image.Info()); image.Size() > room {
		return fmt.Errorf("with that ROM it outgrows the flash: it has %d bytes, and there is room for %d in %d KiB, %s", image.Size(), max(room, 0), 1<<log2>>10, origin)
	}
	return nil
}
