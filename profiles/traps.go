package profiles

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/offer"
)

// warnOfTraps warns of each trap in the firmware's rules that the changes lead into. One that
// the input was in already is left to lint.
func (j *job) warnOfTraps(config *inicfg.Document) {
	after := offer.Of(config, j.view)
	if problem := after.Sizes.NewProblem(j.before.Sizes); problem != "" {
		j.warn("%s; %s", problem, after.Sizes.Remedy())
	}
	if j.view == nil {
		return
	}
	if after.Any(offer.Port.OffersNothing) && !j.before.Any(offer.Port.OffersNothing) {
		j.warn("a port will offer nothing: the class code allows InfiniBand only, and %s; set %s to 0x020000",
			after.WhyNoInfiniBand(), offer.ClassKey)
	}
	if hasUntunedFDR(after) && !hasUntunedFDR(j.before) {
		j.warn("FDR or FDR10 will be on, but aba_index0 to aba_index3 pick no tuning for it, so a port may not link; " +
			"leave those speeds off, or set the board's tuning too")
	}
	if !after.Any(offer.Port.OffersInfiniBand) {
		return
	}
	hadInfiniBand := j.before.Any(offer.Port.OffersInfiniBand)
	for _, side := range offer.Sides(config, j.view) {
		wasSo := hadInfiniBand && offer.PolarityDiffers(j.input.Config, j.input.View, side)
		if offer.PolarityDiffers(config, j.view, side) && !wasSo {
			infiniBand, ethernet := offer.PolarityKeys(side)
			j.warn("InfiniBand will drive the wires with another polarity than Ethernet does, and may not link; "+
				"set %s to the value of %s", infiniBand, ethernet)
		}
	}
}

func hasUntunedFDR(card offer.Card) bool {
	hasFDR := func(p offer.Port) bool {
		return slices.Contains(p.InfiniBandSpeeds, offer.FDR) || slices.Contains(p.InfiniBandSpeeds, offer.FDR10)
	}
	return card.FDRTuning == offer.No && card.Any(hasFDR)
}
