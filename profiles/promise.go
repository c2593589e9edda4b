package profiles

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/profiles/fieldmap"
)

// Promise is something that a patch says the card will offer.
type Promise string

// The promises. Each holds for every port.
const (
	PromiseInfiniBand Promise = "infiniband"
	PromiseEthernet   Promise = "ethernet"
	Promise56GbE      Promise = "56gbe"
	PromiseOptics     Promise = "optics" // modules of up to 3.5 W
	PromiseSRIOV      Promise = "sriov"
)

func allPromises() []Promise {
	return []Promise{PromiseInfiniBand, PromiseEthernet, Promise56GbE, PromiseOptics, PromiseSRIOV}
}

// Unmet is a promise that a patched image does not keep, or is not known to keep.
type Unmet struct {
	Patch   string  `json:"patch"`
	Promise Promise `json:"promise"`
	// Reason is a sentence without its full stop, such as "the ports stay Ethernet: ...".
	Reason string `json:"reason"`
}

// unmetPromises holds each patch's promises against the firmware's rules. A bare text
// makes no card, so there is nothing to hold them against.
func (j *job) unmetPromises(units []unit, config *inicfg.Document) []Unmet {
	unmet := []Unmet{}
	if j.view == nil {
		return unmet
	}
	after := offer.OfLayers(fieldmap.Layers{Image: j.input.Image, Config: config, View: j.view})
	byText := offer.Of(config, j.view)
	textOnly := map[string]bool{}
	for key := range j.reasons {
		textOnly[key] = true
	}
	for _, u := range units {
		for _, promise := range u.patch.Promises {
			reason := whyUnmet(promise, after)
			switch {
			case reason == "":
				continue
			case u.hasAnyOf(textOnly):
				reason = "its keys are text-only, so the card will behave as before"
			case whyUnmet(promise, byText) == "":
				reason = "only the INI text shows it, and another tool may have edited that text alone"
			}
			unmet = append(unmet, Unmet{Patch: u.name, Promise: promise, Reason: reason})
		}
	}
	return unmet
}

// whyUnmet returns "" for a promise that the card keeps.
func whyUnmet(promise Promise, card offer.Card) string {
	has56 := func(p offer.Port) bool { return slices.Contains(p.EthernetSpeeds, offer.Ethernet56) }
	noEthernet := func(p offer.Port) bool { return p.Ethernet == offer.No }
	switch {
	case promise == PromiseInfiniBand:
		return whyNoInfiniBand(card)
	case promise == PromiseEthernet && !card.All(offer.Port.OffersEthernet),
		promise == Promise56GbE && card.Any(noEthernet):
		return "the PCI class code does not allow Ethernet, or is not known; the patch vpi sets it"
	case promise == Promise56GbE && !card.All(has56):
		return "56GbE needs both ability and enable for 56kr4 on each port"
	case promise == PromiseOptics && !card.All(func(p offer.Port) bool { return p.ModuleWatts == offer.MostWatts }):
		return fmt.Sprintf("the most that a module may draw is still %s", card.Describe(offer.Port.Power))
	case promise == PromiseSRIOV && (card.SRIOV != offer.Yes || card.VFs == 0):
		return "SR-IOV needs sriov_en and at least one virtual function"
	}
	return ""
}

func whyNoInfiniBand(card offer.Card) string {
	why := card.WhyNoInfiniBand()
	board := func(answer offer.Answer) bool {
		return card.Any(func(p offer.Port) bool { return p.EthernetBoard == answer })
	}
	switch {
	case board(offer.Yes):
		return "the ports stay Ethernet: " + why + ". That describes the circuit board, so no patch changes it"
	case why != "" && card.Configurable == offer.No:
		return "the InfiniBand keys choose speeds only, which is not enough: " + why + ". The patch vpi changes that too"
	case why != "":
		return why
	case board(offer.Unknown):
		return "the board type is not known, and one type (HAWK3) never offers InfiniBand"
	}
	return ""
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
	// After an edit of the text alone, only the compiled settings show what was done.
	unproven := map[string]bool{}
	if j.input.WasStale() {
		for _, key := range keys {
			_, located := j.view.Read(key.Key)
			unproven[key.Key] = !located
		}
	}
	for _, u := range units {
		switch {
		case u.patch.Name == "" || len(u.wishes) == 0 || u.hasAnyOf(unproven):
		case slices.Contains(u.patch.Promises, PromiseSRIOV) && whyUnmet(PromiseSRIOV, j.before) == "":
			j.note("SR-IOV is on in this image already, with %d virtual functions.", j.before.VFs)
		case u.hasAnyOf(changing):
		case u.patch.IfUnchanged != "" && (u.patch.Base == "" || !j.input.Edited()): // else it says nothing of stock
			j.note("%s", u.patch.IfUnchanged)
		default:
			j.note("The image holds the values of %s already, so the card will behave as before.", u.name)
		}
	}
}
