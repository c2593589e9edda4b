package advise

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/psid"
)

// This file has the advice for a board whose quirks give it trials in place of a route to InfiniBand.

func (c Subject) hasTrials() bool { return len(c.quirks().Trials) > 0 }

// remainingTrials leaves out the trials whose values the card or the stock image holds already.
func (c Subject) remainingTrials() []choice {
	if !c.hasTrials() {
		return nil
	}
	board, _ := psid.Lookup(c.quirks().TrialBase)
	base, ok := c.stockFirmware(board, trial)
	if !ok {
		return nil
	}
	var trials []choice
	for _, name := range c.quirks().Trials {
		isBurnt := c.PSID == c.quirks().TrialBase && holds(c.Firmware, name)
		if !isBurnt && !holds(base.content, name) {
			base.trialPatch = name
			trials = append(trials, base)
		}
	}
	return trials
}

// holds reports an image whose compiled settings have all the values of a patch.
func holds(image *firmware.Firmware, patch string) bool {
	if image == nil || image.Image == nil {
		return false
	}
	return !slices.ContainsFunc(curated(patch).Settings, func(setting inicfg.Setting) bool {
		held := image.Setting(setting.Key)
		return held.From != firmware.Bits || !held.Is(setting.Value)
	})
}

func (c Subject) wayByTrial(f choice) way {
	switch {
	case f.origin == trial, f.origin == onCard && c.hasLinkToOthers():
		return reached(offer.InfiniBand)
	case len(c.remainingTrials()) == 0:
		return unsure(offer.InfiniBand, "The card holds all trials. If its ports stay Polling against a switch, "+
			"no other fix is known. Please send us the output of `fwkit report -d DEV`.")
	}
	return impossible(offer.InfiniBand, "Without a trial, this board is reported to link only to itself.")
}

// hasLinkToOthers reports an InfiniBand link that is not a sign of the known fault. On stock
// firmware, two links may be one cable from port 1 to port 2.
func (c Subject) hasLinkToOthers() bool {
	linked := slices.DeleteFunc(slices.Clone(c.Adapter.Ports), func(port card.Port) bool {
		return !port.IsInfiniBand() || !port.HasLink()
	})
	return len(linked) == 1 || (len(linked) > 1 && holds(c.Firmware, c.quirks().Trials[0]))
}

// trialWithoutBurn is for a card that has InfiniBand firmware already, and no trial yet.
func (c Subject) trialWithoutBurn() []Step {
	if c.PSID != c.quirks().TrialBase || holds(c.Firmware, c.quirks().Trials[0]) {
		return nil
	}
	return []Step{{Step: finding.Say(c.quirks().FirstTrial), Risk: "None.", Evidence: c.quirks().FirstTrialEvidence}}
}

// runsEthernetOnOtherWiring reports a card that is to run Ethernet on the trials' firmware without their wiring.
func (r route) runsEthernetOnOtherWiring() bool {
	if !r.card.hasTrials() {
		return false
	}
	trials := r.card.quirks().Trials
	wiring := trials[len(trials)-1]
	hasWiring := r.firmware.trialPatch == wiring || holds(r.firmware.content, wiring)
	wantsEthernet := r.wants(offer.Ethernet)
	return r.firmware.board.PSID == r.card.quirks().TrialBase && wantsEthernet && !hasWiring
}

// nextTrial returns the steps for a card on which this route's trial has not helped.
func (r route) nextTrial() []Step {
	trials := r.card.remainingTrials()
	if r.firmware.origin != trial || len(trials) < 2 {
		return nil
	}
	next := r
	next.firmware = trials[1]
	next.card = r.cardAfterBurn()
	return []Step{next.burnStep(next.burn()), powerCycleStep()}
}

// cardAfterBurn describes the card once it holds the route's firmware. The burn leaves a backup
// of the firmware that it has now.
func (r route) cardAfterBurn() Subject {
	after := r.card
	if after.Oldest == nil {
		after.Oldest = r.card.currentFirmware().content
	}
	after.PSID = r.firmware.board.PSID
	after.Version = r.firmware.version
	after.Firmware = r.contentToBurn()
	if !r.card.HasImage() {
		after.Firmware = nil // The next burn is no better known than this one.
	}
	return after
}

// Trials returns the trials that are left for a card whose InfiniBand ports stay
// Polling, in order. For a board without trials it returns nil.
func Trials(c Subject) []finding.Step {
	trials := c.remainingTrials()
	if len(trials) == 0 {
		return nil
	}
	r := route{card: c, firmware: trials[0], ways: []way{reached(offer.InfiniBand)}}
	steps := append(c.trialWithoutBurn(), r.burnStep(r.burn()), powerCycleStep())
	if next := r.nextTrial(); next != nil {
		steps = slices.Concat(steps, []Step{say("Go on with the next trial only if the ports still stay Polling.")}, next)
	}
	return bare(steps)
}
