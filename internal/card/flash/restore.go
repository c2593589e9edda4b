package flash

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/safefile"
)

// Which says which of a card's backups is meant when no file is named.
type Which int

// The ways to pick a backup.
const (
	OnlyOne Which = iota
	Oldest
	// Last undoes the last burn that has not been undone yet.
	Last
)

// RestoreRequest names a backup to burn, with its identity and its VSD.
type RestoreRequest struct {
	// Path is "" if Which is to find the backup.
	Path    string
	Which   Which
	Allow   []finding.Check
	Recover bool
	// KeepSettings leaves the stored settings as they are.
	KeepSettings bool
}

// ChoiceError reports that the user must name the backup to restore.
type ChoiceError struct {
	Reason     string          `json:"reason"`
	Candidates []backup.Backup `json:"backups"`
}

func (e *ChoiceError) Error() string { return e.Reason }

// PlanRestore is PlanImage for a backup.
func PlanRestore(ctx context.Context, c *card.Session, request RestoreRequest) (*Plan, error) {
	history := c.History
	burn := Request{Allow: request.Allow, Recover: request.Recover}
	path := request.Path
	if path == "" {
		found, passedOver, err := findBackup(c, history, request.Which)
		if err != nil {
			return nil, err
		}
		path = found.Path
		for _, reason := range passedOver {
			burn.Notes = append(burn.Notes, fmt.Sprintf("A backup is passed over: %s.", reason))
		}
	}
	if request.Which == Last {
		burn.backTo = path
	}
	image, err := backup.Open(c.Loader, path)
	if err != nil {
		return nil, err
	}
	burn.Image = image
	burn.Identity = identity.Choice{From: new(image.Image.Identity())}
	burn.restore = new(history.TieOf(path, image.Image.Bytes()))
	if !request.KeepSettings {
		saved, err := backup.SettingsOf(path)
		if err != nil {
			return nil, err
		}
		burn.saved = &saved
		if why := saved.WhyNone(); why != "" {
			burn.Notes = append(burn.Notes, fmt.Sprintf("The backup has no stored settings to put back (%s).", why))
		}
	}
	return PlanImage(ctx, c, burn)
}

// findBackup also says why it has passed over any backup.
func findBackup(c *card.Session, history backup.History, which Which) (backup.Backup, []string, error) {
	choose := func(reason string, candidates []backup.Backup) (backup.Backup, []string, error) {
		return backup.Backup{}, nil, &ChoiceError{Reason: reason, Candidates: backup.Describe(candidates)}
	}
	id, _ := c.Identity()
	_, hasOwnMAC := identity.OwnMAC(id)
	candidates := candidatesOf(history, c.State, which)
	switch {
	case len(history.Problems) > 0:
		return choose(fmt.Sprintf("a backup may be hidden, so name the file to restore: %v", history.Problems[0]),
			history.Backups)
	case len(history.Backups) == 0 && !hasOwnMAC:
		isForOtherChip := func(b backup.Backup) bool { return b.Hardware != c.Hardware.Hardware }
		return choose("the card's MAC is unreadable or a placeholder, so its backups cannot be told apart from those "+
			"of other cards; name the file to restore", slices.DeleteFunc(c.Store.Read().Backups, isForOtherChip))
	case len(candidates) == 0:
		return choose(strings.TrimSpace(fmt.Sprintf("%s has no earlier backup of this card; name a file, or another "+
			"folder with --backup-dir. %s", c.Store.Dir, c.Store.Elsewhere())), nil)
	case len(candidates) > 1 && which == OnlyOne:
		return choose("the card has several backups; name the file to restore, or add --oldest or --last", candidates)
	}
	found, passedOver, isFound := backup.FirstSound(candidates)
	if !isFound {
		return choose(fmt.Sprintf("the card has no sound backup (%s); burn the vendor's image with `fwkit flash`",
			passedOver[0]), candidates)
	}
	for _, name := range history.Gone() {
		passedOver = append(passedOver, name+" is no longer in the folder")
	}
	return found, passedOver, nil
}

// candidatesOf lists the backups that may be meant, the best first.
func candidatesOf(history backup.History, now card.State, which Which) []backup.Backup {
	held := safefile.SHA256(now.Content)
	switch which {
	case Oldest:
		return history.Backups
	case Last:
		return slices.DeleteFunc(history.StepsBack(), func(b backup.Backup) bool {
			records, _ := b.Records()
			return b.SHA256 == held && records.Equal(now.Stored.Records) // It has been undone in another way.
		})
	default:
		// A dry run of restore saves the card as it is, and that must not become a second choice.
		savedByDryRun := func(b backup.Backup) bool { return b.BeforeRestore && b.SHA256 == held }
		return backup.Distinct(slices.DeleteFunc(slices.Clone(history.Backups), savedByDryRun))
	}
}
