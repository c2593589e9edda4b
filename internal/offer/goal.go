package offer

import "slices"

// Goal is something that people want from a card. A patch promises goals, and a plan leads to them.
type Goal string

// The goals. Those about ports must hold for every port.
const (
	InfiniBand Goal = "infiniband"
	Ethernet   Goal = "ethernet"
	FDR        Goal = "fdr" // InfiniBand at 56 Gb/s
	Ethernet40 Goal = "40gbe"
	Ethernet56 Goal = "56gbe"
	SRIOV      Goal = "sriov"
	Optics     Goal = "optics" // modules that draw up to 3.5 W
	Latest     Goal = "latest"
	NoROM      Goal = "no-rom"
)

// Goals lists all goals, in the order in which to show them.
func Goals() []Goal { return append(GoalsOfSettings(), Latest, NoROM) }

// GoalsOfSettings lists the goals that settings decide, and that an Offer can judge.
func GoalsOfSettings() []Goal {
	return []Goal{InfiniBand, FDR, Ethernet, Ethernet40, Ethernet56, SRIOV, Optics}
}

// IsProtocol reports the two goals that a port type decides.
func (g Goal) IsProtocol() bool { return g == InfiniBand || g == Ethernet }

// Protocol returns the protocol that a goal needs on a port, or "".
func (g Goal) Protocol() Goal {
	return map[Goal]Goal{
		InfiniBand: InfiniBand, FDR: InfiniBand, Ethernet: Ethernet, Ethernet40: Ethernet, Ethernet56: Ethernet,
	}[g]
}

// ModelSees reports a goal that the model can check. It sees no Ethernet speeds.
func (g Goal) ModelSees() bool { return g.IsProtocol() || g == FDR || g == Optics || g == SRIOV }

// Title returns a goal's name in a sentence.
func (g Goal) Title() string {
	titles := map[Goal]string{
		InfiniBand: "InfiniBand", Ethernet: "Ethernet", FDR: "FDR", Ethernet40: "40GbE", Ethernet56: "56GbE", SRIOV: "SR-IOV",
		Optics: "high-power optics", Latest: "the latest firmware", NoROM: "a boot without the ROM",
	}
	return titles[g]
}

// Meets says whether the card gives a goal.
func (o Offer) Meets(goal Goal) Answer {
	if goal == SRIOV {
		if o.SRIOV == Yes && o.VFs == 0 {
			return Unknown
		}
		return o.SRIOV
	}
	meets := Yes
	for _, port := range o.Ports {
		switch o.portMeets(port, goal) {
		case No:
			return No
		case Unknown:
			meets = Unknown
		}
	}
	return meets
}

func (o Offer) portMeets(port Port, goal Goal) Answer {
	switch {
	case goal == InfiniBand && port.Refused, goal.Protocol() == Ethernet && port.Ethernet == No:
		return No
	case goal == FDR && o.portMeets(port, InfiniBand) != Yes:
		return o.portMeets(port, InfiniBand)
	case goal == FDR:
		return AnswerOf(slices.Contains(port.InfiniBandSpeeds, fdr))
	case goal == InfiniBand && port.InfiniBand == Yes && port.EthernetBoard == Unknown && o.Model == nil:
		return Unknown
	case goal == InfiniBand:
		return port.InfiniBand
	case goal == Ethernet:
		return port.Ethernet
	case goal.Protocol() == Ethernet && len(port.EthernetSpeeds) > 0:
		return AnswerOf(slices.Contains(port.EthernetSpeeds, goal.Title()))
	case goal == Optics && port.ModuleWatts > 0:
		return AnswerOf(port.ModuleWatts >= MostWatts)
	}
	return Unknown
}

// WhyNot says why the card is not known to meet a goal, in a clause.
func (o Offer) WhyNot(goal Goal) string {
	lacksEthernet := goal == Ethernet || (goal.Protocol() == Ethernet && o.Meets(Ethernet) == No)
	switch {
	case len(o.Disagreements) > 0 && goal.IsProtocol():
		return "the firmware's own code answers that the card offers " + o.String()
	case goal == FDR && o.Meets(InfiniBand) == Yes:
		return "the ports do not offer FDR"
	case goal.Protocol() == InfiniBand:
		return o.whyNotInfiniBand()
	case lacksEthernet:
		return "the PCI class code does not allow Ethernet, or is not known; the patch vpi sets it"
	case goal == Ethernet40:
		return "40GbE needs both ability and enable for cr4 or kr4 on each port"
	case goal == Ethernet56:
		return "56GbE needs both ability and enable for 56kr4 on each port"
	case goal == Optics:
		return "the most that a module may draw is still " + o.Describe(Port.Power)
	}
	return "SR-IOV needs sriov_en and at least one virtual function"
}

func (o Offer) whyNotInfiniBand() string {
	why := o.WhyNoInfiniBand()
	switch {
	case o.Any(func(p Port) bool { return p.EthernetBoard == Yes }):
		return "the ports stay Ethernet: " + why + ". That describes the circuit board, so no patch changes it"
	case why == "":
		return "the board type is not known, and one type (HAWK3) never offers InfiniBand"
	case o.Configurable == No:
		return "the InfiniBand keys choose speeds only, which is not enough: " + why + ". The patch vpi changes that too"
	}
	return why
}
