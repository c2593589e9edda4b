package card

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"fwkit/internal/card/mstflint"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// This file reads and writes the settings that are stored on a card.

// ReadSettings reads them from the flash, and asks mstconfig if it can be used.
func (c *Session) ReadSettings(ctx context.Context) { c.State = c.AsIfItHeld(ctx, c.Firmware) }

// AsIfItHeld returns the card's state with a firmware, and with the settings that this would find.
func (c *Session) AsIfItHeld(ctx context.Context, f *firmware.Firmware) State {
	state := c.State
	state.Firmware = f
	state.Stored = c.ReadStored(ctx, f)
	state.Mstconfig, state.MstconfigErr = c.askMstconfig(ctx, f)
	if !state.Stored.Seen() {
		state.Stored.Records = stored.Records{}.With(state.Mstconfig.Values(), nil)
	}
	return state
}

func (c *Session) askMstconfig(ctx context.Context, f *firmware.Firmware) (mstflint.Settings, error) {
	switch {
	case !c.Release.CanConfigure():
		return nil, fmt.Errorf("the mstconfig of release %s no longer knows ConnectX-3 cards", c.Release)
	case c.hasMark(writtenMark):
		return nil, errors.New("mstconfig may not be used between such a write and the next boot")
	case c.Firmware != nil && c.AreaOf(f) != c.AreaOf(c.Firmware):
		return nil, errors.New("the card's old firmware keeps its settings in another place")
	}
	return c.Tool.Settings(ctx, c.ToolName)
}

// AreaOf returns where a firmware would keep its settings on this card.
func (s State) AreaOf(f *firmware.Firmware) stored.Area {
	return stored.AreaOf(f, s.Hardware.FlashSize)
}

// ReadStored reads the flash where a firmware looks for its settings.
func (c *Session) ReadStored(ctx context.Context, f *firmware.Firmware) stored.Settings {
	if f == nil || c.HardwareErr != nil {
		return stored.Unreadable(errors.New("without the card's image, their place is not known"))
	}
	return stored.Read(f, c.Hardware.FlashSize, func(address, size int) ([]byte, error) {
		return c.readRawTwice(ctx, address, size)
	})
}

// readRawTwice is for bytes in which a bad read would not show: a record with a wrong CRC counts as not stored.
func (c *Session) readRawTwice(ctx context.Context, address, size int) ([]byte, error) {
	first, err := c.readRaw(ctx, address, size)
	if err != nil {
		return nil, err
	}
	second, err := c.readRaw(ctx, address, size)
	if err == nil && !bytes.Equal(first, second) {
		return nil, ErrReadsDiffer
	}
	return second, err
}

// Defaults returns the settings that apply where nothing is stored. The image's word counts before that of mstconfig.
func (s State) Defaults() stored.Values {
	if s.Firmware == nil {
		return s.MstconfigDefaults()
	}
	return s.MstconfigDefaults().With(offer.Defaults(s.Firmware))
}

// MstconfigDefaults returns the defaults of the running firmware, as far as no stored setting hides them.
func (s State) MstconfigDefaults() stored.Values {
	shown := s.Mstconfig.Values()
	for name := range s.Stored.Records.Values() {
		delete(shown, name)
	}
	return shown
}

// NextBoot returns the settings with which the card will start, or nil if they are not known.
func (s State) NextBoot() stored.Values {
	if !s.Stored.Seen() && s.Mstconfig == nil {
		return nil
	}
	return s.Stored.NextBoot(s.Defaults())
}

// WriteStored carries out steps on the flash, and stops at the first that fails.
func (c *Session) WriteStored(steps []stored.Step) error {
	// It is not known whether running firmware notices the change. If not, mstconfig would undo or spoil it.
	if err := c.setMark(writtenMark); err != nil {
		return err
	}
	for _, step := range steps {
		if err := c.carryOut(step); err != nil {
			return err
		}
	}
	return nil
}

func (c *Session) carryOut(step stored.Step) error {
	switch step.Action {
	case stored.Erase:
		return c.Tool.Erase(c.ToolName, c.Locks(), step.Address)
	case stored.Program:
		return c.Tool.Program(c.ToolName, c.Locks(), step.Address, step.Data)
	}
	found, err := c.readRaw(context.Background(), step.Address, len(step.Data))
	if err == nil && !bytes.Equal(found, step.Data) {
		return errors.New("the flash did not take what was written")
	}
	return err
}
