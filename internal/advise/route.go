package advise

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/offer"
	"fwkit/psid"
)

// route is one firmware, and the way to each goal on it.
type route struct {
	card     Subject
	firmware choice
	ways     []way
}

// safestRoute takes the firmware that reaches the most goals. Among those, the one with the fewest
// patches wins, and then the earlier choice.
func (c Subject) safestRoute(choices []choice, goals []offer.Goal) route {
	var routes []route
	for _, f := range choices {
		if f.origin == trial &&
			!slices.ContainsFunc(goals, func(g offer.Goal) bool { return g.Protocol() == offer.InfiniBand }) {
			continue
		}
		r := route{card: c, firmware: f}
		for _, goal := range goals {
			r.ways = append(r.ways, c.wayTo(goal, f))
		}
		if len(routes) > 0 && r.mayBeNeedless(routes[0]) {
			routes[0].mention(r)
			continue
		}
		routes = append(routes, r)
	}
	best := slices.MinFunc(routes, func(a, b route) int { return slices.Compare(a.cost(), b.cost()) })
	return best.withOpenQuestions(routes)
}

// mayBeNeedless reports a cross-flash that gains only protocols which the card may have already.
// Reading the card settles that with no risk. stay is the route that keeps the card's firmware.
func (r route) mayBeNeedless(stay route) bool {
	if r.firmware.origin != crossFlash || r.card.HasImage() {
		return false
	}
	gains := slices.DeleteFunc(r.needed(), func(w way) bool { return stay.reaches(w.goal) })
	isSureGain := func(w way) bool { return !w.goal.IsProtocol() || stay.firmware.offers(w.goal) != offer.Unknown }
	return len(gains) > 0 && !slices.ContainsFunc(gains, isSureGain)
}

// mention adds another route to the answer for each goal that only that route reaches.
func (r *route) mention(other route) {
	for i, own := range r.ways {
		if own.possible != offer.Yes && other.reaches(own.goal) {
			r.ways[i].obstacle += fmt.Sprintf(" If its firmware lacks this, there is %s.", other.firmware.describeChange(r.card))
		}
	}
}

// cost orders routes. An earlier number outweighs all later ones.
func (r route) cost() []int {
	missed := len(r.ways) - len(r.needed())
	return []int{missed, len(r.patches())}
}

// withOpenQuestions never leaves a goal as impossible if it is only unknown on other firmware,
// and says so if it can be had there but not together with the other goals.
func (r route) withOpenQuestions(others []route) route {
	r.ways = slices.Clone(r.ways)
	for i, own := range r.ways {
		for _, other := range others {
			theirs := other.ways[i]
			switch {
			case own.possible != offer.Yes && theirs.possible == offer.Yes:
				own = impossible(own.goal, "It needs different firmware from the other goals. Ask for it alone to see the steps.")
			case own.possible == offer.No && theirs.possible == offer.Unknown && len(r.ways) == 1:
				own = theirs
			}
		}
		r.ways[i] = own
	}
	return r
}

func (r route) reaches(goal offer.Goal) bool {
	return slices.ContainsFunc(r.ways, func(w way) bool { return w.goal == goal && w.possible == offer.Yes })
}

// needed returns the ways that lead to their goals.
func (r route) needed() []way {
	return slices.DeleteFunc(slices.Clone(r.ways), func(w way) bool { return w.possible != offer.Yes })
}

// patches lists the curated patches of the route's burn.
func (r route) patches() []string {
	var names []string
	if r.firmware.trialPatch != "" {
		names = append(names, r.firmware.trialPatch)
	}
	for _, w := range r.needed() {
		if w.patch != "" && !slices.Contains(names, w.patch) {
			names = append(names, w.patch)
		}
	}
	return names
}

func (r route) removesROM() bool {
	return slices.ContainsFunc(r.needed(), func(w way) bool { return w.removeROM })
}

func (r route) burns() bool {
	return r.firmware.origin != onCard || len(r.patches()) > 0 || r.removesROM()
}

func (r route) assessments() []Assessment {
	assessments := make([]Assessment, len(r.ways))
	for i, w := range r.ways {
		assessments[i] = r.assess(w)
	}
	return assessments
}

