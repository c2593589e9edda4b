package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"fwkit/fwimage"
	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/source"
)

// examination looks at the state of one card.
type examination struct {
	card.State
	// board best describes the circuit board: the user's word, or else the oldest backup. It may be nil.
	board        *firmware.Firmware
	boardIsGiven bool
	stock        source.Loader
	findings     Findings
	// log has the kernel's messages about the card.
	log func() []string
}

func (e *examination) add(f finding.Finding) {
	f.Where.Device = e.Device
	e.findings = append(e.findings, f)
}

// examineCard reads nothing more from the card.
func (r Request) examineCard(state card.State) Findings {
	e := &examination{State: state, board: cmp.Or(r.Board, state.Oldest), boardIsGiven: r.Board != nil, stock: r.Loader}
	e.log = sync.OnceValue(func() []string { return e.Host.KernelLog(e.Adapter.Address) })
	if e.board == nil {
		e.board = e.forAdvice().BoardsOwnFirmware()
	}
	hasTool := !errors.Is(state.Err, mstflint.ErrMissing)
	switch {
	case e.Adapter.CheckOurs(e.Device) != nil:
		e.add(problem(NotOurs, fmt.Sprintf("This card is not a ConnectX-3 or ConnectX-3 Pro. It is: %s.", e.Adapter.Kind),
			finding.Say("fwkit leaves it alone. `fwkit devices` lists the cards that it works on.")))
	case e.Adapter.Recovery && !hasTool:
		e.add(e.inRecovery())
	case hasTool && !e.checkFlash(): // Further advice would lead to a reboot or a burn, which must wait.
	case !e.Adapter.Recovery:
		e.checkIdentity()
		e.checkVersion()
		e.checkOffer()
		e.checkStored()
		if e.checkDriver() {
			e.checkPorts()
		}
	}
	return e.findings
}

// runningVersion returns the version that the card has booted, or zero if that is unknown.
func (e *examination) runningVersion() fwimage.Version {
	inSysfs, _ := fwimage.ParseVersion(e.Adapter.Firmware)
	return cmp.Or(e.Query.Running, inSysfs, e.Info().Version)
}

// forAdvice describes the card to package advise.
func (e *examination) forAdvice() advise.Subject {
	c := advise.OfState(e.State)
	if e.boardIsGiven {
		c.Board = advise.BoardOf(e.board)
	}
	c.Stock = e.stock
	return c
}

func (e *examination) hint(goal offer.Goal) finding.Step { return advise.Hint(e.forAdvice(), goal) }
