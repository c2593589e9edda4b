package cmd

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"fwkit/internal/advise"
	"fwkit/internal/card"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/source"
)

// operandFlags adds -d to a command that can read a card in place of a file.
func (o *cardOptions) operandFlags(command *cobra.Command) {
	o.deviceFlag(command, "read the card with this `name` in place of a file")
	o.toolFlag(command)
}

// given reports whether the user has named a card.
func (o *cardOptions) given() bool { return o.device != "" }

// orOperand checks a command's operands as check does, with the card of -d as the first one.
func (o *cardOptions) orOperand(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if !o.given() {
			return check(command, args)
		}
		err := check(command, append([]string{o.device}, args...))
		if err != nil && len(args) > 0 {
			return errors.New("the card of -d takes the place of a file, so there is one name too many")
		}
		return err
	}
}

// readCard reads the card of -d and gives it up again. The result always has a Firmware.
func (a *app) readCard(o cardOptions) (card.State, error) {
	access, err := a.access(o)
	if err != nil {
		return card.State{}, err
	}
	ctx := a.interruptible()
	defer a.stopSignals() // once the card is free, Ctrl-C may end fwkit at once
	state := access.Look(ctx)
	return state, cmp.Or(state.NeedFirmware(), ctx.Err())
}

// loadOperand returns the card's image if -d is given, and otherwise loads the first operand.
// load is one of the loader's methods, such as a.loader.LoadImage.
func (a *app) loadOperand(
	o cardOptions, args []string, load func(string, source.Pick) (*firmware.Firmware, error),
) (*firmware.Firmware, error) {
	if !o.given() {
		return load(args[0], a.pick)
	}
	c, err := a.readCard(o)
	if err != nil {
		return nil, err
	}
	return c.Firmware, nil
}

// subject describes the card of -d, or else the file, that a firmware was read from.
func (o *cardOptions) subject(read *firmware.Firmware) advise.Subject {
	c := advise.OfFile(read)
	if o.given() {
		c = advise.OfState(card.State{Target: o.target(), Firmware: read})
	}
	c.Stock = source.Loader{Stock: library.ReadOffline, Vendor: read.Vendor}
	return c
}
