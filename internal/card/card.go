package card

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// Access is what a command needs to reach cards and their backups.
type Access struct {
	Tool  mstflint.Tool
	Host  Host
	Store backup.Store
}

// Card is a card that this run has claimed.
type Card struct {
	Access
	Device string
	// Query is zero when QueryErr is set, as in flash recovery.
	Query    mstflint.Query
	QueryErr error
	// Image is set by Read if what the flash holds can be parsed.
	Image *source.Source

	Hardware    mstflint.Hardware
	HardwareErr error
	Content     []byte
	ReadErr     error
	Dir         string // private, for reads and the copy to burn
	releases    []func()
}

// Open claims and queries a card. A card whose flash cannot be read is no error,
// but one that mstflint cannot reach is.
func (a Access) Open(ctx context.Context, device string) (*Card, error) {
	if device == "" || strings.HasPrefix(device, "-") {
		return nil, fmt.Errorf("%q is no device; `fwkit devices` lists them", device)
	}
	c := &Card{Access: a, Device: device}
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
	if c.Dir, err = os.MkdirTemp("", "fwkit-"); err != nil {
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
	if c.Dir != "" {
		os.RemoveAll(c.Dir)
	}
	for _, release := range c.releases {
		release()
	}
}

// Read reads the chip's id and the flash. It returns why the flash has no
// trustworthy content, if it has none.
func (c *Card) Read(ctx context.Context) error {
	c.Hardware, c.HardwareErr = c.Tool.Hardware(ctx, c.Device)
	c.Content, c.ReadErr = c.readTwice(ctx)
	if image, err := fwimage.Parse(c.Content); err == nil {
		c.Image = source.OfImage("the card", image)
	}
	return c.ReadErr
}

// ErrReadsDiffer reports a flash that gave other bytes when it was read again.
var ErrReadsDiffer = errors.New("two reads of the flash differ")

func (c *Card) readTwice(ctx context.Context) ([]byte, error) {
	first, err := c.Tool.ReadImage(ctx, c.Device, c.Dir)
	if err != nil {
		return nil, err
	}
	second, err := c.Tool.ReadImage(ctx, c.Device, c.Dir)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(first, second) {
		return nil, ErrReadsDiffer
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

// Info returns the PSID, VSD and version of the firmware in the flash.
func (c *Card) Info() fwimage.Info {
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
	return c.Store.Save(c.Content, c.Record(ctx))
}

// Record describes what Read found, for a backup.
func (c *Card) Record(ctx context.Context) backup.Record {
	id, _ := c.Identity()
	info := c.Info()
	record := backup.Record{
		Device: c.Host.Canonical(c.Device), Hardware: c.Hardware.Hardware, FlashSize: c.Hardware.FlashSize,
		PSID: cmp.Or(info.PSID, c.Query.PSID), Firmware: info.Version.String(), Identity: id, VSD: info.VSD,
	}
	image, err := fwimage.Parse(c.Content)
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

// LinkTypeCommand returns the mstconfig line that sets the ports to InfiniBand.
func LinkTypeCommand(device string, ports int) string {
	command := []string{"mstconfig", "-d", device, "set", "LINK_TYPE_P1=IB"}
	if ports != 1 {
		command = append(command, "LINK_TYPE_P2=IB")
	}
	return shellescape.QuoteCommand(command)
}
