package card

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/identity"
	"fwkit/internal/source"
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
}

// Card is a card that this run has claimed. What was read from it stays valid after Close.
type Card struct {
	Access
	// Device is the name that the user gave, and ToolName the one that mstflint and mstconfig take.
	Device, ToolName string
	// Dir is a private folder for the files that mstflint reads and writes.
	Dir string

	// Query is zero when QueryErr is set, as it is in flash recovery.
	Query    mstflint.Query
	QueryErr error

	// Read sets the next five. Content is nil when ReadErr is set, and Image is nil unless
	// Content can be parsed.
	Hardware    mstflint.Hardware
	HardwareErr error
	Content     []byte
	Image       *source.Source
	ReadErr     error

	// ReadSettings sets these two.
	Settings    mstflint.Settings
	SettingsErr error

	locks []*Lock
}

// Open claims and queries a card. It succeeds for a card whose flash holds no image, and
// fails for one that mstflint cannot reach.
func (a Access) Open(ctx context.Context, device string) (*Card, error) {
	if device == "" || strings.HasPrefix(device, "-") {
		return nil, fmt.Errorf("%q is not the name of a card; `fwkit devices` lists the names", device)
	}
	c := &Card{Access: a, Device: device, ToolName: a.Host.ToolName(device)}
	if err := c.open(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", device, err)
	}
	return c, nil
}

func (c *Card) open(ctx context.Context) error {
	if adapter, listed := c.Host.Find(c.Device); listed && !adapter.Ours {
		return fmt.Errorf("it is %s, and fwkit works only on ConnectX-3 and ConnectX-3 Pro cards", adapter.Kind)
	}
	if err := c.claim(c.Address()); err != nil {
		return err
	}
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
	query, err := c.Tool.Query(ctx, c.ToolName)
	if isRefusal(err) {
		c.QueryErr = err
		return nil
	}
	if err != nil {
		return err
	}
	otherChip := query.DeviceID != 0 && !fwimage.ChipOf(query.DeviceID).Supported()
	if query.ImageType != "FS2" || otherChip {
		return fmt.Errorf("it is not a ConnectX-3: it runs %s firmware for device id %d", query.ImageType, query.DeviceID)
	}
	c.Query = query
	return nil
}

// isRefusal reports that mstflint reached the card, and found nothing there that it can use.
func isRefusal(err error) bool {
	failure, failed := errors.AsType[*mstflint.Failure](err)
	return failed && failure.Cause == mstflint.Refused
}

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
