package advise

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/card/mstflint"
	"fwkit/internal/library"
	"fwkit/internal/offer"
	"fwkit/internal/quirks"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/psid"
)

// way is how one goal is reached on one firmware.
type way struct {
	goal offer.Goal
	// possible is Yes if the goal is reached. Otherwise obstacle says why not.
	possible offer.Answer
	obstacle string
	// patch is the curated patch that is needed, if any.
	patch     string
	removeROM bool
	// setting says that something has to be stored. Port types are decided for all goals together.
	setting bool
}

func reached(goal offer.Goal) way { return way{goal: goal, possible: offer.Yes} }

func impossible(goal offer.Goal, obstacle string) way {
	return way{goal: goal, possible: offer.No, obstacle: obstacle}
}

func unsure(goal offer.Goal, obstacle string) way {
	return way{goal: goal, possible: offer.Unknown, obstacle: obstacle}
}

const askTheCard = "The catalog does not say. Run `fwkit plan -d DEV` on the machine that has the card."

func (c Subject) wayTo(goal offer.Goal, f choice) way {
	switch {
	case c.Board.Chip == "":
		return unsure(goal, "The catalog does not know this board's chip. "+
			"Run `fwkit plan -d DEV` on the machine that has the card.")
	case !c.isSupported():
		return impossible(goal, fmt.Sprintf("fwkit does not change the firmware of a %s.", c.Board.Chip))
	}
	switch goal {
	case offer.Latest:
		return c.wayToLatest(f)
	case offer.SRIOV:
		return c.wayToSRIOV(f)
	case offer.NoROM:
		return c.wayToNoROM(f)
	case offer.InfiniBand:
		return c.wayToInfiniBand(f)
	case offer.Ethernet:
		return c.wayToEthernet(f)
	case offer.FDR:
		return c.wayToFDR(f)
	case offer.Ethernet40:
		return c.wayTo40GbE(f)
	default:
		return c.wayToQSFPFeature(goal, f)
	}
}

// hasSFPPorts also counts a 10GbE board whose connector the catalog does not give.
func (c Subject) hasSFPPorts() bool {
	return c.Board.Connector == "SFP+" || (c.Board.Protocol == psid.Ethernet && c.Board.Speed == "10GbE")
}

func (c Subject) wayToInfiniBand(f choice) way {
	switch {
	case c.hasTrials():
		return c.wayByTrial(f)
	case f.origin == onCard && c.portsRunAs(c.sameType(stored.InfiniBand)) && f.offers(offer.InfiniBand) == offer.Unknown:
		return reached(offer.InfiniBand)
	case f.offers(offer.InfiniBand) == offer.Yes:
		return reached(offer.InfiniBand)
	case c.hasSFPPorts():
		return impossible(offer.InfiniBand, "The board has SFP+ ports, and InfiniBand needs QSFP.")
	}
	return c.wayToProtocol(offer.InfiniBand, f)
}

func (c Subject) wayToEthernet(f choice) way {
	if f.origin == onCard && c.portsRunAs(c.sameType(stored.Ethernet)) {
		return reached(offer.Ethernet)
	}
	return c.wayToProtocol(offer.Ethernet, f)
}

func (c Subject) wayToFDR(f choice) way {
	toInfiniBand := c.wayToInfiniBand(f)
	toInfiniBand.goal = offer.FDR
	switch {
	case toInfiniBand.possible != offer.Yes, f.offers(offer.FDR) == offer.Yes:
		return toInfiniBand
	case !f.isExact:
		return unsure(offer.FDR, "No cross-flash to an FDR board is reported, and only the image shows whether a patch "+
			"would do. Run `fwkit plan -d DEV` on the machine that has the card.")
	}
	byPatch := f.wayByPatch(offer.FDR)
	if patched, err := applyPatches(
		f.content,
		[]string{byPatch.patch},
	); err == nil &&
		offer.ByRules(patched).Meets(offer.FDR) != offer.Yes {
		return impossible(offer.FDR, "The firmware lacks the tuning that FDR needs, and no cross-flash is reported.")
	}
	return byPatch
}

// wayTo40GbE knows no patch. The keys can be set, but nobody has reported that on a board that was sold without them.
func (c Subject) wayTo40GbE(f choice) way {
	switch {
	case c.hasSFPPorts():
		return impossible(offer.Ethernet40, "The board has SFP+ ports, and 40GbE needs the four lanes of QSFP.")
	case f.offers(offer.Ethernet40) == offer.Yes:
		return reached(offer.Ethernet40)
	case f.offers(offer.Ethernet40) == offer.Unknown && !f.isExact:
		return unsure(offer.Ethernet40, askTheCard)
	}
	return unsure(offer.Ethernet40, "No cross-flash that fwkit can download is reported for this board. "+
		"The goal 56gbe also turns on 40GbE, which nobody has reported on such a board.")
}

func (c Subject) wayToProtocol(goal offer.Goal, f choice) way {
	switch {
	case f.offers(goal) == offer.Yes:
		return reached(goal)
	case f.offers(goal) == offer.Unknown && !f.isExact:
		return unsure(goal, askTheCard)
	}
	return f.wayByPatch(goal)
}

