// Package evidence gathers what a user can send us about images and cards: how
// each row of the field maps fares, and what the model answers.
//
// A Report is made to be published. It is built only from the fields below, and
// none of them may hold a GUID, a MAC, a VSD, a file's name, a host's name or code.
package evidence

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/proof"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
)

// MaxImages is the most that one report should hold. It is several times the boards of one release.
const MaxImages = 500

// Report is the evidence from some images. Its parts refer to images by their Number.
type Report struct {
	Version string `json:"fwkit_version"`
	System  string `json:"system"`
	// Card is nil unless the one image was read from a card.
	Card    *Running  `json:"card,omitempty"`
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
	firmware.Origin
}

// Running is what a card really does.
type Running struct {
	Mstflint string `json:"mstflint_version"`
	// Stored is nil if the port types cannot be read.
	Stored []stored.PortType `json:"stored_port_types"`
	// Settings has the named settings alone, because the other records may hold anything.
	Settings stored.Table `json:"stored"`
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
	Caveats  []string          `json:"caveats,omitempty"`
	Card     []simulate.Fact   `json:"card,omitempty"`
	Ports    [][]simulate.Fact `json:"ports,omitempty"`
	// Confirmed and Refuted are the keys whose places the code of a sibling build has judged.
	Confirmed []string `json:"confirmed_by_code,omitempty"`
	Refuted   []string `json:"refuted_by_code,omitempty"`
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
func (r *Report) AddImage(image *firmware.Firmware) { r.add(image, stored.Records{}) }

// AddCard adds the image that a card holds. The model runs it with the card's stored port types.
func (r *Report) AddCard(state card.State) {
	r.Card = &Running{RunningFirmware: state.Adapter.Firmware, RunningPSID: state.Adapter.PSID, Ports: state.Adapter.Ports}
	if state.Release != (mstflint.Release{}) {
		r.Card.Mstflint = state.Release.String()
	}
	r.Card.Settings = state.Stored.Table(state.Defaults())
	r.Card.Settings.Remark = "" // A tool's error may name a file.
	if state.Stored.Seen() {
		for _, portType := range state.Stored.Records.PortTypes() {
			r.Card.Stored = append(r.Card.Stored, cmp.Or(portType, stored.Auto))
		}
	}
	r.add(state.Firmware, state.Stored.Records)
}

func (r *Report) add(image *firmware.Firmware, records stored.Records) {
	number := len(r.Images) + 1
	r.Images = append(r.Images, Image{
		Number:   number,
		Board:    publicBoardName(image),
		PSID:     image.PSID(),
		Chip:     image.Image.Info().Chip(),
		Firmware: image.Version().String(),
		Code:     image.Image.CodeDigest(),
		Build:    fieldmap.BuildOf(image.Image),
		Flaws:    flawsOf(image),
		Origin:   image.Origin(),
	})
	for _, m := range r.Maps {
		m.add(number, image)
	}
	answer := answerOf(offer.Of(image, records))
	answer.Confirmed, answer.Refuted = proof.Verdicts(image)
	r.addAnswer(number, answer)
}

func flawsOf(image *firmware.Firmware) []string {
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
	add(len(image.RepeatedKeys()) > 0, "repeated-key")
	add(image.Edited(), "patched")
	for _, sign := range image.Doctored() {
		flaws = append(flaws, string(sign.Kind))
	}
	return flaws
}

func answerOf(offered offer.Offer) Answer {
	if offered.Silence != nil {
		return Answer{NoAnswer: offered.Silence.Error()}
	}
	answer := offered.Model
	facts := Answer{Caveats: answer.Caveats(), Card: answer.Facts()}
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
