package card

import (
	"context"
	"fmt"
	"os"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// PowerCycleAdvice says how to start the firmware that a burn has written.
const PowerCycleAdvice = "Power off the machine and turn it on again. " +
	"A warm reboot may leave the old firmware running."

// Access is what a command needs to reach cards and their backups.
type Access struct {
	Tool  mstflint.Tool
	Host  Host
	Store backup.Store
	// Loader reads the card's image and its backups.
	Loader source.Loader
	// Target names the card. Its Device is empty until the user or a search has named one.
	finding.Target
}

// For returns the way to one card.
func (a Access) For(device string) Access {
	a.Device = device
	return a
}

// OrOnlyCard returns the way to the named card, or else to the machine's only one.
func (a Access) OrOnlyCard() (Access, error) {
	if a.Device != "" {
		return a, nil
	}
	device, err := a.Host.OnlyCard()
	return a.For(device), err
}

// Session is a card that this run has claimed. Its State stays valid after Close.
type Session struct {
	State
	Tool   mstflint.Tool
	Store  backup.Store
	Loader source.Loader
	// ToolName is the name of the card that mstflint and mstconfig take.
	ToolName string
	// Dir is a private folder for the files that mstflint reads and writes.
	Dir string

	locks []*Lock
}

// Unread returns what the machine shows of the card, without touching it.
func (a Access) Unread(ctx context.Context) State {
	state := State{Target: a.Target, Host: a.Host}
	state.Adapter, _ = a.Host.Find(a.Device)
	if a.Tool.Path != "" {
		state.Release, _ = a.Tool.Release(ctx) // A program that cannot tell fails again at the first call.
	}
	return state
}

// Look reads all there is to know of the card, and gives it up again.
func (a Access) Look(ctx context.Context) State {
	c, err := a.Open(ctx)
	if err != nil {
		state := a.Unread(ctx)
		state.Err = err
		state.History = a.Store.HistoryOf(backup.Record{})
		return state
	}
	defer c.Close()
	_ = c.Read(ctx, ToLook) // The state has the error.
	if c.Firmware != nil {
		c.ReadSettings(ctx)
	}
	return c.State
}

// Open claims and queries a card. It succeeds for a card whose flash holds no image, and
// fails for one that mstflint cannot reach.
func (a Access) Open(ctx context.Context) (*Session, error) {
	c, err := a.claimByName(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.open(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", a.Device, c.withWayToReach(err))
	}
	return c, nil
}

// Unlock frees the lock that a killed mstflint has left on a card's flash.
func (a Access) Unlock(ctx context.Context) error {
	c, err := a.claimByName(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.Tool.Unlock(c.ToolName, c.Locks()); err != nil {
		return fmt.Errorf("%s: %w", a.Device, c.withWayToReach(err))
	}
	return nil
}

// claimByName does not touch the card.
func (a Access) claimByName(ctx context.Context) (*Session, error) {
	device := a.Device
	if a.Tool.Path == "" {
		return nil, mstflint.ErrMissing
	}
	if device == "" || strings.HasPrefix(device, "-") {
		return nil, fmt.Errorf("%q is not the name of a card; `fwkit devices` lists the names", device)
	}
	c := &Session{State: a.Unread(ctx), Tool: a.Tool, Store: a.Store, Loader: a.Loader, ToolName: a.Host.ToolName(device)}
	if err := c.Adapter.CheckOurs(device); err != nil {
		return nil, err
	}
	if c.Adapter.Ours {
		c.Tool = a.Tool.ForConnectX3(c.Release)
	}
	if err := c.claim(c.Address()); err != nil {
		return nil, fmt.Errorf("%s: %w", device, err)
	}
	return c, nil
}

func (c *Session) open(ctx context.Context) error {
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

func (c *Session) query(ctx context.Context) error {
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
	otherChip := !c.Adapter.Ours && c.Query.DeviceID != 0 && !fwimage.ChipOf(c.Query.DeviceID).Supported()
	if c.Query.ImageType != "FS2" || otherChip {
		return fmt.Errorf("it is not a ConnectX-3: it runs %s firmware for device id %d",
			c.Query.ImageType, c.Query.DeviceID)
	}
	return nil
}

// isRefusal reports that mstflint reached the card, and found nothing there that it can use.
func isRefusal(err error) bool { return mstflint.Failed(err, mstflint.Refused, mstflint.NoImage) }

func (c *Session) claim(name string) error {
	lock, err := c.Host.Claim(name)
	if err != nil {
		return err
	}
	c.locks = append(c.locks, lock)
	return nil
}

// Locks returns the card's lock files, for a program that must keep them if fwkit is killed.
func (c *Session) Locks() []*os.File {
	files := make([]*os.File, len(c.locks))
	for i, lock := range c.locks {
		files[i] = lock.File()
	}
	return files
}

// Close gives the card up and removes the private files.
func (c *Session) Close() {
	if c.Dir != "" {
		os.RemoveAll(c.Dir)
	}
	for _, lock := range c.locks {
		lock.Release()
	}
	c.locks = nil
}
