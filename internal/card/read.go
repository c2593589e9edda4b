package card

import (
	"context"
	"errors"
	"iter"

	"fwkit/fwimage"
	"fwkit/internal/card/mstflint"
)

// ErrReadsDiffer reports a flash that gave other bytes each time that it was read.
var ErrReadsDiffer = errors.New("the reads of the flash gave different bytes")

// Purpose says why a card is read. Its value is the number of sound reads that must agree.
type Purpose int

// The purposes.
const (
	ToLook   Purpose = 1
	ToBackUp Purpose = 2
)

// Read reads the chip's id, the flash, and what the backups show of the card. It returns ReadErr.
func (c *Session) Read(ctx context.Context, purpose Purpose) error {
	err := c.readFlash(ctx, purpose)
	c.History = c.Store.HistoryOf(c.Record())
	c.Oldest = c.History.Oldest(c.Loader)
	return err
}

func (c *Session) readFlash(ctx context.Context, purpose Purpose) error {
	c.VPD = c.Host.VPD(c.Address())
	c.BurntSinceBoot = len(c.Host.bootID()) > 0 && c.hasMark(burntMark)
	c.Hardware, c.HardwareErr = c.Tool.Hardware(ctx, c.ToolName)
	c.Content, c.ReadErr = c.readUntilSure(ctx, purpose)
	c.Firmware = nil
	image, err := fwimage.Parse(c.Content)
	if err != nil || c.isWholeFlash(c.Content) {
		return c.ReadErr
	}
	c.Firmware = c.Loader.OfImage("card "+c.Device, image)
	// The quick query may have had a bad read, or may have passed over damage that stops a failsafe burn.
	if c.QueryErr != nil || image.Damage() != nil {
		c.Query, c.QueryErr = c.Tool.QueryAsBeforeBurn(ctx, c.ToolName)
	}
	c.TwoImages, c.ReadErr = c.HasTwoImages(ctx, image)
	if c.ReadErr != nil {
		c.Content, c.Firmware = nil, nil
	}
	return c.ReadErr
}

// readUntilSure returns an image whose CRCs hold as soon as enough reads agree on it. It believes in
// damage only if no read of either kind shows a sound image.
func (c *Session) readUntilSure(ctx context.Context, purpose Purpose) ([]byte, error) {
	const enoughToBelieveDamage = 4
	seen := map[string]int{}
	var damaged []byte
	var failure error
	var reads, withoutImage int
	sawSound := false
	for content, err := range c.Reads(ctx) {
		reads++
		seen[string(content)]++
		switch {
		case mstflint.Failed(err, mstflint.NoImage):
			withoutImage++
			failure = err
		case isRefusal(err):
			failure = err
		case err != nil:
			return nil, err
		case isSound(content):
			if seen[string(content)] >= int(purpose) {
				return content, nil
			}
			sawSound = true
		case seen[string(content)] >= 2:
			damaged = content
		}
		if withoutImage == 2 && reads == 2 {
			return nil, failure
		}
		if damaged != nil && !sawSound && reads >= enoughToBelieveDamage {
			return damaged, nil
		}
	}
	if damaged != nil && !sawSound {
		return damaged, nil
	}
	if len(seen) == 1 && failure != nil {
		return nil, failure
	}
	return nil, ErrReadsDiffer
}

func isSound(content []byte) bool {
	image, err := fwimage.Parse(content)
	return err == nil && image.Damage() == nil
}

// Reads reads the card's image again and again, a few times at most. mstflint's own way comes first.
// It looks at some bytes twice, and so may repeat a mistake. The later reads take the raw flash.
func (c *Session) Reads(ctx context.Context) iter.Seq2[[]byte, error] {
	const usualReads, rawReads = 2, 4
	return func(yield func([]byte, error) bool) {
		for i := 0; i < usualReads && !c.Hangs(); i++ {
			if !yield(c.Tool.ReadImage(ctx, c.ToolName, c.Dir)) {
				return
			}
		}
		for range rawReads {
			if !yield(c.readRawImage(ctx)) {
				return
			}
		}
	}
}

// readRawImage takes the image from the whole flash. If its structure cannot be followed, it returns the flash.
func (c *Session) readRawImage(ctx context.Context) ([]byte, error) {
	if c.HardwareErr != nil {
		return nil, c.HardwareErr
	}
	flash, err := c.readRaw(ctx, 0, c.Hardware.FlashSize)
	if err != nil {
		return nil, err
	}
	if image, _, err := fwimage.ParseFile(flash); err == nil {
		return image.Bytes(), nil
	}
	return flash, nil
}

func (c *Session) isWholeFlash(content []byte) bool { return len(content) == c.Hardware.FlashSize }

func (c *Session) readRaw(ctx context.Context, address, size int) ([]byte, error) {
	return c.Tool.ReadRaw(ctx, c.ToolName, c.Dir, address, size)
}

// HasTwoImages looks at the start of both slots. live is the image that mstflint reads.
func (c *Session) HasTwoImages(ctx context.Context, live *fwimage.Image) (bool, error) {
	if !live.Failsafe() {
		return false, nil
	}
	for _, slot := range []int{0, live.ChunkSize()} {
		start, err := c.readRaw(ctx, slot, fwimage.HeaderSize)
		if err != nil || fwimage.LiveStarts(start) == nil {
			return false, err
		}
	}
	return true, nil
}

// RetireImages makes the flash look erased to mstflint, which then no longer hangs on it.
func (c *Session) RetireImages() error {
	ctx := context.Background()
	flash, err := c.readRaw(ctx, 0, c.Hardware.FlashSize)
	if err != nil {
		return err
	}
	for _, start := range fwimage.LiveStarts(flash) {
		firstWord := make([]byte, 4) // A burn retires the old image in the same way.
		if err := c.Tool.Program(c.ToolName, c.Locks(), start, firstWord); err != nil {
			return err
		}
	}
	if _, c.QueryErr = c.Tool.Query(ctx, c.ToolName); c.Hangs() {
		return &mstflint.Failure{Program: "mstflint", Cause: mstflint.NotWritten, Said: "the image could not be cleared"}
	}
	return nil
}
