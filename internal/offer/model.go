package offer

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"fwkit/internal/firmware"
	"fwkit/internal/prose"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
)

// Of returns what a card offers with a firmware and its stored settings. Where the model runs the image,
// its own code decides the protocols, the InfiniBand speeds, the module power and SR-IOV. That takes about a tenth
// of a second. The rules decide the rest.
func Of(f *firmware.Firmware, records stored.Records) Offer {
	answer, err := simulate.Ask(f.Image, records)
	return ByRules(f).WithStored(records).withModel(answer, err)
}

// ModelRuns reports whether Of has asked the model, even if it got no answer.
func (o Offer) ModelRuns() bool {
	return o.Model != nil || (o.Silence != nil && !errors.Is(o.Silence, simulate.ErrUnknownBuild))
}

// HasStopped reports that the firmware gave up in the model, as it probably would on a card.
func (o Offer) HasStopped() bool {
	noAnswer, ok := errors.AsType[*simulate.NoAnswerError](o.Silence)
	return ok && noAnswer.Listed && noAnswer.Cause == simulate.FirmwareStopped
}

// BlamesImage reports a silence that speaks against an image, where another image does answer. In a build that
// is not listed the model may be at fault, unless the very code that answered there gives up here.
func (o Offer) BlamesImage(otherHasSameCode bool) bool {
	noAnswer, ok := errors.AsType[*simulate.NoAnswerError](o.Silence)
	return ok && (noAnswer.Listed || otherHasSameCode && noAnswer.Cause == simulate.FirmwareStopped)
}

func (o Offer) withModel(answer *simulate.Answer, silence error) Offer {
	rules := o
	o.Model, o.Silence = answer, silence
	if silence != nil {
		return o
	}
	o.PortCount = answer.NumPorts
	o.Ports = nil
	for i, answered := range answer.Ports {
		port := rules.Ports[min(i, len(rules.Ports)-1)]
		port.Number = answered.Number
		port.InfiniBand = AnswerOf(answered.InfiniBand)
		port.Ethernet = AnswerOf(answered.Ethernet && slices.Contains(answered.Accepts, simulate.Ethernet))
		port.Refused = slices.Contains(answered.Refused(), simulate.InfiniBand)
		port.InfiniBandSpeeds = prose.Words(answered.IBSpeeds)
		if answer.Listed || answered.ModuleWatts != simulate.UnknownWatts {
			port.ModuleWatts = float64(answered.ModuleWatts)
		}
		o.Ports = append(o.Ports, port)
	}
	if answer.PCI != nil {
		o.takeFrom(answer.PCI)
	}
	o.Disagreements = disagreements(o, rules)
	return o
}

func (o *Offer) takeFrom(pci *simulate.PCI) {
	o.SRIOV = AnswerOf(pci.SRIOV != nil && pci.SRIOV.Answering > 0)
	o.Sizes.VFs = 0
	if pci.SRIOV != nil {
		o.VFs, o.Sizes.VFs = pci.SRIOV.TotalVFs, pci.SRIOV.TotalVFs
	}
	if megabytes := uint64(pci.BAR2) >> 20; o.Sizes.Assumed && megabytes > 0 {
		o.Sizes.LogBAR, o.Sizes.Assumed = bits.Len64(megabytes)-1, false
	}
}

func disagreements(model, rules Offer) []string {
	var found []string
	compare := func(subject, answer, ours string) {
		if answer != ours {
			found = append(found, fmt.Sprintf("for %s it answers %q, and our rules say %q", subject, answer, ours))
		}
	}
	if rules.PortCount != 0 {
		compare("the number of ports", strconv.Itoa(model.PortCount), strconv.Itoa(rules.PortCount))
	}
	if rules.All(func(p Port) bool { return p.InfiniBand != Unknown && p.Ethernet != Unknown }) {
		compare("the ports", model.String(), rules.String())
	}
	hasKnownPower := func(p Port) bool { return p.ModuleWatts != 0 }
	if rules.All(hasKnownPower) && model.All(hasKnownPower) {
		compare("the module power", model.Describe(Port.Power), rules.Describe(Port.Power))
	}
	if rules.SRIOV != Unknown && rules.VFs != 0 {
		compare("the number of VFs", strconv.Itoa(model.Sizes.VFs), strconv.Itoa(rules.Sizes.VFs))
	}
	return found
}
