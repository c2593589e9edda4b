package lint

import (
	"slices"

	"fwkit/internal/keys"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// firmwareTraps reports the traps of package offer that the text has a line for.
func (l *linter) firmwareTraps() {
	offered := offer.ByRules(l.Firmware)
	for _, trap := range offer.Traps(l.Firmware, offered) {
		at := slices.IndexFunc(trap.Keys, func(key string) bool { return l.Setting(key).Stated })
		isTooWide := trap.Check == offer.TooManyVFs && !stored.IsLogBAR(offered.Sizes.LogBAR) // That rule reports it.
		if at >= 0 && !isTooWide {
			line, _ := l.Config.Lookup(trap.Keys[at])
			l.report(trap.Severity, trap.Check, line, trap.String())
		}
	}
	l.speedsWithoutProtocol(offered)
}

func (l *linter) speedsWithoutProtocol(offered offer.Offer) {
	key, isOn := l.StatesAnyOn(keys.IsInfiniBand)
	if !isOn || offered.Any(offer.Port.Dead) || !offered.All(func(p offer.Port) bool { return p.InfiniBand == offer.No }) {
		return
	}
	next := "apply the patch vpi"
	if offered.Any(func(p offer.Port) bool { return p.EthernetBoard == offer.Yes }) {
		next = "remove the InfiniBand keys"
	}
	line, _ := l.Config.Lookup(key)
	l.warn(InfiniBandNotOffered, line,
		"the InfiniBand keys choose speeds only, and %s; %s", offered.WhyNoInfiniBand(), next)
}
