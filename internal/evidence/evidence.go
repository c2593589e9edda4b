// Package evidence gathers what a user can send us about images and cards: how
// each row of the field maps fares, and what the model answers.
//
// A Report is made to be published. It is built only from the fields below, and
// none of them may hold a GUID, a MAC, a VSD, a file's name, a host's name or code.
package evidence

import (
	"errors"
	"reflect"
	"runtime"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/simulate"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

// MaxImages is the most that one report should hold. It is several times the boards of one release.
const MaxImages = 500

// Report is the evidence from some images. Its parts refer to images by their Number.
type Report struct {
	Version string `json:"fwkit_version"`
	System  string `json:"system"`
	// Card is nil unless the one image was read from a card.
	Card    *Card     `json:"card,omitempty"`
	Images  []Image   `json:"images"`
	Maps    []*Map    `json:"maps"`
	Answers []*Answer `json:"model"`
}

// Image says which board and build an image is.
type Image struct {
	Number   int          `json:"number"`
	Board    string       `json:"board"`
	PSID     string       `json:"psid"`
	Chip     fwimage.Chip `json:"chip"`
	Firmware string       `json:"firmware_version"`
	// Code is the digest of the code, and Build also covers the tables' addresses and masks.
	Code  string `json:"code_digest"`
	Build string `json:"build"`
	// Flaws are the reasons why the image may not be a vendor's own, with its own text.
	Flaws []string `json:"flaws"`
}

// Card is what a card really does.
type Card struct {
	Mstflint string `json:"mstflint_version"`
	// Stored is nil if mstconfig does not show the port types.
	Stored []simulate.PortType `json:"stored_port_types"`
	// The rest comes from the driver, and is empty without one.
	RunningFirmware string      `json:"running_firmware_version"`
	RunningPSID     string      `json:"running_psid"`
	Ports           []card.Port `json:"ports"`
}

// Answer is what the model says about some images.
type Answer struct {
	Images []int `json:"images"`
	// NoAnswer says why there are no facts.
	NoAnswer string            `json:"no_answer,omitempty"`
	Card     []simulate.Fact   `json:"card,omitempty"`
	Ports    [][]simulate.Fact `json:"ports,omitempty"`
}

// New returns a report of no images, for a version of fwkit.
func New(version string) *Report {
	report := &Report{Version: version, System: runtime.GOOS + "/" + runtime.GOARCH}
	for _, fieldMap := range fieldmap.Builtin() {
		report.Maps = append(report.Maps, newMap(fieldMap))
	}
	return report
}

// AddImage adds an image, and keeps no reference to it.
func (r *Report) AddImage(image *source.Source) { r.add(image, nil) }

// AddCard adds the image that a card holds. The model runs it with the card's stored port types.
func (r *Report) AddCard(image *source.Source, state Card) {
	r.Card = &state
	r.add(image, state.Stored)
}

func (r *Report) add(image *source.Source, stored []simulate.PortType) {
	number := len(r.Images) + 1
	r.Images = append(r.Images, Image{
		Number:   number,
		Board:    publicBoardName(image),
		PSID:     image.PSID(),
		Chip:     image.Image.Info().Chip(),
		Firmware: image.Firmware(),
		Code:     image.Image.CodeDigest(),
		Build:    fieldmap.BuildOf(image.Image),
		Flaws:    flawsOf(image),
	})
	for _, m := range r.Maps {
		m.add(number, image)
	}
	r.addAnswer(number, askModel(image.Image, stored))
}

func flawsOf(image *source.Source) []string {
	flaws := []string{}
	add := func(applies bool, flaw string) {
		if applies {
			flaws = append(flaws, flaw)
		}
	}
	add(image.Image.Info().Sample(), "sample")
	add(image.Image.Damage() != nil, "damaged")
	add(image.Text == nil && image.ConfigErr == nil, "no-text")
	add(image.ConfigErr != nil, "unreadable-text")
	add(image.Layers().Edited(), "patched")
	for _, sign := range image.Doctored() {
		flaws = append(flaws, string(sign.Kind))
	}
	return flaws
}

func askModel(image *fwimage.Image, stored []simulate.PortType) Answer {
	answer, err := simulate.Ask(image, stored...)
	if errors.Is(err, simulate.ErrUnknownBuild) {
		return Answer{NoAnswer: simulate.ErrUnknownBuild.Error()}
	}
	if err != nil {
		return Answer{NoAnswer: err.Error()}
	}
	facts := Answer{Card: answer.Facts()}
	for _, port := range answer.Ports {
		facts.Ports = append(facts.Ports, port.Facts())
	}
	return facts
}

// addAnswer lists equal answers once.
func (r *Report) addAnswer(number int, answer Answer) {
	index := slices.IndexFunc(r.Answers, func(known *Answer) bool {
		withoutImages := *known
		withoutImages.Images = nil
		return reflect.DeepEqual(withoutImages, answer)
	})
	if index < 0 {
		index = len(r.Answers)
		r.Answers = append(r.Answers, &answer)
	}
	r.Answers[index].Images = append(r.Answers[index].Images, number)
}
