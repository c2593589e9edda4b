package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/card"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/source"
	"fwkit/profiles"
)

type flashOptions struct {
	burnOptions
	identity identityOptions
	changes  build.Request
}

func (a *app) flashCommand() *cobra.Command {
	var o flashOptions
	command := &cobra.Command{
		Use:   "flash [-d DEV] [IMAGE]",
		Short: "Back up a card, check an image against it, burn and verify",
		Long: `Back up the card, show what will change, run the safety gate, ask for the
image's PSID, burn through mstflint, and read the card back. The card keeps its
GUIDs, MACs and VSD. A card that holds the image already is left alone.

--profile, --set, --unset and --remove-rom patch IMAGE before the burn. Without
IMAGE they patch what the card holds, and so do --guid and --mac.

--allow takes: psid-change, wiring, clock, flash, port-count, downgrade, code,
non-failsafe, rom-loss, text-only, settings-loss, no-port, no-answer, bar-size,
in-use.

Exit 3 means that the card is untouched. Exit 4 means that the burn began and
did not end verified. Flashing has been tested on an emulated chip only.

Guide: fwkit help gate`,
		Example: `  fwkit flash -d 04:00.0 --dry-run image.bin
  fwkit flash -d 04:00.0 --confirm MT_1090111019 image.bin
  fwkit flash -d 04:00.0 --profile 56gbe
  fwkit flash -d 04:00.0 --guid f452140300aa0070 --mac f45214aa0071`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.flash(o, args) },
	}
	a.burnFlags(command, &o.burnOptions)
	changeFlags(command, &o.changes)
	o.identity.addFlags(command)
	a.psidFlag(command)
	groupFlags(command, "The card", "device", "mstflint", "backup-dir")
	groupFlags(command, "The burn", "allow", "confirm", "dry-run", "recover", "all")
	groupFlags(command, "Changes to the image", "profile", "set", "unset", "remove-rom", "reference")
	groupFlags(command, "The card's identity", "guid", "mac", "guids-from-mac", "identity-from")
	return command
}

func (a *app) flash(o flashOptions, args []string) error {
	choice, err := o.identity.resolve(a.loader)
	if err != nil {
		return err
	}
	hasImage := len(args) > 0
	switch {
	case o.recover && !choice.Complete():
		return errors.New("--recover needs --mac with the MAC on the card's sticker, or --identity-from with a backup")
	case o.recover && !hasImage:
		return errors.New("--recover needs an IMAGE to burn")
	}
	if o.changes.RemoveROM {
		o.allow = append(o.allow, gate.ROMLoss) // The user has asked for just that.
	}
	asksForNothing := !hasImage && o.changes.Empty() && choice == (identity.Choice{})
	imageFor := ownImage
	if hasImage {
		imageFor, err = a.openImage(args[0])
		if err != nil {
			return err
		}
	}
	return a.burn(o.burnOptions, func(ctx context.Context, c *card.Session) (*flash.Plan, error) {
		// Burning the card's own image again is how a second live image goes away.
		if asksForNothing && !c.TwoImages {
			return nil, errors.New("there is nothing to burn; name an IMAGE, or a change such as --profile 56gbe")
		}
		base, err := imageFor(c)
		if err != nil {
			return nil, err
		}
		a.notes(base)
		image, notes, err := a.patchForBurn(base, o)
		if err != nil {
			return nil, err
		}
		return flash.PlanImage(ctx, c, flash.Request{
			Image: image, Notes: notes, MadeFromCard: !hasImage, Identity: choice, Allow: o.allow, Recover: o.recover,
		})
	})
}

// imageChooser gives the image that a burn onto a card starts from.
type imageChooser func(*card.Session) (*firmware.Firmware, error)

func ownImage(c *card.Session) (*firmware.Firmware, error) {
	if c.ReadErr != nil {
		return nil, untouched(fmt.Errorf("%s: its image cannot be read (%w), so name an IMAGE", c.Device, c.ReadErr))
	}
	if c.Firmware == nil {
		return nil, untouched(fmt.Errorf("%s holds no usable image, so name an IMAGE", c.Device))
	}
	return flash.OwnImage(c), nil
}

// openImage loads an image before the card is touched. Only the choice among the images of an
// archive waits for the card's PSID.
func (a *app) openImage(name string) (imageChooser, error) {
	load := func(pick source.Pick) (*firmware.Firmware, error) { return a.loader.Load(name, pick) }
	if name == source.Stdin {
		data, err := a.loader.Read(name, source.MaxSize)
		if err != nil {
			return nil, err
		}
		load = func(pick source.Pick) (*firmware.Firmware, error) { return a.loader.Decode(name, data, pick) }
	}
	image, err := needBurnable(load(a.pick))
	if !errors.Is(err, source.ErrSeveralImages) {
		return func(*card.Session) (*firmware.Firmware, error) { return image, nil }, err
	}
	return func(c *card.Session) (*firmware.Firmware, error) {
		pick := a.pick
		pick.CardPSID = c.Info().PSID
		return needBurnable(load(pick))
	}, nil
}

// needBurnable refuses an image that is too broken to load, as the gate refuses other damage.
func needBurnable(loaded *firmware.Firmware, err error) (*firmware.Firmware, error) {
	if errors.As(err, new(*fwimage.FormatError)) {
		return nil, untouched(err)
	}
	if err != nil {
		return nil, err
	}
	return loaded, loaded.NeedImage()
}

// patchForBurn applies the flags that change the image. It never returns an image that would not
// do what they ask for.
func (a *app) patchForBurn(base *firmware.Firmware, o flashOptions) (
	image *firmware.Firmware, notes []string, err error,
) {
	if o.changes.Empty() {
		return base, nil, nil
	}
	if err := base.NeedReadableConfig(); err != nil {
		return nil, nil, err
	}
	for _, category := range inicfg.Categories() {
		if slices.Contains(o.allow, gate.CheckOf(category)) {
			o.changes.Allow = append(o.changes.Allow, category)
		}
	}
	result, _, err := a.applyChanges(build.Base{Firmware: base}, o.changes)
	if errors.As(err, new(*profiles.GuardError)) || errors.As(err, new(*build.DamagedError)) {
		return nil, nil, untouched(err)
	}
	if err != nil {
		return nil, nil, err
	}
	if err := result.Shortfall(); err != nil {
		return nil, nil, untouched(fmt.Errorf("%s: %w. `fwkit patch` with the same changes shows the details, "+
			"and `fwkit plan` looks for another way", base.Name, err))
	}
	image, notes = result.ForBurn()
	return image, notes, nil
}
