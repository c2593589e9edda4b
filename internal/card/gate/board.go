package gate

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/keys"
)

// This file checks that the image suits the card's circuit board.

// checkBoard compares the image with what best describes the board. After a cross-flash that is
// the card's oldest backup. Under one PSID, or within the release that the card holds, the image
// needs to suit only one of the two: the user has accepted that board before, and should not learn
// to allow wiring for every patch.
func (c checker) checkBoard() {
	current, oldest := c.card.Firmware, c.card.Oldest
	if current == nil && oldest == nil {
		c.checkUnknownBoard()
		return
	}
	var verdicts []*Verdict
	if current != nil && (oldest == nil || oldest.PSID() == current.PSID() || firmware.SameLabel(current, c.image)) {
		verdicts = append(verdicts, c.judgeBoard(c.compareWith(current), current, "the card"))
	}
	if oldest != nil {
		verdict := c.judgeBoard(c.compareWithOldest(), oldest, "the card's oldest backup")
		verdict.note("The board is judged by the card's oldest backup, %s.", oldest.Name)
		verdicts = append(verdicts, verdict)
	}
	best := slices.MinFunc(verdicts, func(a, b *Verdict) int { return len(a.Findings) - len(b.Findings) })
	c.Findings = append(c.Findings, best.Findings...)
	c.Notes = append(c.Notes, best.Notes...)
	c.Board = best.Board
}

func (c checker) checkUnknownBoard() {
	switch {
	case c.card.QueryErr != nil:
		c.note("fwkit cannot tell which board this is, so wiring, clocks and ports are not checked. " +
			"Make sure that the image is right.")
	case c.card.Info().PSID == c.image.PSID() && c.image.MayBeVendors():
		c.note("The card's settings cannot be read, so they are not compared. The PSID is the same.")
	default:
		c.refuse(Wiring, "the card's settings cannot be read, so the boards cannot be compared", ifWrong(inicfg.Wiring))
	}
}

// comparison is a compare.Board, in which the keys that stop a burn are told from the rest.
type comparison struct {
	compare.Board
	stopping map[string]bool
}

func (c checker) compareWith(board *firmware.Firmware) comparison {
	found := comparison{Board: compare.Boards(board, c.image), stopping: map[string]bool{}}
	// From one release to the next, the vendor adds and drops keys.
	isUpdate := board.PSID() == c.image.PSID() &&
		(!firmware.SameLabel(board, c.image) || firmware.SameTables(board, c.image))
	for _, d := range found.Keys {
		found.stopping[d.Key] = d.Change != firmware.Doubtful && (d.Change != firmware.OneSided || !isUpdate)
	}
	return found
}

// compareWithOldest lets the backup excuse a difference from the card only where it shows that the
// new value is the board's own. Under another PSID, only the card's bits count.
func (c checker) compareWithOldest() comparison {
	current, oldest := c.card.Firmware, c.card.Oldest
	byOldest := c.compareWith(oldest)
	if current == nil {
		return byOldest
	}
	byCard := c.compareWith(current)
	samePSID := current.PSID() == c.image.PSID()
	if samePSID && !firmware.SameTables(oldest, c.image) {
		byOldest.Incomplete = cmp.Or(byOldest.Incomplete, byCard.Incomplete)
	}
	for _, d := range byCard.Keys {
		was, will := oldest.Setting(d.Key), c.image.Setting(d.Key)
		textsAgree := oldest.Config != nil && c.image.Config != nil && inicfg.Equal(d.Key, was.Recorded, will.Recorded)
		isExcused := c.isBoardsOwn(was, will, textsAgree) || (d.Place == nil && (textsAgree || !samePSID))
		if byCard.stopping[d.Key] && !byOldest.stopping[d.Key] && !isExcused {
			byOldest.Keys = slices.DeleteFunc(byOldest.Keys, func(old firmware.Difference) bool { return old.Key == d.Key })
			byOldest.Keys = append(byOldest.Keys, d)
			byOldest.stopping[d.Key] = true
		}
	}
	return byOldest
}

// isBoardsOwn reports that the image is shown to have the oldest backup's value of a key.
func (c checker) isBoardsOwn(was, will firmware.Setting, textsAgree bool) bool {
	oldest := c.card.Oldest
	switch {
	case firmware.SameTables(oldest, c.image):
		return true
	case will.Contradicted:
		return false
	case was.Known() && will.Known():
		return was.Equals(will)
	}
	// The vendor's update for the same board may leave a key at its default, as the board does.
	held, _ := will.Number()
	byDefault, hasDefault := c.image.View.Default(will.Key)
	isVendorsUpdate := oldest.PSID() == c.image.PSID() && !firmware.SameLabel(oldest, c.image) && c.image.MayBeVendors()
	return isVendorsUpdate && textsAgree && (!hasDefault || held == uint64(byDefault))
}

// judgeBoard turns a comparison into findings. name says what the image was compared with.
func (c checker) judgeBoard(found comparison, board *firmware.Firmware, name string) *Verdict {
	v := &Verdict{Board: &found.Board}
	if found.Incomplete != "" {
		v.refuse(Wiring, found.Incomplete+", so the boards cannot be compared in full",
			fmt.Sprintf("If the image is for another circuit board, %s.", inicfg.Wiring.Risk()))
	} else if board.Config == nil || c.image.Config == nil {
		v.note("One side has no readable INI text, so only the settings with a known place are compared.")
	}
	v.judgePortCount(found.Board, name)

	stopping := map[inicfg.Category][]string{}
	passing := map[firmware.Change][]string{}
	if found.HeaderDiffers {
		stopping[inicfg.Clock] = []string{"the header words"}
	}
	for _, d := range found.Keys {
		switch {
		case d.Key == keys.PortCountKey && found.PortsDiffer():
		case found.stopping[d.Key]:
			stopping[d.Category] = append(stopping[d.Category], d.Key)
		default:
			passing[d.Change] = append(passing[d.Change], d.Key)
		}
	}
	for _, category := range []inicfg.Category{inicfg.Wiring, inicfg.Clock, inicfg.Flash} {
		if keys := stopping[category]; keys != nil {
			message := fmt.Sprintf("%s settings differ from those of %s: %s", category, name, some(keys))
			v.refuse(CheckOf(category), message, ifWrong(category))
		}
	}
	if keys := passing[firmware.OneSided]; keys != nil {
		v.note("Only one of the two texts has %s, which is usual between releases.", some(keys))
	}
	if keys := passing[firmware.Doubtful]; keys != nil {
		v.note("Bits differ that probably belong to %s, though the texts do not. "+
			"fwkit is not sure of these places, so they stop nothing.", some(keys))
	}
	return v
}

func (v *Verdict) judgePortCount(board compare.Board, name string) {
	have, want := board.Ports[0], board.Ports[1]
	if board.PortsDiffer() {
		v.refuse(PortCount, fmt.Sprintf("the number of ports is %d in %s and %d in the image", have, name, want),
			"A port would be missing, or the firmware would drive one that is not there.")
	} else if have == 0 || want == 0 {
		v.note("The number of ports is not known on both sides, so it is not compared.")
	}
}

// CheckOf returns the check that guards a category of keys. The two have the same name.
func CheckOf(category inicfg.Category) finding.Check { return finding.Check(category) }

func ifWrong(category inicfg.Category) string {
	return fmt.Sprintf("If they are wrong for this board, %s.", category.Risk())
}
