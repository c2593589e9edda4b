// Package simulate runs an image's own code in a model of the card, and asks it
// what a driver would ask. It knows the place of no setting, so its answers are
// an independent check of the field map. It has never been compared with a
// card, and it cannot show that a link comes up.
//
// The processor is in irisc, the devices are in machine, and the questions are here.
package simulate

import (
	"errors"
	"fmt"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/simulate/irisc"
	"fwkit/internal/simulate/machine"
	"fwkit/internal/stored"
)

// ErrUnknownBuild reports an image whose code the model does not run.
var ErrUnknownBuild = machine.ErrUnknownBuild

// Knows reports whether the model runs an image's code. It only compares a digest.
func Knows(image *fwimage.Image) bool { return image != nil && machine.BuildOf(image) != nil }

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

// KnownBuilds returns names such as "ConnectX-3 Pro 2.42.5000".
func KnownBuilds() []string {
	var names []string
	for _, build := range machine.Builds() {
		names = append(names, build.Name)
	}
	return names
}

// Ask boots an image on a card with these stored settings, and returns what it tells a driver.
// The error is ErrUnknownBuild or a *NoAnswerError.
func Ask(image *fwimage.Image, records stored.Records) (*Answer, error) {
	if !Knows(image) {
		return nil, fmt.Errorf("%w; it runs only %s", ErrUnknownBuild, strings.Join(KnownBuilds(), " and "))
	}
	flash, err := flashWith(image, records)
	if err != nil {
		return nil, noAnswer(err)
	}
	card, err := machine.Boot(image, flash)
	if err != nil {
		return nil, noAnswer(err)
	}
	answer, err := askCard(card)
	if err != nil {
		return nil, noAnswer(err)
	}
	return answer, nil
}

// Cause says why there is no answer.
type Cause string

const (
	// FirmwareStopped means that the firmware itself gave up. A card would probably do the same.
	FirmwareStopped Cause = "firmware-stopped"
	// ModelLimit means that the run went beyond what the model has. A card may work, or it may not.
	ModelLimit Cause = "model-cannot-answer"
)

// NoAnswerError reports an image of a known build that gave no answer.
type NoAnswerError struct {
	Cause  Cause  `json:"cause"`
	Reason string `json:"reason"`
}

func (e *NoAnswerError) Error() string {
	if e.Cause == FirmwareStopped {
		return "the firmware stopped: " + e.Reason
	}
	return "the model cannot answer: " + e.Reason
}

// noAnswer blames the firmware only where it clearly gave up. An endless loop
// may also be a wait for hardware that the model lacks.
func noAnswer(err error) *NoAnswerError {
	var fatal *machine.FatalError
	var refusal *machine.RefusalError
	stopped := errors.As(err, &fatal) || errors.As(err, &refusal) ||
		errors.Is(err, irisc.ErrHalted) || errors.Is(err, errPortCount)
	if stopped {
		return &NoAnswerError{Cause: FirmwareStopped, Reason: err.Error()}
	}
	return &NoAnswerError{Cause: ModelLimit, Reason: err.Error()}
}
