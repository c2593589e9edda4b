package config

import (
	"fmt"

	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// This file keeps the virtual functions and their BARs within what a host can boot with.

func (p *Plan) wantVFs() error {
	vfs := p.request.VFs
	if vfs == nil {
		return nil
	}
	now := p.after()
	if *vfs == 0 {
		if !now.Has(stored.SRIOVOn) || now[stored.SRIOVOn] != 0 {
			p.want(stored.Values{stored.SRIOVOn: 0})
		}
		return nil
	}
	sizes := offer.Sizes{VFs: *vfs, LogBAR: max(now[stored.LogBAR], stored.LeastLogBAR)}
	records := p.Wanted.InForce()
	lacksBAR := records.Has(stored.VFs) && !records.Has(stored.LogBAR)
	// The card may have left the factory a little over the limit.
	if sizes == sizesOf(now) && sizes.Problem() == "" && (!lacksBAR || !sizes.WithinLimit()) {
		return nil
	}
	if !sizes.WithinLimit() {
		p.note("The BAR gets smaller, because all functions together may take only %d MB.", offer.BARLimitMB)
	}
	for !sizes.WithinLimit() && sizes.LogBAR > stored.LeastLogBAR {
		sizes.LogBAR--
	}
	// Stored VFs without a stored BAR size would meet the BAR of whatever image is burnt later.
	p.want(stored.Values{stored.SRIOVOn: 1, stored.VFs: sizes.VFs, stored.LogBAR: sizes.LogBAR})
	return nil
}

// checkSizes refuses a backup's values, or a reset, with which the host may not boot.
func (p *Plan) checkSizes() error {
	after := p.after()
	problem := sizesOf(after).NewProblem(sizesOf(p.before()))
	switch {
	case !after.Has(stored.LogBAR) || problem == "":
		return nil
	case p.request.Reset:
		return refuse("afterwards "+problem,
			finding.Say("These are the sizes of the card's image. Burn another image first."))
	}
	return refuse("afterwards "+problem,
		finding.Say(fmt.Sprintf("Repeat the command with --vfs and a number up to %d.", offer.MostVFs)))
}
