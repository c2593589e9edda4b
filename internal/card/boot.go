package card

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
)

// ErrMayNotBoot matches the error of CheckBoots.
var ErrMayNotBoot = errors.New("the card may not start again")

// TooDamagedToBoot reports any damage except a wrong full-image CRC, with which cards boot.
func TooDamagedToBoot(image *fwimage.Image) bool {
	stopsBoot := func(p fwimage.Problem) bool { return p.Fatal() && p.Kind != fwimage.BadImageCRC }
	return slices.ContainsFunc(image.Check(), stopsBoot)
}

// CheckBoots fails if the last Read shows a flash that the card may not boot from, as after a
// failed burn. Such a card runs only until its next reset, so no advice may lead to a reboot.
func (c *Card) CheckBoots() error {
	var cause error
	switch {
	case c.Image != nil && TooDamagedToBoot(c.Image.Image):
		cause = c.Image.Image.Damage()
	case c.Image == nil && (c.Unreadable() || c.QueryErr != nil):
		cause = cmp.Or(c.QueryErr, c.ReadErr)
	default:
		return nil
	}
	return fmt.Errorf("%w, because its flash holds no sound image (%w). "+
		"Keep the power on, do not reboot, and do not reload the mlx4 driver", ErrMayNotBoot, cause)
}