func (r route) assess(w way) Assessment {
	switch w.possible {
	case offer.No:
		return Assessment{Goal: w.goal, Status: Cannot, Reason: w.obstacle}
	case offer.Unknown:
		return Assessment{Goal: w.goal, Status: Unknown, Reason: w.obstacle}
	}
	means := r.means(w)
	if len(means) == 0 {
		return Assessment{Goal: w.goal, Status: Has, Reason: r.whyItHas(w.goal)}
	}
	assessment := Assessment{Goal: w.goal, Status: CanGet, Reason: "By " + strings.Join(means, ", and ") + "."}
	if r.firmware.origin == trial && w.goal.Protocol() == offer.InfiniBand {
		assessment.Status = CanTry
	}
	if w.goal == offer.Latest && r.firmware.origin >= crossFlash {
		assessment.Reason += fmt.Sprintf(" That gives it %s.", r.firmware.version)
	}
	if w.patch != "" && !r.firmware.isExact && r.firmware.board.Chip != psid.Chip(fwimage.ConnectX3Pro) {
		assessment.Status = CanTry
		assessment.Reason += " It is burnt only if the image confirms the patch."
	}
	if r.burns() && r.card.mayHave(w.goal) {
		assessment.Reason += " It may have this already."
	}
	return assessment
}

// mayHave reports a goal of which a card's name does not tell whether its firmware has it.
func (c Subject) mayHave(goal offer.Goal) bool {
	if goal == offer.Latest {
		return !c.knowsVersion()
	}
	return goal != offer.NoROM && c.Firmware == nil && c.currentFirmware().offers(goal) == offer.Unknown
}

// means names what has to be done for a goal.
func (r route) means(w way) []string {
	var means []string
	if r.firmware.origin != onCard {
		means = append(means, r.firmware.describeChange(r.card))
	}
	isProtocol := w.goal.Protocol() != ""
	switch {
	case w.patch != "":
		means = append(means, "the patch "+w.patch)
	case w.removeROM:
		means = append(means, "burning the firmware without its ROM")
	case isProtocol && r.choosesByDriver() && r.portChange() == portsDiffer:
		means = append(means, "an option of the driver")
	case w.goal == offer.SRIOV && !w.setting && !r.burns() && r.card.Adapter.LacksVFs():
		means = append(means, "a change on the machine, whose driver was asked for virtual functions and has made none")
	case w.setting, isProtocol && r.portChange() == portsDiffer:
		means = append(means, "a setting")
	case isProtocol && r.portChange() == portsAwaitReboot:
		means = append(means, "a reboot, because the setting is stored already")
	}
	if len(means) == 0 && r.card.AwaitsPowerCycle() {
		means = append(means, "a power cycle, which starts the firmware that was burnt")
	}
	return means
}

func (f choice) describeChange(c Subject) string {
	switch f.origin {
	case ownStock:
		if c.Version == f.version {
			return "burning the stock firmware again"
		}
		return "an update to stock " + f.version.String()
	case crossFlash:
		if f.report.Outcome == psid.Works {
			return fmt.Sprintf("a cross-flash to %s, which is reported to work", f.board.Name())
		}
		return fmt.Sprintf("a cross-flash to %s, which others made without giving the result", f.board.Name())
	default:
		if c.PSID == f.board.PSID {
			return "the untried patch " + f.trialPatch
		}
		return fmt.Sprintf("an untried cross-flash to %s with the patch %s", f.board.Name(), f.trialPatch)
	}
}

func (r route) whyItHas(goal offer.Goal) string {
	switch {
	case goal == offer.Latest:
		return "No later firmware is known."
	case goal == offer.NoROM && r.firmware.offers(offer.NoROM) == offer.Yes:
		return "The firmware has no boot ROM."
	case goal == offer.NoROM:
		return "A stored setting turns the boot ROM off."
	case goal == offer.SRIOV && r.card.NextBoot() == nil:
		return "The firmware has it on, unless a stored setting turns it off."
	case goal == offer.SRIOV:
		return "SR-IOV is turned on."
	case goal.IsProtocol() && r.portChange() == portsUnknown:
		return "The firmware offers both protocols, and a setting chooses."
	case goal == offer.Ethernet && r.firmware.offers(offer.InfiniBand) == offer.No:
		return "It is the firmware's only protocol."
	case goal.IsProtocol():
		return "The ports are set to it."
	case r.card.Firmware == nil:
		return "The board's stock firmware offers it."
	}
	return "The firmware offers it."
}
