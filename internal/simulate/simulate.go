// Package simulate runs an image's own code in a model of the card, and asks it
// what a driver would ask. It knows the place of no setting, so its answers are
// an independent check of the field map. It has never been compared with a
// card, and it cannot show that a link comes up.
//
// The processor is in irisc, the devices are in machine, the search in other builds is in locate,
// and the questions are here.
package simulate

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/keys"
	"fwkit/internal/simulate/irisc"
	"fwkit/internal/simulate/machine"
	"fwkit/internal/stored"
)

// ErrUnknownBuild reports an image whose code the model does not run.
var ErrUnknownBuild = machine.ErrUnknownBuild

// Knows reports whether the model finds its way in an image's code.
func Knows(image *fwimage.Image) bool { return image != nil && machine.Check(image) == nil }

// Lists reports an image of a listed build. It only compares a digest.
func Lists(image *fwimage.Image) bool { return machine.BuildOf(image) != nil }

// ListedCode returns the CodeDigest of the listed build with an image's chip and version, or "".
func ListedCode(image *fwimage.Image) string {
	info := image.Info()
	for _, build := range machine.Builds() {
		if build.Name == fmt.Sprint(info.Chip(), " ", info.Version) {
			return build.Digest
		}
	}
	return ""
}

// Ask boots an image on a card with these stored settings, and returns what it tells a driver.
// The error is ErrUnknownBuild or a *NoAnswerError.
func Ask(image *fwimage.Image, records stored.Records) (*Answer, error) {
	if image == nil {
		return nil, ErrUnknownBuild
	}
	if err := machine.Check(image); err != nil {
		return nil, err
	}
	answer, err := bootAndAsk(image, records)
	if err != nil {
		return nil, noAnswer(image, err)
	}
	answer.Listed = Lists(image)
	if !answer.Listed {
		if err := checkAgainst(image, answer); err != nil {
			return nil, fmt.Errorf("%w: it is not a listed one, and %w", ErrUnknownBuild, err)
		}
	}
	return answer, nil
}

func bootAndAsk(image *fwimage.Image, records stored.Records) (*Answer, error) {
	flash, err := flashWith(image, records)
	if err != nil {
		return nil, err
	}
	card, err := machine.Boot(image, flash)
	if err != nil {
		return nil, err
	}
	return askCard(card)
}

// checkAgainst tests the model on what an image states in so many words.
func checkAgainst(image *fwimage.Image, answer *Answer) error {
	if identity := image.Identity(); identity.HasMACs && !slices.Contains(identity.MACs[:], answer.Ports[0].MAC) {
		return errors.New("in the model its MAC does not come back as the image states it")
	}
	text, _ := image.INI() // An image without a readable text states nothing.
	config, _ := inicfg.Parse(text)
	if ports := keys.PortCount(config.Compiled().Value(keys.PortCountKey)); ports != 0 && ports != answer.NumPorts {
		return errors.New("in the model its number of ports does not come back as the image states it")
	}
	return nil
}

// Cause says why there is no answer.
type Cause string

const (
	// FirmwareStopped means that the firmware itself gave up. A card would probably do the same.
	FirmwareStopped Cause = "firmware-stopped"
	// ModelLimit means that the run went beyond what the model has. A card may work, or it may not.
	ModelLimit Cause = "model-cannot-answer"
)

// NoAnswerError reports code that the model ran, and that gave no answer.
type NoAnswerError struct {
	Cause  Cause  `json:"cause"`
	Reason string `json:"reason"`
	// Listed is false for a sibling build. There the model may be at fault, whatever the cause.
	Listed bool `json:"listed_build"`
	err    error
}

func (e *NoAnswerError) Unwrap() error { return e.err }

func (e *NoAnswerError) Error() string {
	text := "the model cannot answer"
	if e.Cause == FirmwareStopped {
		text = "the firmware stopped"
	}
	if !e.Listed {
		text += " (its build is not a listed one)"
	}
	return text + ": " + e.Reason
}

// noAnswer blames the firmware only where it clearly gave up. An endless loop
// may also be a wait for hardware that the model lacks.
func noAnswer(image *fwimage.Image, err error) *NoAnswerError {
	var fatal *machine.FatalError
	var refusal *machine.RefusalError
	stopped := errors.As(err, &fatal) || errors.As(err, &refusal) ||
		errors.Is(err, irisc.ErrHalted) || errors.Is(err, ErrPortCount)
	silence := &NoAnswerError{Cause: ModelLimit, Reason: err.Error(), Listed: Lists(image), err: err}
	if stopped {
		silence.Cause = FirmwareStopped
	}
	return silence
}
