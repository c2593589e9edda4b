package card

import (
	"cmp"
	"errors"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// State is all that is known of a card, as plain data. What could not be read is zero, and the error
// beside it says why. The gate, config, doctor, plan and report take it as it is.
type State struct {
	finding.Target
	Host Host
	// Adapter is zero if sysfs does not show the card.
	Adapter Adapter
	// Release is that of mstflint, or zero if it does not tell.
	Release mstflint.Release
	// Err says why mstflint has not reached the card at all.
	Err error

	// Query is zero when QueryErr is set, as it is in flash recovery.
	Query       mstflint.Query
	QueryErr    error
	Hardware    mstflint.Hardware
	HardwareErr error
	// Content is nil when ReadErr is set. It is the whole flash if the image's structure cannot be
	// followed, and Firmware is nil then too.
	Content  []byte
	Firmware *firmware.Firmware
	ReadErr  error
	// TwoImages says that both slots hold a live image, as after a burn that was cut at its very end.
	TwoImages bool
	VPD       VPD
	// BurntSinceBoot says that fwkit has burnt the card since Linux started.
	BurntSinceBoot bool

	History backup.History
	// Oldest is the card's oldest backup, which best shows what its circuit board is.
	Oldest *firmware.Firmware

	// Stored is what the flash holds. If that was not seen, its Records have what mstconfig shows.
	Stored stored.Settings
	// Mstconfig is mstconfig's table. It has the defaults mixed in, and lacks what the running firmware hides.
	Mstconfig    mstflint.Settings
	MstconfigErr error
}

// NeedFirmware reports a card whose image could not be read. A damaged image counts as read.
func (s State) NeedFirmware() error {
	if s.Err != nil || s.Firmware != nil {
		return s.Err
	}
	return fmt.Errorf("%s: the card cannot be read: %w. `fwkit doctor` says what to do",
		s.Device, cmp.Or(s.CheckBoots(), s.ReadErr))
}

// Offer applies the rules to the card's firmware and its stored settings. The card must have a Firmware.
func (s State) Offer() offer.Offer { return offer.ByRules(s.Firmware).WithStored(s.Stored.Records) }

// Unreadable reports that the last Read failed because of the flash, and not because of
// mstflint, the disk or an interrupt.
func (s State) Unreadable() bool {
	return errors.Is(s.ReadErr, ErrReadsDiffer) || isRefusal(s.ReadErr)
}

// Erased reports a card of which mstflint has said each time that there is no image. After any other
// error, such as a timeout, the flash may still hold a good one.
func (s State) Erased() bool {
	return s.QueryErr != nil && mstflint.Failed(s.ReadErr, mstflint.NoImage)
}

// HasImage reports a Firmware that is more than a text.
func (s State) HasImage() bool { return s.Firmware != nil && s.Firmware.Image != nil }

// Identity returns the card's GUIDs and MACs, and whether they could be read. Only those whose CRC holds count.
func (s State) Identity() (fwimage.Identity, bool) {
	if !s.HasImage() || identity.Damaged(s.Firmware.Image) {
		return fwimage.Identity{}, false
	}
	return s.Firmware.Image.Identity(), true
}

// Info describes the firmware in the flash. If only the query worked, it has the PSID and the version alone.
func (s State) Info() fwimage.Info {
	switch {
	case s.HasImage():
		return s.Firmware.Image.Info()
	case s.Firmware != nil:
		return fwimage.Info{PSID: s.Firmware.PSID(), Version: s.Firmware.Version()}
	}
	return fwimage.Info{PSID: s.Query.PSID, Version: s.Query.Version}
}

// Damage says what is wrong with the flash's image, or why there is none. It is nil for a sound one.
func (s State) Damage() error {
	switch {
	case s.Firmware != nil:
		return s.Firmware.Image.Damage()
	case s.ReadErr != nil:
		return s.ReadErr
	}
	_, _, err := fwimage.ParseFile(s.Content)
	return cmp.Or(err, s.QueryErr, fwimage.ErrDamaged)
}

// ErrMayNotBoot matches the error of CheckBoots.
var ErrMayNotBoot = errors.New("the card may not start again")

// CheckBoots fails if the last Read shows a flash that the card may not boot from, as after a
// failed burn. Such a card runs only until its next reset, so no advice may lead to a reboot.
func (s State) CheckBoots() error {
	failedElsewhere := s.ReadErr != nil && !s.Unreadable() && s.QueryErr == nil
	if s.Firmware.CanBoot() || failedElsewhere {
		return nil
	}
	return fmt.Errorf("%w, because its flash holds no sound image (%w). "+
		"Keep the power on, do not reboot, and do not reload the mlx4 driver", ErrMayNotBoot, s.Damage())
}

// AwaitsPowerCycle reports a card that is known to run other firmware than its flash holds, or none.
// Of burns that keep both the version and the PSID, only fwkit's own can be seen.
func (s State) AwaitsPowerCycle() bool {
	if !s.Firmware.CanBoot() {
		return false
	}
	adapter := s.Adapter
	running := s.Query.Running
	if running == (fwimage.Version{}) {
		running, _ = fwimage.ParseVersion(adapter.Firmware)
	}
	info := s.Info()
	otherVersion := running != (fwimage.Version{}) && running != info.Version
	otherBoard := adapter.PSID != "" && info.PSID != "" && adapter.PSID != info.PSID
	return adapter.Recovery || otherVersion || otherBoard || s.BurntSinceBoot
}

// Record describes what Read and ReadSettings found, for a backup.
func (s State) Record() backup.Record {
	id, _ := s.Identity()
	info := s.Info()
	record := backup.Record{
		Device:    s.Address(),
		Serial:    s.VPD.Serial,
		Hardware:  s.Hardware.Hardware,
		FlashSize: s.Hardware.FlashSize,
		PSID:      info.PSID,
		Firmware:  info.Version.String(),
		Identity:  id,
		VSD:       info.VSD,
		Settings:  backup.Settings{Mstconfig: s.Mstconfig, Stored: backup.StoredOf(s.Stored)},
	}
	if damage := s.Damage(); damage != nil {
		record.Damage = damage.Error()
	}
	if s.MstconfigErr != nil {
		record.MstconfigError = s.MstconfigErr.Error()
	}
	return backup.NewRecord(record, s.Content)
}

// Hangs reports a flash whose content keeps mstflint busy for ever, as a cyclic chain of sections does.
func (s State) Hangs() bool { return mstflint.Failed(s.QueryErr, mstflint.Hung) }

// Address returns the card's PCI address, or the user's name for it if the address is unknown.
func (s State) Address() string { return s.Host.Canonical(s.Device) }
