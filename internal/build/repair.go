package build

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/source"
	"fwkit/internal/source/archive"
)

// loadRepaired loads an image with its CRCs and pointers put right.
func (j *Job) loadRepaired(loader source.Loader, name string, pick source.Pick) error {
	data, err := loader.Read(name, source.MaxSize)
	if err != nil {
		return err
	}
	var notes []string
	switch s, err := loader.Decode(name, data, pick); {
	case err == nil && s.Image == nil:
		return s.NeedImage()
	case err == nil:
		data, notes = s.Image.Bytes(), s.Notes
	case archive.Is(data) || !errors.As(err, new(*fwimage.FormatError)):
		return err
	}
	image, repairs, err := fwimage.Repair(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	j.Input, j.Repairs = source.OfImage(name, image, loader.Maps...), append(j.Repairs, repairs...)
	j.Input.Notes = notes
	return j.Input.NeedReadableConfig()
}

func (j *Job) warnOfRepairs() {
	repaired := func(kind fwimage.ProblemKind) bool {
		return slices.ContainsFunc(j.Repairs, func(p fwimage.Problem) bool { return p.Kind == kind })
	}
	if repaired(fwimage.BadSectionCRC) || repaired(fwimage.BadImageCRC) {
		j.Warnings = append(j.Warnings, "a repair cannot tell your edit from damage to the settings or the header; "+
			"before you burn it, check with `fwkit diff` against the original that nothing else differs")
	}
	if repaired(fwimage.StaleSize) {
		j.Warnings = append(j.Warnings, "the stale size word was the one trace of an edit of the text alone, and the card will still not act on such an edit")
	}
}
