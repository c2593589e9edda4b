package build

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/internal/source/archive"
	"fwkit/internal/stamp"
)

// Base is the image or INI text that a build starts from. Base{Firmware: f} is a firmware as it stands.
type Base struct {
	*firmware.Firmware
	// unrepaired and repairs are set only by LoadRepaired.
	unrepaired []byte
	repairs    []fwimage.Problem
}

// LoadBase loads an image, or an INI text.
func LoadBase(loader source.Loader, name string, pick source.Pick) (Base, error) {
	loaded, err := loader.LoadConfig(name, pick)
	return Base{Firmware: loaded}, err
}

// LoadRepaired loads an image that was edited by hand, with its CRCs and pointers put right.
func LoadRepaired(loader source.Loader, name string, pick source.Pick) (Base, error) {
	data, notes, err := readForRepair(loader, name, pick)
	if err != nil {
		return Base{}, err
	}
	image, repairs, err := fwimage.Repair(data)
	if err != nil {
		return Base{}, fmt.Errorf("%s: %w", name, err)
	}
	base := Base{unrepaired: data, repairs: repairs}
	image, err = base.stamped(image)
	if err != nil {
		return Base{}, fmt.Errorf("%s: %w", name, err)
	}
	base.Firmware = loader.OfImage(name, image)
	base.Notes = append(notes, base.Notes...)
	return base, base.NeedReadableConfig()
}

// stamped records in the text what the repair has wiped out. Otherwise the image would pass for the vendor's.
func (b Base) stamped(repaired *fwimage.Image) (*fwimage.Image, error) {
	text, err := repaired.INI()
	if err != nil || text == nil {
		return repaired, err
	}
	old := stamp.Read(text)
	next := old
	next.WasStale = old.WasStale || b.repaired(fwimage.StaleSize)
	next.Edited = old.Edited || b.repairedCRC()
	if next == old {
		return repaired, nil
	}
	return repaired.WithSettings(nil, stamp.Write(text, next))
}

// readForRepair returns an image's bytes, even if its sections cannot be followed.
func readForRepair(loader source.Loader, name string, pick source.Pick) (data []byte, notes []string, err error) {
	file, err := loader.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	loaded, err := loader.DecodeFile(name, file, pick)
	if errors.As(err, new(*fwimage.FormatError)) && !archive.Detect(file.Content) {
		return file.Data, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	if err := loaded.NeedImage(); err != nil {
		return nil, nil, err
	}
	return loaded.Image.Bytes(), loaded.Notes, nil
}

// SHA256 returns the digest of the base as it was read: of the image itself, not of an archive around it.
func (b Base) SHA256() string {
	switch {
	case b.unrepaired != nil:
		return safefile.SHA256(b.unrepaired)
	case b.Image != nil:
		return safefile.SHA256(b.Image.Bytes())
	}
	return safefile.SHA256(b.Text)
}

func (b Base) repaired(kind fwimage.ProblemKind) bool {
	return slices.ContainsFunc(b.repairs, func(problem fwimage.Problem) bool { return problem.Kind == kind })
}

func (b Base) repairedCRC() bool {
	return b.repaired(fwimage.BadSectionCRC) || b.repaired(fwimage.BadImageCRC)
}

func (b Base) repairWarnings() []string {
	if !b.repairedCRC() {
		return nil
	}
	return []string{"a repair cannot tell your edit from damage to the settings or the header; " +
		"before you burn the image, compare it with the original using `fwkit diff`"}
}
