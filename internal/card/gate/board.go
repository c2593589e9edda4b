package gate

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/source"
)

// This file checks that the image suits the card's circuit board.

const portCountKey = "num_of_ports"

// checkBoard compares the image with what best describes the board. After a cross-flash that is
// the card's oldest backup. Under one PSID, or within the release that the card holds, the image
// needs to suit only one of the two: the user has accepted that board before, and should not learn
// to allow wiring for every patch.
func (c checker) checkBoard() {
	current, oldest := c.card.Image, c.card.Oldest
	if current == nil && oldest == nil {
		c.checkUnknownBoard()
		return
	}
	var verdicts []*Verdict
	if current != nil && (oldest == nil || oldest.PSID() == current.PSID() || sameLabel(current, c.image)) {
		verdicts = append(verdicts, judgeBoards(compareBoards(current, c.image), "the card"))
	}
	if oldest != nil {
		verdicts = append(verdicts, c.judgeByOldest())
	}
	best := slices.MinFunc(verdicts, func(a, b *Verdict) int { return len(a.Findings) - len(b.Findings) })
	c.Findings = append(c.Findings, best.Findings...)
	c.Notes = append(c.Notes, best.Notes...)
}

// judgeByOldest lets the backup excuse a difference from the card only where it shows that the
// new value is the board's own.
func (c checker) judgeByOldest() *Verdict {
	byOldest := compareBoards(c.card.Oldest, c.image)
	if c.card.Image != nil {
		byOldest.addUnexcused(compareBoards(c.card.Image, c.image))
	}
	verdict := judgeBoards(byOldest, "the card's oldest backup")
	verdict.note("The board is judged by the card's oldest backup, %s.", c.card.Oldest.Name)
	return verdict
}

func (c checker) checkUnknownBoard() {
	switch {
	case c.card.QueryErr != nil:
		c.note("fwkit cannot tell which board this is, so wiring, clocks and ports are not checked. " +
			"Make sure that the image is right.")
	case c.card.PSID == c.image.PSID() && mayBeVendors(c.image):
		c.note("The card's settings cannot be read, so they are not compared. The PSID is the same.")
	default:
		c.refuse(Wiring, "the card's settings cannot be read, so the boards cannot be compared", ifWrong(inicfg.Wiring))
	}
}

// judgeBoards turns a comparison into findings. name says what the image was compared with.
func judgeBoards(boards boardComparison, name string) *Verdict {
	v := &Verdict{}
	v.judgeUnseen(boards)
	differing := boards.differing
	if v.judgePortCount(boards, name) {
		differing = slices.DeleteFunc(slices.Clone(differing), func(key string) bool { return key == portCountKey })
	}
	for _, category := range []inicfg.Category{inicfg.Wiring, inicfg.Clock, inicfg.Flash} {
		keys := boards.ofCategory(differing, category)
		if category == inicfg.Clock && !sameHeaderWords(boards.board, boards.image) {
			keys = slices.Insert(keys, 0, "the header words")
		}
		if keys != nil {
			message := fmt.Sprintf("%s settings differ from those of %s: %s", category, name, some(keys))
			v.refuse(CheckOf(category), message, ifWrong(category))
		}
	}
	if len(boards.oneSided) > 0 {
		v.note("Only one of the two texts has %s, which is usual between releases.", some(boards.oneSided))
	}
	if boards.doubtful != nil {
		v.note("Bits differ that probably belong to %s, though the texts do not. "+
			"fwkit is not sure of these places, so they stop nothing.", some(boards.doubtful))
	}
	return v
}

// sameHeaderWords compares the words that are reported to set the clocks. A text has none.
func sameHeaderWords(a, b *source.Source) bool {
	return !bothAreImages(a, b) || a.Image.HeaderWords() == b.Image.HeaderWords()
}

// CheckOf returns the check that guards a category of keys. The two have the same name.
func CheckOf(category inicfg.Category) finding.Check { return finding.Check(category) }

func ifWrong(category inicfg.Category) string {
	return fmt.Sprintf("If they are wrong for this board, %s.", category.Risk())
}

// judgeUnseen is about the settings that cannot be compared.
func (v *Verdict) judgeUnseen(boards boardComparison) {
	if boards.whyIncomplete != "" {
		v.refuse(Wiring, boards.whyIncomplete+", so the boards cannot be compared in full",
			fmt.Sprintf("If the image is for another circuit board, %s.", inicfg.Wiring.Risk()))
	} else if !bothHaveTexts(boards.board, boards.image) {
		v.note("One side has no readable INI text, so only the settings with a known place are compared.")
	}
}

// judgePortCount reports whether it has refused.
func (v *Verdict) judgePortCount(boards boardComparison, name string) bool {
	have, want := boards.board.Traits().Ports, boards.image.Traits().Ports
	if have == 0 || want == 0 {
		v.note("The number of ports is not known on both sides, so it is not compared.")
		return false
	}
	if have != want {
		v.refuse(PortCount, fmt.Sprintf("the number of ports is %d in %s and %d in the image", have, name, want),
			"A port would be missing, or the firmware would drive one that is not there.")
	}
	return have != want
}

func (c checker) checkVoltagePin() {
	voltage := c.image.Offer().Voltage
	if voltage.Output != offer.No {
		return
	}
	if voltage.Stated || !c.pinMayBeUnused() {
		c.refuse(Clock, voltage.Problem(), "The card may not boot, or may be unstable.")
	}
}

// pinMayBeUnused is about a pin that the text does not name. Its number is read from a place that
// is only probable, so it accuses no vendor's image, and no patch that leaves it as the card has it.
func (c checker) pinMayBeUnused() bool {
	current := c.card.Image
	if current == nil || !sameLabel(current, c.image) {
		return mayBeVendors(c.image)
	}
	onCard := current.Offer().Voltage
	return onCard == c.image.Offer().Voltage || (mayBeVendors(c.image) && onCard.Output != offer.Yes)
}
