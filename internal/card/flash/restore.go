package flash

import (
	"context"
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
)

// Which says which of a card's backups is meant when no file is named.
type Which int

// The ways to pick a backup.
const (
	OnlyOne Which = iota
	Oldest
	// Last is the newest backup that differs from what the card holds, so it undoes the last burn.
	Last
)

// RestoreRequest names a backup to burn, with its identity and its VSD.
type RestoreRequest struct {
	// Path is "" if Which is to find the backup.
	Path    string
	Which   Which
	Allow   []finding.Check
	Recover bool
}

// ChoiceError reports that the user must name the backup to restore.
type ChoiceError struct {
	Reason     string          `json:"reason"`
	Candidates []backup.Backup `json:"backups"`
}

func (e *ChoiceError) Error() string { return e.Reason }

// PlanRestore is PlanImage for a backup.
func PlanRestore(ctx context.Context, c *card.Card, request RestoreRequest) (*Plan, error) {
	path := request.Path
	if path == "" {
		found, err := findBackup(c, request.Which)
		if err != nil {
			return nil, err
		}
		path = found.Path
	}
	image, err := backup.Open(path, c.Maps...)
	if err != nil {
		return nil, err
	}
	content := image.Image.Bytes()
	inFile := image.Image.Identity()
	onCard, _ := c.Identity()
	return PlanImage(ctx, c, Request{
		Image: image, Identity: identity.Choice{From: &inFile}, Allow: request.Allow, Recover: request.Recover,
		restore: &gate.Restore{
			Recorded: c.Store.Recorded(path, content),
			Listed:   backup.AnyHolds(c.Store.Of(onCard), content),
		},
	})
}

func findBackup(c *card.Card, which Which) (backup.Backup, error) {
	id, _ := c.Identity()
	mac, own := identity.OwnMAC(id)
	if !own {
		sameChip := slices.DeleteFunc(c.Store.All(), func(b backup.Backup) bool { return b.Hardware != c.Hardware.Hardware })
		return backup.Backup{}, &ChoiceError{
			Reason: "the card's MAC is unreadable or a placeholder, so its backups cannot be told apart from those of " +
				"other cards; name the file to restore",
			Candidates: backup.Describe(sameChip),
		}
	}
	candidates := candidatesOf(c.Store.Of(id), c.Content, which)
	switch len(candidates) {
	case 0:
		return backup.Backup{}, &ChoiceError{Reason: fmt.Sprintf("%s has no earlier backup of the card with the MAC %s; "+
			"name a file, or another folder with --backup-dir", c.Store.Dir, mac)}
	case 1:
		return candidates[0], nil
	}
	return backup.Backup{}, &ChoiceError{
		Reason:     "the card has several backups; name the file to restore, or add --oldest or --last",
		Candidates: backup.Describe(candidates),
	}
}

// candidatesOf narrows a card's backups down. content is what the card holds now.
func candidatesOf(backups []backup.Backup, content []byte, which Which) []backup.Backup {
	switch which {
	case Oldest:
		return backups[:min(1, len(backups))]
	case Last:
		earlier := slices.DeleteFunc(backups, func(b backup.Backup) bool { return b.Holds(content) })
		return earlier[max(0, len(earlier)-1):]
	default:
		// A dry run of restore saves the card as it is, and that must not become a second choice.
		savedByDryRun := func(b backup.Backup) bool { return b.BeforeRestore && b.Holds(content) }
		return backup.Distinct(slices.DeleteFunc(backups, savedByDryRun))
	}
}
