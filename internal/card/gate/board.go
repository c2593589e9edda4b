package gate

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/source"
)

// board compares the image with what best describes the card's circuit board.
// After a cross-flash that is its oldest backup. Under one PSID the card and that
// backup are both witnesses, and the image need only suit one.
func (c checker) board() {
	current, oldest := c.card.Image, c.card.Oldest
	var verdicts []*Verdict
	if current != nil && (oldest == nil || oldest.PSID() == current.PSID()) {
		verdicts = append(verdicts, c.against(current, "the card"))
	}
	if oldest != nil {
		verdict := c.against(oldest, "the card's oldest backup")
		verdict.Note("The board is judged by the card's oldest backup, %s.", oldest.Name)
		verdicts = append(verdicts, verdict)
	}
	if verdicts == nil {
		if c.card.PSID == "" {
			c.Note("Nothing tells what board this is, so wiring, clocks and ports are not checked. Be sure of the image.")
			return
		}
		verdicts = append(verdicts, uncompared(c.card.PSID == c.info.PSID))
	}
	best := slices.MinFunc(verdicts, func(a, b *Verdict) int { return len(a.Findings) - len(b.Findings) })
	c.Findings, c.Notes = append(c.Findings, best.Findings...), append(c.Notes, best.Notes...)
}

func uncompared(trusted bool) *Verdict {
	v := &Verdict{}
	if trusted {
		v.Note("One side has no readable INI text, so the settings are not compared. The PSID is the same.")
		return v
	}
	v.Add(Wiring, "one side has no readable INI text, so the boards cannot be compared", "If the image is for another circuit board, "+inicfg.Wiring.Risk()+".")
	return v
}

func (c checker) against(board *source.Source, name string) *Verdict {
	v := &Verdict{}
	if board.Config == nil || c.image.Config == nil || c.image.ConfigErr != nil {
		// No vendor ships a broken text, or two sets of tables for one board and release.
		edited := c.image.ConfigErr != nil || (c.image.Config == nil && sameRelease(board, c.image))
		v = uncompared(board.PSID() == c.info.PSID && (!edited || sameTables(board, c.image)))
	}
	if board.Config != nil && c.image.Config != nil {
		c.compareKeys(v, board, name)
	}
	if board.Image.HeaderWords() != c.image.Image.HeaderWords() {
		v.Add(Clock, "the header words at 0x10-0x1f, which are reported to set the clocks, differ from those of "+name, ifWrong(inicfg.Clock))
	}
	switch have, want := board.Traits().Ports, c.image.Traits().Ports; {
	case have == 0 || want == 0:
		v.Note("The number of ports is not known on both sides, so it is not compared.")
	case have != want:
		v.Add(PortCount, fmt.Sprintf("the number of ports is %d in %s and %d in the image", have, name, want), "A port would be missing, or the firmware would drive one that is not there.")
	}
	return v
}

func sameRelease(a, b *source.Source) bool {
	return a.Image.Info().Version == b.Image.Info().Version && a.Image.CodeDigest() == b.Image.CodeDigest()
}

func sameTables(a, b *source.Source) bool {
	return slices.EqualFunc(a.Image.Tables(), b.Image.Tables(), slices.Equal)
}

func ifWrong(category inicfg.Category) string {
	return fmt.Sprintf("If the image's values are wrong for this board, %s.", category.Risk())
}

func (c checker) compareKeys(v *Verdict, board *source.Source, name string) {
	// Within one release, a key that comes or goes with other bits is an edit.
	update := board.PSID() == c.info.PSID && (!sameRelease(board, c.image) || sameTables(board, c.image))
	differing := map[inicfg.Category][]string{}
	var oneSided []string
	for _, change := range inicfg.Diff(board.Config.Compiled(), c.image.Config.Compiled()) {
		switch {
		case !change.Category.Guarded():
		case change.Kind != inicfg.Changed && update:
			oneSided = append(oneSided, change.Key)
		default:
			differing[change.Category] = append(differing[change.Category], change.Key)
		}
	}
	// The compiled value counts even where both texts agree, or are silent.
	for field := range c.image.View.Fields() {
		own, located := board.View.Read(field.Key)
		category := inicfg.Describe("", field.Key).Category
		if other, _ := c.image.View.Read(field.Key); located && own.Value != other.Value && !slices.Contains(differing[category], field.Key) {
			differing[category] = append(differing[category], field.Key)
		}
	}
	for _, guard := range []struct {
		check    Name
		category inicfg.Category
	}{{Wiring, inicfg.Wiring}, {Clock, inicfg.Clock}, {Flash, inicfg.Flash}} {
		if keys := differing[guard.category]; keys != nil {
			slices.Sort(keys)
			v.Add(guard.check, fmt.Sprintf("%s keys differ from those of %s: %s", guard.category, name, some(keys)), ifWrong(guard.category))
		}
	}
	if oneSided != nil {
		v.Note("Only one side states %s, which is usual between releases.", some(oneSided))
	}
}
