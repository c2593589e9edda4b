package flash

import (
	"path/filepath"

	"fwkit/fwimage"
	"fwkit/internal/card/gate"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/compare"
)

// compose makes the image that the card must hold afterwards, and the command that burns exactly that.
func (p *Plan) compose(request Request) error {
	c := p.Card
	// mstflint would burn trailing bytes too, and would trust a stale size word.
	file := request.Image.Image.Repacked()
	p.Identity.HasMACs = p.Identity.HasMACs && file.Identity().HasMACs
	composed, err := file.WithIdentity(p.Identity)
	if err != nil {
		return err
	}
	// The VSD of the card's own image is left whole, because it may go on behind a NUL.
	isCardsOwn := request.restore != nil || request.MadeFromCard
	if !isCardsOwn && c.Firmware != nil && c.Firmware.Image.HasSound(fwimage.SectionImageInfo) {
		composed, err = composed.WithVSD(c.Info().VSD)
		if err != nil {
			return err
		}
	}

	p.composed = composed
	p.burn = mstflint.Burn{
		Device:          c.ToolName,
		File:            filepath.Join(c.Dir, "image.bin"),
		NoFailsafe:      gate.NeedsNoFailsafe(c.State, file),
		AllowPSIDChange: c.Info().PSID != p.PSID || c.Query.PSID != p.PSID || c.Info().ConfigPad != file.Info().ConfigPad,
		Identity:        p.Identity,
		Locks:           c.Locks(),
	}
	p.Command = append([]string{c.Tool.Path}, p.burn.Args()...)
	if c.Firmware != nil {
		p.Diff = compare.Sources(c.Firmware, request.Image.WithImage(request.Image.Name, composed))
	}
	return nil
}
