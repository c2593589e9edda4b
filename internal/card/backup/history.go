package backup

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
)

// History is what a store knows of one card.
type History struct {
	// Backups has those that may be the card's, the oldest first. The ones that are not Own share only a MAC
	// with it.
	Backups []Backup
	// Problems may hide more of them.
	Problems []Problem

	all  Contents
	card Record
	// board is nil if nothing ties the card to an earlier backup or burn.
	board *board
}

// HistoryOf returns the history of a card, which the record describes as it is now.
func (s Store) HistoryOf(card Record) History {
	h := History{all: s.Read(), card: card}
	h.board = h.all.boards().find(card)
	h.Backups = h.relatedBackups()
	h.Problems = slices.DeleteFunc(slices.Clone(h.all.Problems), h.isOfAnotherCard)
	return h
}

// relatedBackups goes back in time, and follows the MACs that the card had or may have had.
func (h History) relatedBackups() []Backup {
	related := []Backup{}
	owners := []string{h.card.owner()}
	isOwner := func(owner string) bool { return owner != noOwner && slices.Contains(owners, owner) }
	for _, b := range slices.Backward(h.all.Backups) {
		b.Own = h.board.has(func(e event) bool { return e.backup == b.fileName() })
		switch {
		case b.Own:
			owners = []string{b.owner()} // Whoever had the card's later MACs at that time was another card.
		case b.isOfOtherBoard(h.card):
			continue
		case isOwner(b.owner()), slices.ContainsFunc(h.all.laterOwners(b), isOwner):
			owners = append(owners, b.owner())
		default:
			continue
		}
		related = append(related, b)
	}
	slices.Reverse(related)
	return related
}

// laterOwners returns the MACs that the card of a backup was given next.
func (c Contents) laterOwners(b Backup) []string {
	var macs []string
	for _, burn := range c.burns {
		if burn.Backup == b.fileName() {
			macs = append(macs, burn.NewMAC.String())
		}
	}
	for _, r := range c.renames {
		if r.SHA256 == b.SHA256 {
			macs = append(macs, r.MAC.String())
		}
	}
	return macs
}

// isOfAnotherCard reports a file whose name starts with a MAC that this card has never had.
func (h History) isOfAnotherCard(p Problem) bool {
	owner, _, _ := strings.Cut(p.File, "-")
	if new(fwimage.MAC).UnmarshalText([]byte(owner)) != nil || owner == h.card.owner() {
		return false
	}
	inBackups := slices.ContainsFunc(h.Backups, func(b Backup) bool { return b.owner() == owner })
	return !inBackups && !h.board.has(func(e event) bool { return e.seen.owner() == owner })
}

// Oldest returns the oldest usable one of the card's own backups, which best shows what its board is.
// It returns nil if there is none, or if a problem may hide it.
func (h History) Oldest(loader source.Loader) *firmware.Firmware {
	h.Backups = own(h.Backups)
	return h.OldestByMAC(loader)
}

// OldestByMAC is Oldest for a card that cannot be read, so that its MAC is all there is to go by.
func (h History) OldestByMAC(loader source.Loader) *firmware.Firmware {
	if len(h.Problems) > 0 {
		return nil
	}
	for _, b := range h.Backups {
		image, err := Open(loader, b.Path)
		// Without a text, damage could be hiding anywhere in the settings.
		if err == nil && (image.Config != nil || b.Damage == "") {
			return image
		}
	}
	return nil
}

func own(backups []Backup) []Backup {
	return slices.DeleteFunc(slices.Clone(backups), func(b Backup) bool { return !b.Own })
}

// StepsBack lists the backups in the order in which to undo the card's burns. It leaves out what was
// undone already, and what the card holds now, unless only its settings were changed since.
// The card's own backups come before those that may not be.
func (h History) StepsBack() []Backup {
	var steps []Backup
	beforeSettings := map[string]bool{}
	for _, e := range h.all.events() {
		at := slices.IndexFunc(h.Backups, func(b Backup) bool { return b.fileName() == e.backup })
		if at >= 0 {
			steps = append(steps, h.Backups[at])
		}
		if e.burn != nil && e.burn.NewSHA256 == e.seen.SHA256 && e.burn.BackTo == "" {
			beforeSettings[e.backup] = true
		}
		if e.burn != nil && e.burn.BackTo != "" {
			steps = withoutUndone(steps, e.burn)
		}
	}
	slices.Reverse(steps)
	steps = slices.DeleteFunc(
		steps,
		func(b Backup) bool { return b.SHA256 == h.card.SHA256 && !beforeSettings[b.fileName()] },
	)
	return Distinct(append(own(steps), steps...))
}

func withoutUndone(steps []Backup, undo *Burn) []Backup {
	at := slices.IndexFunc(steps, func(b Backup) bool { return b.fileName() == undo.BackTo })
	switch {
	case at < 0:
		return steps
	case undo.Verified:
		return steps[:at]
	}
	return steps[:at+1] // The card may not have got there.
}

// FirstSound returns the first backup that a card can boot from, and says why each before it is passed over.
func FirstSound(backups []Backup) (sound Backup, passedOver []string, found bool) {
	for _, b := range backups {
		image, err := Open(source.Loader{}, b.Path)
		if err == nil && image.CanBoot() {
			return b, passedOver, true
		}
		if err == nil {
			err = fmt.Errorf("%s: %w", b.Path, image.Image.Damage())
		}
		passedOver = append(passedOver, err.Error())
	}
	return Backup{}, passedOver, false
}

// Tie says what the records show about a file that is to be restored onto a card.
type Tie int

// The ties.
const (
	// Unrecorded is a file of which nothing shows that it was read from a card.
	Unrecorded Tie = iota
	// OtherBoard was read from a card with another serial number or chip.
	OtherBoard
	// SomeCard was read from a card, and nothing more is known.
	SomeCard
	// SameMAC was read from a card with this one's MAC, or with an earlier MAC of it.
	SameMAC
	// OwnBoard is shown to have been read from this card.
	OwnBoard
)

// TieOf judges the image in the file at path, which may be outside the store.
func (h History) TieOf(path string, image []byte) Tie {
	sum := safefile.SHA256(image)
	holdsImage := func(b Backup) bool { return b.SHA256 == sum }
	record, err := readRecord(path)
	isRecorded := err == nil && record.SHA256 == sum
	switch {
	case h.board.hasHeld(sum), isRecorded && record.hasSerialOf(h.card):
		return OwnBoard
	case slices.ContainsFunc(h.Backups, holdsImage):
		return SameMAC
	case isRecorded && record.isOfOtherBoard(h.card):
		return OtherBoard
	case isRecorded, slices.ContainsFunc(h.all.Backups, holdsImage):
		return SomeCard
	}
	return Unrecorded
}

// Gone names the backups that the card's burns have saved, and that are no longer in the store.
func (h History) Gone() []string {
	var names []string
	for _, burn := range h.all.burns {
		isOwn := h.board.has(func(e event) bool { return e.backup == burn.Backup })
		isThere := slices.ContainsFunc(h.all.Backups, func(b Backup) bool { return b.fileName() == burn.Backup })
		if isOwn && !isThere {
			names = append(names, burn.Backup)
		}
	}
	return names
}

// From lists all backups that were read at a PCI address, the newest first. They may be of other cards.
func (h History) From(address string) []Backup {
	backups := slices.DeleteFunc(slices.Clone(h.all.Backups), func(b Backup) bool { return b.Device != address })
	slices.Reverse(backups)
	return backups
}
