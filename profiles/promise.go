package profiles

import (
	"fmt"
	"slices"

	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// Promise is something that a patch says the card will offer: infiniband, ethernet, 56gbe, sriov or optics.
type Promise = offer.Goal

// Unmet is a promise that a patched image does not keep, or is not known to keep.
type Unmet struct {
	Patch   string  `json:"patch"`
	Promise Promise `json:"promise"`
	// Reason is a sentence without its full stop, such as "the ports stay Ethernet: ...".
	Reason string `json:"reason"`
	// TextOnly says that the reason is the patch's text-only keys.
	TextOnly bool `json:"-"`
}

// Offer says what the card offers before and after the changes, with nothing stored on it.
type Offer struct {
	Before offer.Offer `json:"before"`
	After  offer.Offer `json:"after"`
	// FromFirmware says that all but the Ethernet speeds are the answers of the images'
	// own code, run in a model. Otherwise they come from our rules.
	FromFirmware bool `json:"from_firmware"`
	// Caveats say what else there is to know about those answers.
	Caveats []string `json:"caveats,omitempty"`
	// Disagreements lists where the firmware does not do what our rules say.
	Disagreements []string `json:"disagreements"`
}

// offerFunc is offer.Of, except in tests.
type offerFunc func(*firmware.Firmware, stored.Records) offer.Offer

// judgePromises holds each patch's promises against what the new image offers.
func (j *job) judgePromises(units []unit, output *firmware.Firmware, ask offerFunc) (*Offer, []Unmet) {
	offers := j.findOffers(units, output, ask)
	textOnly := map[string]bool{}
	for key := range j.reasons {
		textOnly[key] = true
	}
	unmet := []Unmet{}
	for _, u := range units {
		for _, promise := range u.patch.Promises {
			broken := Unmet{Patch: u.name, Promise: promise, Reason: offers.After.WhyNot(promise)}
			switch {
			case offers.Before.HasStopped() && offers.After.HasStopped():
				broken.Reason = fmt.Sprintf("the input does not start in a model of the card, and neither does the new "+
					"image (%v). Start from the vendor's image", offers.After.Silence)
			case offers.After.Meets(promise) == offer.Yes:
				continue
			case u.hasAnyOf(textOnly):
				broken.TextOnly = true
				broken.Reason = "its keys are text-only, so the card will behave as before"
			case output.WasStale() && offer.ByRules(output.AsWritten()).Meets(promise) == offer.Yes:
				broken.Reason = "only the INI text shows it, and another tool may have edited that text alone"
			}
			unmet = append(unmet, broken)
		}
	}
	return offers, unmet
}

// findOffers asks the model only if that can check a promise, because asking takes time.
func (j *job) findOffers(units []unit, output *firmware.Firmware, ask offerFunc) *Offer {
	modelSees := func(u unit) bool { return slices.ContainsFunc(u.patch.Promises, offer.Goal.ModelSees) }
	if !slices.ContainsFunc(units, modelSees) {
		return &Offer{Before: offer.ByRules(j.input), After: offer.ByRules(output), Disagreements: []string{}}
	}
	before, after := ask(j.input, stored.Records{}), ask(output, stored.Records{})
	offers := &Offer{Before: before, After: after, FromFirmware: after.Model != nil, Disagreements: []string{}}
	offers.Caveats = after.Model.Caveats()
	for _, text := range before.Disagreements {
		offers.Disagreements = append(offers.Disagreements, "in the input, "+text)
	}
	for _, text := range after.Disagreements {
		offers.Disagreements = append(offers.Disagreements, "in the new image, "+text)
	}
	switch {
	case !after.ModelRuns(), after.HasStopped() && before.HasStopped():
	case after.Model != nil && before.Model == nil:
		j.warn("what the input offers is taken from our rules: %v", before.Silence)
	case after.Model != nil:
	case after.HasStopped() || (before.Model != nil && after.BlamesImage(true)):
		offers.Disagreements = append(offers.Disagreements, fmt.Sprintf("the new image gives no answer (%v)", after.Silence))
	default:
		j.warn("the firmware could not be asked, so only our rules say what the card will offer: %v", after.Silence)
	}
	return offers
}

// noteWhatWasDone says so where a patch finds its work done.
func (j *job) noteWhatWasDone(units []unit, keys []KeyResult) {
	if j.view == nil {
		return
	}
	changing := map[string]bool{}
	for _, key := range keys {
		changing[key.Key] = key.Effect != Unchanged && !key.Held
	}
	for _, u := range units {
		switch {
		case u.patch.Name == "" || len(u.wishes) == 0:
		case slices.Contains(u.patch.Promises, offer.SRIOV) && offer.ByRules(j.input).Meets(offer.SRIOV) == offer.Yes:
			j.note("SR-IOV is on in this image already, with %d virtual functions.", offer.ByRules(j.input).VFs)
		case u.hasAnyOf(changing):
		case u.patch.IfUnchanged != "" && (u.patch.Base == "" || !j.input.Edited()): // else it says nothing of stock
			j.note("%s", u.patch.IfUnchanged)
		default:
			j.note("The image holds the values of %s already, so that patch changes nothing.", u.name)
		}
	}
}
