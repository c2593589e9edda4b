package card

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/source"
)

// ErrReadsDiffer reports a flash that gave other bytes when it was read again.
var ErrReadsDiffer = errors.New("two reads of the flash gave different bytes")

// Read reads the chip's id and the flash. It returns ReadErr.
func (c *Card) Read(ctx context.Context) error {
	c.Hardware, c.HardwareErr = c.Tool.Hardware(ctx, c.ToolName)
	c.Content, c.ReadErr = c.readTwice(ctx)
	c.Image = nil
	if image, err := fwimage.Parse(c.Content); err == nil {
		c.Image = source.OfImage("card "+c.Device, image, c.Maps...)
	}
	return c.ReadErr
}

func (c *Card) readTwice(ctx context.Context) ([]byte, error) {
	first, err := c.Tool.ReadImage(ctx, c.ToolName, c.Dir)
	if err != nil {
		return nil, err
	}
	second, err := c.Tool.ReadImage(ctx, c.ToolName, c.Dir)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(first, second) {
		return nil, ErrReadsDiffer
	}
	// A full disk can cut both files at the same place.
	if _, err := fwimage.Parse(first); err != nil && c.QueryErr == nil {
		return nil, fmt.Errorf("mstflint did not save the whole image (is the disk full?): %w", err)
	}
	return first, nil
}

// ReadSettings asks mstconfig for the settings that are stored on the card. A failure is
// usual, as on old firmware, and is kept in SettingsErr.
func (c *Card) ReadSettings(ctx context.Context) {
	c.Settings, c.SettingsErr = c.Tool.Settings(ctx, c.ToolName)
}

// Unreadable reports that the last Read failed because of the flash, and not because of
// mstflint, the disk or an interrupt.
func (c *Card) Unreadable() bool {
	return errors.Is(c.ReadErr, ErrReadsDiffer) || isRefusal(c.ReadErr)
}

// Empty reports that neither the query nor the last Read gave an image, as in flash recovery.
func (c *Card) Empty() bool { return c.QueryErr != nil && isRefusal(c.ReadErr) }

// Erased reports an Empty card of which mstflint has said that there is no image. After any other
// error, such as a timeout, the flash may still hold a good one.
func (c *Card) Erased() bool {
	return c.Empty() && strings.Contains(c.ReadErr.Error(), "No valid image found")
}

// Identity returns the card's GUIDs and MACs, and whether they could be read.
func (c *Card) Identity() (fwimage.Identity, bool) {
	if c.Image != nil && c.Image.Image.Identity() != (fwimage.Identity{}) {
		return c.Image.Image.Identity(), true
	}
	return c.Query.Identity, c.QueryErr == nil
}

// Info describes the firmware in the flash. If only the query worked, it has the PSID, the
// VSD and the version alone.
func (c *Card) Info() fwimage.Info {
	if c.Image != nil {
		return c.Image.Image.Info()
	}
	return fwimage.Info{PSID: c.Query.PSID, VSD: c.Query.VSD, Version: c.Query.Version}
}

// Record describes what Read and ReadSettings found, for a backup.
func (c *Card) Record() backup.Record {
	id, _ := c.Identity()
	info := c.Info()
	record := backup.Record{
		Device:    c.Address(),
		Hardware:  c.Hardware.Hardware,
		FlashSize: c.Hardware.FlashSize,
		PSID:      cmp.Or(info.PSID, c.Query.PSID),
		Firmware:  info.Version.String(),
		Identity:  id,
		VSD:       info.VSD,
		Settings:  c.Settings,
	}
	image, damage := fwimage.Parse(c.Content)
	if damage == nil {
		damage = image.Damage()
	}
	if damage != nil {
		record.Damage = damage.Error()
	}
	if c.SettingsErr != nil {
		record.SettingsError = c.SettingsErr.Error()
	}
	return record
}
