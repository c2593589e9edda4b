package doctor

import (
	"cmp"
	"context"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/source"
)

// examination is what is learnt about one card.
type examination struct {
	machine
	device string
	// adapter is zero if sysfs does not show the card.
	adapter card.Adapter
	// read is nil if mstflint did not reach the card.
	read     *card.Card
	findings Findings
}

func (e *examination) add(f finding.Finding) {
	f.Where.Device = e.device
	e.findings = append(e.findings, f)
}

// command suggests a fwkit command for this card.
func (e *examination) command(text, name string, args ...string) finding.Step {
	return e.Suggest(text, name, e.device, args...)
}

func examineCard(ctx context.Context, m machine, device string) *examination {
	adapter, listed := m.Host.Find(device)
	e := &examination{machine: m, device: device, adapter: adapter}
	switch {
	case listed && !adapter.Ours:
		e.add(problem(NotOurs, fmt.Sprintf("This card is not a ConnectX-3 or ConnectX-3 Pro. It is: %s.", adapter.Kind),
			finding.Say("fwkit leaves it alone. `fwkit devices` lists the cards that it works on.")))
		return e
	case adapter.Recovery && !m.hasTool():
		e.add(e.inRecovery())
		return e
	}
	// Further advice would lead to a reboot or a burn, which must wait for these findings.
	goOn := true
	if m.hasTool() {
		goOn = e.checkFlash(ctx)
	}
	if !goOn || adapter.Recovery {
		return e
	}
	e.checkIdentity()
	e.checkVersion()
	e.checkSizes()
	e.checkStoredSettings()
	e.checkPorts()
	return e
}

// runningVersion returns the version that the card has booted, or zero if that is unknown.
func (e *examination) runningVersion() fwimage.Version {
	inSysfs, _ := fwimage.ParseVersion(e.adapter.Firmware)
	if e.read == nil {
		return inSysfs
	}
	return cmp.Or(e.read.Query.Running, inSysfs, e.read.Query.Version)
}

// image returns what the flash holds, or nil if it was not read.
func (e *examination) image() *source.Source {
	if e.read == nil {
		return nil
	}
	return e.read.Image
}

// board returns the best description of the circuit board: the user's, or the oldest backup.
func (e *examination) board() *source.Source {
	if e.Board != nil || e.read == nil {
		return e.Board
	}
	return e.read.Oldest()
}

// forAdvice describes the card to package advise.
func (e *examination) forAdvice() advise.Card {
	c := advise.OfAdapter(e.Host, e.adapter)
	if e.image() != nil {
		c = advise.OfCard(e.read)
	}
	if e.Board != nil {
		c.Board = advise.OfFirmware(e.Board, nil).Board
	}
	c.Device = e.device
	c.Flags = e.Flags
	c.Release = e.release
	c.Stock = e.Stock
	return c
}
