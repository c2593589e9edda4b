package build

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"fwkit/fwimage"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/simulate"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// Offer says what the card offers before and after a build, with nothing stored by mstconfig.
type Offer struct {
	Before offer.Card `json:"before"`
	After  offer.Card `json:"after"`
	// FromFirmware says that the protocols, InfiniBand speeds and module power are the answers of the images'
	// own code, run in a model. Otherwise they come from our rules.
	FromFirmware bool `json:"from_firmware"`
	// Disagreements lists where the firmware does not do what our rules say.
	Disagreements []string `json:"disagreements"`
}

// askFunc runs an image's code. It is simulate.Ask outside tests.
type askFunc func(*fwimage.Image, ...simulate.PortType) (*simulate.Answer, error)

// findOffer goes by the rules. It asks the firmware too, but only if that can check a promise: asking takes time.
func (r *Result) findOffer(ask askFunc) {
	patched := fieldmap.Layers{Image: r.Image, Text: r.Config.Bytes(), Config: r.Config, View: r.View}
	r.Offer = &Offer{Before: r.Base.Offer(), After: offer.OfLayers(patched), Disagreements: []string{}}
	if !slices.ContainsFunc(r.Spec.Patches, promisesVisibly) {
		return
	}
	before, beforeErr := ask(r.Base.Image)
	if errors.Is(beforeErr, simulate.ErrUnknownBuild) {
		return
	}
	after, afterErr := ask(r.Image)
	if afterErr != nil {
		r.noteNoAnswer(afterErr, beforeErr)
		return
	}
	if beforeErr == nil {
		r.Offer.Before = r.Offer.overrule(r.Offer.Before, before, "the input")
	} else {
		r.Warnings = append(r.Warnings, fmt.Sprintf("what the input offers is taken from our rules: %v", beforeErr))
	}
	r.Offer.After = r.Offer.overrule(r.Offer.After, after, "the new image")
	r.Offer.FromFirmware = true
	r.judgePromises(after)
}

// noteNoAnswer counts silence as a disagreement, unless the input gives no answer either.
func (r *Result) noteNoAnswer(cause, inputErr error) {
	switch {
	case hasStopped(cause) && hasStopped(inputErr):
		r.breakPromises(fmt.Sprintf("the input does not start in a model of the card, and neither does the new "+
			"image (%v). Start from the vendor's image", cause))
	case hasStopped(cause) || inputErr == nil:
		r.Offer.Disagreements = append(r.Offer.Disagreements, fmt.Sprintf("the new image gives no answer (%v)", cause))
	default:
		r.Warnings = append(r.Warnings, fmt.Sprintf("the firmware could not be asked, so only our rules say what the "+
			"card will offer: %v", cause))
	}
}

// hasStopped reports that the firmware gave up, and not the model.
func hasStopped(err error) bool {
	noAnswer, ok := errors.AsType[*simulate.NoAnswerError](err)
	return ok && noAnswer.Cause == simulate.FirmwareStopped
}

// breakPromises gives every promise one reason why it is not kept.
func (r *Result) breakPromises(reason string) {
	r.Unmet = nil
	for _, patch := range r.Spec.Patches {
		for _, promise := range patch.Promises {
			r.Unmet = append(r.Unmet, profiles.Unmet{Patch: patch.Name, Promise: promise, Reason: reason})
		}
	}
}

// overrule returns the card with the firmware's answers in it, and records where those differ from the rules.
func (o *Offer) overrule(rules offer.Card, answer *simulate.Answer, image string) offer.Card {
	card := rules
	card.PortCount = answer.NumPorts
	card.Ports = nil
	for i, answered := range answer.Ports {
		port := rules.Ports[min(i, len(rules.Ports)-1)]
		port.Number = answered.Number
		port.InfiniBand = offer.AnswerOf(answered.InfiniBand)
		port.Ethernet = offer.AnswerOf(answered.Ethernet)
		port.Refused = slices.Contains(answered.Refused(), simulate.InfiniBand)
		port.InfiniBandSpeeds = prose.Words(answered.IBSpeeds)
		port.ModuleWatts = float64(answered.ModuleWatts)
		card.Ports = append(card.Ports, port)
	}
	compare := func(subject, firmware, ours string) {
		if firmware != ours {
			o.Disagreements = append(o.Disagreements,
				fmt.Sprintf("for %s of %s it answers %q, and our rules say %q", subject, image, firmware, ours))
		}
	}
	if rules.PortCount != 0 {
		compare("the number of ports", strconv.Itoa(card.PortCount), strconv.Itoa(rules.PortCount))
	}
	if rules.All(hasKnownProtocols) {
		compare("the ports", card.String(), rules.String())
	}
	if rules.All(hasKnownPower) && card.All(hasKnownPower) {
		compare("the module power", card.Describe(offer.Port.Power), rules.Describe(offer.Port.Power))
	}
	return card
}

func hasKnownProtocols(port offer.Port) bool {
	return port.InfiniBand != offer.Unknown && port.Ethernet != offer.Unknown
}

func hasKnownPower(port offer.Port) bool { return port.ModuleWatts != 0 }

// isVisible reports a promise that the model can check. It sees neither Ethernet speeds nor SR-IOV.
func isVisible(promise profiles.Promise) bool {
	return promise == profiles.PromiseInfiniBand || promise == profiles.PromiseEthernet ||
		promise == profiles.PromiseOptics
}

func promisesVisibly(patch profiles.Patch) bool {
	return slices.ContainsFunc(patch.Promises, isVisible)
}

// judgePromises lets the firmware decide which visible promises are kept. Where the rules agree that one is
// not, their reason stays, because it names the cause.
func (r *Result) judgePromises(answer *simulate.Answer) {
	r.Unmet = slices.DeleteFunc(r.Unmet, func(unmet profiles.Unmet) bool {
		return isVisible(unmet.Promise) && whyUnmet(unmet.Promise, answer) == ""
	})
	for _, patch := range r.Spec.Patches {
		for _, promise := range patch.Promises {
			isListed := slices.ContainsFunc(r.Unmet, func(unmet profiles.Unmet) bool {
				return unmet.Patch == patch.Name && unmet.Promise == promise
			})
			if reason := whyUnmet(promise, answer); reason != "" && !isListed {
				r.Unmet = append(r.Unmet, profiles.Unmet{Patch: patch.Name, Promise: promise, Reason: reason})
			}
		}
	}
}

// whyUnmet returns "" for a promise that every port keeps, or that the model cannot see.
func whyUnmet(promise profiles.Promise, answer *simulate.Answer) string {
	for _, port := range answer.Ports {
		lacks := func(protocol simulate.Protocol) bool {
			return !slices.Contains(port.Offers(), protocol) || slices.Contains(port.Refused(), protocol)
		}
		switch {
		case promise == profiles.PromiseInfiniBand && lacks(simulate.InfiniBand),
			promise == profiles.PromiseEthernet && lacks(simulate.Ethernet):
			return fmt.Sprintf("the firmware's own code answers that port %d offers %s", port.Number, port)
		case promise == profiles.PromiseOptics && port.ModuleWatts == simulate.UnknownWatts:
			return fmt.Sprintf("the firmware's own code never sets the module power of port %d", port.Number)
		case promise == profiles.PromiseOptics && port.ModuleWatts < offer.MostWatts:
			return fmt.Sprintf("the firmware's own code answers that port %d admits %s", port.Number, port.ModuleWatts)
		}
	}
	return ""
}
