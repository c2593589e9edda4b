package card

import (
	"cmp"
	"errors"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// This file says what follows from a card that has been read.

// Unreadable reports that the last Read failed because of the flash, and not because of
// mstflint, the disk or an interrupt.
func (c *Card) Unreadable() bool {
	return errors.Is(c.ReadErr, ErrReadsDiffer) || isRefusal(c.ReadErr)
}

// Erased reports a card of which mstflint has said each time that there is no image. After any other
// error, such as a timeout, the flash may still hold a good one.
func (c *Card) Erased() bool {
	return c.QueryErr != nil && mstflint.Failed(c.ReadErr, mstflint.NoImage)
}

// Identity returns the card's GUIDs and MACs, and whether they could be read. Only those whose CRC holds count.
func (c *Card) Identity() (fwimage.Identity, bool) {
	if c.Image == nil || identity.Damaged(c.Image.Image) {
		return fwimage.Identity{}, false
	}
	return c.Image.Image.Identity(), true
}

// Info describes the firmware in the flash. If only the query worked, it has the PSID and the version alone.
func (c *Card) Info() fwimage.Info {
	if c.Image != nil {
		return c.Image.Image.Info()
	}
	return fwimage.Info{PSID: c.Query.PSID, Version: c.Query.Version}
}

// Damage says what is wrong with the flash's image, or why there is none. It is nil for a sound one.
func (c *Card) Damage() error {
	switch {
	case c.Image != nil:
		return c.Image.Image.Damage()
	case c.ReadErr != nil:
		return c.ReadErr
	}
	_, _, err := fwimage.ParseFile(c.Content)
	return cmp.Or(err, c.QueryErr, fwimage.ErrDamaged)
}

// ErrMayNotBoot matches the error of CheckBoots.
var ErrMayNotBoot = errors.New("the card may not start again")

// CheckBoots fails if the last Read shows a flash that the card may not boot from, as after a
// failed burn. Such a card runs only until its next reset, so no advice may lead to a reboot.
func (c *Card) CheckBoots() error {
	failedElsewhere := c.ReadErr != nil && !c.Unreadable() && c.QueryErr == nil
	if c.Image.CanBoot() || failedElsewhere {
		return nil
	}
	return fmt.Errorf("%w, because its flash holds no sound image (%w). "+
		"Keep the power on, do not reboot, and do not reload the mlx4 driver", ErrMayNotBoot, c.Damage())
}

// AwaitsPowerCycle reports a card that is known to run other firmware than its flash holds, or none.
// A burn that keeps both the version and the PSID cannot be seen from outside.
func (c *Card) AwaitsPowerCycle() bool {
	if !c.Image.CanBoot() {
		return false
	}
	adapter, _ := c.Host.Find(c.Device)
	running := c.Query.Running
	if running == (fwimage.Version{}) {
		running, _ = fwimage.ParseVersion(adapter.Firmware)
	}
	info := c.Info()
	otherVersion := running != (fwimage.Version{}) && running != info.Version
	otherBoard := adapter.PSID != "" && info.PSID != "" && adapter.PSID != info.PSID
	return adapter.Recovery || otherVersion || otherBoard
}

// Record describes what Read and ReadSettings found, for a backup.
func (c *Card) Record() backup.Record {
	id, _ := c.Identity()
	info := c.Info()
	record := backup.Record{
		Device:    c.Address(),
		Serial:    c.Serial,
		Hardware:  c.Hardware.Hardware,
		FlashSize: c.Hardware.FlashSize,
		PSID:      info.PSID,
		Firmware:  info.Version.String(),
		Identity:  id,
		VSD:       info.VSD,
		Settings:  c.Settings,
	}
	if damage := c.Damage(); damage != nil {
		record.Damage = damage.Error()
	}
	if c.SettingsErr != nil {
		record.SettingsError = c.SettingsErr.Error()
	}
	return backup.NewRecord(record, c.Content)
}

// History returns what the backups show of the card.
func (c *Card) History() backup.History { return c.Store.HistoryOf(c.Record()) }

// Oldest returns the card's oldest backup, which best shows what its board is, or nil.
func (c *Card) Oldest() *source.Source { return c.History().Oldest(c.Maps...) }
