// Package flash takes a card from its firmware to another: it reads the card,
// backs it up, plans the burn, has the gate judge it, burns, and reads it back.
//
// Open claims a card. Card.Plan and Card.PlanRestore change nothing on it, and
// Plan.Burn is the one call that does.
package flash

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// Bench is what work on cards needs.
type Bench struct {
	Tool  mstflint.Tool
	Host  card.Host
	Store backup.Store
}

// Card is a card that this run has claimed.
type Card struct {
	Bench
	Device string
	// Query is zero when QueryErr is set, as in flash recovery.
	Query    mstflint.Query
	QueryErr error
	// Image is set by Read if what the flash holds can be parsed.
	Image *source.Source

	hardware    mstflint.Hardware
	hardwareErr error
	content     []byte
	readErr     error
	dir         string // private, for reads and the copy to burn
	releases    []func()
}

// Open claims and queries a card. A card whose flash cannot be read is no error,
// but one that mstflint cannot reach is.
func (b Bench) Open(ctx context.Context, device string) (*Card, error) {
	if device == "" || strings.HasPrefix(device, "-") {
		return nil, fmt.Errorf("%q is no device; `fwkit devices` lists them", device)
	}
	c := &Card{Bench: b, Device: device}
	if err := c.open(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", device, err)
	}
	return c, nil
}

func (c *Card) open(ctx context.Context) (err error) {
	if adapter, ok := c.Host.Find(c.Device); ok && !adapter.Ours {
		return fmt.Errorf("it is %s, and fwkit touches only ConnectX-3 and ConnectX-3 Pro", adapter.Kind)
	}
	if err := c.claim(c.Host.Canonical(c.Device)); err != nil {
		return err
	}
	if c.dir, err = os.MkdirTemp("", "fwkit-"); err != nil {
		return err
	}
	c.Query, c.QueryErr = c.Tool.Query(ctx, c.Device)
	if cause, failed := mstflint.CauseOf(c.QueryErr); c.QueryErr != nil && (!failed || cause != mstflint.Refused) {
		return c.QueryErr
	}
	if c.QueryErr != nil {
		c.Query = mstflint.Query{}
	} else if c.Query.ImageType != "FS2" || (c.Query.DeviceID != 0 && !fwimage.ChipOf(c.Query.DeviceID).Supported()) {
		return fmt.Errorf("it is no ConnectX-3: it runs %s firmware for device id %d", c.Query.ImageType, c.Query.DeviceID)
	}
	// mstflint knows a card by names that sysfs does not, so claim what it holds
	// too. Cards with no identity of their own share one claim.
	mac, own := identity.OwnMAC(c.Query.Identity)
	if !own {
		mac = 0
	}
	return c.claim("MAC " + mac.String())
}

func (c *Card) claim(name string) error {
	release, err := c.Host.Lock(name)
	if err == nil {
		c.releases = append(c.releases, release)
	}
	return err
}

// Close gives the card up and removes the private files.
func (c *Card) Close() {
	if c.dir != "" {
		os.RemoveAll(c.dir)
	}
	for _, release := range c.releases {
		release()
	}
}

// Read reads the chip's id and the flash. It returns why the flash has no
// trustworthy content, if it has none.
func (c *Card) Read(ctx context.Context) error {
	c.hardware, c.hardwareErr = c.Tool.Hardware(ctx, c.Device)
	c.content, c.readErr = c.readTwice(ctx)
	if image, err := fwimage.Parse(c.content); err == nil {
		c.Image = source.OfImage("the card", image)
	}
	return c.readErr
}

var errReadsDiffer = errors.New("two reads of the flash differ")

func (c *Card) readTwice(ctx context.Context) ([]byte, error) {
	first, err := c.Tool.ReadImage(ctx, c.Device, c.dir)
	if err != nil {
		return nil, err
	}
	second, err := c.Tool.ReadImage(ctx, c.Device, c.dir)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(first, second) {
		return nil, errReadsDiffer
	}
	// A full disk can cut both files at the same place.
	if _, err := fwimage.Parse(first); err != nil && c.QueryErr == nil {
		return nil, fmt.Errorf("what mstflint saved is not the image that it queried (is the disk full?): %w", err)
	}
	return first, nil
}

// Identity returns the card's GUIDs and MACs, and whether they could be read.
func (c *Card) Identity() (fwimage.Identity, bool) {
	if c.Image != nil && c.Image.Image.Identity() != (fwimage.Identity{}) {
		return c.Image.Image.Identity(), true
	}
	return c.Query.Identity, c.QueryErr == nil
}

func (c *Card) info() fwimage.Info {
	if c.Image != nil {
		return c.Image.Image.Info()
	}
	return fwimage.Info{PSID: c.Query.PSID, VSD: c.Query.VSD, Version: c.Query.Version}
}

// Backup reads the card and saves a new backup.
func (c *Card) Backup(ctx context.Context) (backup.Backup, error) {
	if err := c.Read(ctx); err != nil {
		return backup.Backup{}, err
	}
	return c.Store.Save(c.content, c.record(ctx))
}

func (c *Card) record(ctx context.Context) backup.Record {
	id, _ := c.Identity()
	info := c.info()
	record := backup.Record{
		Device: c.Host.Canonical(c.Device), Hardware: c.hardware.Hardware, FlashSize: c.hardware.FlashSize,
		PSID: cmp.Or(info.PSID, c.Query.PSID), Firmware: info.Version.String(), Identity: id, VSD: info.VSD,
	}
	image, err := fwimage.Parse(c.content)
	if err == nil {
		err = image.Damage()
	}
	if err != nil {
		record.Damage = err.Error()
	}
	if record.Settings, err = c.Tool.Settings(ctx, c.Device); err != nil {
		record.SettingsError = err.Error()
	}
	return record
}