func (c Subject) wayToQSFPFeature(goal offer.Goal, f choice) way {
	switch {
	case c.hasSFPPorts() && goal == offer.Optics:
		return impossible(goal, "The board has SFP+ ports, and the power limit is for QSFP modules.")
	case c.hasSFPPorts():
		return impossible(goal, "The board has SFP+ ports, and 56GbE needs the four lanes of QSFP.")
	case f.offers(goal) == offer.Yes:
		return reached(goal)
	case c.Board.Connector == "" && f.board.Connector == "" && !f.isExact:
		return unsure(goal, askTheCard)
	}
	byPatch := f.wayByPatch(goal)
	if goal == offer.Ethernet56 && byPatch.possible != offer.Yes && c.mayRun56GbEUnpatched() {
		return unsure(goal, try56GbEUnpatched()+" "+byPatch.obstacle)
	}
	return byPatch
}

// mayRun56GbEUnpatched reports the firmware of a retail board for 40GbE.
func (c Subject) mayRun56GbEUnpatched() bool {
	board := c.runningBoard()
	return board.Vendor == "Mellanox" && strings.Contains(board.Speed, "40GbE")
}

func (f choice) wayByPatch(goal offer.Goal) way {
	possible, obstacle := f.canPatch(goal)
	return way{goal: goal, possible: possible, obstacle: obstacle, patch: patchFor(goal)}
}

func (c Subject) wayToLatest(f choice) way {
	if f.version.Compare(c.latestVersion()) >= 0 {
		return reached(offer.Latest)
	}
	page := library.Page(c.runningBoard())
	if _, isBehind := Update(c); isBehind {
		return impossible(offer.Latest, fmt.Sprintf("fwkit knows no download for this board. "+
			"Look on %s, and burn the file with `fwkit flash`.", page))
	}
	return unsure(offer.Latest, fmt.Sprintf("fwkit knows no download for this board. "+
		"If you find later firmware for it on %s, burn that with `fwkit flash`.", page))
}

func (c Subject) wayToSRIOV(f choice) way {
	values := c.settingsWith(f)
	isOn := values[stored.SRIOVOn] == 1 && (values[stored.VFs] > 0 || !values.Has(stored.VFs))
	if isOn || (!values.Has(stored.SRIOVOn) && f.offers(offer.SRIOV) == offer.Yes) {
		return reached(offer.SRIOV)
	}
	problem := c.whyNotStore(f, stored.SRIOVOn)
	if problem == "" {
		return way{goal: offer.SRIOV, possible: offer.Yes, setting: true}
	}
	byPatch := f.wayByPatch(offer.SRIOV)
	if byPatch.possible != offer.Yes {
		byPatch.obstacle = problem + " " + byPatch.obstacle
	}
	return byPatch
}

func (c Subject) wayToNoROM(f choice) way {
	first, second := stored.BootROM.OfPort(1), stored.BootROM.OfPort(2)
	values := c.settingsWith(f)
	// The setting shares its record with others, whose defaults must be known.
	isKnown := values.Has(first) || !f.isExact || c.MstconfigErr == nil
	switch {
	case f.offers(offer.NoROM) == offer.Yes, values.Has(first) && values[first] == 0 && values[second] == 0:
		return reached(offer.NoROM)
	case isKnown && c.whyNotStore(f, first) == "":
		return way{goal: offer.NoROM, possible: offer.Yes, setting: true}
	}
	return way{goal: offer.NoROM, possible: offer.Yes, removeROM: true}
}

// settingsWith returns the settings with which the card would start a firmware, as far as they are known.
func (c Subject) settingsWith(f choice) stored.Values {
	switch {
	case f.origin == onCard:
		return c.NextBoot()
	case !f.isExact:
		return c.Stored.Records.InForce()
	case stored.UseBy(f.content) != stored.Present:
		return offer.Defaults(f.content)
	}
	return offer.Defaults(f.content).With(c.Stored.Records.InForce())
}

// whyNotStore says why `fwkit config` is not expected to store a setting on this firmware, or returns "".
func (c Subject) whyNotStore(f choice, name stored.Name) string {
	use := stored.Present
	if f.content != nil {
		use = stored.UseBy(f.content)
	}
	if !f.isExact && quirks.Of(f.board).NotFailsafe {
		use = stored.NotFailsafe
	}
	mstconfigFails := !c.Release.CanConfigure() || (c.MstconfigErr != nil && !mstflint.TooOldToConfigure(c.Version))
	isHidden := f.origin == onCard && c.Mstconfig != nil && !c.Mstconfig.Values().Has(name)
	switch {
	case mstflint.TooOldToConfigure(f.version):
		return fmt.Sprintf("Stored settings need firmware %s or later.", mstflint.MinConfigurable)
	case use != stored.Present:
		return "Nothing can be stored: " + use.WhyUnused() + "."
	case !mstconfigFails && !isHidden, c.canWriteSettings(f):
		return ""
	}
	return "mstconfig cannot store it here, and nothing shows that this firmware has the format that fwkit writes."
}

// canWriteSettings reports firmware for which fwkit is expected to write the settings without mstconfig.
func (c Subject) canWriteSettings(f choice) bool {
	if f.isExact {
		return c.Stored.ShowsFormat() || simulate.CanCheckStored(f.content.Image)
	}
	return c.Stored.ShowsFormat() || f.version == stockVersion()
}

// sameType returns one type for each of the card's ports.
func (c Subject) sameType(portType stored.PortType) []stored.PortType {
	return slices.Repeat([]stored.PortType{portType}, c.portCount())
}
