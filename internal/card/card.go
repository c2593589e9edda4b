package card

import (
	"context"
	"fmt"
	"os"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/identity"
	"fwkit/internal/source"
	"fwkit/internal/stored"
	"fwkit/profiles/fieldmap"
)

// PowerCycleAdvice says how to start the firmware that a burn has written.
const PowerCycleAdvice = "Power off the machine and turn it on again. " +
	"A warm reboot may leave the old firmware running."

// Access is what a command needs to reach cards and their backups.
type Access struct {
	Tool  mstflint.Tool
	Host  Host
	Store backup.Store
	// Maps are laid over the card's image and its backups, as well as the built-in ones.
	Maps []*fieldmap.Map
	// Flags are those that a suggested command needs to find the same mstflint and backups.
	Flags []string
}

// Card is a card that this run has claimed. What was read from it stays valid after Close.
type Card struct {
	Access
	// Device is the name that the user gave, and ToolName the one that mstflint and mstconfig take.
	Device, ToolName string
	// Dir is a private folder for the files that mstflint reads and writes.
	Dir string

	// Release is that of mstflint, or zero if it does not tell.
	Release mstflint.Release

	// Query is zero when QueryErr is set, as it is in flash recovery.
	Query    mstflint.Query
	QueryErr error

	// Read sets these. Content is nil when ReadErr is set. It is the whole flash if the image's structure
	// cannot be followed, and Image is nil then too.
	Hardware    mstflint.Hardware
	HardwareErr error
	Content     []byte
	Image       *source.Source
	ReadErr     error
	// TwoImages says that both slots hold a live image, as after a burn that was cut at its very end.
	TwoImages bool
	// Serial is the circuit board's serial number, or "".
	Serial string

	// ReadSettings sets these. Settings are what mstconfig shows, which has the firmware's defaults
	// mixed in. Stored is what the flash holds.
	Settings    mstflint.Settings
	SettingsErr error
	Stored      stored.Records
	StoredErr   error

	locks []*Lock
}

// Open claims and queries a card. It succeeds for a card whose flash holds no image, and
// fails for one that mstflint cannot reach.
func (a Access) Open(ctx context.Context, device string) (*Card, error) {
	c, err := a.claimByName(ctx, device)
	if err != nil {
		return nil, err
	}
	if err := c.open(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", device, c.withWayToReach(err))
	}
	return c, nil
}

// Unlock frees the lock that a killed mstflint has left on a card's flash.
func (a Access) Unlock(ctx context.Context, device string) error {
	c, err := a.claimByName(ctx, device)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.Tool.Unlock(c.ToolName, c.Locks()); err != nil {
		return fmt.Errorf("%s: %w", device, c.withWayToReach(err))
	}
	return nil
}

// claimByName does not touch the card.
func (a Access) claimByName(ctx context.Context, device string) (*Card, error) {
	if device == "" || strings.HasPrefix(device, "-") {
		return nil, fmt.Errorf("%q is not the name of a card; `fwkit devices` lists the names", device)
	}
	adapter, listed := a.Host.Find(device)
	if listed && !adapter.Ours {
		return nil, fmt.Errorf("%s: it is %s, and fwkit works only on ConnectX-3 and ConnectX-3 Pro cards",
			device, adapter.Kind)
	}
	c := &Card{Access: a, Device: device, ToolName: a.Host.ToolName(device)}
	c.Release, _ = a.Tool.Release(ctx) // A program that cannot tell fails again at the first call.
	if listed {
		c.Tool = a.Tool.ForConnectX3(c.Release)
	}
	if err := c.claim(c.Address()); err != nil {
		return nil, fmt.Errorf("%s: %w", device, err)
	}
	return c, nil
}

func (c *Card) open(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "fwkit-")
	if err != nil {
		return err
	}
	c.Dir = dir
	if err := c.query(ctx); err != nil {
		return err
	}
	// mstflint knows a card by names that sysfs does not, so its MAC is claimed too.
	// All cards without a MAC of their own share one claim.
	mac, own := identity.OwnMAC(c.Query.Identity)
	if !own {
		mac = 0
	}
	return c.claim("MAC " + mac.String())
}

func (c *Card) query(ctx context.Context) error {
	c.Query, c.QueryErr = c.Tool.Query(ctx, c.ToolName)
	switch {
	case isRefusal(c.QueryErr):
		return nil
	case c.Hangs():
		// If mstflint answers a question that needs no image, then it is the image that hangs it.
		_, err := c.Tool.Hardware(ctx, c.ToolName)
		return err
	case c.QueryErr != nil:
		return c.QueryErr
	}
	// The query's device id may be damaged or badly read, and the chip's PCI id is not.
	adapter, _ := c.Host.Find(c.Device)
	otherChip := !adapter.Ours && c.Query.DeviceID != 0 && !fwimage.ChipOf(c.Query.DeviceID).Supported()
	if c.Query.ImageType != "FS2" || otherChip {
		return fmt.Errorf("it is not a ConnectX-3: it runs %s firmware for device id %d",
			c.Query.ImageType, c.Query.DeviceID)
	}
	return nil
}

// Hangs reports a flash whose content keeps mstflint busy for ever, as a cyclic chain of sections does.
func (c *Card) Hangs() bool { return mstflint.Failed(c.QueryErr, mstflint.Hung) }

// isRefusal reports that mstflint reached the card, and found nothing there that it can use.
func isRefusal(err error) bool { return mstflint.Failed(err, mstflint.Refused, mstflint.NoImage) }

func (c *Card) claim(name string) error {
	lock, err := c.Host.Claim(name)
	if err != nil {
		return err
	}
	c.locks = append(c.locks, lock)
	return nil
}

// Address returns the card's PCI address, or the user's name for it if the address is unknown.
func (c *Card) Address() string { return c.Host.Canonical(c.Device) }

// Locks returns the card's lock files, for a program that must keep them if fwkit is killed.
func (c *Card) Locks() []*os.File {
	files := make([]*os.File, len(c.locks))
	for i, lock := range c.locks {
		files[i] = lock.File()
	}
	return files
}

// Close gives the card up and removes the private files.
func (c *Card) Close() {
	if c.Dir != "" {
		os.RemoveAll(c.Dir)
	}
	for _, lock := range c.locks {
		lock.Release()
	}
	c.locks = nil
}
