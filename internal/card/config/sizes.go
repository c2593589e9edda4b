package config

import (
	"fmt"
	"maps"
	"strconv"

	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// This file keeps the virtual functions and their BARs within what a host can boot with.

// withTrueSizes corrects the sizes that mstconfig shows. mstconfig also shows a stored BAR size that the
// firmware ignores, and with nothing stored it shows the running firmware's sizes and not the image's.
func (c target) withTrueSizes(shown mstflint.Settings, records stored.Records, recordsErr error) mstflint.Settings {
	if _, isShown := shown[barName]; !isShown || c.Firmware == nil || recordsErr != nil {
		return shown
	}
	own := offer.ByRules(c.Firmware)
	corrected := maps.Clone(shown)
	if sizes := own.WithStored(records).Sizes; !sizes.Assumed {
		corrected[barName] = strconv.Itoa(sizes.LogBAR)
	}
	if _, _, isStored := records.SRIOV(); !isStored && own.SRIOV != offer.Unknown && own.VFs != 0 {
		corrected[sriovName] = map[offer.Answer]string{offer.Yes: "True(1)", offer.No: "False(0)"}[own.SRIOV]
		corrected[vfsName] = strconv.Itoa(own.VFs)
	}
	return corrected
}

func (v values) sizes() offer.Sizes {
	return offer.Sizes{VFs: v[sriovName] * v[vfsName], LogBAR: v[barName]}
}

func (p *Plan) wantVFs() error {
	vfs := p.request.VFs
	if vfs == nil {
		return nil
	}
	if _, shown := p.wanted[sriovName]; !shown {
		return refuse("the running firmware does not offer the SR-IOV settings", p.planStep(offer.SRIOV))
	}
	if *vfs == 0 {
		p.wanted[sriovName] = 0
		return nil
	}
	p.wanted[sriovName] = 1
	p.wanted[vfsName] = *vfs
	if p.wanted.sizes() == p.stored.sizes() && p.stored.sizes().Problem() == "" {
		return nil // The card may have left the factory a little over the limit.
	}
	p.wanted[barName] = max(p.wanted[barName], offer.LeastLogBAR)
	if !p.wanted.sizes().WithinLimit() {
		p.note("The BAR gets smaller, because all functions together may take only %d MB.", offer.BARLimitMB)
	}
	for !p.wanted.sizes().WithinLimit() && p.wanted[barName] > offer.LeastLogBAR {
		p.wanted[barName]--
	}
	return nil
}

// storesBAR reports a plan that must store the BAR size even if it stays the same. Stored VFs without
// it would meet the BAR of whatever image is burnt later.
func (p *Plan) storesBAR() bool {
	sizes := p.wanted.sizes()
	if sizes.VFs == 0 || !sizes.WithinLimit() {
		return false
	}
	records := p.card.Stored
	_, _, hasVFs := records.SRIOV()
	log, hasBAR := records.LogBAR()
	lacksBAR := hasVFs && (!hasBAR || log != sizes.LogBAR)
	return sizes != p.stored.sizes() || (lacksBAR && p.request.VFs != nil)
}

// asMstconfigSees returns the values against which mstconfig checks a change of the sizes.
func (p *Plan) asMstconfigSees() values {
	if p.wanted.sizes() == p.stored.sizes() && !p.storesBAR() {
		return p.stored
	}
	return valuesOf(p.card.Settings)
}

// checkSizes refuses a backup's values, or a reset, with which the host may not boot.
func (p *Plan) checkSizes() error {
	_, hasSizes := p.wanted[barName]
	problem := p.wanted.sizes().NewProblem(p.stored.sizes())
	if !hasSizes || problem == "" {
		return nil
	}
	if p.request.Reset {
		return refuseSizesOfImage(problem)
	}
	return refuse("afterwards "+problem,
		finding.Say(fmt.Sprintf("Repeat the command with --vfs and a number up to %d.", offer.MostVFs)))
}

func refuseSizesOfImage(problem string) error {
	return refuse("afterwards "+problem, finding.Say("These are the sizes of the card's image. Burn another image first."))
}
