package backup

import (
	"path/filepath"
	"slices"

	"fwkit/internal/identity"
)

// This file tells circuit boards apart. A MAC cannot do that, because a burn gives any card any MAC.
// A serial number can, and so can a chain of burns that ends in the very bytes which a card holds.

// event is a backup or a burn. Each begins with a look at a card.
type event struct {
	seen Record
	// backup is the name of the file that holds what was seen.
	backup string
	// burn is nil for a backup.
	burn *Burn
}

// fileName is how the records of burns name a backup.
func (b Backup) fileName() string { return filepath.Base(b.Path) }

// events lists the backups and the burns, the oldest first.
func (c Contents) events() []event {
	var events []event
	for _, b := range c.Backups {
		events = append(events, event{seen: b.Record, backup: b.fileName()})
	}
	for _, burn := range c.burns {
		events = append(events, event{seen: burn.Record, backup: burn.Backup, burn: &burn})
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.seen.Created.Compare(b.seen.Created) })
	return events
}

// board is one circuit board, with the events that are shown to be its own.
type board struct{ events []event }

type boards []*board

// boards follows each card through the events.
func (c Contents) boards() boards {
	var all boards
	for _, e := range c.events() {
		owner := all.ownerOf(e)
		if owner == nil {
			owner = &board{}
			all = append(all, owner)
		}
		owner.events = append(owner.events, e)
	}
	return all
}

func (all boards) ownerOf(e event) *board {
	for _, b := range all {
		if b.has(func(earlier event) bool { return earlier.backup == e.backup }) {
			return b
		}
	}
	return all.find(e.seen)
}

// find returns the board of a card. It returns nil if none fits, and also if several do, as clones would.
func (all boards) find(card Record) *board {
	var fitting boards
	for _, b := range all {
		if b.has(func(e event) bool { return e.seen.hasSerialOf(card) }) {
			return b
		}
		if b.leadsTo(card) && !b.has(func(e event) bool { return e.seen.isOfOtherBoard(card) }) {
			fitting = append(fitting, b)
		}
	}
	if len(fitting) != 1 {
		return nil
	}
	return fitting[0]
}

func (b *board) has(matches func(event) bool) bool {
	return b != nil && slices.ContainsFunc(b.events, matches)
}

// leadsTo reports whether the board's last event may have left it as the card is.
func (b *board) leadsTo(card Record) bool {
	last := b.events[len(b.events)-1]
	isCutShort := last.burn != nil && !last.burn.Verified
	mac, hasOwnMAC := identity.OwnMAC(card.Identity)
	if isCutShort && card.Damage != "" && card.Device == last.seen.Device {
		return !hasOwnMAC || mac == last.burn.NewMAC || mac == last.seen.Identity.MACs[0]
	}
	if !hasOwnMAC {
		return false // Many cards hold the same bytes, if those have no MAC of their own.
	}
	holdsNew := last.burn != nil && card.SHA256 == last.burn.NewSHA256
	holdsOld := card.SHA256 == last.seen.SHA256
	return holdsNew || (holdsOld && (last.burn == nil || isCutShort))
}

// hasHeld reports whether the board was seen with the image of this checksum.
func (b *board) hasHeld(sha256 string) bool {
	return b.has(func(e event) bool { return e.seen.SHA256 == sha256 })
}
