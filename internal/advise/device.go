package advise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/source"
	"fwkit/psid"
)

// OfName describes the card that a name stands for: a file if there is one, and otherwise a board. If exactly
// one card of the machine runs that PSID, its address and what sysfs shows of it are added. Nothing is read from it.
func OfName(ctx context.Context, access card.Access, name string, pick source.Pick) (Subject, error) {
	c, err := named(access.Loader, name, pick)
	if err != nil {
		return Subject{}, err
	}
	c.Host, c.Target, c.Pick = access.Host, access.Target, pick.PSID
	matching := slices.DeleteFunc(access.Host.Adapters(), func(adapter card.Adapter) bool {
		return !adapter.Ours || adapter.PSID == "" || adapter.PSID != c.PSID
	})
	if len(matching) != 1 {
		return c, nil
	}
	shown := access.For(matching[0].Address).Unread(ctx)
	if c.Firmware == nil {
		return OfState(shown), nil
	}
	c.Device, c.Release = shown.Device, shown.Release
	return c, nil
}

func named(loader source.Loader, name string, pick source.Pick) (Subject, error) {
	if stock, isStock := source.StockBoard(name); isStock {
		board, err := psid.Resolve(stock) // The image might have to be downloaded, and the board says as much.
		return OfBoard(board), err
	}
	if _, err := os.Stat(name); name != source.Stdin && errors.Is(err, fs.ErrNotExist) {
		board, err := psid.Resolve(name)
		if unknown, ok := errors.AsType[*psid.NameError](err); ok && !unknown.HasReason() {
			err = fmt.Errorf("there is no such file, and %w", err)
		}
		return OfBoard(board), err
	}
	file, err := loader.LoadConfig(name, pick)
	if err != nil {
		return Subject{}, err
	}
	return OfFile(file), nil
}

// OfDevice reads a card, or the machine's only one if none is named. If it cannot, as without root,
// what the driver shows has to do.
func OfDevice(ctx context.Context, access card.Access) (Subject, error) {
	access, err := access.OrOnlyCard()
	if err != nil {
		return Subject{}, fmt.Errorf("%w. You can also give the part number on the card's sticker, or an image", err)
	}
	if adapter, _ := access.Host.Find(access.Device); adapter.Recovery {
		return Subject{}, fmt.Errorf("%s is in flash recovery. `fwkit doctor` says what to do", access.Device)
	}
	state := access.Look(ctx)
	err = cmp.Or(context.Cause(ctx), CheckPlannable(state))
	switch {
	case err == nil:
		return OfState(state), nil
	case ctx.Err() != nil || mustWait(err):
		return Subject{}, err
	case state.Adapter.Ours && state.Adapter.PSID != "":
		c := OfState(state)
		c.Notes = []string{fmt.Sprintf("This plan uses only what the driver shows, because the card cannot be "+
			"read (%v). `fwkit doctor` says what to do about that.", err)}
		return c, nil
	}
	return Subject{}, fmt.Errorf("%w. You can also give the part number on the card's sticker in place of -d", err)
}

// CheckPlannable fails for a card that was not read, or that must be repaired before anything else.
func CheckPlannable(state card.State) error {
	err := state.CheckBoots()
	if state.Adapter.Recovery {
		err = errors.New("it is in flash recovery")
	}
	if state.NeedFirmware() != nil || err == nil {
		return state.NeedFirmware()
	}
	return fmt.Errorf("%s: %w. `fwkit doctor` says what to do", state.Device, err)
}

// mustWait reports a failure after which no plan may be given. A burn may be running or may have
// failed, and most plans lead to a reboot.
func mustWait(err error) bool {
	return mstflint.Failed(err, mstflint.Locked, mstflint.NoFlash) ||
		errors.Is(err, card.ErrBusy) || errors.Is(err, card.ErrMayNotBoot)
}
