package flash

import (
	"path/filepath"

	"fwkit/fwimage"
	"fwkit/internal/card/gate"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/compare"
	"fwkit/internal/source"
)

// compose works out the file to burn, the command, and what the card must hold afterwards.
func (p *Plan) compose(request Request, facts gate.Card) error {
	// mstflint would burn trailing bytes too, and would trust a stale size word.
	file := request.Image.Image.Repacked()
	p.Identity.HasMACs = p.Identity.HasMACs && file.Identity().HasMACs
	expected, err := file.WithIdentity(p.Identity)
	if err != nil {
		return err
	}
	// The file's VSD is left whole, because it may go on behind a NUL.
	usesFilesVSD := request.restore != nil || request.MadeFromCard || facts.Identity == nil
	if !usesFilesVSD {
		expected, err = expected.WithVSD(p.Card.Info().VSD)
		if err != nil {
			return err
		}
	}

	p.burn = p.command(facts, file)
	p.burn.VSDFromFile = usesFilesVSD || !p.mstflintKeepsVSD()
	// From a file with blank GUIDs, mstflint would leave the full-image CRC blank.
	if p.burn.VSDFromFile || file.Identity().Blank {
		file = expected
	}
	p.file = file.Bytes()
	p.expected = expected.Bytes()
	p.Command = append([]string{p.Card.Tool.Path}, p.burn.Args()...)
	if p.Card.Image != nil {
		p.Diff = compare.Sources(p.Card.Image, source.OfImage(request.Image.Name, expected, p.Card.Maps...))
	}
	return nil
}

// mstflintKeepsVSD reports whether mstflint can take the VSD from the card by itself. It refuses
// the burn if its query shows no PSID, or if the card's image has no VSD.
func (p *Plan) mstflintKeepsVSD() bool {
	c := p.Card
	return c.Query.PSID != "" && c.Image != nil && !c.Image.Image.Has(fwimage.BadContent)
}

// command gives mstflint only the permissions that this burn needs.
func (p *Plan) command(facts gate.Card, file *fwimage.Image) mstflint.Burn {
	c := p.Card
	otherPad := c.Info().ConfigPad != file.Info().ConfigPad
	burn := mstflint.Burn{
		Device:          c.ToolName,
		File:            filepath.Join(c.Dir, "image.bin"),
		NoFailsafe:      gate.NeedsNoFailsafe(facts, file),
		AllowPSIDChange: c.Query.PSID != p.PSID || otherPad,
		Locks:           c.Locks(),
	}
	own, _ := c.Identity()
	if c.QueryErr != nil || own.GUIDs != p.Identity.GUIDs {
		burn.GUIDs = &p.Identity.GUIDs
	}
	if p.Identity.HasMACs && (c.QueryErr != nil || own.MACs != p.Identity.MACs) {
		burn.MACs = &p.Identity.MACs
	}
	return burn
}
