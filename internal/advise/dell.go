package advise

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/source"
	"fwkit/psid"
)

// The Dell C6220 mezzanine has no VPI firmware of its own. On that of the MCX354A-FCC it links only
// to itself, and the cause is not proven. So it gets trials in place of a route.
const (
	dellPSID      = "DEL1110001023"
	trialBasePSID = "MT_1090111019"
)

// trialPatches lists the trials in order. Each includes those before it.
func trialPatches() []string { return []string{"dell-mcx384a-clock", "dell-mcx384a-wiring"} }

func (c Card) isDell() bool { return c.Board.PSID == dellPSID }

// remainingTrials leaves out the trials whose values the card or the stock image holds already.
func (c Card) remainingTrials() []firmware {
	if !c.isDell() {
		return nil
	}
	board, _ := psid.Lookup(trialBasePSID)
	base, ok := c.stockFirmware(board, trial)
	if !ok {
		return nil
	}
	var trials []firmware
	for _, name := range trialPatches() {
		isBurnt := c.PSID == trialBasePSID && holds(c.Image, name)
		if !isBurnt && !holds(base.content, name) {
			base.trialPatch = name
			trials = append(trials, base)
		}
	}
	return trials
}

// holds reports an image whose compiled settings have all the values of a patch.
func holds(image *source.Source, patch string) bool {
	if image == nil || image.Image == nil {
		return false
	}
	return !slices.ContainsFunc(curated(patch).Settings, func(setting inicfg.Setting) bool {
		compiled, located := image.View.Read(setting.Key)
		wanted, _ := setting.Value.Number()
		return !located || uint64(compiled.Value) != wanted
	})
}

func (c Card) dellWayToInfiniBand(f firmware) way {
	switch {
	case f.origin == trial, f.origin == onCard && c.hasLinkToOthers():
		return reached(InfiniBand)
	case len(c.remainingTrials()) == 0:
		return unsure(InfiniBand, "The card holds both trials. If its ports stay Polling against a switch, "+
			"no other fix is known. Please send us the output of `fwkit report -d DEV`.")
	}
	return impossible(InfiniBand, "Without a trial, this board is reported to link only to itself.")
}

// hasLinkToOthers reports an InfiniBand link that is not a sign of the known fault. On stock
// firmware, two links may be one cable from port 1 to port 2.
func (c Card) hasLinkToOthers() bool {
	linked := slices.DeleteFunc(slices.Clone(c.Ports), func(port card.Port) bool {
		return !port.IsInfiniBand() || !port.HasLink()
	})
	return len(linked) == 1 || (len(linked) > 1 && holds(c.Image, trialPatches()[0]))
}

// trialWithoutBurn is for a card that has InfiniBand firmware already, and no trial yet.
func (c Card) trialWithoutBurn() []Step {
	if c.PSID != trialBasePSID || holds(c.Image, trialPatches()[0]) {
		return nil
	}
	return []Step{{
		Step: finding.Say("Trial 0 needs no burn. Cable both ports to the switch at once, and then each alone. " +
			"If they link only when both cages are filled, the cage pins are the cause."),
		Risk:     "None.",
		Evidence: "This is a guess: a port that sees no module stays Polling, and a loopback cable fills both cages.",
	}}
}

const dellEthernetDoubt = "Ethernet may fail on one port: this firmware has another receive polarity than the Dell " +
	"board. The patch dell-mcx384a-wiring sets the Dell's, and is untried. " +
	"40GbE is reported to work with the firmware of the MCX314A-BCC."

// runsEthernetOnOtherWiring reports a Dell that is to run Ethernet on the trials' firmware without their wiring.
func (r route) runsEthernetOnOtherWiring() bool {
	wiring := trialPatches()[1]
	hasWiring := r.firmware.trialPatch == wiring || holds(r.firmware.content, wiring)
	wantsEthernet := r.reaches(Ethernet) || r.reaches(Ethernet56)
	return r.card.isDell() && r.firmware.board.PSID == trialBasePSID && wantsEthernet && !hasWiring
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
	return []Step{next.burnStep(), powerCycleStep()}
}

// cardAfterBurn describes the card once it holds the route's firmware. The burn leaves a backup
// of the firmware that it has now.
func (r route) cardAfterBurn() Card {
	after := r.card
	if after.Oldest == nil {
		after.Oldest = r.card.currentFirmware().content
	}
	after.PSID = r.firmware.board.PSID
	after.Firmware = r.firmware.version
	after.Image = r.contentToBurn()
	if !r.card.hasImage() {
		after.Image = nil // The next burn is no better known than this one.
	}
	return after
}

// Trials returns the trials that are left for a Dell C6220 mezzanine whose InfiniBand ports stay
// Polling, in order. For any other card it returns nil.
func Trials(c Card) []finding.Step {
	trials := c.remainingTrials()
	if len(trials) == 0 {
		return nil
	}
	r := route{card: c, firmware: trials[0], ways: []way{reached(InfiniBand)}}
	steps := append(c.trialWithoutBurn(), r.burnStep(), powerCycleStep())
	if next := r.nextTrial(); next != nil {
		steps = slices.Concat(steps, []Step{say("Go on with the next trial only if the ports still stay Polling.")}, next)
	}
	return bare(steps)
}
