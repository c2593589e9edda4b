package flash

import (
	"context"
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/gate"
	"fwkit/internal/identity"
)

// ChoiceError reports that the user must name the backup to restore.
type ChoiceError struct {
	Reason     string          `json:"reason"`
	Candidates []backup.Backup `json:"backups"`
}

func (e *ChoiceError) Error() string { return e.Reason }

// PlanRestore plans to burn a backup, identity and VSD included. With no path it
// takes the card's only one. A card's own, recorded backup needs nothing allowed.
func PlanRestore(ctx context.Context, c *card.Card, path string, allow []gate.Name) (*Plan, error) {
	_ = c.Read(ctx) // the gate reports it
	id, known := c.Identity()
	mac, hasOwnMAC := identity.OwnMAC(id)
	var err error
	if path == "" {
		if path, err = onlyBackup(c); err != nil {
			return nil, err
		}
	}
	image, err := backup.Open(path)
	if err != nil {
		return nil, err
	}
	saved := image.Image.Identity()
	recorded, sameMAC := c.Store.Recorded(path, image.Image.Bytes()), hasOwnMAC && saved.MACs[0] == mac
	own := (recorded && sameMAC) || backup.Holds(c.Store.Of(id), image.Image.Bytes())
	if own || (recorded && !known) {
		allow = gate.Overridable()
	}
	p, err := plan(ctx, c, Order{Image: image, Identity: identity.Choice{From: &saved}, Allow: allow, Recover: true, restore: true})
	switch {
	case err != nil || p.Done:
	case own:
		p.Note("This is the card's own backup, so it needs no --allow.")
	case sameMAC:
		p.Note("No record shows that this file was read from the card, so the whole gate applies.")
	case !recorded && !hasOwnMAC && (identity.Placeholder(saved) || saved.Blank):
		p.Add(gate.OtherCard, "this is a vendor's file, with placeholder GUIDs or MACs, and no backup",
			"The card would have no identity of its own. Use `fwkit flash` with --guid and --mac, and --recover if it is unreadable.")
	case hasOwnMAC:
		p.Add(gate.OtherCard, fmt.Sprintf("this is another card's backup: it has the MAC %s, and the card %s", saved.MACs[0], mac),
			"Two cards would share an identity. `fwkit flash` burns it and keeps the card's own.")
	default:
		p.Note("The card has no MAC of its own to check the backup by. It gets the backup's, %s: be sure that this is its own.", saved.MACs[0])
	}
	return p, err
}

func onlyBackup(c *card.Card) (string, error) {
	id, _ := c.Identity()
	mac, own := identity.OwnMAC(id)
	found := c.Store.Of(id)
	// A dry run saves the card as it is, which must not become a second choice.
	if meant := slices.DeleteFunc(c.Store.All(), func(b backup.Backup) bool { return b.BeforeRestore }); !backup.Holds(meant, c.Content) {
		found = slices.DeleteFunc(found, func(b backup.Backup) bool { return backup.Holds([]backup.Backup{b}, c.Content) })
	}
	switch {
	case !own:
		return "", &ChoiceError{
			"the card's MAC is unreadable or a placeholder, so its backups cannot be told from others; name the file to restore",
			slices.DeleteFunc(c.Store.All(), func(b backup.Backup) bool { return b.Hardware != c.Hardware.Hardware }),
		}
	case len(found) == 0:
		return "", &ChoiceError{Reason: fmt.Sprintf("%s has no backup of the card with the MAC %s; name a file, or another --backup-dir", c.Store.Dir, mac)}
	case len(found) > 1:
		return "", &ChoiceError{"the card has several backups; name the file to restore", found}
	}
	return found[0].Path, nil
}
