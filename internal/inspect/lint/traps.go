package lint

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/offer"
)

// This file has the traps in the firmware's rules that a text can show. The rules
// themselves are in package offer.

func (l *linter) firmwareTraps() {
	l.pins()
	l.laneMaps()
	l.protocols()
	l.polarities()
	l.tuning()
	l.sizes()
}

// firstStated returns the first of some keys that the text states. A finding needs a line.
func (l *linter) firstStated(keys ...string) (inicfg.Setting, bool) {
	for _, key := range keys {
		if setting, stated := l.Config.Lookup(key); stated {
			return setting, true
		}
	}
	return inicfg.Setting{}, false
}

// firstOn returns the first key of a kind that the text turns on.
func (l *linter) firstOn(ofKind func(key string) bool) (inicfg.Setting, bool) {
	settings := l.Config.Settings()
	at := slices.IndexFunc(settings, func(s inicfg.Setting) bool { return ofKind(s.Key) && s.Value.IsTrue() })
	if at < 0 {
		return inicfg.Setting{}, false
	}
	return settings[at], true
}

func (l *linter) pins() {
	pin, stated := l.firstStated(offer.VoltagePinKey)
	if stated && l.card.Voltage.Output == offer.No {
		l.fail(VoltagePin, pin, "%s; take the five GPIO words and the pin together from one board", l.card.Voltage.Problem())
	}
	cage, stated := l.firstStated(offer.CagePinKey)
	if stated && offer.CageUnselected(l.written, l.View) {
		l.warn(CagePin, cage, "%s selects the second cage with pin %d, so its cable can be read only if that pin "+
			"is an output; set that bit in %s", cage.Key, offer.CagePin, offer.PinModeKey)
	}
}

func (l *linter) laneMaps() {
	for _, shared := range offer.SharedLanes(l.written, nil) {
		second, _ := l.Config.Lookup(shared.Second)
		first, _ := l.Config.Lookup(shared.First)
		l.fail(LaneMap, second, "%s and %s (line %d) both use SerDes %d; give each lane a SerDes of its own",
			second.Key, first.Key, first.Line, shared.SerDes)
	}
}

func (l *linter) protocols() {
	if l.card.Any(offer.Port.OffersNothing) {
		at, stated := l.firstStated(offer.ClassKey, offer.BoardKey(1), offer.BoardKey(2))
		if stated {
			l.fail(NoProtocol, at, "a port would offer nothing: the class code allows InfiniBand only, and %s; "+
				"set %s to 0x020000", l.card.WhyNoInfiniBand(), offer.ClassKey)
		}
		return
	}
	speed, isOn := l.firstOn(inicfg.IsInfiniBandKey)
	if !isOn || !l.card.All(func(p offer.Port) bool { return p.InfiniBand == offer.No }) {
		return
	}
	next := "apply the patch vpi"
	if l.card.Any(func(p offer.Port) bool { return p.EthernetBoard == offer.Yes }) {
		next = "remove the InfiniBand keys"
	}
	l.warn(InfiniBandNotOffered, speed, "the InfiniBand keys choose speeds only, and %s; %s",
		l.card.WhyNoInfiniBand(), next)
}

func (l *linter) polarities() {
	if !l.card.Any(offer.Port.OffersInfiniBand) {
		return
	}
	for _, side := range offer.Sides(l.written, l.View) {
		infiniBand, ethernet := offer.PolarityKeys(side)
		at, stated := l.firstStated(infiniBand, ethernet)
		if stated && offer.PolarityDiffers(l.written, l.View, side) {
			l.warn(InfiniBandPolarity, at, "InfiniBand would drive the wires with a different polarity from Ethernet, "+
				"and may not link; set %s to the value of %s", infiniBand, ethernet)
		}
	}
}

func (l *linter) tuning() {
	speed, isOn := l.firstOn(offer.IsFDRKey)
	if isOn && l.card.FDRTuning == offer.No {
		l.warn(FDRTuning, speed, "%s is on, but aba_index0 to aba_index3 pick no tuning for it; "+
			"turn FDR and FDR10 off, or state the board's tuning", speed.Key)
	}
}

func (l *linter) sizes() {
	sizes := l.card.Sizes
	at, stated := l.firstStated(offer.VFsKey, offer.BARKey, offer.SRIOVKey)
	// The rule too-wide reports a BAR size that the firmware does not take.
	if stated && sizes.Problem() != "" && offer.IsLogBAR(sizes.LogBAR) {
		l.warn(TooManyVFs, at, "%s; %s", sizes.Problem(), sizes.Remedy())
	}
}
