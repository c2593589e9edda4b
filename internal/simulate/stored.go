package simulate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/simulate/machine"
	"fwkit/internal/stored"
)

// flashWith returns a flash on which the image finds the records. It has one chunk for each of the two slots.
// Addresses wrap round, so that suits any flash size that the image was built for.
func flashWith(image *fwimage.Image, records stored.Records) (machine.Flash, error) {
	size := 2 * image.ChunkSize()
	area := stored.AreaIn(image, size)
	if !area.Exists() || records.Empty() {
		return machine.Flash{}, nil
	}
	copies, err := area.Lay(records)
	return flashOf(size, area, copies), err
}

func flashOf(size int, area stored.Area, copies stored.Copies) machine.Flash {
	return machine.Flash{Size: size, Parts: map[int][]byte{area.Starts[0]: copies[0], area.Starts[1]: copies[1]}}
}

// CanCheckStored reports an image whose reader of stored settings the model finds.
func CanCheckStored(image *fwimage.Image) bool {
	return machine.Check(image, machine.StoredSettings) == nil
}

// CheckStored boots an image on a flash chip with these copies, and lets its own reader look up every
// named setting. It gives ErrMisread unless that finds the records.
// If the model cannot tell, the error is a *NoAnswerError.
func CheckStored(
	image *fwimage.Image, chipSize int, area stored.Area, copies stored.Copies, want stored.Records,
) error {
	card, err := machine.Boot(image, flashOf(chipSize, area, copies))
	if err != nil {
		return noAnswer(image, err)
	}
	var misread error
	if !card.Ask(machine.StoredSettings, func() { misread = compareStored(card, want) }) {
		return noAnswer(image, cmp.Or(card.Err(), card.WhyOpen(machine.StoredSettings)))
	}
	return misread
}

func compareStored(card *machine.Machine, want stored.Records) error {
	for kind, port := range stored.Slots() {
		wanted, isWanted := want.Data(kind, port)
		found, isFound := card.StoredSetting(kind, port, len(wanted))
		if isFound != isWanted || !bytes.Equal(found, wanted) {
			return fmt.Errorf("%w (the record of type %#x)", ErrMisread, kind)
		}
	}
	return nil
}

// ErrMisread reports firmware that does not find stored settings as fwkit lays them out.
var ErrMisread = errors.New("in a model, the image's own code does not read the settings as they are meant")
